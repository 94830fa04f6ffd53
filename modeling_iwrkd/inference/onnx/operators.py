"""Stand-ins for a model's modules, which trace to ONNX Runtime's int8 and attention operators."""

from __future__ import annotations

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn import functional

LATER, LATER_OPSET = "later", 23
"""The tracer knows only older sets of ONNX's operators, so one that is new in this set goes by another domain."""

_OUTLIER = 3.0
"""A channel is narrowed if it spreads this many times as far as the median one."""

_DEVIATIONS = 8.0
"""A channel's bytes reach so many standard deviations from its centre, or as far as it was seen to go."""

_LEAST_INT8_ENTRIES = 4096


class InputRange(NamedTuple):
    """How the input of a linear map is brought into 8 bits.

    Attributes:
        centre: [size], taken off before rounding; None if that gains nothing. `narrowing` then divides.
        zero: The byte that stands for 0.
        floor: What no input is below, if that is known.
    """

    centre: Tensor | None
    narrowing: Tensor | None
    zero: int
    floor: float | None = None

    @classmethod
    def of(cls, inputs: Tensor) -> InputRange:
        """From sample `inputs` [rows, size].

        A few channels of BERT-like encoders are tens of times larger than the rest, and would use up a row's range.
        Their offset moves into the bias and part of their spread into the weights, which changes no exact result.
        """
        if inputs.min() > -0.3:  # behind GELU or ReLU
            return cls(None, None, 16, float(inputs.min()))
        centre = inputs.mean(dim=0)
        spread = (inputs - centre).square().mean(dim=0).sqrt()
        ratio = (spread / spread.median().clamp(min=1e-6)).clamp(min=1)
        if ratio.max() < _OUTLIER and centre.abs().max() < _OUTLIER * spread.median():
            return cls(None, None, 128)
        return cls(centre, ratio**0.75, 128)


class Scale(NamedTuple):
    """A vector is `centre + step * units`, where its units fit a signed byte. `mean` is the usual vector."""

    centre: Tensor
    step: Tensor
    mean: Tensor

    @classmethod
    def of(cls, rows: Tensor, centre: Tensor | None = None) -> Scale:
        centre = rows.mean(dim=0) if centre is None else centre
        spread, furthest = (rows - centre).square().mean(dim=0).sqrt(), (rows - centre).abs().amax(dim=0)
        reach = torch.maximum(_DEVIATIONS * spread.clamp(min=spread.median()), furthest)
        return cls(centre, reach.clamp(min=1e-6) / 127, rows.mean(dim=0))

    def written_by(self, norm: nn.LayerNorm) -> nn.LayerNorm:
        """`norm`, changed so that it gives units. It gets new parameters, since it shares its own with the model."""
        norm.weight, norm.bias = nn.Parameter(norm.weight / self.step), nn.Parameter(self.units(norm.bias))
        return norm

    def read_by(self, linear: nn.Linear, shift: Tensor | float = 0.0, step: Tensor | float = 1.0) -> ByteLinear:
        """From the bytes of units to `(linear(vector) + shift) / step`."""
        weight, bias = linear.weight.T * self.step[:, None], linear(self.centre) + shift
        return ByteLinear(weight / step, bias / step, usual=self.units(self.mean))

    def units(self, vector: Tensor) -> Tensor:
        return (vector - self.centre) / self.step


