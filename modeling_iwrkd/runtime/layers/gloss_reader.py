"""The layers that make a line of glosses look to the parser like a sentence in a language that it knows."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from .blocks import BiLSTM, dropped

_DROPOUT = 0.15


class GlossReader(nn.Module):
    """A BiLSTM over the vectors of the glosses' stems and the marks of their labels, which corrects those vectors."""

    def __init__(self, vector_size: int, marks: int, size: int) -> None:
        super().__init__()
        self.stems, self.marks = nn.Linear(vector_size, size), nn.Linear(marks, size)
        self.lstm = BiLSTM(size, size, layers=1, dropout=_DROPOUT)
        self.output = nn.Parameter(torch.zeros(vector_size, 3 * size))

    def forward(self, vectors: Tensor, marks: Tensor, word_mask: Tensor) -> Tensor:
        """Shape: that of `vectors`, [batch, words, size]. A sentence without marks stays exactly as it is."""
        words = functional.leaky_relu(self.stems(vectors) + 8 * self.marks(marks.to(vectors.dtype)), 0.1)
        words = dropped(words, _DROPOUT * self.training, shared=1)
        states = torch.cat([words, self.lstm(words, word_mask.sum(dim=1)).to(words.dtype)], dim=-1)
        is_glossed = marks.sum(dim=(1, 2), keepdim=True) > 0
        return vectors + functional.linear(states, self.output) * is_glossed.to(vectors.dtype)
