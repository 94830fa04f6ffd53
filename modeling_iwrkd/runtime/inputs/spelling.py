"""A word's form and its affixes, as hashes."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import by_word
from ..lexicons.lexicon import folded
from .companions import Companions
from .request import Request
from .word_input import WordInput

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork


class SpellingInput(WordInput):
    """The lemma and feature heads read it, and so does the parser once `adapt` has given it a table."""

    def arrays(self, requests: Sequence[Request], companions: Companions) -> dict[str, np.ndarray]:
        if not (self.config.spelling_rows or self.config.morphology_size):
            return {}
        hashes = by_word(_hashes, [request.words for request in requests], dtype=np.uint32)
        return {"spelling_ids": (hashes >> 1).astype(np.int64)}

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from ..layers.spelling import Spelling

        rows = self.config.spelling_rows
        return {"spelling": Spelling(rows, sizes["vectors"])} if rows else {}

    def vectors(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> Tensor:
        if not self.config.spelling_rows or "spelling_ids" not in found:
            return found["vectors"]
        return found["vectors"] + network.get_submodule("spelling")(found["spelling_ids"])


@lru_cache(maxsize=1 << 16)
def _hashes(word: str) -> bytes:
    """Of the folded form, of its last one to four characters and of its first one to three."""
    form = folded(word).encode("utf-8", "replace").decode()
    parts = form, form[-1:], form[-2:], form[-3:], form[-4:], form[:1], form[:2], form[:3]
    return struct.pack("8I", *map(zlib.crc32, map(str.encode, parts), range(8)))
