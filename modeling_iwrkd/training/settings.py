"""The settings of a run, from `recipes.toml` and the user's overrides."""

from __future__ import annotations

import difflib
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Any

from ..runtime.base.configuration_iwrkd import CHOICES, IWRKDConfig
from ..runtime.base.errors import IWRKDError

TABLE = tomllib.loads(files(__package__).joinpath("recipes.toml").read_text(encoding="utf-8"))

_CHOICES = CHOICES | {
    "order_labels": ("none", "source", "teacher"),
    "reordering": ("none", "random", "teacher", "gold"),
    "moves": ("vectors", "words"),
    "teacher_arcs": ("parser", "random", "heuristic"),
    "schedule": ("constant", "linear", "plateau"),
    "optimizer": ("adam", "adamw"),
    "student_start": ("source", "scratch"),
}
_DERIVED = {"encoder_name", "encoder_config", "encoder_fingerprint", "stores_encoder", "relations", "provenance"}
_DERIVED |= {
    "weights_digest",
    "heads",
    "inventories",
    "adapted_columns",
    "companions",
    "keeps_guidelines",
    "doubt_factors",
    "spelling_rows",
}
_MODEL_TYPES = {
    name: kind
    for name, kind in IWRKDConfig.__annotations__.items()
    if name not in _DERIVED and not name.endswith("temperature")
}
_POSITIVE = ("batch_size", "epochs", "rounds", "student_steps", "teacher_steps", "source_sentences", "attention_heads",
             "attention_size", "rank", "lstm_size")  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """Everything that decides a run but its data and seed. `model` holds the fields of `IWRKDConfig`."""

    recipe: str
    profile: str
    model: dict[str, Any]

    encoder: str
    encoder_layers: int
    start_from: str
    distil_from: str
    hold_encoder: bool
    subtypes: bool
    morphology: bool
    segmenter: bool
    guidelines: bool
    knows_languages: bool
    cipher_words: int
    romanised_words: int
    int8_vectors: bool

    order_labels: str
    hard_labels: bool
    silver_tags: bool
    reordering: str
    moves: str
    reorder_share: float
    guided_share: float
    thinning: bool
    size_exponent: float

    epochs: int
    max_steps: int
    save_steps: int
    batch_size: int
    learning_rate: float
    encoder_learning_rate: float
    spelling_learning_rate: float
    schedule: str
    optimizer: str
    beta1: float
    beta2: float
    weight_decay: float
    max_gradient_norm: float
    mixed_precision: bool

    student_start: str
    student_steps: int
    student_learning_rate: float
    rounds: int
    silver_share: float
    silver_confidence: float
    silver_kept: float
    held_out_share: float
    gold_share: float
    gold_steps: int
    source_sentences: int
    teacher_arcs: str
    teacher_steps: int
    teacher_learning_rate: float
    teacher_sharpness: float

    @property
    def has_teacher(self) -> bool:
        return "teacher" in (self.order_labels, self.reordering)

    @property
    def needs_target(self) -> bool:
        return self.has_teacher or self.reordering == "gold"


_RUN_TYPES = {
    field.name: str(field.type) for field in fields(Settings) if field.name not in ("recipe", "profile", "model")
}


def settings_for(recipe: str, profile: str, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The checked settings. An override may be a string, as on the command line."""
    for kind, name in (("recipes", recipe), ("profiles", profile)):
        if name not in TABLE[kind]:
            raise IWRKDError(f"there is no {kind[:-1]} {name!r}; choose from {', '.join(TABLE[kind])}")
    values = TABLE["defaults"] | TABLE["profiles"][profile] | TABLE["recipes"][recipe]
    values |= {key: _checked(key, value) for key, value in (overrides or {}).items()}
    model = {key: values.pop(key) for key in list(values) if key in _MODEL_TYPES}
    settings = Settings(recipe=recipe, profile=profile, model=model, **values)
    if bool(settings.distil_from) != (recipe == "distilled"):
        raise IWRKDError("distil_from names the large parser of --recipe distilled, and neither goes without the other")
    can_narrow = recipe == "distilled" and model["encoder_training"] == "full" and not model.get("trained_layers")
    if model.get("feedforward_size") and not can_narrow:
        if "feedforward_size" in (overrides or {}):
            raise IWRKDError(
                "feedforward_size is for --recipe distilled, with all the encoder's layers trained in full"
            )
        model["feedforward_size"] = 0
    if settings.order_labels != "none" and not model["order_size"]:
        raise IWRKDError("order_labels needs an order scorer; set order_size above 0")
    if settings.has_teacher and settings.reordering == "gold":
        raise IWRKDError(
            "the order comes from gold trees or from a teacher, not both; change reordering or order_labels"
        )
    return settings


def _checked(key: str, given: Any) -> Any:
    types = _RUN_TYPES | _MODEL_TYPES
    if key not in types:
        close = difflib.get_close_matches(key, types, n=1)
        raise IWRKDError(
            f"there is no setting {key!r}; " + (f"did you mean {close[0]}?" if close else "see docs/training.md")
        )
    text = str(given)
    try:
        readers: dict[Any, Any] = {"int": int, "float": float, "str": str}
        value = readers[types[key]](text) if types[key] != "bool" else {"true": True, "false": False}[text.lower()]
    except (ValueError, KeyError):
        expected = {"int": "a whole number", "float": "a number", "bool": "true or false"}[types[key]]
        raise IWRKDError(f"the setting {key} must be {expected}, not {text!r}") from None
    if key in _CHOICES and value not in _CHOICES[key]:
        raise IWRKDError(f"the setting {key} must be one of {', '.join(_CHOICES[key])}, not {text!r}")
    if types[key] in ("int", "float"):
        lowest = 8 if key == "window" else int(key in _POSITIVE)
        highest = (
            1 if key.endswith(("share", "dropout", "confidence", "kept")) else 0.9999 if "beta" in key else math.inf
        )
        if not (lowest <= value <= highest and math.isfinite(value)):
            bounds = f"at least {lowest}" if highest == math.inf else f"between {lowest} and {highest}"
            raise IWRKDError(f"the setting {key} must be {bounds}, not {text}")
    return value
