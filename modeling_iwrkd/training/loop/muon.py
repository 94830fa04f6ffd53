"""Muon (Jordan et al., 2024) for the hidden matrices, and AdamW for all other weights, as one optimiser.

`torch.optim.Muon` takes matrices alone, and computes in bfloat16, which most CPUs only emulate. After 376 steps
on English-EWT over a frozen encoder, in one seed, the dev LAS was 87.2 with this and 86.8 with AdamW alone.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, distributed

_MOMENTUM = 0.95
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5
_ADAM_STEP = 0.2
"""The usual size of Adam's steps over its learning rate. Muon's get the same, so that one rate serves both."""

_BLOCK = 128
"""Rows that are made orthogonal together. The cost for each weight grows with their number."""

_NARROWEST = 32


def is_hidden_matrix(name: str, weight: Tensor) -> bool:
    """A row of a table or an output layer stands for a label, which should move only as often as it is seen."""
    has_labels = name.endswith(("_output.weight", ".table", "embeddings.weight"))
    return weight.ndim == 2 and min(weight.shape) >= _NARROWEST and not has_labels


class MuonAdamW(torch.optim.AdamW):
    """A group with `orthogonal` steps equally far in every direction of its momentum, however weak."""

    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Processes share the work: each moves some of the matrices, and sends them to the others."""
        groups = [group for group in self.param_groups if group.get("orthogonal")]
        matrices = [(weight, group) for group in groups for weight in group["params"] if weight.grad is not None]
        matrices.sort(key=lambda pair: pair[0].numel())
        is_shared = distributed.is_initialized()
        own, processes = (distributed.get_rank(), distributed.get_world_size()) if is_shared else (0, 1)
        for number, (weight, group) in enumerate(matrices):
            ahead = self._with_momentum(weight)
            if number % processes == own:
                _move(weight.mul_(1 - group["lr"] * group["weight_decay"]), ahead, group["lr"])
        for number, (weight, _) in enumerate(matrices if is_shared else ()):
            distributed.broadcast(weight, number % processes)
        return super().step(closure)

    def _with_momentum(self, weight: Any) -> Tensor:
        """Nesterov's direction. It takes the gradient away, so that AdamW passes `weight` by."""
        gradient, weight.grad, state = weight.grad, None, self.state[weight]
        if not state:  # AdamW loads no state without a `step`
            state |= {"step": torch.zeros(()), "momentum": torch.zeros_like(weight)}
        return torch.lerp(gradient, state["momentum"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)


def _move(weight: Tensor, ahead: Tensor, rate: float) -> None:
    size = len(weight) if weight.shape[1] <= _BLOCK else _BLOCK
    for rows, direction in zip(weight.split(size), ahead.split(size), strict=True):
        rows.sub_(orthogonalised(direction), alpha=rate * _ADAM_STEP * max(rows.shape) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values brought near 1, by Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    first, third, fifth = _POLYNOMIAL
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
