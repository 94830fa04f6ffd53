"""The exported encoder as a source of one vector a word."""

from __future__ import annotations

from itertools import accumulate, groupby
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
        """The mean of each word's subwords. Shape: [batch, words, size], with any vector for padding."""
        ids, owners = (batch[name].reshape(-1, batch[name].shape[2]) for name in ("input_ids", "word_ids"))
        subwords, offsets = self._subwords(ids, batch["attention_mask"].sum(axis=2).ravel())
        windows, places = np.nonzero(owners)
        counted, rows = offsets[windows] + places, windows // batch["word_ids"].shape[1]
        slots = rows * batch["word_mask"].shape[1] + owners[windows, places] - 1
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

    def _subwords(self, ids: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The vectors [subwords, size] of the windows `ids`, and the row at which each starts. Twins share theirs.

        Only windows of the very same length share a pass. Padding would change the order of sums in attention, and
        rounding to int8 can turn a last bit into another tree.
        """
        keys = [window[:length].tobytes() for window, length in zip(ids, lengths.tolist(), strict=True)]
        distinct, passes = sorted(dict.fromkeys(filter(None, keys)), key=len), []
        for size, alike in groupby(distinct, len):
            windows = np.frombuffer(b"".join(alike), ids.dtype).reshape(-1, size // ids.itemsize)
            count = min(len(windows), -(-windows.size // _PASS_SUBWORDS))
            for part in range(count):
                own = windows[len(windows) * part // count : len(windows) * (part + 1) // count]
                passes.append(run(self._graph, {"input_ids": own})["vectors"].reshape(own.size, -1))
        offsets = dict(zip(distinct, accumulate(map(len, distinct), initial=0), strict=False))
        return np.concatenate(passes), np.array([offsets.get(key, 0) for key in keys]) // ids.itemsize
