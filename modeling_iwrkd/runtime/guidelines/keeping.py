"""Makes trees keep the universal guidelines of UD, which are level 3 of its validator."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from .candidate import Candidate
from .faults import Labelling
from .morphology import conforming_morphology
from .punctuation import attach_marks, clear_given_marks
from .search import Search

__all__ = ["Candidate", "conforming_morphology", "keep_guidelines"]


def keep_guidelines(
    batch: Sequence[Candidate],
    *,
    relation_names: Sequence[str],
    relation_scores: np.ndarray,
    relations_for: Callable[[np.ndarray, list[int]], np.ndarray],
) -> np.ndarray:
    """Mends the trees of `batch`, and gives the relation scores of their final arcs. Shape: [batch, words, relations].

    `relation_scores` are those of the arcs as they come, and `relations_for` is called once at most, for the trees
    whose heads moved. Where none of `relation_names` can keep the rules, a word gets `dep` or `punct` anyway.
    """
    names = tuple(relation_names)
    heads = np.zeros(relation_scores.shape[:2], dtype=np.int64)
    moves: list[tuple[int, Labelling, list[int]]] = []
    for row, tree in enumerate(batch):
        before = list(tree.heads)
        detours = clear_given_marks(tree)
        labelling = Labelling(tree)
        if faults := labelling.faults():
            Search(labelling, names, relation_scores[row], detours).mend(faults)
        attach_marks(tree, labelling.kinds)
        heads[row, : len(before)] = tree.heads
        if tree.heads != before:
            moves.append((row, labelling, [w for w, head in enumerate(before, 1) if head != tree.heads[w - 1]]))
    if moves:
        moved, relation_scores = [row for row, *_ in moves], relation_scores.copy()
        relation_scores[moved] = relations_for(heads[moved], moved)
    for row, labelling, words in moves:
        if words := list(filter(labelling.can_be_relabelled, words)):
            search = Search(labelling, names, relation_scores[row], None)
            for word in words:
                search.relabel(word)
    return relation_scores
