"""A glossed sentence is scored twice, by its forms and by its glosses. This weighs the two, and reads the labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import softmax
from ..glosses.features import features_of
from ..heads.head import EVERY_ROW, Rows, Scores
from ..heads.language import is_known
from ..inputs.request import Request
from ..segmentation.marks import lowered
from ..trees.tree import Tree

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

_MOST_WEIGHT, _SURE, _SURE_IF_KNOWN, _RANGE = 0.85, 0.6, 0.45, 0.25
"""Glosses count for nothing where the forms make the model this sure, and most where it is `_RANGE` less sure."""

_GIVEN_TAG = 0.57
"""What a given tag counts as. The tagger is sure of it, which says nothing of how much the form tells."""

_DOUBT = 0.3
"""In a new language, scores from glosses are too far apart by this share, until `adapt` has set the temperatures."""


def gloss_weights(by_forms: Scores, requests: Sequence[Request], config: IWRKDConfig) -> np.ndarray:
    """How far each sentence's glosses count, from 0 to 1: the more, the less sure its forms make the model."""
    weights = np.zeros(len(requests), dtype=np.float32)
    for row, request in enumerate(requests):
        if request.glosses:
            size, tags = len(request.words), by_forms.named.get("upos_scores")
            chances = _best_chances(
                by_forms.named["arc_scores"][row, 1 : size + 1, : size + 1] / config.arc_temperature
            )
            is_given = [bool(tag or listed) for tag, listed in zip(request.upos, request.listed, strict=True)]
            own = 1.0 if tags is None else _best_chances(tags[row, :size] / config.arc_temperature)
            chances *= np.where(is_given, _GIVEN_TAG, own)
            sureness = chances[[any(map(str.isalnum, word)) for word in request.words]].mean()
            sure = _SURE_IF_KNOWN if is_known(config, request.language) else _SURE
            weights[row] = max(config.gloss_weight, _MOST_WEIGHT * np.clip((sure - sureness) / _RANGE, 0, 1))
    return weights


def _best_chances(scores: np.ndarray) -> np.ndarray:
    return np.asarray(softmax(scores).max(axis=1))


def blended(by_forms: Scores, by_glosses: Scores, weights: np.ndarray, config: IWRKDConfig) -> Scores:
    """The weighted mean of the scores of tags, arcs and relations. Every other head reads the forms alone."""
    doubts = 1 + _DOUBT * np.maximum(0, weights - config.gloss_weight)

    def mean(first: np.ndarray, second: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
        return np.asarray((first + weights[rows, None, None] * (second - first)) / doubts[rows, None, None])

    def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
        return mean(by_forms.relations_for(heads, rows), by_glosses.relations_for(heads, rows), rows)

    names = by_forms.named.keys() & {"upos_scores", "arc_scores"}
    both = {name: mean(by_forms.named[name], by_glosses.named[name]) for name in names}
    return Scores(by_forms.named | both, relations_for)


def fill_from_glosses(request: Request, tree: Tree) -> None:
    """Where nobody gave a cell and the model has none, a gloss's labels give the features, and its stem the lemma."""
    if not request.glosses:
        return
    tree.lemmas = tree.lemmas or [lemma or "_" for lemma in request.lemmas]
    tree.features = tree.features or [cell or "_" for cell in request.features]
    for place, (form, tag, gloss) in enumerate(zip(request.words, tree.upos, request.glosses, strict=True)):
        if gloss and request.features[place] is None and tree.features[place] == "_":
            tree.features[place] = features_of(gloss, tag)
        if tree.lemmas[place] == "_":
            is_own_stem = tag == "PUNCT" or (gloss and gloss.is_of_a_stem)
            stem = (request.stems and request.stems[place]) or (form if is_own_stem else "_")
            tree.lemmas[place] = lowered(stem, request.language) if tag != "PROPN" and stem.istitle() else stem
