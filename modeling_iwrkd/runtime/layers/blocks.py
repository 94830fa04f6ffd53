"""The building blocks of the parser and the teacher."""

from __future__ import annotations

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import initialization

from ..base.devices import cuda_autocasts_to_bfloat16


def dropped(values: Tensor, rate: float, *, shared: int) -> Tensor:
    """Dropout with one mask for every index of the dimension `shared`."""
    if not rate:
        return values
    shape = list(values.shape)
    shape[shared] = 1
    return values * functional.dropout(values.new_ones(shape), rate)


def rows_at(vectors: Tensor, places: Tensor) -> Tensor:
    """`vectors` [batch, length, size] at `places` [batch, count]. Shape: [batch, count, size]."""
    offsets = torch.arange(vectors.shape[0], device=vectors.device)[:, None] * vectors.shape[1]
    picked = vectors.flatten(0, 1).index_select(0, (places + offsets).flatten())
    return picked.view(places.shape[0], places.shape[1], vectors.shape[2])


class BiLSTM(nn.Module):
    """A stacked BiLSTM over padded batches, which padding cannot reach.

    Each sentence is reversed within its own length for the backward direction. That gives what a packed sequence
    gives, but lets a CPU use its fused kernel, and exports to ONNX as it is.
    """

    def __init__(self, input_size: int, size: int, *, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [2 * size if layer else input_size for layer in range(layers)]
        self.rightward = nn.ModuleList(nn.LSTM(width, size, batch_first=True) for width in sizes)
        self.leftward = nn.ModuleList(nn.LSTM(width, size, batch_first=True) for width in sizes)
        self.output_size = 2 * size if layers else input_size
        self.dropout = dropout

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """From [batch, length, input_size] to [batch, length, output_size]."""
        if self.rightward and cuda_autocasts_to_bfloat16():
            # cuDNN would take float16 here, in which gradients underflow without loss scaling.
            with torch.autocast("cuda", enabled=False):
                return self.forward(states.to(cast(Tensor, self.rightward[0].weight_ih_l0).dtype), lengths)
        places = torch.arange(states.shape[1], device=states.device)
        mirrored = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            from_right = rows_at(leftward(rows_at(states, mirrored))[0], mirrored)
            states = torch.cat([rightward(states)[0], from_right], dim=-1)
            states = dropped(states, self.dropout * self.training, shared=1)
        return states


class Biaffine(nn.Module):
    """Two MLPs, for a word as dependent and as head, and a biaffine map from such a pair to `outputs` scores.

    With a `size` of 0 there are no MLPs, and the map reads the states themselves.
    """

    def __init__(self, input_size: int, size: int, *, outputs: int = 1, dropout: float) -> None:
        super().__init__()
        self.dependent, self.head = (nn.Linear(input_size, size) if size else None for _ in range(2))
        size = size or input_size
        self.weight = nn.Parameter(torch.zeros(outputs, size + 1, size + 1))
        self.dropout = dropout

    def all_pairs(self, states: Tensor, *, dependents: Tensor | None = None) -> Tensor:
        """The single score of every pair in `states` [batch, length, size]. Shape: [batch, dependent, head]."""
        as_dependent = self._features(self.dependent, states if dependents is None else dependents)
        return as_dependent @ self.weight[0].T @ self._features(self.head, states).transpose(1, 2)

    def chosen_pairs(self, states: Tensor, heads: Tensor) -> Tensor:
        """The scores of each word with its head in `heads` [batch, length - 1]. Shape: [batch, length - 1, outputs]."""
        as_dependent = self._features(self.dependent, states[:, 1:])
        as_head = self._features(self.head, rows_at(states, heads))
        mapped = functional.linear(as_dependent, self.weight.flatten(0, 1))
        mapped = mapped.view(heads.shape[0], heads.shape[1], *self.weight.shape[:2])
        return (mapped @ as_head[..., None])[..., 0]

    def _features(self, layer: nn.Module | None, states: Tensor) -> Tensor:
        features = states if layer is None else functional.leaky_relu(layer(states), 0.1)
        features = dropped(features, self.dropout * self.training, shared=1)
        return functional.pad(features, (0, 1), value=1.0)


class LowRankUpdate(nn.Module):
    """Adds a trained product of two thin matrices to a frozen linear map, through its forward hook."""

    def __init__(self, input_size: int, output_size: int, *, rank: int) -> None:
        super().__init__()
        self.down = nn.Linear(input_size, rank, bias=False)
        self.up = nn.Parameter(torch.zeros(output_size, rank))

    def bind(self, linear: nn.Linear) -> None:
        """Makes this the update of `linear`, but not its submodule, which would put it among the encoder's weights.

        Replicas for several GPUs share their hooks and have attributes of their own, so each can bind its own copy.
        """
        if "low_rank_update" not in vars(linear):
            linear.register_forward_hook(_with_update)
        vars(linear)["low_rank_update"] = self


def _with_update(linear: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
    update = vars(linear)["low_rank_update"]
    return output + functional.linear(update.down(inputs[0]), update.up)


def initialise(module: nn.Module) -> None:
    """Fresh weights for `module` itself, in the way that leaves loaded weights alone."""
    if isinstance(module, nn.Linear | nn.LSTM):
        bound = (module.in_features if isinstance(module, nn.Linear) else module.hidden_size) ** -0.5
        for parameter in module.parameters(recurse=False):
            initialization.uniform_(parameter, -bound, bound)
    elif isinstance(module, nn.Embedding):
        initialization.normal_(module.weight)
    elif isinstance(module, nn.MultiheadAttention):
        initialization.xavier_uniform_(module.in_proj_weight)
        initialization.zeros_(module.in_proj_bias)
    elif isinstance(module, nn.LayerNorm):
        initialization.ones_(module.weight)
        initialization.zeros_(module.bias)
    else:
        for parameter in module.parameters(recurse=False):
            initialization.zeros_(parameter)
