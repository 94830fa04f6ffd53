"""Attaches punctuation projectively, and so that it makes no other arc non-projective."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..trees.spanning import best_tree
from .candidate import Candidate, descends, shortfalls
from .faults import GOESWITH, PUNCT
from .rules import kind_of

_DETOUR = 1e3


def is_projective(heads: Sequence[int], mark: int) -> bool:
    """Whether a mark's arc spans only words below its head, and the mark stands in no other arc's gap."""
    head = heads[mark - 1]
    low, high = sorted((mark, head))
    if high - low == 1:
        return True
    for word, other in enumerate(heads, 1):
        if (low < word < high) != (low < other < high):
            inner, outer = (word, other) if low < word < high else (other, word)
            if not low <= outer <= high and ((outer < low) == (mark == low) or not descends(heads, inner, head)):
                return False
    return True


def clear_given_marks(tree: Candidate) -> np.ndarray | None:
    """Leads guessed arcs around the arcs that a person gave to marks, and gives what crossing those costs each arc.

    Shape: [words + 1, words + 1], or None if there is nothing to lead around.
    """
    given = (word for word, is_given in enumerate(tree.given_heads, 1) if is_given)
    marks = [word for word in given if kind_of(tree.relations[word - 1]) == PUNCT or tree.upos[word - 1] == "PUNCT"]
    if not marks or all(tree.given_heads):
        return None
    crossing = np.zeros(tree.arc_scores.shape, dtype=bool)
    for low, high in (sorted((mark, tree.heads[mark - 1])) for mark in marks):
        crossing[low + 1 : high, :low] = crossing[low + 1 : high, high + 1 :] = True
    detours = (crossing | crossing.T) * _DETOUR
    if not all(is_projective(tree.heads, mark) for mark in marks):
        heads = [head if kept else None for head, kept in zip(tree.heads, tree.given_heads, strict=True)]
        names = [name if kept else None for name, kept in zip(tree.relations, tree.given_relations, strict=True)]
        tree.heads[:] = best_tree(-shortfalls(tree.arc_scores) - detours, heads=heads, relations=names)
        for place, (head, name) in enumerate(zip(tree.heads, tree.relations, strict=True)):
            if (head == 0) != (name == "root"):
                tree.relations[place] = "dep" if head else "root"
    return np.asarray(detours)


def attach_marks(tree: Candidate, kinds: Sequence[int]) -> None:
    """Lifts the marks that are not projective, and puts each back under the best head that it reaches without crossing.

    A neighbour is always such a head. `kinds` has one entry for each word, after one for the root's head.
    """
    heads = tree.heads
    free = [word for word, kind in enumerate(kinds) if kind == PUNCT and not tree.given_heads[word - 1]]
    faulty = {mark for mark in free if not is_projective(heads, mark)}
    if not faulty:
        return
    loose = _with_descendants(heads, faulty)
    costs = {mark: shortfalls(tree.arc_scores[mark]).tolist() for mark in free if mark in loose}
    # For each word, the first and the last word that an arc in place joins it to.
    firsts, lasts = list(range(len(kinds))), list(range(len(kinds)))

    def place(word: int, head: int) -> None:
        heads[word - 1] = head
        low, high = (word, head) if word < head else (head, word)
        firsts[high], lasts[low] = min(firsts[high], low), max(lasts[low], high)

    for word, head in enumerate(heads, 1):
        if word not in costs:
            place(word, head)
    for mark in sorted(costs, key=lambda mark: -sorted(costs[mark])[1]):  # the surest first
        options = [head for head in _in_sight(mark, firsts, lasts) if head not in loose and kinds[head] != GOESWITH]
        place(mark, min(options, key=costs[mark].__getitem__, default=heads[mark - 1]))
        if options:
            loose.remove(mark)


def _with_descendants(heads: Sequence[int], words: set[int]) -> set[int]:
    while below := {word for word, head in enumerate(heads, 1) if head in words} - words:
        words = words | below
    return words


def _in_sight(mark: int, firsts: list[int], lasts: list[int]) -> Iterator[int]:
    """The words that an arc from `mark` can reach without crossing another."""
    for step, onward, back in ((1, lasts, firsts), (-1, firsts, lasts)):
        reach = mark
        for word in range(mark + step, len(firsts) if step > 0 else 0, step):
            if step * (word - reach) >= 0:
                yield word
            if step * (back[word] - mark) < 0:
                break
            if step * (onward[word] - reach) > 0:
                reach = onward[word]
