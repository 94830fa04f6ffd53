"""Rows of different lengths as arrays, and arrays as they are stored."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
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


def by_word(function: Callable[[str], bytes], sentences: Sequence[Sequence[str]], *, dtype: type) -> np.ndarray:
    """What `function` gives for each word, as numbers, and zeros for padding. Shape: [sentences, most words, numbers].

    Bytes are joined far faster than tuples become an array.
    """
    sizes = np.array(list(map(len, sentences)))
    numbers: np.ndarray = np.frombuffer(b"".join(map(function, chain(*sentences))), dtype).reshape(sizes.sum(), -1)
    array: np.ndarray = np.zeros((len(sizes), sizes.max(), numbers.shape[1]), dtype)
    array[np.arange(sizes.max()) < sizes[:, None]] = numbers
    return array


def softmax(scores: np.ndarray) -> np.ndarray:
    """Of each row."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every number in each range: which range it is in, and the number."""
    sizes = stops - starts
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (stops - sizes.cumsum())[owners]


def sorted_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat uint32 `keys` in order, and where each was. Sorting both as one number is far faster than argsort."""
    halves = np.empty((len(keys), 2), "<u4")
    halves[:, 0], halves[:, 1] = np.arange(len(keys), dtype=np.uint32), keys
    halves.view("<u8").ravel().sort()
    return halves[:, 1].copy(), halves[:, 0]


def distinct_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ones among uint32 `keys` in order, and the place of each key among them, in the shape of `keys`."""
    ordered, order = sorted_keys(keys.ravel())
    is_new, places = np.ones(keys.size, bool), np.empty(keys.size, np.intp)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    places[order] = is_new.cumsum() - 1
    return ordered[is_new], places.reshape(keys.shape)


def planes(numbers: np.ndarray, dtype: str) -> np.ndarray:
    """Every number's first byte, then every second one, and so on, which compress better. Shape: [bytes, numbers]."""
    return np.ascontiguousarray(numbers.astype(dtype)[:, None].view(np.uint8).T)


def from_planes(stored: np.ndarray, dtype: str) -> np.ndarray:
    return np.stack(list(stored), axis=1).view(dtype)[:, 0]