class RowQuantiser(nn.Module):
    """Rounds each row by a scale of its own, so that no subword's result depends on another sentence."""

    def __init__(self, span: InputRange) -> None:
        super().__init__()
        self.span = span
        self._last: tuple[Tensor, tuple[Tensor, Tensor]] | None = None

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [rows, size] and scales [rows, 1]. Query, key and value share one call."""
        if self._last is None or self._last[0] is not inputs:
            centre, narrowing, zero, floor = self.span
            rows = inputs if inputs.dim() == 2 else inputs.reshape(-1, int(inputs.shape[-1]))
            if centre is not None and narrowing is not None:
                rows = (rows - centre) * (1 / narrowing)
            scales = rows.amax(dim=1) * (1 / (255 - zero))
            if floor is None:
                scales = torch.maximum(scales, rows.amin(dim=1) * (-1 / zero)) + 1e-12
            else:
                scales = scales.clamp(min=max(-floor / zero, 1e-12))
            self._last = inputs, (_Quantise.apply(rows, scales, zero), scales[:, None])
        return self._last[1]


class Int8Linear(nn.Module):
    """A linear map with int8 weights, scaled for each output."""

    def __init__(self, linear: nn.Linear, quantiser: RowQuantiser) -> None:
        super().__init__()
        self.quantiser = quantiser
        centre, narrowing = quantiser.span[:2]
        weight = linear.weight.detach().T
        bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()
        if centre is not None and narrowing is not None:
            bias, weight = bias + centre @ weight, weight * narrowing[:, None]
        (self.weight, self.scales), self.bias = map(nn.Buffer, int8_weights(weight)), nn.Buffer(bias)

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scales = self.quantiser(inputs)
        products = _IntegerProduct.apply(rows, self.weight, self.scales, self.quantiser.span.zero, None) * scales
        return (products if inputs.dim() == 2 else products.view(*inputs.shape[:-1], len(self.bias))) + self.bias


class ByteLinear(nn.Module):
    """A linear map with int8 weights, for the rows of `as_bytes`. Rounding does not move its result for `usual`."""

    def __init__(self, weight: Tensor, bias: Tensor, *, usual: Tensor) -> None:
        super().__init__()
        self.weight, self.scales = map(nn.Buffer, int8_weights(weight))
        self.bias = nn.Buffer(bias + usual @ (weight - self.weight * self.scales))

    def forward(self, rows: Tensor) -> Tensor:
        products: Tensor = _IntegerProduct.apply(rows, self.weight, self.scales, 128, self.bias)
        return products


def as_bytes(units: Tensor) -> Tensor:
    """Rounded to whole numbers from -128 to 127, with 128 added."""
    rounded: Tensor = _Round.apply(units)
    return rounded


def int8_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """`weight` [inputs, outputs] in int8, and each output's scale."""
    # Without VNNI, x86 adds the products of two neighbouring weights in 16 bits: 255 x 128 just fits.
    pairs = functional.pad(weight, (0, 0, 0, len(weight) % 2)).unflatten(0, (-1, 2)).sum(dim=1)
    scales = torch.maximum(weight.abs().amax(dim=0), pairs.abs().amax(dim=0)).clamp(min=1e-12) / 127
    return (weight / scales).round().to(torch.int8).contiguous(), scales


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

    @classmethod
    def where_large(cls, module: nn.Module) -> nn.Module:
        return cls(module) if type(module) is nn.Embedding and module.num_embeddings >= _LEAST_INT8_ENTRIES else module

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight).float() * functional.embedding(ids, self.scales)


def _byte(graph: Any, value: int) -> Any:
    return graph.op("Constant", value_t=torch.tensor(value, dtype=torch.uint8))


def _one(graph: Any) -> Any:
    return graph.op("Constant", value_t=torch.tensor(1.0))


class _Quantise(Function):
    @staticmethod
    def forward(_: Any, rows: Tensor, scales: Tensor, zero: int) -> Tensor:
        return ((rows / scales[:, None]).round() + zero).clamp(0, 255).to(torch.uint8)

    @staticmethod
    def symbolic(graph: Any, rows: Any, scales: Any, zero: int) -> Any:
        zeros = graph.op("Expand", _byte(graph, zero), graph.op("Shape", scales))
        return graph.op("QuantizeLinear", rows, scales, zeros, axis_i=0)


class _Round(Function):
    @staticmethod
    def forward(_: Any, units: Tensor) -> Tensor:
        return (units.round() + 128).clamp(0, 255).to(torch.uint8)

    @staticmethod
    def symbolic(graph: Any, units: Any) -> Any:
        return graph.op("QuantizeLinear", units, _one(graph), _byte(graph, 128))


class _IntegerProduct(Function):
    @staticmethod
    def forward(_: Any, rows: Tensor, weight: Tensor, scales: Tensor, zero: int, bias: Tensor | None) -> Tensor:
        return (rows.float() - zero) @ weight.float() * scales + (0 if bias is None else bias)

    @staticmethod
    def symbolic(graph: Any, rows: Any, weight: Any, scales: Any, zero: int, bias: Any) -> Any:
        rest = [] if bias is None else [graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8)), bias]
        inputs = rows, weight, _one(graph), scales, _byte(graph, zero), *rest
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *inputs)
        return product.setType(
            scales.type().with_sizes([*[None] * ((rows.type().dim() or 2) - 1), weight.type().sizes()[1]])
        )


class TanhGelu(Function):
    """Within 0.0005 of GELU, in two thirds of its time."""

    @staticmethod
    def forward(_: Any, rows: Tensor) -> Tensor:
        return functional.gelu(rows, approximate="tanh")

    @staticmethod
    def symbolic(graph: Any, rows: Any) -> Any:
        return graph.op("com.microsoft::FastGelu", rows).setType(rows.type())


class Attention(Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        query, key, value = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (query, key, value))
        return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        mixed = graph.op(f"{LATER}::Attention", query, key, value, q_num_heads_i=heads, kv_num_heads_i=heads)
        return mixed.setType(query.type().with_sizes([None, None, None]))
