"""A word list: the tags, and perhaps lemmas, that a person has given to word forms."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..base.labels import UPOS
from .affixes import AffixEvidence

_AFFIX_WEIGHT = 0.8
_MOST_EXAMPLES = 5000


class Entry(NamedTuple):
    """One reading of a form."""

    form: str
    upos: str
    lemma: str | None = None


@lru_cache(maxsize=1 << 16)
def folded(form: str) -> str:
    """`form` without what letter case and Unicode composition add to it."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", form).casefold())


class Lexicon:
    """Entries by their form, in any letter case and Unicode composition. A form may have several tags."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._readings: dict[str, dict[str, str | None]] = {}
        for form, upos, lemma in entries:
            readings = self._readings.setdefault(folded(form), {})
            readings[upos] = readings.get(upos) or lemma

    def readings(self, form: str) -> dict[str, str | None]:
        """The tags of `form`, each with its lemma if one is listed. Empty for a form that is not listed."""
        return self._readings.get(folded(form), {}) if self._readings else {}

    def tag_priors(self, words: Sequence[str]) -> np.ndarray:
        """What the listed forms add to the tag scores of words that begin or end like them. Shape: [words, 17]."""
        priors = np.zeros((len(words), len(UPOS)), dtype=np.float32)
        for row, form in zip(priors, map(folded, words), strict=True):
            if self._readings and form not in self._readings and any(map(str.isalpha, form)):
                row[:] = _AFFIX_WEIGHT * self._evidence.logits(form)
        return priors

    @cached_property
    def _evidence(self) -> AffixEvidence:
        examples = list(self._readings.items())[:: 1 + len(self) // _MOST_EXAMPLES]
        return AffixEvidence({form: np.array([tag in tags for tag in UPOS]) / len(tags) for form, tags in examples})

    def __or__(self, later: Lexicon) -> Lexicon:
        """Both lists. For a form that is in both, `later` counts."""
        if not self or not later:
            return self or later
        merged = Lexicon()
        merged._readings = self._readings | later._readings
        return merged

    def __iter__(self) -> Iterator[Entry]:
        return (Entry(form, *reading) for form, readings in self._readings.items() for reading in readings.items())

    def __len__(self) -> int:
        return len(self._readings)
