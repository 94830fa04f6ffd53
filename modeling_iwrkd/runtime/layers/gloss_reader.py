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
        glossed = marks.sum(dim=(1, 2)).nonzero()[:, 0]
        words = self.stems(vectors[glossed]) + 8 * self.marks(marks[glossed].to(vectors.dtype))
        words = dropped(functional.leaky_relu(words, 0.1), _DROPOUT * self.training, shared=1)
        states = torch.cat([words, self.lstm(words, word_mask[glossed].sum(dim=1)).to(words.dtype)], dim=-1)
        return vectors.index_put((glossed,), vectors[glossed] + functional.linear(states, self.output))
