"""The part of the tagger that reads the whole sentence."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..base.configuration_iwrkd import IWRKDConfig
from ..base.labels import UPOS, UPOS_IDS
from .blocks import BiLSTM

_CLUE_SIZE = 96


class TagContext(nn.Module):
    """A BiLSTM over each word's vector, given tag and hints.

    In a language that the encoder never saw, a word's own vector says little, and its listed neighbours say much.
    """

    def __init__(self, config: IWRKDConfig, word_size: int, hint_size: int) -> None:
        super().__init__()
        self.clues = nn.Linear(len(UPOS_IDS) + len(UPOS) + hint_size, _CLUE_SIZE)
        self.lstm = BiLSTM(word_size + _CLUE_SIZE, config.context_size, layers=1, dropout=config.dropout)
        self.tags = nn.Linear(self.lstm.output_size + _CLUE_SIZE, len(UPOS))
        # A bare parameter starts at zero, so a parser that was trained without this part starts as it was.
        self.to_parser = nn.Parameter(torch.zeros(word_size, self.lstm.output_size + _CLUE_SIZE))

    def forward(self, found: Mapping[str, Tensor], alone: Tensor) -> tuple[Tensor, Tensor]:
        """What to add to the scores of each word `alone` [batch, words, 17], and to the parser's input."""
        words, ids = found["words"], found["upos_ids"]
        given = ids[..., None] == torch.arange(len(UPOS_IDS), device=ids.device)
        parts = given, alone.detach().softmax(dim=-1), found["word_hints"]
        clues = functional.leaky_relu(self.clues(torch.cat([part.to(words.dtype) for part in parts], dim=-1)), 0.1)
        states = self.lstm(torch.cat([words, clues.to(words.dtype)], dim=-1), found["word_mask"].sum(dim=1))
        both = torch.cat([states, clues.to(states.dtype)], dim=-1)
        return self.tags(both), functional.linear(both, self.to_parser)
