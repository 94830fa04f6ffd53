"""Arcs for a teacher that has no parser to find them: the two baselines of the paper's Figure 5."""

from __future__ import annotations

import random
from collections.abc import Sequence

from ...analysis.word_order import common_triples
from ..sampling import Row


def guessed_arcs(rows: Sequence[Row], *, kind: str, seed: int) -> list[Row]:
    """`rows` with heads that need not form a tree, and without relations.

    `random` pairs a word with any other. `heuristic` pairs it with the nearest word whose tag heads its own in one of
    the 52 common triples, and with none if there is no such word.
    """
    rng = random.Random(f"{seed}/arcs")
    pairs = {(triple.dependent, triple.head) for triple in common_triples()}

    def head(word: int, tags: Sequence[str]) -> int | None:
        others = [other for other in range(len(tags)) if other != word]
        if kind == "heuristic":
            others = [other for other in others if (tags[word], tags[other]) in pairs]
            nearest = min((abs(other - word) for other in others), default=0)
            others = [other for other in others if abs(other - word) == nearest]
        return rng.choice(others) + 1 if others else None

    return [
        row
        | {"heads": [head(word, row["upos"]) for word in range(len(row["upos"]))]}
        | {"relations": [None] * len(row["upos"])}
        for row in rows
    ]
