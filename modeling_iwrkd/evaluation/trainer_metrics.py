"""Attachment scores for a `Trainer`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from transformers import EvalPrediction
from transformers.utils import find_labels

from ..runtime.base.labels import IGNORED, UPOS
from ..runtime.model.modeling_parser import IWRKDForDependencyParsing, ParserOutput
from .attachment import attachment_scores


def attachment_metrics(model: IWRKDForDependencyParsing) -> Callable[[EvalPrediction], dict[str, float]]:
    """The `compute_metrics` of a `Trainer` for `model`: `uas`, `las`, `clas`, `uas_no_punct`, `las_no_punct`.

    A gold relation that the model lacks counts as an error. A word without a gold head is left out.
    """
    config = model.config
    # A `Trainer` hands over bare tuples. These are their names, as it finds them.
    labels = find_labels(type(model))
    outputs = [
        name for name in ParserOutput.__dataclass_fields__ if name not in ("loss", *config.keys_to_ignore_at_inference)
    ]

    def compute_metrics(prediction: EvalPrediction) -> dict[str, float]:
        found = dict(zip(outputs, prediction.predictions, strict=True))
        found |= dict(zip(labels, prediction.label_ids, strict=True))
        gold_heads, gold_tags = found["head_labels"], found["upos_labels"]

        def rows(heads: np.ndarray, relations: np.ndarray) -> list[dict[str, list[int] | list[str]]]:
            return [
                {
                    "heads": heads[row][known].tolist(),
                    "relations": [config.relations[r] if r != IGNORED else "" for r in relations[row][known].tolist()],
                    "upos": [UPOS[tag] if tag != IGNORED else "_" for tag in gold_tags[row][known].tolist()],
                }
                for row, known in enumerate(gold_heads != IGNORED)
            ]

        scores = attachment_scores(
            rows(gold_heads, found["relation_labels"]), rows(found["heads"], found["relation_ids"])
        )
        return {key: value for key, value in scores.items() if key not in ("words", "upos")}

    return compute_metrics
