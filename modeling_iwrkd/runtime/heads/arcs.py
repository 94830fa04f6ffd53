"""Heads and relations, with their confidences."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import IGNORED, ROOT, universal
from ..guidelines.keeping import Candidate, keep_guidelines
from ..lexicons.tree_counts import relation_columns
from ..trees.spanning import best_relations, best_tree, with_twins_shuffled
from .head import EVERY_ROW, Column, Head, Rows, ScoredBatch

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..inputs.request import Request
    from ..layers.network import ParserNetwork

_COUNTS_DOUBT = 0.18
"""The counts mostly repeat what the network knows, so with them its scores are too far apart by this share."""

logger = logging.getLogger(__name__)


class ArcHead(Head):
    """Biaffine scorers (eq. 5 to 8), and the best tree with one root around whatever was given."""

    name = "arcs"

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from ..layers.blocks import Biaffine

        config, size = self.config, sizes["states"]
        return {
            "arcs": Biaffine(size, config.arc_size, dropout=config.dropout),
            "relations": Biaffine(size, config.relation_size, outputs=len(config.relations), dropout=config.dropout),
        }

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        ids = {relation: number for number, relation in enumerate(self.config.relations)}
        heads = [[IGNORED if head is None else head for head in heads] for heads in column("heads")]
        relations = [[_relation_id(name, ids) for name in names] for names in column("relations")]
        return {"head_labels": padded(heads, fill=IGNORED), "relation_labels": padded(relations, fill=IGNORED)}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {"arc_scores": network.arcs.all_pairs(found["states"])}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        """Relations are scored for the gold arcs, and join `found` as `relation_scores`."""
        from ..layers.losses import arc_loss, class_loss

        heads = batch["head_labels"]
        found["relation_scores"] = network.relations.chosen_pairs(found["states"], heads.clamp(min=0))
        loss = arc_loss(found["arc_scores"], heads, batch["word_mask"], kind=self.config.arc_loss)
        if "relation_labels" not in batch:
            return loss
        on_known_arcs = batch["relation_labels"].masked_fill(heads == IGNORED, IGNORED)
        return loss + self.config.relation_weight * class_loss(found["relation_scores"], on_known_arcs)

    def decode(self, batch: ScoredBatch) -> None:
        names, arcs = self.config.relations, batch.scores["arc_scores"]
        tables = [table[: len(r.words) + 1, : len(r.words) + 1] for table, r in zip(arcs, batch.requests, strict=True)]
        self._heed_counts(batch, tables)
        heads = padded([self._best_heads(*pair) for pair in zip(tables, batch.requests, strict=True)])
        scores = batch.relations_for(heads)
        best = best_relations(scores, heads, root_id=names.index(ROOT)).tolist()
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            tree.heads = heads[row, : len(tree.words)].tolist()
            tree.relations = [kept or names[number] for kept, number in zip(request.relations, best[row], strict=False)]
        if self.config.keeps_guidelines:
            scores = self._mended(batch, tables, scores)
        batch.scores["relation_scores"] = scores

        ids = {name: number for number, name in enumerate(names)}
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            doubt = 1 + _COUNTS_DOUBT * self.config.count_weight if self.counts_for(batch, row) else 1.0
            chosen = np.array(tree.heads)
            head_odds = _chances(tables[row][1:] / (self.config.arc_temperature * doubt), chosen)
            relations = np.array([ids.get(name, -1) for name in tree.relations])
            logits = scores[row, : len(chosen)] / (self.config.relation_temperature * doubt)
            relation_odds = np.where(chosen == 0, 1.0, _chances(logits, relations) * (relations >= 0))
            confidences = np.where([head is None for head in request.heads], head_odds, 1.0)
            confidences *= np.where([name is None for name in request.relations], relation_odds, 1.0)
            tree.confidences = confidences.astype(np.float64).round(4).tolist()

    def _heed_counts(self, batch: ScoredBatch, tables: list[np.ndarray]) -> None:
        """Adds each known language's counts to its arc scores, and to whatever `batch.relations_for` gives."""
        counted = {
            row: (counts, tree.words, list(tree.upos))
            for row, tree in enumerate(batch.trees)
            if "_" not in tree.upos and (counts := self.counts_for(batch, row))
        }
        if not counted:
            return
        weight, columns, plain = self.config.count_weight, relation_columns(self.config.relations), batch.relations_for
        for row, (counts, _, tags) in counted.items():
            tables[row] = tables[row].copy()
            tables[row][1:] += weight * counts.arc_scores(tags)

        def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
            # It must not name `batch`: that cycle would keep all its scores until the garbage collector comes.
            scores = plain(heads, rows).copy()
            for table, own, row in zip(scores, heads.tolist(), np.arange(len(tables))[rows].tolist(), strict=True):
                if row in counted:
                    counts, words, tags = counted[row]
                    table[: len(words)] += weight * counts.relation_scores(words, tags, own)[:, columns]
            return scores

        batch.relations_for = relations_for

    def _best_heads(self, scores: np.ndarray, request: Request) -> list[int]:
        config = self.config
        best = best_tree(scores, heads=request.heads, relations=request.relations)
        is_blind = config.positions == "zeroed" and not config.lstm_layers and not config.attention_layers
        if is_blind and all(kept is None for kept in (*request.heads, *request.relations)):
            return with_twins_shuffled(best, scores)
        return best

    def _mended(self, batch: ScoredBatch, tables: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
        tags = batch.scores.get("upos_scores")
        candidates = [
            Candidate(
                tree.words, tree.upos, tree.heads, tree.relations,
                given_upos=[tag is not None for tag in request.upos],
                given_heads=[head is not None for head in request.heads],
                given_relations=[name is not None for name in request.relations],
                features=request.features if "features" in self.config.heads else None,
                arc_scores=tables[row],
                tag_scores=None if tags is None else tags[row, : len(tree.words)],
            )
            for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True))
        ]  # fmt: skip
        names = self.config.relations
        scores = keep_guidelines(
            candidates, relation_names=names, relation_scores=scores, relations_for=batch.relations_for
        )
        for tree, mended in zip(batch.trees, candidates, strict=True):
            tree.upos, tree.heads, tree.relations = mended.upos, mended.heads, mended.relations
        return scores


def _chances(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The softmax of `scores` [..., options] at `chosen` [...]."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.take_along_axis(weights, chosen[..., None], axis=-1)[..., 0] / weights.sum(axis=-1)


def _relation_id(name: str | None, ids: dict[str, int]) -> int:
    """An unknown subtype counts as its universal relation. Any other unknown relation is scored as an error."""
    if name is None:
        return IGNORED
    number = ids.get(name, ids.get(universal(name), IGNORED))
    if number == IGNORED:
        _report_unknown(name)
    return number


@cache
def _report_unknown(relation: str) -> None:
    logger.warning("the model lacks the relation %r, and cannot predict it (model.add_relations adds it)", relation)
