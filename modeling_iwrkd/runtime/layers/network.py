"""The parser's network, from word vectors and tags to each head's scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..base.configuration_iwrkd import IWRKDConfig
from ..base.labels import UPOS_IDS
from .attention import DistanceAttention
from .blocks import Biaffine, BiLSTM, dropped
from .spelling import Morphology


class Part(Protocol):
    """What the network needs of a head."""

    feeds_parser: ClassVar[bool]
    reads_morphology: ClassVar[bool]

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]: ...

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]: ...


class Source(Protocol):
    """What the network needs of an input."""

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]: ...

    def vectors(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> Tensor: ...


class ParserNetwork(nn.Module):
    """Everything above the encoder: the POS embedding and the BiLSTM (eq. 1 to 4), and the inputs' and heads' layers.

    Attributes:
        sizes: The width of each tensor that a head can read: the encoder's `vectors`, the projected `words`, the
            BiLSTM's `states`, and `morphology`.
    """

    arcs: Biaffine
    relations: Biaffine

    def __init__(self, config: IWRKDConfig, vector_size: int, sources: Sequence[Source], heads: Sequence[Part]) -> None:
        super().__init__()
        self.config, self.sources = config, sources
        self.tagger: nn.Module | None = None
        self.order: Biaffine | None = None
        self.sizes = {"vectors": vector_size, "words": config.projection_size or vector_size}
        self.add_layers([head for head in heads if head.feeds_parser])
        self.projection = nn.Linear(vector_size, config.projection_size) if config.projection_size else nn.Identity()
        self.tag_embedding = nn.Embedding(len(UPOS_IDS), config.tag_size) if config.tag_size else None
        input_size = self.sizes["words"] + config.tag_size
        self.root = nn.Parameter(torch.zeros(input_size))
        self.attention = None
        if config.attention_layers:
            shape = {"layers": config.attention_layers, "heads": config.attention_heads}
            self.attention = DistanceAttention(input_size, config.attention_size, **shape, dropout=config.dropout / 2)
            input_size = config.attention_size
        self.lstm = BiLSTM(input_size, config.lstm_size, layers=config.lstm_layers, dropout=config.dropout)
        self.sizes |= {"states": self.lstm.output_size, "morphology": config.morphology_size}
        self.morphology = Morphology(config, self.sizes) if config.morphology_size else None
        self.add_layers(sources)
        self.add_layers([head for head in heads if not head.feeds_parser])

    def add_layers(self, parts: Sequence[Part | Source]) -> list[nn.Module]:
        """Makes the layers of `parts` part of the network, and gives them."""
        layers = {name: layer for part in parts for name, layer in part.layers(self.sizes).items()}
        for name, layer in layers.items():
            setattr(self, name, layer)
        return list(layers.values())

    def forward(self, inputs: Mapping[str, Tensor], heads: Sequence[Part]) -> dict[str, Tensor]:
        """`inputs`, the tensors named in `sizes`, and the scores of `heads`. Only `states` has the root, first."""
        config, found = self.config, dict(inputs)
        vectors = found["word_vectors"].to(self.root.dtype)
        found["vectors"] = dropped(vectors, config.vector_dropout * self.training, shared=1)
        for source in self.sources:
            found["vectors"] = source.vectors(self, found)
        words, upos_ids = self.projection(found["vectors"]), found["upos_ids"]
        if self.training:
            words = words * (torch.rand(upos_ids.shape, device=words.device) >= config.word_dropout)[..., None]
            if self.tag_embedding is not None:
                hidden = torch.rand(upos_ids.shape, device=words.device) < config.tag_dropout
                hidden |= torch.rand(len(upos_ids), 1, device=words.device) < config.untagged_share
                upos_ids = upos_ids.masked_fill(hidden, 0)
        found |= {"words": words, "upos_ids": upos_ids}
        for head in heads:
            found |= head.scores(self, found) if head.feeds_parser else {}

        parts = [found["words"]]
        if self.tag_embedding is not None:
            found["tags"] = _embedded_tags(self.tag_embedding, upos_ids, found.get("upos_scores"))
            parts.append(found["tags"].to(parts[0].dtype))
        words = torch.cat(parts, dim=-1)
        words = torch.cat([self.root.to(words.dtype).expand(words.shape[0], 1, -1), words], dim=1)
        lengths = found["word_mask"].sum(dim=1) + 1
        found["states"] = self.lstm(words if self.attention is None else self.attention(words, lengths), lengths)
        if self.morphology is not None and any(head.reads_morphology for head in heads):
            found["morphology"] = self.morphology(found)
        for head in heads:
            found |= {} if head.feeds_parser else head.scores(self, found)
        return found


def _embedded_tags(embedding: nn.Embedding, upos_ids: Tensor, tag_scores: Tensor | None) -> Tensor:
    """A missing tag is its own embedding plus the tagger's expectation, so the parser knows how far to trust it."""
    tags: Tensor = embedding(upos_ids)
    if tag_scores is None:
        return tags
    expected = functional.softmax(tag_scores.detach(), dim=-1) @ embedding.weight[1:]
    return tags + expected * (upos_ids == 0)[..., None]
