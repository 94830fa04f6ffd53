"""The hints for a word's tag: what a list has for it, how it behaves in the user's text, and its shape."""

from __future__ import annotations

import struct
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from ..base.arrays import stacked
from ..base.labels import UPOS, UPOS_IDS
from ..lexicons.lexicon import folded
from ..lexicons.statistics import STATISTICS_SIZE, Statistics, is_mark
from ..lexicons.tree_counts import BatchCounts
from .companions import Companions
from .request import Request
from .word_input import WordInput

_SHAPES = 6
LISTED = slice(0, len(UPOS) + 1)
STATISTICS = slice(LISTED.stop, LISTED.stop + STATISTICS_SIZE)
HINT_SIZE = STATISTICS.stop + _SHAPES


class HintInput(WordInput):
    """`word_hints` [batch, words, HINT_SIZE] and `tag_priors` [batch, words, 17], which the tagger reads."""

    def arrays(self, requests: Sequence[Request], companions: Companions) -> dict[str, np.ndarray]:
        arrays = {}
        if self.config.context_size:
            hints = [_hints_of(r, companions) if r.hints is None else r.hints for r in requests]
            arrays["word_hints"] = stacked(hints, dtype=np.float32)
        if self.config.context_size or self.config.count_weight:
            arrays["tag_priors"] = self._priors(requests, companions)
        return arrays

    def _priors(self, requests: Sequence[Request], companions: Companions) -> np.ndarray:
        """The counts come in here, and not after the network, so that the arcs gain from the better tags too."""
        tables = [np.zeros((len(r.words), len(UPOS))) if r.tag_priors is None else r.tag_priors for r in requests]
        priors, weight = stacked(tables, dtype=np.float32), self.config.count_weight
        languages = [request.language if weight and None in request.upos else None for request in requests]
        counts = BatchCounts(companions.counts, languages, [request.words for request in requests])
        return priors + weight * counts.tag_scores() if counts.is_counted.any() else priors


def _hints_of(request: Request, companions: Companions) -> np.ndarray:
    """A form that no list has gets the tags that it had in the user's trees."""
    tags = request.listed
    if companions.attested:
        tags = [own or companions.attested.readings(word) for word, own in zip(request.words, tags, strict=True)]
    return word_hints(request.words, tags, request.statistics or companions.statistics)


def word_hints(words: Sequence[str], tags: Sequence[Collection[str]], statistics: Statistics) -> np.ndarray:
    """The hints of a sentence, from the `tags` that a list has for each word. Shape: [words, HINT_SIZE]."""
    hints = np.zeros((len(words), HINT_SIZE), dtype=np.float32)
    hints[:, STATISTICS.stop :] = np.frombuffer(b"".join(map(_shape, words)), np.float32).reshape(-1, _SHAPES)
    if statistics:
        hints[:, STATISTICS] = [statistics.get(folded(word)) or statistics[""] for word in words]
    for place, listed in enumerate(tags):
        if listed:
            hints[place, [0, *(UPOS_IDS[tag] for tag in listed)]] = 1.0
    return hints


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> bytes:
    letters = len(word) if word.isalpha() else sum(map(str.isalpha, word))
    digits = letters < len(word) and any(map(str.isdigit, word))
    marks = word[:1].isupper(), word.isupper() and letters > 1, digits, not letters and is_mark(word), "-" in word
    return struct.pack("6f", *marks, min(letters, 16) / 8)
