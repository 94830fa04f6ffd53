"""How often each label was seen in each context, by a hash of the context. Stored counts depend on every constant."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..base.arrays import ranges
from ..base.labels import UPOS

_KEY_SHIFT, _LABEL_SHIFT = 32, 24
_MOST = (1 << _LABEL_SHIFT) - 1
_MIXER = 0x9E3779B1


def tag_contexts(word: str) -> list[str]:
    """From the narrowest to the widest: the form, its last letters with the case of its first, and none."""
    form, case = word.lower(), "^" if word[:1].isupper() else "_"
    return [f"={form}", f"3{case}{form[-3:]}", f"2{case}{form[-2:]}", f"1{case}{form[-1:]}", ""]


def relation_contexts(word: str, tag: str, side: str, above: str) -> list[str]:
    """From the narrowest to the widest. `side` is that of the head, and `above` its tag."""
    form = word.lower()
    return [f"={form} {tag}{side}{above}", f"={form} {tag}{side}*", f"{tag}{side}{above}", tag, ""]


def tag_key(context: str) -> int:
    return zlib.crc32(context.encode("utf-8", "replace"))


def relation_key(context: str) -> int:
    """The form's part is added to that of the rest, so that `relation_keys` needs no strings."""
    form, _, rest = context.rpartition(" ")
    return (tag_key(form) * _MIXER + tag_key(rest)) & 0xFFFFFFFF


@lru_cache(maxsize=1 << 16)
def tag_keys(word: str) -> bytes:
    """Those of `tag_contexts`, as uint32."""
    return struct.pack("5I", *map(zlib.crc32, map(str.encode, tag_contexts(word.encode("utf-8", "replace").decode()))))


def relation_keys(forms: np.ndarray, tags: np.ndarray, is_before: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Those of `relation_contexts`, from the first of each word's `tag_keys`. The root's `above` is `len(UPOS)`."""
    keys: np.ndarray = _formless_keys()[tags, is_before.astype(int), above]
    keys[..., :2] += forms[..., None] * np.uint32(_MIXER)
    return keys


@lru_cache(maxsize=1)
def _formless_keys() -> np.ndarray:
    arcs = (relation_contexts("", tag, side, above) for tag in UPOS for side in "<>" for above in (*UPOS, ""))
    keys = [tag_key(context.rpartition(" ")[2]) for contexts in arcs for context in contexts]
    return np.array(keys, np.uint32).reshape(len(UPOS), 2, len(UPOS) + 1, -1)


def count_table(numbers: Mapping[str, Sequence[int]], key_of: Callable[[str], int]) -> np.ndarray:
    """From each context's labels and counts in turn. An entry has a key, a label and a count, and they are sorted."""
    entries = [
        key_of(context) << _KEY_SHIFT | label << _LABEL_SHIFT | min(count, _MOST)
        for context, own in numbers.items()
        for label, count in zip(own[::2], own[1::2], strict=True)
    ]
    return np.sort(np.array(entries, np.uint64))


def log_chances(tables: Sequence[np.ndarray], owners: np.ndarray, keys: np.ndarray, labels: int) -> np.ndarray:
    """From `keys` [batch, words, contexts] to [batch, words, labels]. `owners` [batch] picks each sentence's table.

    It is Witten-Bell smoothing from each context to the next.
    """
    distinct, back = np.unique(owners.astype(np.uint64)[:, None, None] << _KEY_SHIFT | keys, return_inverse=True)
    counts = _counts(tables, distinct, labels)
    kinds = np.maximum(np.einsum("kl->k", np.sign(counts)), 1)
    passed_on = (kinds / (np.einsum("kl->k", counts) + kinds))[back].cumprod(axis=-1)
    chances = np.einsum("...c,...cl->...l", passed_on / kinds[back], counts.take(back, axis=0))
    return np.asarray(np.log(chances + passed_on[..., -1:] / labels))


def _counts(tables: Sequence[np.ndarray], keys: np.ndarray, labels: int) -> np.ndarray:
    """`keys` are sorted, and have their table's number in their upper half. Shape: [keys, labels]."""
    edges = keys.searchsorted(np.arange(len(tables) + 1, dtype=np.uint64) << _KEY_SHIFT)
    bounds = keys[:, None] << _KEY_SHIFT | np.array([0, 0xFFFFFFFF], np.uint64)
    spans = [table.searchsorted(bounds[low:high]) for table, (low, high) in zip(tables, pairwise(edges), strict=True)]
    rows, places = ranges(*np.concatenate(spans).T)
    parts = zip(tables, pairwise(rows.searchsorted(edges)), strict=True)
    found = np.concatenate([table[places[low:high]] for table, (low, high) in parts]).astype(np.uint32)
    counts = np.zeros((len(keys), labels), np.float32)
    counts[rows, found >> _LABEL_SHIFT] = found & _MOST
    return counts
