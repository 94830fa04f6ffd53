"""The switch for an encoder's position embeddings."""

from __future__ import annotations

from typing import TypeVar, cast

import torch
from torch import nn
from transformers import PreTrainedModel

from ..base.configuration_iwrkd import CHOICES
from ..base.errors import IWRKDError

POSITIONS = CHOICES["positions"]

Model = TypeVar("Model", bound=PreTrainedModel)


def set_positions(model: Model, positions: str) -> Model:
    """Leaves the position embeddings of `model` as they are, freezes them, or zeroes and freezes them. Gives `model`.

    `model` is our parser, or a BERT, DistilBERT or XLM-R with any of transformers' heads. Call it before making a
    `Trainer`. Zeros are saved like any weights. Our parser also comes back frozen; transformers' own classes forget
    that, so call this again before you train a loaded one further.
    """
    if positions not in POSITIONS:
        raise IWRKDError(f"positions must be one of {', '.join(POSITIONS)}, not {positions!r}")
    before = getattr(model.config, "positions", "kept")
    if before == "zeroed" != positions:
        raise IWRKDError("this model's position embeddings have been zeroed; start from the pretrained encoder again")
    is_parser = model.config.model_type == "iwrkd"
    encoder = cast(PreTrainedModel, model.encoder) if is_parser else model
    table = position_table(encoder)
    if is_parser and positions == "zeroed" != before:
        model.config.stores_encoder = True  # its fingerprint is that of an encoder with positions
    if positions == "zeroed":
        zero_positions(encoder)
    if positions != "kept":
        table.weight.requires_grad_(False)
        table.weight.grad = None
    elif before == "frozen":
        table.weight.requires_grad_(cast(nn.Embedding, encoder.get_input_embeddings()).weight.requires_grad)
    model.config.positions = positions
    return model


def zero_positions(encoder: PreTrainedModel) -> None:
    with torch.no_grad():
        position_table(encoder).weight.zero_()


def position_table(model: PreTrainedModel) -> nn.Embedding:
    """The embeddings through which alone `model` knows where a subword stands, or else an error."""
    config = model.config
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    has_other_signal = (
        getattr(config, "position_embedding_type", "absolute") != "absolute"
        or getattr(config, "relative_attention", False)
        or getattr(config, "is_decoder", False)
        or any(isinstance(part, nn.Conv1d) or "relative_attention" in name for name, part in model.named_modules())
    )
    if not isinstance(table, nn.Embedding) or has_other_signal:
        raise IWRKDError(
            f"this {config.model_type} encoder does not take its positions from absolute position embeddings alone, "
            "so they cannot be frozen or zeroed; use BERT, DistilBERT or XLM-R"
        )
    return table
