"""A stand-in for a BiLSTM, which traces to ONNX Runtime's int8 operator."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn import functional

from .operators import Scale, int8_weights

_GATES = [0, 3, 1, 2]
"""ONNX's order is input, output, forget, cell."""

_SATURATING = 50.0


class Int8BiLSTM(nn.Module):
    """A `BiLSTM` of one layer, for inputs on this `scale`. It can only be traced.

    The operator takes its ranges from the whole batch. Two further inputs and two further units always hold the
    extremes, so that no sentence's result depends on another's.
    """

    def __init__(self, plain: Any, scale: Scale) -> None:
        super().__init__()
        self.size, self.factors = plain.output_size // 2, functional.pad(1 / scale.step, (0, 2))
        self.shifts = torch.cat([-scale.centre / scale.step, torch.tensor([-128.0, 127.0])])
        sides = [_tensors(lstm, scale) for lstm in (*plain.rightward, *plain.leftward)]
        self.tensors = [torch.stack(both) for both in zip(*sides, strict=True)]

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        units = (functional.pad(states.transpose(0, 1), (0, 2)) * self.factors + self.shifts).clamp(-128, 127)
        both: Tensor = _IntegerLSTM.apply(units, lengths.int(), *self.tensors)
        return both[..., : self.size].permute(2, 0, 1, 3).flatten(2)


def _tensors(lstm: nn.LSTM, scale: Scale) -> tuple[Tensor, ...]:
    """The weights and scales for the input, those for the state, and the biases.

    The further units have every gate open, and add 1 and -1 to their cells at each step. No other cell grows faster.
    """
    inward, recurrent, *biases = lstm.parameters()
    bias = _by_gate(sum(biases) + inward @ scale.centre)
    bias[:, -2:], bias[-1, -1] = _SATURATING, -_SATURATING
    weights = (functional.pad(_by_gate(own), (0, 2)).flatten(0, 1).T for own in (inward * scale.step, recurrent))
    rounded = [part for own in weights for part in int8_weights(own)]
    return *rounded, functional.pad(bias.flatten(), (0, bias.numel()))


def _by_gate(tensor: Tensor) -> Tensor:
    """From [4 * units, ...] to [4, units + 2, ...]."""
    gates = tensor.unflatten(0, (4, -1))[_GATES]
    return torch.cat([gates, torch.zeros_like(gates[:, :2])], dim=1)


class _IntegerLSTM(Function):
    @staticmethod
    def forward(_: Any, units: Tensor, lengths: Tensor, *tensors: Tensor) -> Tensor:
        """Only the shape, which is all that tracing needs: [words, directions, batch, size]."""
        return units.new_zeros(units.shape[0], 2, units.shape[1], tensors[2].shape[1])

    @staticmethod
    def symbolic(graph: Any, units: Any, lengths: Any, *tensors: Any) -> Any:
        inward, inward_scales, recurrent, recurrent_scales, bias = tensors
        size, absent = recurrent.type().sizes()[1], graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        zeros = graph.op("Constant", value_t=torch.zeros(2, 4 * size, dtype=torch.int8))
        inputs = units, inward, recurrent, bias, lengths, *[absent] * 3, inward_scales, zeros, recurrent_scales, zeros
        both = graph.op("com.microsoft::DynamicQuantizeLSTM", *inputs, direction_s="bidirectional", hidden_size_i=size)
        return both.setType(units.type().with_sizes([None, 2, None, size]))
