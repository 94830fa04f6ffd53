"""The layers that read a word's hashed form and affixes."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..base.configuration_iwrkd import IWRKDConfig

_WIDTH = 48
_DROPOUT = 0.25
_ROWS_A_UNIT = 128
_ENCODER_SHARE = 0.5
"""Of the gradient of lemmas and features, so much reaches an encoder that trains."""


class Spelling(nn.Module):
    """The sum of the embeddings of a word's `spelling_ids`. They start at zero, so adding this changes no result."""

    def __init__(self, rows: int, output_size: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(rows, _WIDTH))
        self.output = nn.Linear(_WIDTH, output_size, bias=False)

    def forward(self, ids: Tensor) -> Tensor:
        """From [batch, words, ids] to [batch, words, output_size]."""
        parts = functional.embedding(ids % len(self.table), self.table)
        if self.training:
            parts = parts * functional.dropout(parts.new_ones(*ids.shape, 1), _DROPOUT)
        summed: Tensor = self.output(parts.sum(dim=2))
        return summed


class Morphology(nn.Module):
    """What the lemma and feature heads share: one layer over a word's vector, state, tag and spelling."""

    def __init__(self, config: IWRKDConfig, sizes: Mapping[str, int]) -> None:
        super().__init__()
        self.hidden = nn.Linear(sizes["vectors"] + sizes["states"] + config.tag_size, config.morphology_size)
        self.spelling = Spelling(_ROWS_A_UNIT * config.morphology_size, config.morphology_size)
        self.dropout = config.dropout / 2

    def forward(self, found: Mapping[str, Tensor]) -> Tensor:
        """Shape: [batch, words, morphology_size]. The parser's own layers learn nothing from it; an encoder does."""
        parts = [found["vectors"], found["states"][:, 1:], *([found["tags"]] if "tags" in found else [])]
        parts = [part.detach().to(parts[0].dtype) for part in parts]
        if (encoded := found["word_vectors"]).requires_grad:
            parts[0] = parts[0] + _ENCODER_SHARE * (encoded - encoded.detach())
        hidden = self.hidden(torch.cat(parts, dim=-1))
        if "spelling_ids" in found:
            hidden = hidden + self.spelling(found["spelling_ids"])
        return functional.dropout(functional.leaky_relu(hidden, 0.1), self.dropout, self.training)
