"""Subtree-aware reordering (Arviv et al. 2023): a head and its dependents, ordered as in gold trees."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from ...runtime.base.labels import universal
from ..reordering.subtrees import FIXED_SIDE

_HEAD = "itself"
_FORCED = 2.0

Member = tuple[int, str]


class GoldOrder:
    """Gives a row the `word_order` that `trees` prefer. Subtrees move whole.

    For each relation of a head, it counts which of any two comes first: of the head itself and its dependents'
    relations. Where preferences contradict each other the stronger wins, and where there is none the source's order.
    """

    def __init__(self, trees: Iterable[Mapping[str, Any]]) -> None:
        self._before: Counter[tuple[str, str, str]] = Counter(
            (kind, first, second)
            for row in trees
            for _, kind, members in _families(row)
            for (_, first), (_, second) in combinations(members, 2)
        )

    def __call__(self, row: Mapping[str, Any], rng: random.Random) -> dict[str, Any]:
        families = {head: self._ordered(kind, members) for head, kind, members in _families(row)}
        order, stack = [], [(row["heads"].index(0), False)]
        while stack:
            word, is_expanded = stack.pop()
            if is_expanded:
                order.append(word)
            else:
                stack += [(member, member == word) for member in reversed(families[word])]
        return {**row, "word_order": order}

    def _ordered(self, kind: str, members: list[Member]) -> list[int]:
        wishes = []
        for (left, first), (right, second) in combinations(members, 2):
            stay, swap = self._before[kind, first, second], self._before[kind, second, first]
            if first == second or (_HEAD in (first, second) and not FIXED_SIDE.isdisjoint((first, second))):
                wishes.append((_FORCED, left, right))
            elif stay != swap:
                wishes.append(
                    (abs(stay - swap) / (stay + swap + 1), *((left, right) if stay > swap else (right, left)))
                )
        earlier: dict[int, set[int]] = {word: set() for word, _ in members}
        for _, left, right in sorted(wishes, reverse=True):
            if right not in earlier[left] and left not in earlier[right]:
                for word, before in earlier.items():
                    if word == right or right in before:
                        before |= earlier[left] | {left}
        order: list[int] = []
        while earlier:
            order.append(min(word for word, before in earlier.items() if before.isdisjoint(earlier)))
            del earlier[order[-1]]
        return order


def _families(row: Mapping[str, Any]) -> Iterator[tuple[int, str, list[Member]]]:
    """Each 0-based word, its relation, and itself with its dependents as they stand."""
    names = [universal(name) for name in row["relations"]]
    members: list[list[Member]] = [[(word, _HEAD)] for word in range(len(names))]
    for word, head in enumerate(row["heads"]):
        if head:
            members[head - 1].append((word, names[word]))
    return ((word, names[word], sorted(family)) for word, family in enumerate(members))
