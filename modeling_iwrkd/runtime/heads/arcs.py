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
from ..guidelines.rules import TAG_IDS, kind_of
from ..guidelines.suspects import may_break_a_rule
from ..lexicons.tree_counts import BatchCounts, relation_columns
from ..trees.spanning import best_relations, best_tree, greedy_trees, with_twins_shuffled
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
        """On arrays. Only a sentence with given arcs, or whose best arcs are no tree, is searched."""
        names, sizes = self.config.relations, np.array([len(tree.words) for tree in batch.trees])
        nodes = np.arange(sizes.max() + 1)
        arcs, is_word = batch.scores["arc_scores"][:, : len(nodes), : len(nodes)].copy(), nodes <= sizes[:, None]
        is_word[:, 0] = False
        tables = [table[: size + 1, : size + 1] for table, size in zip(arcs, sizes.tolist(), strict=True)]
        tags = padded([list(map(TAG_IDS.__getitem__, ("_", *tree.upos))) for tree in batch.trees])
        is_counted = self._heed_counts(batch, arcs, tags)
        is_free = np.array([_is_free(request) for request in batch.requests])
        heads, is_tree = greedy_trees(arcs, is_word)
        for row in np.flatnonzero(~(is_tree & is_free) | self._is_blind).tolist():
            heads[row, 1 : sizes[row] + 1] = self._best_heads(tables[row], batch.requests[row])
        scores = batch.relations_for(heads[:, 1:])
        best = best_relations(scores[:, : len(nodes) - 1], heads[:, 1:], root_id=names.index(ROOT))
        for request, tree, own, ids in zip(batch.requests, batch.trees, heads.tolist(), best.tolist(), strict=True):
            tree.heads = own[1 : len(tree.words) + 1]
            tree.relations = [kept or names[number] for kept, number in zip(request.relations, ids, strict=False)]
        if self.config.keeps_guidelines:
            kinds = np.array(list(map(kind_of, names)))[np.pad(best, ((0, 0), (1, 0)))]
            kinds[:, 0] = kind_of("dep")
            rows = np.flatnonzero(may_break_a_rule(heads, kinds, tags, is_word) | ~is_free).tolist()
            scores = self._mended(batch, rows, tables, scores) if rows else scores
        batch.scores["relation_scores"] = scores
        self._write_confidences(batch, np.where((is_word | (nodes == 0))[:, None], arcs[:, 1:], -np.inf), is_counted)

    @property
    def _is_blind(self) -> bool:
        return self.config.positions == "zeroed" and not self.config.lstm_layers and not self.config.attention_layers

    def _write_confidences(self, batch: ScoredBatch, arcs: np.ndarray, is_counted: np.ndarray) -> None:
        """`arcs` [batch, words, words + 1] is -inf for a head that is padding. A given cell counts as sure."""
        config, ids = self.config, {name: number for number, name in enumerate(self.config.relations)}
        shares = np.where(is_counted, _COUNTS_DOUBT, config.unknown_doubt).astype(np.float32)
        doubt = 1 + config.count_weight * shares[:, None, None]
        heads = padded([tree.heads for tree in batch.trees])
        relations = padded([[ids.get(name, -1) for name in tree.relations] for tree in batch.trees])
        labels = batch.scores["relation_scores"][:, : heads.shape[1]]
        of_heads = _chances(arcs / (config.arc_temperature * doubt), heads)
        of_labels = _chances(labels / (config.relation_temperature * doubt), relations) * (relations >= 0)
        of_labels[heads == 0] = 1.0
        for row, request in enumerate(batch.requests):
            if not _is_free(request):
                of_heads[row, np.flatnonzero([head is not None for head in request.heads])] = 1.0
                of_labels[row, np.flatnonzero([name is not None for name in request.relations])] = 1.0
        for tree, confidences in zip(batch.trees, (of_heads * of_labels).astype(float).round(4).tolist(), strict=True):
            tree.confidences = confidences[: len(tree.words)]

    def _heed_counts(self, batch: ScoredBatch, arcs: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """Adds the counts to `arcs`, and to whatever `batch.relations_for` gives. Tells which sentences have any."""
        weight, plain, trees = self.config.count_weight, batch.relations_for, batch.trees
        pairs = zip(batch.requests, trees, strict=True)
        languages = [request.language if weight and "_" not in tree.upos else None for request, tree in pairs]
        counts = BatchCounts(batch.companions.counts, languages, [tree.words for tree in trees])
        columns, tags = relation_columns(self.config.relations), tags * counts.is_counted[:, None]

        def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
            # It must not name `batch`: that cycle would keep all its scores until the garbage collector comes.
            return np.asarray(plain(heads, rows) + weight * counts.relation_scores(tags, heads, rows)[..., columns])

        if counts.is_counted.any():
            arcs[:, 1:] += weight * counts.arc_scores(tags)
            batch.relations_for = relations_for
        return counts.is_counted

    def _best_heads(self, scores: np.ndarray, request: Request) -> list[int]:
        best = best_tree(scores, heads=request.heads, relations=request.relations)
        is_open = all(kept is None for kept in (*request.heads, *request.relations))
        return with_twins_shuffled(best, scores) if self._is_blind and is_open else best

    def _mended(self, batch: ScoredBatch, rows: list[int], tables: list[np.ndarray], scores: np.ndarray) -> np.ndarray:
        """Makes the trees in `rows` keep the guidelines, and gives the batch's relation scores after that."""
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
            for row, request, tree in ((row, batch.requests[row], batch.trees[row]) for row in rows)
        ]  # fmt: skip
        scores = scores.copy()
        scores[rows] = keep_guidelines(
            candidates,
            relation_names=self.config.relations,
            relation_scores=scores[rows],
            relations_for=lambda heads, moved: batch.relations_for(heads, [rows[place] for place in moved]),
        )
        for row, mended in zip(rows, candidates, strict=True):
            tree = batch.trees[row]
            tree.upos, tree.heads, tree.relations = mended.upos, mended.heads, mended.relations
        return scores


def _is_free(request: Request) -> bool:
    """Whether nothing is given that bears on the arcs: no head, no relation, and no ExtPos."""
    size = len(request.words)
    has_no_arc = request.heads.count(None) == request.relations.count(None) == size
    return has_no_arc and not any("ExtPos" in cell for cell in filter(None, request.features))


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
