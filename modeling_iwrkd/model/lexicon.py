"""A word list: the tags, and perhaps lemmas, that a person has given to word forms."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple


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

    def __or__(self, later: Lexicon) -> Lexicon:
        """Both lists. For a form that is in both, `later` counts."""
        merged = Lexicon()
        merged._readings = self._readings | later._readings
        return merged

    def __iter__(self) -> Iterator[Entry]:
        return (Entry(form, *reading) for form, readings in self._readings.items() for reading in readings.items())

    def __len__(self) -> int:
        return len(self._readings)
