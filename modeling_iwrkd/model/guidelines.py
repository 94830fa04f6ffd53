"""Makes trees keep the universal guidelines of UD."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass
class Candidate:
    """A sentence's best tree, which `keep_guidelines` changes in place, and the scores that it came from.

    Attributes:
        given_upos: For each word, whether a person gave its tag, which then stands. So for the next two.
        arc_scores: [words + 1, words + 1], logits as [dependent, head], with the root at 0.
        tag_scores: [words, 17], logits in the order of `UPOS`, -inf where a lexicon rules a tag out; or None.
    """

    words: list[str]
    upos: list[str]
    heads: list[int]
    relations: list[str]
    given_upos: list[bool]
    given_heads: list[bool]
    given_relations: list[bool]
    arc_scores: np.ndarray
    tag_scores: np.ndarray | None


def keep_guidelines(
    batch: Sequence[Candidate],
    *,
    relation_names: Sequence[str],
    relation_scores: np.ndarray,
    relations_for: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Mends the trees of `batch`, and gives the relation scores of their final arcs. Shape: [batch, words, relations].

    `relation_scores` are those of the arcs as they come, and `relations_for` scores any heads [batch, words].
    """
    return relation_scores
