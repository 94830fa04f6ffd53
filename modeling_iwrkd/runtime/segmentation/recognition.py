"""Which of a segmenter's languages a paragraph is in, if any: naive Bayes over words and their edges."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np

from .habits import Habits
from .hashing import Characters, Table, shaped
from .unicode import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]{{4}}")
_SAMPLE = 3000
_PROFILE_SIZE = 2000
_SHORT = 3
_RARE = 3e-4
_LEAST_UNITS = 30_000  # or else a tiny treebank finds each of its words typical
_HEAD_START = 4.0  # of the languages with a two-letter code, since French is met more often than Old French
# A wrong language does more harm than none, so a guess must be typical of its language and ahead of the next.
_LEAST_FIT, _LEAST_LEAD, _STRANGE_SHARE = 0.6, 3.5, 0.13
_FOREIGN_FIT, _FOREIGN_UNITS = 0.5, 24


def units(text: str) -> tuple[np.ndarray, np.ndarray]:
    """Three keys for each word, for its whole, its start and its end; and the keys of the short uncapitalised words.

    Without spaces, each character is a word.
    """
    keys, _, short = _placed_units(text)
    return keys.ravel(), short


def _placed_units(text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The keys as [3, words], where each word starts, and the keys of the short words."""
    characters = Characters(text)
    letter = np.concatenate([[False], shaped(characters.shapes, "Aam"), [False]])
    edges, alone = np.flatnonzero(letter[1:] != letter[:-1]), np.flatnonzero(shaped(characters.shapes, "Hhkt"))
    starts, ends = np.concatenate([edges[::2], alone]), np.concatenate([edges[1::2], alone + 1])
    stretches = ((starts, ends), (starts, np.minimum(starts + 2, ends)), (np.maximum(ends - 3, starts), ends))
    keys = [characters.keys(*stretch, kind) for kind, stretch in enumerate(stretches)]
    return np.array(keys), starts, keys[0][(ends - starts <= _SHORT) & (characters.shapes[starts] == ord("a"))]


def profile(text: str) -> tuple[Table, float, float]:
    """The `profile`, `fit` and `coverage` of a language with this text. The last two leave each word out in turn."""
    every, short = units(text)
    keys, counts = np.unique(every, return_counts=True)
    kept = np.isin(keys, short)
    coverage = np.isin(short, keys[counts > 1]).sum() / max(len(short), 1)
    kept[np.argsort(-counts, kind="stable")[:_PROFILE_SIZE]] = True
    keys, counts, rare = keys[kept], counts[kept], _RARE * max(len(every), _LEAST_UNITS)
    fit = counts @ np.log1p((counts - 1) / rare) / max(len(every), 1)
    values = np.ceil(16 * np.log1p((counts - 0.5) / rare)) / 16
    return Table(keys, values.astype(np.float16)), float(fit), float(coverage)


def is_foreign(text: str, habits: Habits) -> bool:
    """Whether `text` is clearly not in the language of `habits`."""
    keys, _ = units(text[:_SAMPLE])
    return len(keys) >= _FOREIGN_UNITS and bool(habits.profile.get(keys).mean() < _FOREIGN_FIT * habits.fit)


class Recogniser:
    """All profiles in one sorted index."""

    def __init__(self, languages: Mapping[str, Habits]) -> None:
        self._languages = list(languages.items())
        self._head_starts = np.array([_HEAD_START * (len(code) == 2) for code in languages])
        profiles = [habits.profile for habits in languages.values()]
        keys = np.concatenate([table.keys for table in profiles])
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order], np.concatenate([table.values for table in profiles])[order]
        self._owners = np.repeat(np.arange(len(profiles)), [len(table.keys) for table in profiles])[order]

    def evidence(self, texts: Sequence[str]) -> np.ndarray:
        """Shape: [texts, languages]."""
        samples = [text[:_SAMPLE] for text in texts]
        keys, starts, _ = _placed_units(" ".join(samples))
        rows = np.searchsorted(np.cumsum([len(sample) + 1 for sample in samples]), starts, "right")
        return self._scores(keys.ravel(), np.tile(rows, len(keys)), len(texts))

    def language(self, text: str) -> str | None:
        keys, short = units(text[:_SAMPLE])
        scores = self._scores(keys, np.zeros(len(keys), np.int64), 1)[0]
        ranks = scores + self._head_starts
        second, best = np.sort(np.append(ranks, 0))[-2:]
        code, habits = self._languages[ranks.argmax()]
        if best - second <= _LEAST_LEAD or scores[ranks.argmax()] <= _LEAST_FIT * habits.fit * len(keys):
            return None
        own_script = best > 2 * second and len(self._languages) > 1
        if own_script or _UNSPACED.search(text, 0, _SAMPLE):  # short words there are strays from other languages
            return code
        # A related language shares most endings and many words, but has function words of its own.
        strange = np.count_nonzero(habits.profile.get(short) == 0)
        return None if strange > (1 - habits.coverage + _STRANGE_SHARE) * len(short) else code

    def _scores(self, keys: np.ndarray, rows: np.ndarray, texts: int) -> np.ndarray:
        """`rows` has the text that each key is from. Shape: [texts, languages]."""
        firsts = np.searchsorted(self._keys, keys)
        counts = np.searchsorted(self._keys, keys, "right") - firsts
        places = np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)
        cells = np.repeat(rows * len(self._languages), counts) + self._owners[places]
        return np.bincount(cells, self._values[places], texts * len(self._languages)).reshape(texts, -1)
