"""How each form behaves in the user's text."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .lexicon import folded

STATISTICS_SIZE = 14
_COUNT = 1
"""The place of the value that grows with a form's count."""

Statistics = Mapping[str, Sequence[float]]
"""For each folded form of a text, how it behaves there. The empty form stands for one that the text lacks, and
is like its rarest forms."""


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
            marks = not left, is_mark(left), is_mark(right) or not right, bool(left) and word[:1].isupper()
            sums[form] += (*marks, frequency.get(left, 0.0), frequency.get(right, 0.0), 1.0)
            neighbours[form][0].add(left)
            neighbours[form][1].add(right)
    endings, beginnings = Counter(form[-2:] for form in counts), Counter(form[:2] for form in counts)
    stems = Counter(form[:4] for form in counts)
    statistics = {}
    for form, count in counts.items():
        variety = [(len(side) + 1) / (count + 1) for side in neighbours[form]]
        affixes = [math.log1p(200 * n / len(counts)) / 2 for n in (endings[form[-2:]], beginnings[form[:2]])]
        habits = (sums[form][:6] / (count + 0.5)).tolist()
        values = [1.0, min(math.log1p(count), 6) / 3, frequency[form], *habits, *variety, *affixes]
        statistics[form] = [round(value, 2) for value in (*values, math.log(stems[form[:4]]) / 2)]
    least = min(counts.values(), default=0)
    rarest = [statistics[form] for form, count in counts.items() if count == least]
    return statistics | ({"": np.mean(rarest, axis=0).round(2).tolist()} if rarest else {})


def best_founded(first: Statistics, second: Statistics) -> Statistics:
    """Of two texts. Each form has those of the text where it occurs more often, or else of the first."""
    if not (first and second):  # each short document would otherwise hold a copy of an adapted model's
        return first or second
    commoner = {form: own for form, own in second.items() if form not in first or own[_COUNT] > first[form][_COUNT]}
    return {**first, **commoner}


def is_mark(word: str) -> bool:
    return bool(word) and all(unicodedata.category(character)[0] == "P" for character in word)
