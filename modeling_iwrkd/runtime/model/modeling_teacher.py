"""The teacher: which side of its head a dependent takes in one language, from tags alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.utils import ModelOutput

from ..base.arrays import length_batches, padded
from ..base.configuration_iwrkd import PosOrderTeacherConfig
from ..base.labels import IGNORED, UPOS_IDS, canonical_upos, universal
from ..checkpoint.storage import CheckedModel
from ..layers.blocks import Biaffine
from ..layers.losses import at_heads, order_loss


@dataclass
class TeacherOutput(ModelOutput):
    """`order_scores` [batch, dependent, head], root at 0: the logit that the dependent is right of the head."""

    loss: Tensor | None = None
    order_scores: Tensor | None = None


class PosOrderTeacher(CheckedModel):
    """One Transformer layer over UPOS with no position signal, and a biaffine order scorer (eq. 14 to 19).

    Permuting a sentence permutes the outputs and changes nothing else.
    """

    config_class = PosOrderTeacherConfig
    main_input_name = "upos_ids"
    accepts_loss_kwargs = False

    def __init__(self, config: PosOrderTeacherConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.tag_embedding = nn.Embedding(len(UPOS_IDS), size)
        self.relation_embedding = nn.Embedding(len(config.relations) + 1, size) if config.relations else None
        self.layer = nn.TransformerEncoderLayer(
            size, config.attention_heads, config.feedforward_size, config.dropout, batch_first=True
        )
        self.scorer = Biaffine(size, config.order_size, dropout=config.dropout)
        self.post_init()

    def forward(
        self,
        upos_ids: Tensor,
        word_mask: Tensor,
        relation_ids: Tensor | None = None,
        head_labels: Tensor | None = None,
        order_labels: Tensor | None = None,
    ) -> TeacherOutput:
        """Every argument has shape [batch, words]. `collate` makes them."""
        states = self.layer(self.tag_embedding(upos_ids), src_key_padding_mask=~word_mask)
        dependents = states
        if self.relation_embedding is not None:
            known = torch.zeros_like(upos_ids) if relation_ids is None else relation_ids
            dependents = states + self.relation_embedding(known)
        scores = functional.pad(self.scorer.all_pairs(states, dependents=dependents), (1, 0, 1, 0))
        if head_labels is None or order_labels is None:
            return TeacherOutput(order_scores=scores)
        return TeacherOutput(loss=order_loss(scores, head_labels, order_labels, kind="bce"), order_scores=scores)

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        """A batch from rows with `upos`, `heads` and `relations`. The label is their order."""
        heads = padded([[IGNORED if head is None else head for head in row["heads"]] for row in rows], fill=IGNORED)
        batch = {
            "upos_ids": padded([[UPOS_IDS[canonical_upos(tag)] for tag in row["upos"]] for row in rows]),
            "word_mask": padded([[True] * len(row["upos"]) for row in rows], dtype=bool),
            "head_labels": heads,
        }
        if self.config.relations:
            ids = {relation: number for number, relation in enumerate(self.config.relations, 1)}
            batch["relation_ids"] = padded([[ids.get(universal(r or ""), 0) for r in row["relations"]] for row in rows])
        tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
        return tensors | {"order_labels": (torch.arange(1, heads.shape[1] + 1) > tensors["head_labels"]).float()}

    @torch.no_grad()
    def right_probabilities(self, rows: Sequence[Mapping[str, Any]]) -> list[list[float]]:
        """For each word of each row, the probability that the language puts it right of its head.

        The root, and a word whose head is unknown, get -100, which the parser's order loss ignores.
        """
        found: list[list[float]] = [[] for _ in rows]
        for indices in length_batches([len(row["upos"]) for row in rows], budget=4096):
            batch = {name: value.to(self.device) for name, value in self.collate([rows[i] for i in indices]).items()}
            heads = batch.pop("head_labels")
            with self.evaluating():
                scores = self(**batch).order_scores
            chances = at_heads(scores, heads).float().sigmoid().masked_fill(heads <= 0, IGNORED)
            for index, values in zip(indices, chances.tolist(), strict=True):
                found[index] = values[: len(rows[index]["upos"])]
        return found
