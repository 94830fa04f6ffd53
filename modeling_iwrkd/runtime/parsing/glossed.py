"""A glossed sentence is scored twice, by its forms and by its glosses. This weighs the two, and reads the labels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..heads.head import EVERY_ROW, Rows, Scores
from ..inputs.request import Request
from ..lexicons.gloss_features import features_of
from ..trees.tree import Tree

_SURE, _UNSURE, _MOST_WEIGHT = 0.92, 0.75, 0.85


def gloss_weights(by_forms: Scores, requests: Sequence[Request]) -> np.ndarray:
    """How far each sentence's glosses count, from 0 to 1: the more words have one, and the less its forms tell."""
    weights = np.zeros(len(requests), dtype=np.float32)
    for row, request in enumerate(requests):
        if request.glosses:
            size = len(request.words) + 1
            arcs = by_forms.named["arc_scores"][row, 1:size, :size]
            sureness = (1 / np.exp(arcs - arcs.max(axis=1, keepdims=True)).sum(axis=1)).mean()
            weights[row] = _MOST_WEIGHT * np.clip((_SURE - sureness) / (_SURE - _UNSURE), 0, 1)
    return weights


def blended(by_forms: Scores, by_glosses: Scores, weights: np.ndarray) -> Scores:
    """The weighted mean of the scores of tags, arcs and relations. Every other head reads the forms alone."""

    def mean(first: np.ndarray, second: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
        return np.asarray(first + weights[rows, None, None] * (second - first))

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
            is_own_stem = tag == "PUNCT" or (gloss and len(gloss.morphemes) == 1)
            stem = (request.stems and request.stems[place]) or (form if is_own_stem else "_")
            tree.lemmas[place] = stem if tag == "PROPN" or place or not stem.istitle() else stem.lower()
