"""An encoder with BERT's modules, recast so that its graph is little more than products in int8."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .operators import Attention, InputRange, Int8Embedding, Int8Linear, RowQuantiser, Scale, TanhGelu, as_bytes

_STEADY = 0.1
"""The first subword counts as constant if it varies by less than this share of what the others do, in every layer."""


class FlatBert(nn.Module):
    """`subword_vectors` for windows without padding, with ranges that are fixed from the windows in `probes`.

    Layers pass on units, so that nothing is left to do between a layer norm and a product but to round. In XLM-R and
    MiniLM, `<s>` comes out alike in any sentence, and is not computed. It changes the modules of `encoder`.
    """

    def __init__(self, encoder: Any, pooled_layers: int, probes: Sequence[Tensor]) -> None:
        super().__init__()
        layers = encoder.encoder.layer
        first, seen = _inputs_of(encoder, probes)
        inputs = [*(layer.attention.self.query for layer in layers), None]
        self.skipped = all(_spread(first[own]) < _STEADY * _spread(seen[own]) for own in inputs[:-1])
        if not self.skipped:
            seen = {module: torch.cat([first[module], rows]) for module, rows in seen.items()}
        starts = [first[own].median(dim=0).values for own in inputs]
        scales = [Scale.of(seen[own]) for own in inputs]
        self.embeddings = encoder.embeddings
        self.embeddings.word_embeddings = Int8Embedding.where_large(self.embeddings.word_embeddings)
        self.embeddings.LayerNorm = scales[0].written_by(self.embeddings.LayerNorm)
        self.layers = nn.ModuleList(
            _Layer(layer, scales[number], scales[number + 1], seen, starts[number] if self.skipped else None)
            for number, layer in enumerate(layers)
        )
        self.steps = [scale.step / pooled_layers for scale in scales[-pooled_layers:]]
        self.centre = torch.stack([scale.centre for scale in scales[-pooled_layers:]]).sum(dim=0) / pooled_layers
        self.start = torch.stack(starts[-pooled_layers:]).sum(dim=0) / pooled_layers

    def forward(self, input_ids: Tensor) -> Tensor:
        """Only the attention sees windows, and all else rows, which spares the graph most of its reshaping."""
        embedded = self.embeddings(input_ids=input_ids)
        embedded = embedded[:, 1:] if self.skipped else embedded
        states = [embedded.reshape(-1, len(self.start))]
        for layer in self.layers:
            states.append(layer(states[-1], embedded))
        pooled = self.centre
        for units, step in zip(states[-len(self.steps) :], self.steps, strict=True):
            pooled = units * step + pooled
        vectors = pooled.view_as(embedded)
        return torch.cat([self.start.expand(vectors.shape[0], 1, -1), vectors], dim=1) if self.skipped else vectors


class _Layer(nn.Module):
    """From the units of `below` to those of `above`. `start` is the first subword's vector, if it is skipped.

    Every key and value has that subword's taken off, which changes no result, so zeros can stand for it.
    """

    def __init__(
        self, layer: Any, below: Scale, above: Scale, seen: dict[nn.Module | None, Tensor], start: Tensor | None
    ) -> None:
        super().__init__()
        own, mixing, output = layer.attention.self, layer.attention.output, layer.output
        mixed = Scale.of(seen[mixing.dense], None if start is None else own.value(start))
        middle = Scale.of(seen[layer.intermediate.dense])
        self.heads, self.has_start = own.num_attention_heads, start is not None
        self.below_step, self.middle_step = below.step, middle.step
        self.query = below.read_by(own.query)
        self.key = below.read_by(own.key, 0.0 if start is None else -own.key(start))
        self.value = below.read_by(own.value, -mixed.centre, mixed.step)
        self.mixing, self.middle_norm = mixed.read_by(mixing.dense, below.centre), middle.written_by(mixing.LayerNorm)
        self.widening, activation = middle.read_by(layer.intermediate.dense), layer.intermediate.intermediate_act_fn
        self.activation = TanhGelu.apply if type(activation).__name__ == "GELUActivation" else activation
        # Behind the activation, a few units are huge in a few subwords, which no fixed range can serve.
        self.narrowing = Int8Linear(output.dense, RowQuantiser(InputRange.of(seen[output.dense])))
        self.narrowing.bias = nn.Buffer(self.narrowing.bias + middle.centre)
        self.above_norm = above.written_by(output.LayerNorm)

    def forward(self, units: Tensor, shaped: Tensor) -> Tensor:
        """`units` [rows, size] are those of windows that have the shape of `shaped`."""
        rounded = as_bytes(units)
        query, key, value = (linear(rounded).view_as(shaped) for linear in (self.query, self.key, self.value))
        if self.has_start:
            key, value = (functional.pad(part, (0, 0, 1, 0)) for part in (key, value))
        mixed = Attention.apply(query, key, value, self.heads).reshape(-1, len(self.below_step))
        units = self.middle_norm(self.mixing(as_bytes(mixed)) + units * self.below_step)
        output = self.narrowing(self.activation(self.widening(as_bytes(units))))
        made: Tensor = self.above_norm(output + units * self.middle_step)
        return made


def _inputs_of(encoder: Any, probes: Sequence[Tensor]) -> list[dict[nn.Module | None, Tensor]]:
    """The rows that each linear map reads for first subwords, and for all others. None has the encoder's output."""
    found: defaultdict[nn.Module | None, list[Tensor]] = defaultdict(list)
    linears = (module for module in encoder.encoder.modules() if isinstance(module, nn.Linear))
    hooks = [linear.register_forward_pre_hook(lambda own, inputs: found[own].append(inputs[0])) for linear in linears]
    for ids in probes:
        found[None].append(encoder(input_ids=ids).last_hidden_state)
    for hook in hooks:
        hook.remove()
    return [
        {module: torch.cat([own[:, part].flatten(0, 1) for own in windows]) for module, windows in found.items()}
        for part in (slice(1), slice(1, None))
    ]


def _spread(rows: Tensor) -> float:
    """By medians, since a few windows of random subwords upset any encoder."""
    return float((rows - rows.median(dim=0).values).norm(dim=1).median())
