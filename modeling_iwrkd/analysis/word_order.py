"""Which side of its head each kind of dependent takes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from ..runtime.base.labels import universal


class Triple(NamedTuple):
    """A kind of arc: the dependent's tag, the universal relation, and the head's tag."""

    dependent: str
    relation: str
    head: str


class Sides(NamedTuple):
    """How often a triple occurs, and the share of those arcs whose dependent precedes its head."""

    arcs: int
    left_share: float


def order_profile(
    rows: Iterable[Mapping[str, Any]], *, rights: Iterable[Sequence[float]] | None = None
) -> dict[Triple, Sides]:
    """The sides of every triple in `rows`: as the words stand, or as the probabilities `rights` would put them."""
    lefts: dict[Triple, list[float]] = defaultdict(list)
    chances = None if rights is None else iter(rights)
    for row in rows:
        right = None if chances is None else next(chances)
        for place, (head, relation) in enumerate(zip(row["heads"], row["relations"], strict=True)):
            if head and relation:
                triple = Triple(row["upos"][place] or "_", universal(relation), row["upos"][head - 1] or "_")
                lefts[triple].append(float(place + 1 < head) if right is None else 1 - right[place])
    return {triple: Sides(len(values), sum(values) / len(values)) for triple, values in lefts.items()}


@cache
def common_triples() -> tuple[Triple, ...]:
    """The 52 most frequent triples in the test splits of the paper's 31 languages, the most frequent first."""
    lines = files(__package__).joinpath("triples.tsv").read_text(encoding="utf-8").splitlines()
    return tuple(Triple(*line.split("\t")) for line in lines[1:])


def left_shares(profile: Mapping[Triple, Sides]) -> np.ndarray:
    """The left share of each of `common_triples`. Shape: [52].

    A triple that never occurs gets 0.5, so that it favours neither side in a distance.
    """
    return np.array([profile[triple].left_share if triple in profile else 0.5 for triple in common_triples()])


def order_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The mean absolute difference of two languages' `left_shares`: 0 for the same order, and 1 for its mirror."""
    return float(np.abs(first - second).mean())
