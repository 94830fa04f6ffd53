"""The settings of a run as a result folder records them, which stay the same when `train` gains new ones."""

from __future__ import annotations

from dataclasses import MISSING, asdict, fields

from ...runtime.base.configuration_iwrkd import IWRKDConfig
from ...training.settings import TABLE, Settings
from ..results import Record

_ALWAYS_RECORDED = frozenset({
    "recipe", "profile", "model", "encoder", "encoder_layers", "start_from", "hold_encoder", "subtypes", "order_labels",
    "hard_labels", "silver_tags", "reordering", "moves", "reorder_share", "guided_share", "thinning", "size_exponent",
    "epochs", "max_steps", "save_steps", "batch_size", "learning_rate", "encoder_learning_rate", "schedule",
    "optimizer", "beta1", "beta2", "weight_decay", "max_gradient_norm", "mixed_precision", "student_start",
    "student_steps", "student_learning_rate", "rounds", "silver_share", "silver_confidence", "gold_share", "gold_steps",
    "source_sentences", "teacher_arcs", "teacher_steps", "teacher_learning_rate", "teacher_sharpness",
})  # fmt: skip
"""Part of the folder's format, so never to be extended. Any other setting is recorded where it is not the default."""

_NOT_USED = ("guidelines", "morphology", "segmenter")
"""A grid's parsers predict trees alone and decode them plainly, whatever these say."""


def recorded(settings: Settings) -> Record:
    """The fields that name a source parser's file and describe a result."""
    return {
        key: value
        for key, value in asdict(settings).items()
        if key in _ALWAYS_RECORDED or (key not in _NOT_USED and value != TABLE["defaults"].get(key))
    }


def implied() -> Record:
    """What each setting was in a run whose record does not name it."""
    model = {field.name: field.default for field in fields(IWRKDConfig) if field.default is not MISSING}
    return model | {key: value for key, value in TABLE["defaults"].items() if key not in _ALWAYS_RECORDED}
