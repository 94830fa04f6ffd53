"""UPOS tags."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import IGNORED, UPOS, UPOS_IDS, canonical_upos
from ..inputs.hints import HINT_SIZE
from .head import Column, Head, ScoredBatch

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork


class TagHead(Head):
    """An MLP on each word's vector and, with `context_size`, a BiLSTM that also reads given tags and word hints."""

    name = "tags"
    feeds_parser = True

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from torch import nn

        from ..layers.tag_context import TagContext

        size = self.config.tagger_size
        tagger = nn.Sequential(nn.Linear(sizes["vectors"], size), nn.ReLU(), nn.Linear(size, len(UPOS)))
        if not self.config.context_size:
            return {"tagger": tagger}
        return {"tagger": tagger, "context": TagContext(self.config, sizes["words"], HINT_SIZE)}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        ids = padded([[UPOS_IDS[canonical_upos(tag)] for tag in tags] for tags in column("upos")])
        return {"upos_labels": np.where(ids == 0, IGNORED, ids - 1)}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        scores = network.get_submodule("tagger")(found["vectors"]) + found.get("tag_priors", 0.0)
        if not self.config.context_size:
            return {"upos_scores": scores}
        correction, context = network.get_submodule("context")(found, scores)
        return {"upos_scores": scores + correction, "words": found["words"] + context}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        from ..layers.losses import class_loss

        return class_loss(found["upos_scores"], batch["upos_labels"]) if "upos_labels" in batch else None

    def decode(self, batch: ScoredBatch) -> None:
        """A form that a lexicon lists gets one of its listed tags."""
        scores = batch.scores["upos_scores"] = batch.scores["upos_scores"].copy()
        for table, request, tree in zip(scores, batch.requests, batch.trees, strict=True):
            for place, readings in enumerate(request.listed):
                if readings:
                    table[place, [tag not in readings for tag in UPOS]] = -np.inf
            tree.upos = [
                tag or UPOS[best] for tag, best in zip(request.upos, table.argmax(axis=-1).tolist(), strict=False)
            ]
