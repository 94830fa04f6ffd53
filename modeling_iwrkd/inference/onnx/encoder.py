"""The exported encoder as a source of one vector a word."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from .layout import ENCODER
from .sessions import run, session

_PASS_SUBWORDS = 256
"""Subwords in one pass of the encoder: few enough for its activations to stay in the processor's cache."""


class OnnxEncoder:
    """The int8 encoder of the export in `folder`. Several threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        self._graph = session(folder / ENCODER)

    def word_vectors(self, batch: dict[str, np.ndarray]) -> np.ndarray:
        """The mean of each word's subwords. Shape: [batch, words, size], with any vector for padding.

        Only windows of the very same length share a pass. Padding would change the order of sums in attention, and
        rounding to int8 can turn a last bit into another tree.
        """
        lengths = batch["attention_mask"].sum(axis=2)
        vectors: dict[tuple[int, int], np.ndarray] = {}
        for length in set(lengths.flat) - {0}:
            places = np.argwhere(lengths == length)
            for part in np.array_split(places, min(len(places), -(-len(places) * length // _PASS_SUBWORDS))):
                found = run(self._graph, {"input_ids": batch["input_ids"][part[:, 0], part[:, 1], :length]})["vectors"]
                vectors.update(zip(map(tuple, part.tolist()), found, strict=True))
        subwords = np.concatenate([vectors[place] for place in sorted(vectors)])
        real = batch["attention_mask"].astype(bool)
        rows, words = np.nonzero(real)[0], batch["word_ids"][real]
        counted = np.flatnonzero(words)
        slots = rows[counted] * batch["word_mask"].shape[1] + words[counted] - 1
        starts = np.flatnonzero(np.diff(slots, prepend=-1))
        sizes = np.diff(starts, append=len(slots))
        firsts = np.zeros(batch["word_mask"].size, int)
        firsts[slots[starts]] = counted[starts]
        pooled = subwords.take(firsts, axis=0)
        longest_first = np.argsort(-sizes)[: np.count_nonzero(sizes > 1)]
        starts, sizes = starts[longest_first], sizes[longest_first]
        sums = subwords.take(counted[starts], axis=0)
        for piece in range(1, sizes.max(initial=0)):
            longer = starts[sizes > piece]
            sums[: len(longer)] += subwords.take(counted[longer + piece], axis=0)
        pooled[slots[starts]] = np.divide(sums, sizes[:, None].astype(np.float32), out=sums)
        return pooled.reshape(*batch["word_mask"].shape, -1)
