"""Attachment scores for a `Trainer`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..model.labels import IGNORED, UPOS
from .attachment_scores import AttachmentScores


def attachment_metrics(model: Any) -> Callable[[Any], dict[str, float]]:
    """The `compute_metrics` of a `Trainer` for `model`: `uas`, `las`, `clas`, `uas_no_punct`, `las_no_punct`.

    A gold relation that the model lacks counts as an error. A word without a gold head is left out.
    """
    config = model.config

    def compute_metrics(prediction: Any) -> dict[str, float]:
        heads, relations = prediction.predictions
        gold_heads, gold_relations, gold_tags, _ = prediction.label_ids

        def rows(heads: Any, relations: Any) -> list[dict[str, Any]]:
            return [
                {
                    "heads": heads[row][known].tolist(),
                    "relations": [config.relations[r] if r != IGNORED else "" for r in relations[row][known].tolist()],
                    "upos": [UPOS[tag] if tag != IGNORED else "_" for tag in gold_tags[row][known].tolist()],
                }
                for row, known in enumerate(gold_heads != IGNORED)
            ]

        metric = AttachmentScores(keep_in_memory=True)
        scores = metric.compute(predictions=rows(heads, relations), references=rows(gold_heads, gold_relations))
        return {key: value for key, value in scores.items() if key not in ("words", "upos")}

    return compute_metrics
