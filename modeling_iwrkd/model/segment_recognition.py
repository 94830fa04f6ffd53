"""Which of a segmenter's languages a paragraph is in, if any: naive Bayes over words and their edges."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from .segment_hashing import Characters, Table
from .segment_language import Habits

_SAMPLE = 3000
_PROFILE_SIZE = 2500
_RARE = 1e-4
# A wrong language does more harm than none, so a guess must be typical of its language and well ahead of the next.
_LEAST_FIT, _LEAST_LEAD = 0.75, 8.0
_FOREIGN_FIT, _FOREIGN_UNITS = 0.5, 24


def units(text: str) -> np.ndarray:
    """Three keys for each word: its whole, its start and its end. Without spaces, each character is a word."""
    characters = Characters(text)
    shapes = characters.shapes
    letter = np.concatenate([[False], (shapes == ord("a")) | (shapes == ord("A")) | (shapes == ord("m")), [False]])
    edges = np.flatnonzero(letter[1:] != letter[:-1])
    alone = np.flatnonzero((shapes == ord("H")) | (shapes == ord("h")) | (shapes == ord("k")) | (shapes == ord("t")))
    starts, ends = np.concatenate([edges[::2], alone]), np.concatenate([edges[1::2], alone + 1])
    stretches = ((starts, ends), (starts, np.minimum(starts + 2, ends)), (np.maximum(ends - 3, starts), ends))
    return np.concatenate([characters.keys(*stretch, kind) for kind, stretch in enumerate(stretches)])


def profile(text: str) -> tuple[Table, float]:
    """The profile of a language with this `text`, and its mean on new text, estimated by leaving one out."""
    keys, counts = np.unique(units(text), return_counts=True)
    total = max(counts.sum(), 1)
    kept = np.sort(np.argsort(-counts, kind="stable")[:_PROFILE_SIZE])
    keys, counts = keys[kept], counts[kept]
    fit = counts @ np.log1p((counts - 1) / total / _RARE / 3) / total
    return Table(keys, np.log1p((counts - 0.5) / total / _RARE / 3).astype(np.float16)), float(fit)


def is_foreign(text: str, habits: Habits) -> bool:
    """Whether `text` is clearly not in the language of `habits`."""
    keys = units(text[:_SAMPLE])
    return len(keys) >= _FOREIGN_UNITS and bool(habits.profile.get(keys).mean() < _FOREIGN_FIT * habits.fit)


class Recogniser:
    """All profiles in one sorted index."""

    def __init__(self, languages: Mapping[str, Habits]) -> None:
        self._codes, self._fits = list(languages), np.array([habits.fit for habits in languages.values()])
        profiles = [habits.profile for habits in languages.values()]
        keys = np.concatenate([table.keys for table in profiles])
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order], np.concatenate([table.values for table in profiles])[order]
        self._owners = np.repeat(np.arange(len(profiles)), [len(table.keys) for table in profiles])[order]

    def language(self, text: str) -> str | None:
        keys = units(text[:_SAMPLE])
        firsts = np.searchsorted(self._keys, keys)
        counts = np.searchsorted(self._keys, keys, "right") - firsts
        places = np.arange(counts.sum()) + np.repeat(firsts - np.cumsum(counts) + counts, counts)
        scores = np.bincount(self._owners[places], self._values[places], len(self._codes) + 1)
        second, best = np.argsort(scores, kind="stable")[-2:]
        sure = scores[best] - scores[second] > _LEAST_LEAD and scores[best] > _LEAST_FIT * self._fits[best] * len(keys)
        return self._codes[best] if sure else None
