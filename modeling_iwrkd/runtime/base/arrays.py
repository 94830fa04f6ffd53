"""Batches of rows of different lengths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np


def length_batches(
    lengths: Sequence[int], *, budget: int, most: int | None = None, padding: float = np.inf
) -> Iterator[list[int]]:
    """Indices in batches of similar length, whose padded size stays within `budget`. A longer item goes alone.

    A batch has at most `most` items, and at most `padding` places that are padding.
    """
    batch: list[int] = []
    filled = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        size = len(batch) * lengths[index]
        if batch and (size + lengths[index] > budget or len(batch) == most or size - filled > padding):
            yield batch
            batch, filled = [], 0
        batch.append(index)
        filled += lengths[index]
    if batch:
        yield batch


def stacked(tables: Sequence[np.ndarray], *, dtype: type) -> np.ndarray:
    """Tables [words, size] as one array of shape [len(tables), most words, size], filled up with zeros."""
    array: np.ndarray = np.zeros((len(tables), max(map(len, tables)), tables[0].shape[1]), dtype=dtype)
    for place, table in zip(array, tables, strict=True):
        place[: len(table)] = table
    return array


def padded(rows: Sequence[Sequence[Any]], *, fill: float = 0, dtype: type = np.int64) -> np.ndarray:
    """Rows of different lengths as one array of shape [len(rows), longest]."""
    array: np.ndarray = np.full((len(rows), max(map(len, rows))), fill, dtype=dtype)
    for line, row in zip(array, rows, strict=True):
        line[: len(row)] = row
    return array
