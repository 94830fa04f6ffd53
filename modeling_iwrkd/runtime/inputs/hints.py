"""The hints for a word's tag: what a list has for it, how it behaves in the user's text, and its shape."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from ..base.arrays import stacked
from ..base.labels import UPOS, UPOS_IDS
from ..lexicons.lexicon import folded
from ..lexicons.statistics import STATISTICS_SIZE, Statistics, is_mark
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
            arrays["tag_priors"] = stacked([self._priors(r, companions) for r in requests], dtype=np.float32)
        return arrays

    def _priors(self, request: Request, companions: Companions) -> np.ndarray:
        """The counts come in here, and not after the network, so that the arcs gain from the better tags too."""
        priors = np.zeros((len(request.words), len(UPOS))) if request.tag_priors is None else request.tag_priors
        if self.config.count_weight and None in request.upos and (counts := companions.counts.of(request.language)):
            return priors + self.config.count_weight * counts.tag_scores(request.words)
        return priors


def _hints_of(request: Request, companions: Companions) -> np.ndarray:
    """A form that no list has gets the tags that it had in the user's trees."""
    tags = request.listed
    if companions.attested:
        tags = [own or companions.attested.readings(word) for word, own in zip(request.words, tags, strict=True)]
    return word_hints(request.words, tags, request.statistics or companions.statistics)


def word_hints(words: Sequence[str], tags: Sequence[Collection[str]], statistics: Statistics) -> np.ndarray:
    """The hints of a sentence, from the `tags` that a list has for each word. Shape: [words, HINT_SIZE]."""
    hints = np.zeros((len(words), HINT_SIZE), dtype=np.float32)
    hints[:, STATISTICS.stop :] = [_shape(word) for word in words]
    if statistics:
        hints[:, STATISTICS] = [statistics.get(folded(word)) or statistics[""] for word in words]
    for place, listed in enumerate(tags):
        if listed:
            hints[place, [0, *(UPOS_IDS[tag] for tag in listed)]] = 1.0
    return hints


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> tuple[float, ...]:
    letters = sum(map(str.isalpha, word))
    digits = any(map(str.isdigit, word))
    return word[:1].isupper(), word.isupper() and letters > 1, digits, is_mark(word), "-" in word, min(letters, 16) / 8
