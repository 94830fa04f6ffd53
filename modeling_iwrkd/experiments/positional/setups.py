"""The settings of each task, as `grid.toml` and the user give them."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

from ...runtime.base.errors import IWRKDError
from ..grid import Choice
from ..results import Record

GRID = tomllib.loads(files(__package__).joinpath("grid.toml").read_text(encoding="utf-8"))
TASKS = {"parsing": ("uas", "las"), "pos": ("f1",), "ner": ("f1",), "xnli": ("accuracy",), "pawsx": ("accuracy",)}
"""With their metrics."""


class Language(NamedTuple):
    flores: str
    paper_ttr: float
    encoder: str
    treebank: str


IMPLIED = {
    "shortest": 1, "longest": 0, "short_pairs": 0, "swapped_pairs": 0, "english_epochs": 0, "mixed_precision": False,
}  # fmt: skip
"""What a record without these settings means."""

LANGUAGES = {code: Language(*facts) for code, facts in GRID["languages"].items()}


@dataclass(frozen=True)
class Setup:
    """How one task is trained in one language."""

    encoder: str
    encoder_layers: int
    encoder_dropout: bool
    from_hub: bool
    train_examples: int
    test_examples: int
    epochs: int
    batch_size: int
    learning_rate: float
    head_learning_rate: float
    warmup_share: float
    max_length: int
    relation_size: int
    shortest: int
    longest: int
    short_pairs: int
    swapped_pairs: int
    english_epochs: int
    mixed_precision: bool


def entries(choice: Choice, task: str, within: str = "") -> Iterator[tuple[str, Record]]:
    """Each part of the chosen profile that has `task`, and the values of that task, or of one `within` it."""
    for name in GRID["profiles"].get(choice.profile, [choice.profile]):
        if task in (part := GRID["parts"][name]):
            values = GRID["defaults"] | part | part[task] | part[task].get(within, {}) | _checked(choice.settings)
            yield name, values | {"seeds": choice.seeds or values["seeds"]}


def setup_of(values: Record, language: str) -> Setup:
    own = {key: values[key] for key in GRID["defaults"]}
    own["encoder"] = own["encoder"] or LANGUAGES[language].encoder
    return Setup(**own)


def _checked(given: Mapping[str, str]) -> Record:
    values: Record = {}
    for key, text in given.items():
        if key not in GRID["defaults"]:
            raise IWRKDError(f"this experiment has no setting {key!r}; it takes {', '.join(GRID['defaults'])}")
        kind, least = type(GRID["defaults"][key]), int(key in ("epochs", "batch_size", "max_length", "shortest"))
        try:
            values[key] = {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
            if kind in (int, float) and not least <= values[key] < (1 if key.endswith("share") else math.inf):
                raise ValueError
        except (KeyError, ValueError):
            raise IWRKDError(f"the setting {key} cannot be {text!r}; its default is {GRID['defaults'][key]}") from None
    return values
