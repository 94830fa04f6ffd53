"""What the network is told of a word beside its vector: listed tags, statistics of the user's text, spelling."""

from __future__ import annotations

import math
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from ..base.labels import UPOS, UPOS_IDS
from ..lexicons.lexicon import folded

_STATISTICS, _SHAPES = 14, 6
LISTED = slice(0, len(UPOS) + 1)
STATISTICS = slice(LISTED.stop, LISTED.stop + _STATISTICS)
HINT_SIZE = STATISTICS.stop + _SHAPES
SPELLING_IDS = 8

Statistics = Mapping[str, Sequence[float]]
"""For each folded form of a text, how it behaves there. The empty form stands for one that the text lacks."""


def word_hints(words: Sequence[str], tags: Sequence[Collection[str]], statistics: Statistics) -> np.ndarray:
    """The hints of a sentence, from the `tags` that a list has for each word. Shape: [words, HINT_SIZE]."""
    hints = np.zeros((len(words), HINT_SIZE), dtype=np.float32)
    hints[:, STATISTICS.stop :] = [_shape(word) for word in words]
    if statistics:
        hints[:, STATISTICS] = [statistics.get(folded(word)) or statistics[""] for word in words]
    for row, listed in zip(hints, tags, strict=True):
        if listed:
            row[[0, *(UPOS_IDS[tag] for tag in listed)]] = 1.0
    return hints


def text_statistics(sentences: Iterable[Sequence[str]]) -> dict[str, list[float]]:
    """How each form behaves in `sentences`: function words are frequent and have many neighbours, verbs many endings.

    A value depends on the text's size as little as it can, and on the letters not at all.
    """
    texts = [([folded(word) for word in words], words) for words in sentences]
    counts = Counter(form for forms, _ in texts for form in forms)
    total = max(1, counts.total())
    frequency = {form: (math.log(count / total) + 8) / 3 for form, count in counts.items()}
    sums: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(7))
    neighbours: defaultdict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for forms, words in texts:
        for left, form, right, word in zip(["", *forms], forms, [*forms[1:], ""], words, strict=False):
            marks = not left, _is_mark(left), _is_mark(right) or not right, bool(left) and word[:1].isupper()
            sums[form] += (*marks, frequency.get(left, 0.0), frequency.get(right, 0.0), 1.0)
            neighbours[form][0].add(left)
            neighbours[form][1].add(right)
    endings, beginnings = Counter(form[-2:] for form in counts), Counter(form[:2] for form in counts)
    stems = Counter(form[:4] for form in counts)
    statistics = {"": [1.0, 0.0, (math.log(0.5 / total) + 8) / 3] + [0.0] * (_STATISTICS - 3)}
    for form, count in counts.items():
        variety = [(len(side) + 1) / (count + 1) for side in neighbours[form]]
        affixes = [math.log1p(200 * n / len(counts)) / 2 for n in (endings[form[-2:]], beginnings[form[:2]])]
        habits = (sums[form][:6] / (count + 0.5)).tolist()
        values = [1.0, min(math.log1p(count), 6) / 3, frequency[form], *habits, *variety, *affixes]
        statistics[form] = [round(value, 2) for value in (*values, math.log(stems[form[:4]]) / 2)]
    return statistics


@lru_cache(maxsize=1 << 16)
def spelling_ids(word: str) -> tuple[int, ...]:
    """Hashes of the folded form, of its last one to four characters and of its first one to three."""
    form = folded(word)
    parts = form, form[-1:], form[-2:], form[-3:], form[-4:], form[:1], form[:2], form[:3]
    return tuple([zlib.crc32(part.encode("utf-8", "replace"), kind) >> 1 for kind, part in enumerate(parts)])


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> tuple[float, ...]:
    letters = sum(map(str.isalpha, word))
    digits = any(map(str.isdigit, word))
    return word[:1].isupper(), word.isupper() and letters > 1, digits, _is_mark(word), "-" in word, min(letters, 16) / 8


def _is_mark(word: str) -> bool:
    return bool(word) and all(unicodedata.category(character)[0] == "P" for character in word)
