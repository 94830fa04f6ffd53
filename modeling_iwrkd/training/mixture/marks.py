"""Punctuation as UD's guidelines attach it, for the treebanks that attach theirs otherwise.

A disguised sentence stands for any language, so it must not teach one treebank's habit.
"""

from __future__ import annotations

import random
from collections.abc import Sequence

from ..sampling import Row

_SAMPLE_SENTENCES, _LEAST_AGREEMENT = 300, 0.5


def has_own_habit(rows: Sequence[Row]) -> bool:
    """Whether most marks inside the sentences are attached otherwise than by the guidelines."""
    agreed = [
        row["heads"][mark - 1] == head
        for row in rows[:_SAMPLE_SENTENCES]
        for mark, head in _heads_of_marks(row).items()
        if mark < len(row["heads"])
    ]
    return sum(agreed) < _LEAST_AGREEMENT * len(agreed)


def with_usual_marks(row: Row, rng: random.Random) -> Row:
    found = _heads_of_marks(row)
    return row | {"heads": [found.get(word, head) for word, head in enumerate(row["heads"], 1)]}


def _heads_of_marks(row: Row) -> dict[int, int]:
    """A mark goes to the head of the dependent phrase that it sets off, and at a sentence's edge to the root."""
    heads = [0, *row["heads"]]
    marks = [word for word, name in enumerate(row["relations"], 1) if name == "punct"]
    if not set(marks).isdisjoint(heads):
        return {}
    words = [word for word in range(1, len(heads)) if word not in marks]
    firsts, lasts = list(range(len(heads))), list(range(len(heads)))
    for word in words:
        above = word
        while above := heads[above]:
            firsts[above], lasts[above] = min(firsts[above], word), max(lasts[above], word)

    found = dict.fromkeys(marks, heads.index(0, 1))
    for mark in (mark for mark in marks if words[0] < mark < words[-1]):
        before, after = max(word for word in words if word < mark), min(word for word in words if word > mark)
        ending, starting, neighbour = 0, 0, before
        while lasts[before] < mark:
            ending, before = before, heads[before]
        while firsts[after] > mark:
            starting, after = after, heads[after]
        found[mark] = (starting or ending if before < mark else ending or starting) or neighbour
    return found
