"""Stand-ins for an encoder's modules, which trace to ONNX Runtime's int8 and attention operators."""

from __future__ import annotations

from functools import reduce
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn import functional

_OUTLIER = 3.0
"""A channel is narrowed if it spreads this many times as far as the median one."""


class InputRange(NamedTuple):
    """How the input of a linear map is brought into 8 bits.

    Attributes:
        centre: [size], taken off before rounding; None if that gains nothing. `narrowing` then divides.
        zero: The byte that stands for 0.
    """

    centre: Tensor | None
    narrowing: Tensor | None
    zero: int

    @classmethod
    def of(cls, inputs: Tensor) -> InputRange:
        """From sample `inputs` [rows, size].

        A few channels of BERT-like encoders are tens of times larger than the rest, and would use up a row's range.
        Their offset moves into the bias and part of their spread into the weights, which changes no exact result.
        """
        if inputs.min() > -0.3:  # behind GELU or ReLU
            return cls(None, None, 16)
        centre = inputs.mean(dim=0)
        spread = (inputs - centre).square().mean(dim=0).sqrt()
        ratio = (spread / spread.median().clamp(min=1e-6)).clamp(min=1)
        if ratio.max() < _OUTLIER and centre.abs().max() < _OUTLIER * spread.median():
            return cls(None, None, 128)
        return cls(centre, ratio**0.75, 128)


class RowQuantiser(nn.Module):
    """Rounds each row by a scale of its own, so that no subword's result depends on another sentence."""

    def __init__(self, span: InputRange) -> None:
        super().__init__()
        self.span = span
        self._last: tuple[Tensor, tuple[Tensor, Tensor]] | None = None

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [rows, size] and scales [rows, 1]. Query, key and value share one call."""
        if self._last is None or self._last[0] is not inputs:
            centre, narrowing, zero = self.span
            rows = inputs if inputs.dim() == 2 else inputs.reshape(-1, int(inputs.shape[-1]))
            if centre is not None and narrowing is not None:
                rows = (rows - centre) * (1 / narrowing)
            scales = torch.maximum(rows.amax(dim=1) * (1 / (255 - zero)), rows.amin(dim=1) * (-1 / zero)) + 1e-12
            self._last = inputs, (_Quantise.apply(rows, scales, zero), scales[:, None])
        return self._last[1]


class Int8Linear(nn.Module):
    """A linear map with int8 weights, scaled for each output."""

    weight: Tensor
    scales: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear, quantiser: RowQuantiser) -> None:
        super().__init__()
        self.quantiser = quantiser
        centre, narrowing, _ = quantiser.span
        weight = linear.weight.detach().T
        bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()
        if centre is not None and narrowing is not None:
            bias, weight = bias + centre @ weight, weight * narrowing[:, None]
        # Without VNNI, x86 adds the products of two neighbouring weights in 16 bits: 255 x 128 just fits.
        pairs = functional.pad(weight, (0, 0, 0, len(weight) % 2)).unflatten(0, (-1, 2)).sum(dim=1)
        scales = torch.maximum(weight.abs().amax(dim=0), pairs.abs().amax(dim=0)).clamp(min=1e-12) / 127
        self.register_buffer("weight", (weight / scales).round().to(torch.int8).contiguous())
        self.register_buffer("scales", scales)
        self.register_buffer("bias", bias)

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = self.quantiser(inputs)
        products = _IntegerProduct.apply(rows, self.weight, self.scales, self.quantiser.span.zero) * scales
        return (products if inputs.dim() == 2 else products.view(*inputs.shape[:-1], len(self.bias))) + self.bias


class Int8Embedding(nn.Module):
    """A table of vectors in int8, scaled for each entry. The runtime reads only the entries that a text uses."""

    weight: Tensor
    scales: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.padding_idx = embedding.padding_idx
        parts = embedding.weight.detach().split(8192)
        scales = [part.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127 for part in parts]
        rounded = [(part / scale).round().to(torch.int8) for part, scale in zip(parts, scales, strict=True)]
        self.register_buffer("weight", torch.cat(rounded))
        self.register_buffer("scales", torch.cat(scales))

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight).float() * functional.embedding(ids, self.scales)


class FlatBert(nn.Module):
    """`subword_vectors` for an encoder with BERT's modules, and windows without padding.

    Only the attention sees windows, and all else rows, which spares the graph most of its reshaping.
    """

    def __init__(self, encoder: Any, pooled_layers: int) -> None:
        super().__init__()
        self.embeddings, self.layers, self.pooled_layers = encoder.embeddings, encoder.encoder.layer, pooled_layers

    def forward(self, input_ids: Tensor) -> Tensor:
        embedded = self.embeddings(input_ids=input_ids)
        states = [embedded.reshape(-1, size := int(embedded.shape[2]))]
        for layer in self.layers:
            own, rows = layer.attention.self, states[-1]
            parts = (linear(rows).view_as(embedded) for linear in (own.query, own.key, own.value))
            mixed = _Attention.apply(*parts, own.num_attention_heads).reshape(-1, size)
            rows = layer.attention.output(mixed, rows)
            states.append(layer.output(layer.intermediate(rows), rows))
        return (reduce(torch.add, states[-self.pooled_layers :]) / self.pooled_layers).view_as(embedded)


def _byte(graph: Any, value: int) -> Any:
    return graph.op("Constant", value_t=torch.tensor(value, dtype=torch.uint8))


class _Quantise(Function):
    @staticmethod
    def forward(_: Any, rows: Tensor, scales: Tensor, zero: int) -> Tensor:
        return ((rows / scales[:, None]).round() + zero).clamp(0, 255).to(torch.uint8)

    @staticmethod
    def symbolic(graph: Any, rows: Any, scales: Any, zero: int) -> Any:
        zeros = graph.op("Expand", _byte(graph, zero), graph.op("Shape", scales))
        return graph.op("QuantizeLinear", rows, scales, zeros, axis_i=0)


class _IntegerProduct(Function):
    @staticmethod
    def forward(_: Any, rows: Tensor, weight: Tensor, scales: Tensor, zero: int) -> Tensor:
        return (rows.float() - zero) @ weight.float() * scales

    @staticmethod
    def symbolic(graph: Any, rows: Any, weight: Any, scales: Any, zero: int) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rows, weight, one, scales, _byte(graph, zero))
        return product.setType(scales.type().with_sizes([None, weight.type().sizes()[1]]))


class _Attention(Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        query, key, value = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (query, key, value))
        return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        mixed = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads)
        return mixed.setType(query.type().with_sizes([None, None, None]))
