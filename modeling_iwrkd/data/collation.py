"""From rows of a treebank to the parser's inputs and labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..runtime.base.arrays import padded
from ..runtime.base.errors import IWRKDError
from ..runtime.base.labels import IGNORED, canonical_upos
from ..runtime.glosses.gloss import analysed
from ..runtime.heads.registry import heads_of
from ..runtime.heads.tags import TagHead
from ..runtime.inputs.glosses import gloss_line
from ..runtime.inputs.registry import word_inputs
from ..runtime.inputs.request import new_request

if TYPE_CHECKING:
    from ..runtime.model.modeling_parser import IWRKDForDependencyParsing


class ParserCollator:
    """The `data_collator` for a `Trainer` with `remove_unused_columns=False`.

    A row has `words`, and may have `upos`, `heads`, `relations`, `lemmas`, `features` and the column of any further
    head, with None where a cell is unknown. Also:

    - `order_labels`, from `with_order_labels`, for the order loss.
    - `glosses`, which a model with `gloss_size` then reads in place of the forms.
    - `word_vectors`, of shape [words, size], which stand in for the encoder. So do `gloss_vectors` for the glosses.
    - `word_hints`, which stand in for those of the model's lexicon and text statistics.
    - `word_order`, from `with_reordering`: the 0-based words in the order in which the BiLSTM gets them. The encoder
      still reads the natural sentence. Tags and labels move with their words.
    """

    def __init__(self, model: IWRKDForDependencyParsing) -> None:
        self._config, self._splitter, self._companions = model.config, model.splitter, model.companions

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
            moved = [[None if c is None else c[word] for word in order] for c, order in zip(cells, orders, strict=True)]
            if name == "heads":
                return [
                    [None if h is None or h < 0 else ids[h] for h in own]
                    for own, ids in zip(moved, new_ids, strict=True)
                ]
            return moved

        config, lexicon = self._config, self._companions.lexicon
        requests = [
            new_request(config, words, {"upos": list(map(canonical_upos, tags)), "stems": stems}, lexicon)
            for words, tags, stems in zip(column("words"), column("upos"), column("stems"), strict=True)
        ]
        glosses = [row.get("glosses") if config.gloss_size else None for row in rows]
        lines = [
            analysed(row["words"], own) if own and any(own) else [] for row, own in zip(rows, glosses, strict=True)
        ]
        for request, row, order, line in zip(requests, rows, orders, lines, strict=True):
            request.glosses = [line[word] for word in order] if any(line) else None
            request.hints = row["word_hints"][order] if "word_hints" in row else None
        arrays = word_inputs(config, requests, self._companions)
        # A `Trainer` scores a batch only if it has every label that `forward` names, whatever heads the model has.
        sides = [[IGNORED if side is None else side for side in sides] for sides in column("order_labels")]
        arrays |= TagHead(config).labels(column) | {"order_labels": padded(sides, fill=IGNORED, dtype=np.float32)}
        for head in heads_of(config):
            arrays |= head.labels(column)
        batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
        tables = [
            row.get("gloss_vectors" if any(line) else "word_vectors") for row, line in zip(rows, lines, strict=True)
        ]
        if all(table is not None for table in tables):
            vectors = [torch.as_tensor(table)[order] for table, order in zip(tables, orders, strict=True)]
            return batch | {"word_vectors": pad_sequence(vectors, batch_first=True).float()}
        read = [gloss_line(row["words"], line) for row, line in zip(rows, lines, strict=True)]
        subwords = self._splitter.pad(self._splitter.split(read))
        subwords["word_ids"] = new_ids[np.arange(len(rows))[:, None, None], subwords["word_ids"]]
        return batch | {name: torch.from_numpy(array) for name, array in subwords.items()}
