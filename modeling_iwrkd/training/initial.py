"""The parser that a run starts with."""

from __future__ import annotations

import copy
import logging
from pathlib import Path
from typing import Any

from torch import nn
from transformers import set_seed

from ..inference.bundled import load_model, model_location
from ..runtime.base.configuration_iwrkd import IWRKDConfig
from ..runtime.base.errors import IWRKDError
from ..runtime.checkpoint.privacy import DATA_KEYS
from ..runtime.model.modeling_parser import IWRKDForDependencyParsing
from .settings import Settings
from .tiny_encoder import TINY_ENCODER, tiny_encoder
from .trainer import process_state

_INHERITED = ("language", "example", "example_is_chosen", "lexicons")

logger = logging.getLogger(__name__)


def new_parser(
    settings: Settings, relations: list[str], seed: int, *, beside: Any = None, stores_layers: bool = False
) -> Any:
    """A parser as `settings` describe it, with the tensors of `start_from` where they fit.

    With `beside`, a parser whose encoder is frozen, no encoder is loaded: it shares that one, or changes a copy.
    With `stores_layers`, a fully trained encoder keeps its embeddings, and a checkpoint holds only its trained layers.
    """
    set_seed(seed)
    if beside is not None:
        encoder, tokenizer, layers = beside.encoder, beside.tokenizer, 0
        if settings.model["encoder_training"] != "frozen" or settings.model.get("positions") == "zeroed":
            encoder = copy.deepcopy(encoder)
    else:
        encoder, tokenizer = tiny_encoder() if settings.encoder == TINY_ENCODER else (settings.encoder, None)
        layers = settings.encoder_layers
    model = IWRKDForDependencyParsing.from_encoder(
        encoder, tokenizer=tokenizer, encoder_layers=layers, relations=relations, **settings.model
    )
    if stores_layers and model.config.encoder_training == "full":
        model._train_layers_only()
    if settings.start_from:
        take_tensors(model, settings.start_from)
    for module in () if settings.encoder_dropout else model.encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0
    if settings.hold_encoder:
        model.encoder.requires_grad_(False)
        model.low_rank.requires_grad_(False)
    return model.to(process_state().device)


def with_ancestry(provenance: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """`provenance` with the data behind `start_from` and `distil_from`, whose licences and credits still hold."""
    for name in filter(None, (settings.start_from, settings.distil_from)):
        before = IWRKDConfig.from_pretrained(model_location(name)).provenance
        provenance = provenance | {
            key: merged_records(provenance.get(key, []), before.get(key, [])) for key in DATA_KEYS
        }
        if name == settings.start_from and "stages" in before:
            provenance["stages"] = before["stages"] + provenance.get("stages", [])
        if name == settings.distil_from:
            provenance |= {key: before[key] for key in _INHERITED if key in before}
            provenance["distilled_from"] = before.get("name") or Path(name).name
    return provenance


def merged_records(first: list[dict[str, Any]], second: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The records of both lists, with each body of text once."""
    known = {record["words_sha256"] for record in first}
    return first + [record for record in second if record["words_sha256"] not in known]


def take_tensors(model: Any, name: str) -> None:
    """Gives `model` each tensor of the parser `name` that fits."""
    start, own = load_model(name), model.state_dict()
    if start.config.encoder_fingerprint not in (
        model.config.encoder_fingerprint,
        model._pretrained_fingerprint(start.config),
    ):
        raise IWRKDError(f"{name} has another encoder; set encoder and encoder_layers to those in its config.json")
    if start.config.feedforward_size not in (0, model.config.feedforward_size):
        raise IWRKDError(f"{name} has narrowed layers, so only a student of the same shape can start from it")
    fitting = {key: value for key, value in start.state_dict().items() if key in own and own[key].shape == value.shape}
    if start.config.relations != model.config.relations:
        fitting.pop("network.relations.weight", None)
    for head, labels in start.config.inventories.items():
        if labels != model.config.inventories.get(head):
            fitting = {key: value for key, value in fitting.items() if not key.startswith(f"network.{head}_output.")}
    model.load_state_dict(fitting, strict=False)
    logger.info("took %d tensors from %s; %d start anew", len(fitting), name, len(own) - len(fitting))
