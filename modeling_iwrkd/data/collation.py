"""From rows of a treebank to the parser's inputs and labels."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..model.encoding import padded
from ..model.errors import IWRKDError
from ..model.labels import IGNORED, UPOS_IDS, canonical_upos, universal

logger = logging.getLogger(__name__)


class ParserCollator:
    """The `data_collator` for a `Trainer` with `remove_unused_columns=False`.

    A row has `words`, and may have `upos`, `heads` and `relations`, with None where one is unknown. Also:

    - `order_labels`, from `with_order_labels`, for the order loss.
    - `word_vectors`, of shape [words, size], which stand in for the encoder.
    - `word_order`, from `with_reordering`: the 0-based words in the order in which the BiLSTM gets them. The encoder
      still reads the natural sentence. Tags and labels move with their words.
    """

    def __init__(self, model: Any) -> None:
        self._config, self._splitter = model.config, model.splitter

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        if not all("words" in row for row in rows):
            raise IWRKDError("the rows have no `words`; give the Trainer remove_unused_columns=False")
        orders = [row.get("word_order") or list(range(len(row["words"]))) for row in rows]
        # new_ids[old] is a word's 1-based place after reordering, and 0 for the root and for a word that is left out.
        new_ids = np.zeros((len(rows), 1 + max(len(row["words"]) for row in rows)), dtype=np.int64)
        for ids, order in zip(new_ids, orders, strict=True):
            ids[np.add(order, 1)] = np.arange(1, len(order) + 1)

        def column(name: str) -> list[list[Any]]:
            cells = [row.get(name) for row in rows]
            return [[None if c is None else c[word] for word in order] for c, order in zip(cells, orders, strict=True)]

        relation_ids = {relation: number for number, relation in enumerate(self._config.relations)}
        upos_ids = padded([[UPOS_IDS[canonical_upos(tag)] for tag in tags] for tags in column("upos")])
        heads = padded([[IGNORED if h is None else h for h in heads] for heads in column("heads")], fill=IGNORED)
        relations = [[self._relation_id(name, relation_ids) for name in names] for names in column("relations")]
        sides = [[IGNORED if side is None else side for side in sides] for sides in column("order_labels")]
        arrays = {
            "word_mask": padded([[True] * len(order) for order in orders], dtype=bool),
            "upos_ids": upos_ids,
            "head_labels": np.where(heads < 0, IGNORED, np.take_along_axis(new_ids, heads.clip(min=0), axis=1)),
            "relation_labels": padded(relations, fill=IGNORED),
            "upos_labels": np.where(upos_ids == 0, IGNORED, upos_ids - 1),
            "order_labels": padded(sides, fill=IGNORED, dtype=np.float32),
        }
        batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
        if all("word_vectors" in row for row in rows):
            vectors = [torch.as_tensor(row["word_vectors"])[order] for row, order in zip(rows, orders, strict=True)]
            return batch | {"word_vectors": pad_sequence(vectors, batch_first=True).float()}
        subwords = self._splitter.pad(self._splitter.split([row["words"] for row in rows]))
        subwords["word_ids"] = new_ids[np.arange(len(rows))[:, None, None], subwords["word_ids"]]
        return batch | {name: torch.from_numpy(array) for name, array in subwords.items()}

    def _relation_id(self, name: str | None, ids: dict[str, int]) -> int:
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
