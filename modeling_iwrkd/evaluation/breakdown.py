"""Attachment scores by relation, direction and arc length."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from .attachment import Word

_ORDERS = {"direction": ("left", "right", "root"), "length": ("1", "2", "3-6", "7+", "root")}


def breakdown(gold: Sequence[Word], system: Sequence[Word], gold_of: Mapping[int, int]) -> dict[str, dict[str, dict]]:
    """For each kind of grouping and each group: its `gold` and `system` arcs, and scores in percent.

    `uas` and `las` are over the group's gold arcs, so `las` is its recall; `precision` is over the system's. `left`
    means that the dependent is left of its head. A score of no arcs is None.
    """
    counts: Counter[tuple[str, str, str]] = Counter()
    for name, words in (("gold", gold), ("system", system)):
        counts.update((*group, name) for index, word in enumerate(words) for group in _groups(index, word))
    for index, gold_index in gold_of.items():
        found, wanted = system[index], gold[gold_index]
        if (-1 if found.head == -1 else gold_of.get(found.head)) == wanted.head:
            counts.update((*group, "uas") for group in _groups(gold_index, wanted))
            if found.relation == wanted.relation:
                counts.update((*group, "las") for group in _groups(gold_index, wanted))
                counts.update((*group, "precision") for group in _groups(index, found))

    def scores(kind: str, group: str) -> dict[str, float | None]:
        sizes = {name: counts[kind, group, name] for name in ("gold", "system")}
        over = {"uas": sizes["gold"], "las": sizes["gold"], "precision": sizes["system"]}
        return {**sizes} | {k: round(100 * counts[kind, group, k] / n, 4) if n else None for k, n in over.items()}

    names = {word.relation for word in (*gold, *system)}
    relations = sorted(names, key=lambda name: (-counts["relation", name, "gold"], name))
    orders = {"relation": relations, **_ORDERS}
    return {kind: {group: scores(kind, group) for group in groups} for kind, groups in orders.items()}


def _groups(index: int, word: Word) -> list[tuple[str, str]]:
    length = abs(index - word.head)
    side, span = "left" if index < word.head else "right", str(length) if length < 3 else "3-6" if length < 7 else "7+"
    is_root = word.head == -1
    return [
        ("relation", word.relation),
        ("direction", "root" if is_root else side),
        ("length", "root" if is_root else span),
    ]
