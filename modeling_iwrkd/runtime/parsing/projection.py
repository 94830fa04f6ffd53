"""Carries the tree of a free translation over to a glossed sentence, as evidence beside the model's own scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import softmax
from ..base.labels import UPOS, universal
from ..heads.head import EVERY_ROW, Rows, Scores
from ..heads.language import is_known
from ..inputs.glosses import gloss_line
from ..inputs.request import Request
from ..trees.tree import Tree

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

# In logits, chosen on the pools of Chintang, Ruuli and Yoruba. First what links two words, then what a link adds.
_SAME_WORD, _SAME_TAG, _SAME_ARC, _DISTANCE, _LINK = 4.0, 4.0, 2.0, -3.0, -0.5
_ARC, _RELATION, _TAG = 3.0, 4.5, 2.0
_DOUBT = 0.3
"""A translation mostly repeats what the model knows, so with it the scores are too far apart by this share."""
_BALANCING_STEPS = 4
_ENOUGH_SHARED = 0.4
"""A translation counts in full if it has this share of the glosses' stems. A wrong one has few, and does no harm."""


def with_projections(scores: Scores, requests: Sequence[Request], weights: np.ndarray, config: IWRKDConfig) -> Scores:
    """`scores`, raised for the tags, arcs and relations that each translation has.

    In a language that the model knows, or takes for one, they count only as far as the glosses' `weights` say.
    """
    shares = {
        row: weights[row] if is_known(config, request.language) else 1.0
        for row, request in enumerate(requests)
        if request.translation and request.glosses
    }
    if not any(shares.values()):
        return scores
    arcs, tags = scores.named["arc_scores"].copy(), scores.named["upos_scores"].copy()
    projections = {row: _Projection(requests[row], arcs[row], tags[row], share) for row, share in shares.items()}
    for row, own in projections.items():
        size = len(requests[row].words)
        arcs[row, 1 : size + 1, : size + 1] += _ARC * own.arcs()
        arcs[row] /= own.doubt
        tags[row, :size] += _TAG * own.tags()

    def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
        found = scores.relations_for(heads, rows).copy()
        for table, own, row in zip(found, heads, np.arange(len(requests))[rows].tolist(), strict=True):
            if row in projections:
                size = len(requests[row].words)
                table[:size] += _RELATION * projections[row].relations(own[:size], config.relations)
                table /= projections[row].doubt
        return found

    return Scores(scores.named | {"arc_scores": arcs, "upos_scores": tags}, relations_for)


class _Projection:
    """How far, from 0 to 1, the translation of one sentence speaks for each choice.

    Words are linked by their glosses, tags and places, and then again with the help of the arcs that both sides have.
    """

    def __init__(self, request: Request, arc_scores: np.ndarray, tag_scores: np.ndarray, share: float) -> None:
        assert request.translation is not None and request.glosses is not None
        tree, size = request.translation, len(request.words)
        self._tags, self._relations = np.equal.outer(tree.upos, UPOS), list(map(universal, tree.relations))
        self._arcs = np.zeros((len(tree.words) + 1,) * 2)
        self._arcs[np.arange(1, len(self._arcs)), tree.heads] = tree.confidences

        same_word, own_tags = _same_words(gloss_line(request.words, request.glosses), tree), softmax(tag_scores[:size])
        for place, tag in enumerate(request.upos):
            own_tags[place] = own_tags[place] if tag is None else np.equal(UPOS, tag)
        distances = abs(np.subtract.outer(*((np.arange(n) + 0.5) / n for n in same_word.shape)))
        logits = _LINK + _SAME_WORD * same_word + _SAME_TAG * own_tags @ self._tags.T + _DISTANCE * distances
        links, own_arcs = _links(logits), np.pad(softmax(arc_scores[1 : size + 1, : size + 1]), ((1, 0), (0, 0)))
        same_arcs = own_arcs @ links @ self._arcs.T + own_arcs.T @ links @ self._arcs
        self._links = _links(logits + _SAME_ARC * same_arcs[1:, 1:])

        stems = same_word[[bool(gloss and gloss.words) for gloss in request.glosses]]
        trust = share * min(1, stems.any(axis=1).sum() / max(1, len(stems)) / _ENOUGH_SHARED)
        self._dependents, self.doubt = trust * self._links[1:], 1 + _DOUBT * trust

    def tags(self) -> np.ndarray:
        """Shape: [words, 17]."""
        return np.asarray(self._dependents[:, 1:] @ self._tags)

    def arcs(self) -> np.ndarray:
        """Shape: [words, words + 1], with the root first. Punctuation counts twice."""
        weights = 1 + np.equal(["root", *self._relations], "punct")
        return np.asarray((self._dependents * weights) @ self._arcs @ self._links.T)

    def relations(self, heads: np.ndarray, names: Sequence[str]) -> np.ndarray:
        """For the arcs to `heads`. Shape: [words, names]."""
        agreement = self._dependents * (self._links[heads] @ self._arcs.T)
        return np.asarray(agreement[:, 1:] @ np.equal.outer(self._relations, list(map(universal, names))))


def _same_words(line: Sequence[str], tree: Tree) -> np.ndarray:
    """Whether a word of each gloss is each word of `tree`, or its lemma. Shape: [glosses, words]."""
    words = [{form.lower(), lemma.lower()} for form, lemma in zip(tree.words, tree.lemmas or tree.words, strict=True)]
    return np.array([[not word.isdisjoint(own) for word in words] for own in map(str.split, map(str.lower, line))])


def _links(logits: np.ndarray) -> np.ndarray:
    """Chances that add up to at most 1 in each row and column, by Sinkhorn's method. The roots' link comes first."""
    odds, columns = np.exp(logits), np.ones(logits.shape[1])
    for _ in range(_BALANCING_STEPS):
        rows = 1 / (1 + odds @ columns)
        columns = 1 / (1 + rows @ odds)
    links = np.pad(rows[:, None] * odds * columns, (1, 0))
    links[0, 0] = 1.0
    return links
