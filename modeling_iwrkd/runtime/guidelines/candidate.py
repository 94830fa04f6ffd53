"""What the guidelines are told about a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass
class Candidate:
    """A sentence's best tree, which `keep_guidelines` changes in place, and the scores that it came from.

    Attributes:
        given_upos: For each word, whether a person gave its tag, which then stands. So for the next two.
        arc_scores: [words + 1, words + 1], logits as [dependent, head], with the root at 0.
        tag_scores: [words, 17], logits in the order of `UPOS`, -inf where a lexicon rules a tag out; or None.
        features: For each word the features that stand, or None where `conforming_morphology` will mend a guess.
            Without them, no word can count on the feature ExtPos.
        spaces: For each word, whether white space follows it. Without them, `goeswith` is never guessed.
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
    features: Sequence[str | None] | None = None
    spaces: Sequence[bool] | None = None


def descends(heads: Sequence[int], word: int, ancestor: int) -> bool:
    """Whether the 1-based `word` is `ancestor` or lies below it."""
    while word and word != ancestor:
        word = heads[word - 1]
    return word == ancestor


def shortfalls(scores: np.ndarray) -> np.ndarray:
    """How far each logit is below the best of its row: the logarithm of their odds, finite and at most 100."""
    scores = np.fmin(np.fmax(scores, -1e6, dtype=np.float64), 1e6)
    return np.asarray(np.minimum(scores.max(axis=-1, keepdims=True) - scores, 100.0))
