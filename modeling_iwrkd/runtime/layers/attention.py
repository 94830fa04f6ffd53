"""The order-free encoder of Ahmad et al. (2019): self-attention that knows how far a word is, but not on which side."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

FARTHEST = 10
"""Greater distances count as this one."""


class DistanceAttention(nn.Module):
    """A Transformer over words. Reversing a sentence reverses its states and changes nothing else."""

    def __init__(self, input_size: int, size: int, *, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.entry = nn.Linear(input_size, size)
        self.layers = nn.ModuleList(_Layer(size, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(size)
        self.output_size = size

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """From [batch, length, input_size], root first, to [batch, length, size]."""
        places = torch.arange(states.shape[1], device=states.device)
        distances = (places[:, None] - places).abs().clamp(max=FARTHEST)
        # The root is equally far from every word. Else it would tell which end is the start.
        distances = torch.where((places[:, None] == 0) != (places == 0), FARTHEST, distances)
        is_at = (distances[..., None] == torch.arange(FARTHEST + 1, device=states.device)).to(states.dtype)
        padding = (places >= lengths[:, None])[:, None, None]
        states = self.entry(states)
        for layer in self.layers:
            states = layer(states, is_at, padding)
        normed: Tensor = self.norm(states)
        return normed


class _Layer(nn.Module):
    def __init__(self, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.width, self.dropout = heads, size // heads, dropout
        self.first_norm, self.second_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.query_key_value, self.output = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.distance_keys, self.distance_values = (nn.Embedding(FARTHEST + 1, self.width) for _ in range(2))
        self.feedforward = nn.Sequential(nn.Linear(size, 2 * size), nn.ReLU(), nn.Linear(2 * size, size))

    def forward(self, states: Tensor, is_at: Tensor, padding: Tensor) -> Tensor:
        """`is_at` [length, length, distances] is 1 at the distance between two words."""
        parts = self.query_key_value(self.first_norm(states))
        parts = parts.view(parts.shape[0], parts.shape[1], 3, self.heads, self.width).permute(2, 0, 3, 1, 4)
        query, key, value = parts[0] * self.width**-0.5, parts[1], parts[2]
        by_distance = torch.einsum("bhid,ijd->bhij", query @ self.distance_keys.weight.T, is_at)
        weights = (query @ key.transpose(2, 3) + by_distance).masked_fill(padding, -torch.inf).softmax(dim=-1)
        mixed = weights @ value + torch.einsum("bhij,ijd->bhid", weights, is_at) @ self.distance_values.weight
        states = states + self._dropped(self.output(mixed.transpose(1, 2).flatten(2)))
        return states + self._dropped(self.feedforward(self.second_norm(states)))

    def _dropped(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self.dropout, self.training)
