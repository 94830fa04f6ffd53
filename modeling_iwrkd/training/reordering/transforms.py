"""The recipes as transforms of a `datasets.Dataset`, for a stock `Trainer`."""

from __future__ import annotations

import random
from typing import Any

from datasets import Dataset

from ...runtime.base.errors import IWRKDError
from ...runtime.model.modeling_teacher import PosOrderTeacher
from .subtrees import Reordering


def with_order_labels(dataset: Dataset, teacher: PosOrderTeacher | None = None) -> Dataset:
    """`dataset` with the column `order_labels`: the probability that each word is right of its head.

    With a `teacher` they are the target language's, which is `iwr-kd`; without, the source's own order, which is `wol`.
    """
    rows = dataset.to_list()
    labels = list(map(own_order, rows)) if teacher is None else teacher.right_probabilities(rows)
    return _with_column(dataset, "order_labels", labels)


def with_reordering(dataset: Dataset, teacher: PosOrderTeacher | None = None, *, share: float = 0.5) -> Dataset:
    """`dataset` with a `word_order` that is drawn anew whenever a row is read, from Python's `random`.

    With a `teacher` it follows the target language, as in `guided`; without, it is random, which is `shuffled`.
    `share` is the share of rows that are reordered. Apply it last, and to training data only.
    """
    if not 0 <= share <= 1:
        raise IWRKDError(f"share must be between 0 and 1, not {share}")
    if teacher is not None:
        dataset = _with_column(dataset, "right_probabilities", teacher.right_probabilities(dataset.to_list()))
    return dataset.with_transform(_BatchReordering(Reordering(share)))


def own_order(row: Any) -> list[float | None]:
    """1 for a word that is right of its head, 0 for one that is left of it, and None for the root."""
    return [float(word > head) if head else None for word, head in enumerate(row["heads"], 1)]


def _with_column(dataset: Dataset, name: str, values: list[Any]) -> Dataset:
    return dataset.select_columns([other for other in dataset.column_names if other != name]).add_column(name, values)


class _BatchReordering:
    def __init__(self, reordering: Reordering) -> None:
        self.reordering = reordering

    def __call__(self, batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
        if "heads" not in batch or "relations" not in batch:  # a single column is being read
            return batch
        rng = random.Random(random.getrandbits(64))
        rows = (dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True))
        return batch | {"word_order": [self.reordering(row, rng)["word_order"] for row in rows]}
