"""Tells for a whole batch at once which trees may break a rule. Most keep them all, and need no closer look."""

from __future__ import annotations

import numpy as np

from .faults import COPULA, GOESWITH, PUNCT
from .rules import BANNED, MISFITS, RIGHTWARD, SLOTS


def may_break_a_rule(heads: np.ndarray, kinds: np.ndarray, tags: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """True for each tree that `keep_guidelines` would change, and for a few others. Shape: [batch].

    Each argument has the shape [batch, words + 1], with the root's head first, as in a `Labelling`. Padding has the
    head 0. It knows nothing of given cells.
    """
    rows, words = np.arange(len(heads))[:, None], np.arange(heads.shape[1])
    is_copular = np.zeros(heads.shape, dtype=np.int64)
    is_copular[np.nonzero(kinds == COPULA)[0], heads[kinds == COPULA]] = 1
    faults = MISFITS[kinds, tags] | (RIGHTWARD[kinds] & (heads > words)) | (kinds == GOESWITH)
    faults |= BANNED[is_copular[rows, heads], kinds[rows, heads], tags[rows, heads], kinds]
    found = (faults & is_word).any(axis=1)

    row, word, slot = np.nonzero(SLOTS[kinds] & is_word[..., None])
    slots = np.sort((row * len(words) + heads[row, word]) * SLOTS.shape[1] + slot)
    found[slots[1:][slots[1:] == slots[:-1]] // (len(words) * SLOTS.shape[1])] = True

    row, mark = np.nonzero((kinds == PUNCT) & is_word)
    low, high = np.minimum(mark, heads[row, mark])[:, None], np.maximum(mark, heads[row, mark])[:, None]
    near, far = np.minimum(words, heads[row]), np.maximum(words, heads[row])
    crosses = ((near < low) & (low < far) & (far < high)) | ((low < near) & (near < high) & (high < far))
    found[row[(crosses & is_word[row]).any(axis=1)]] = True
    return np.asarray(found)
