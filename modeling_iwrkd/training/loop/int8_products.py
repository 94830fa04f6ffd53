"""Training with LoRA on a CPU, where the encoder's own weights, which do not change, multiply in int8."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from ...inference.onnx.graphs import linear_graph, probe_ids, row_quantisers
from ...inference.onnx.operators import InputRange
from ...inference.onnx.sessions import session
from ..distillation.linear_maps import linear_map


@contextmanager
def int8_products(model: Any) -> Iterator[None]:
    """Within this block, ONNX Runtime computes each wide frozen map of the encoder, forwards and backwards."""
    with model.evaluating():
        quantisers = row_quantisers(model.encoder, probe_ids(model, windows=8, subwords=32))
    frozen = [linear for linear in quantisers if not linear.weight.requires_grad]
    for linear in frozen:
        vars(linear)["forward"] = _Int8Map(linear, quantisers[linear].span)
    try:
        yield
    finally:
        for linear in frozen:
            del vars(linear)["forward"]


class _Int8Map:
    def __init__(self, linear: nn.Linear, span: InputRange) -> None:
        self.weight, self.forwards = linear.weight, _session(linear, span)

    @cached_property
    def backwards(self) -> Any:
        transposed = linear_map(self.weight.T, torch.zeros(self.weight.shape[1]))
        return _session(transposed, InputRange(None, None, 128))

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _Product.apply(inputs, self)
        return outputs


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, int8_map: _Int8Map) -> Tensor:
        context.int8_map = int8_map
        return _run(int8_map.forwards, inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _run(context.int8_map.backwards, gradient), None


def _session(linear: nn.Linear, span: InputRange) -> Any:
    return session(linear_graph(linear, span), keeps_memory=False)  # there are dozens, which would hold gigabytes


def _run(graph: Any, inputs: Tensor) -> Tensor:
    (rows,) = graph.run(None, {"rows": inputs.detach().float().flatten(0, -2).contiguous().numpy()})
    return torch.from_numpy(rows).unflatten(0, inputs.shape[:-1])
