"""The parser's network, from word vectors and tags to scores."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from .attention import DistanceAttention
from .configuration_iwrkd import IWRKDConfig
from .labels import UPOS, UPOS_IDS
from .layers import Biaffine, BiLSTM, dropped


class ParserNetwork(nn.Module):
    """Everything above the encoder: tagger, POS embedding, BiLSTM and the three scorers (eq. 1 to 8, and 20)."""

    def __init__(self, config: IWRKDConfig, vector_size: int) -> None:
        super().__init__()
        self.config = config
        self.tagger = None
        if config.tagger_size:
            hidden = nn.Linear(vector_size, config.tagger_size)
            self.tagger = nn.Sequential(hidden, nn.ReLU(), nn.Linear(config.tagger_size, len(UPOS)))
        self.projection = nn.Linear(vector_size, config.projection_size) if config.projection_size else nn.Identity()
        self.tag_embedding = nn.Embedding(len(UPOS_IDS), config.tag_size) if config.tag_size else None
        input_size = (config.projection_size or vector_size) + config.tag_size
        self.root = nn.Parameter(torch.zeros(input_size))
        self.attention = None
        if config.attention_layers:
            shape = {"layers": config.attention_layers, "heads": config.attention_heads}
            self.attention = DistanceAttention(input_size, config.attention_size, **shape, dropout=config.dropout / 2)
            input_size = config.attention_size
        self.lstm = BiLSTM(input_size, config.lstm_size, layers=config.lstm_layers, dropout=config.dropout)
        size, dropout = self.lstm.output_size, config.dropout
        self.arcs = Biaffine(size, config.arc_size, dropout=dropout)
        self.relations = Biaffine(size, config.relation_size, outputs=len(config.relations), dropout=dropout)
        self.order = Biaffine(size, config.order_size, dropout=dropout) if config.order_size else None

    def forward(self, vectors: Tensor, upos_ids: Tensor, word_mask: Tensor) -> tuple[Tensor, Tensor | None]:
        """The states [batch, words + 1, size], root first, and the tagger's scores [batch, words, 17]."""
        config = self.config
        vectors = dropped(vectors.to(self.root.dtype), config.vector_dropout * self.training, shared=1)
        tag_scores = None if self.tagger is None else self.tagger(vectors)
        inputs = self.projection(vectors)
        if self.training:
            inputs = inputs * (torch.rand(upos_ids.shape, device=inputs.device) >= config.word_dropout)[..., None]
        if self.tag_embedding is not None:
            tags = self._embedded_tags(self.tag_embedding, upos_ids, tag_scores)
            inputs = torch.cat([inputs, tags.to(inputs.dtype)], dim=-1)
        inputs = torch.cat([self.root.to(inputs.dtype).expand(inputs.shape[0], 1, -1), inputs], dim=1)
        lengths = word_mask.sum(dim=1) + 1
        return self.lstm(inputs if self.attention is None else self.attention(inputs, lengths), lengths), tag_scores

    def _embedded_tags(self, embedding: nn.Embedding, upos_ids: Tensor, tag_scores: Tensor | None) -> Tensor:
        """A missing tag is its own embedding plus the tagger's expectation, so the parser knows how far to trust it."""
        if self.training:
            hidden = torch.rand(upos_ids.shape, device=upos_ids.device) < self.config.tag_dropout
            hidden |= torch.rand(len(upos_ids), 1, device=upos_ids.device) < self.config.untagged_share
            upos_ids = upos_ids.masked_fill(hidden, 0)
        tags = embedding(upos_ids)
        if tag_scores is None:
            return tags
        expected = functional.softmax(tag_scores.detach(), dim=-1) @ embedding.weight[1:]
        return tags + expected * (upos_ids == 0)[..., None]
