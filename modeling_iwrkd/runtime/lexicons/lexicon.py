"""A word list: the tags, lemmas and glosses that a person has given to word forms."""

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
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼʻ`´′ꞌ", "'"))


class Entry(NamedTuple):
    """One reading of a form. It has a tag, a gloss or both."""

    form: str
    upos: str | None
    lemma: str | None = None
    gloss: str | None = None


@lru_cache(maxsize=1 << 16)
def folded(form: str) -> str:
    """`form` without what letter case and Unicode composition add to it. Trained weights depend on this function."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", form).casefold())


@lru_cache(maxsize=1 << 16)
def _likenesses(form: str) -> tuple[str, str]:
    """`form` folded, with one kind of apostrophe and with `i` for `İ`; and the same with Turkish `ı` for `I`."""
    usual, turkish = (unicodedata.normalize("NFC", form).replace("I", small) for small in "iı")
    usual, turkish = (folded(each).translate(_APOSTROPHES).replace("i\u0307", "i") for each in (usual, turkish))
    return usual, turkish


class Lexicon:
    """Entries by their form, in any letter case and Unicode composition. A form may have several tags.

    A form that is not listed takes the entries of one that differs only in its apostrophes, or by Turkish letter case.
    """

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries: dict[str, list[Entry]] = {}
        self._alike: dict[str, str] = {}
        for given in entries:
            if given.upos or given.gloss:
                key = folded(given.form)
                entry = given if "I" in given.form else given._replace(form=key)  # I may be either small letter
                known = self._entries.setdefault(key, [])
                if not any(all(new in (None, old) for new, old in zip(entry, other, strict=True)) for other in known):
                    known.append(entry)
                self._alike.update(dict.fromkeys(_likenesses(entry.form), key))

    def entries(self, form: str) -> Sequence[Entry]:
        """All that is listed for `form`, in the list's order."""
        if not self._entries:
            return ()
        alike = (self._entries[self._alike[likeness]] for likeness in _likenesses(form) if likeness in self._alike)
        return self._entries.get(folded(form)) or next(alike, ())

    def readings(self, form: str) -> dict[str, str | None]:
        """The tags of `form`, each with its lemma if one is listed. Empty for a form that has no listed tag."""
        readings: dict[str, str | None] = {}
        for entry in self.entries(form):
            if entry.upos:
                readings[entry.upos] = readings.get(entry.upos) or entry.lemma
        return readings

    def gloss(self, form: str) -> str | None:
        """The first gloss that is listed for `form`."""
        return next((entry.gloss for entry in self.entries(form) if entry.gloss), None)

    def with_glosses(
        self, words: Sequence[str], stems: Sequence[str | None], glosses: Sequence[str | None]
    ) -> list[str | None]:
        """`glosses`, and for a word that has none the gloss that is listed for it or else for its stem."""
        triples = zip(words, stems, glosses, strict=True)
        return [gloss or self.gloss(word) or (stem and self.gloss(stem)) for word, stem, gloss in triples]

    def tag_priors(self, words: Sequence[str]) -> np.ndarray:
        """What the listed forms add to the tag scores of words that begin or end like them. Shape: [words, 17]."""
        priors = np.zeros((len(words), len(UPOS)), dtype=np.float32)
        for row, word in zip(priors, words, strict=True):
            if self._evidence and not self.readings(word) and any(map(str.isalpha, word)):
                row[:] = _AFFIX_WEIGHT * self._evidence.logits(folded(word))
        return priors

    @cached_property
    def has_tags(self) -> bool:
        """False for a list of nothing but glosses."""
        return any(entry.upos for own in self._entries.values() for entry in own)

    @cached_property
    def _evidence(self) -> AffixEvidence | None:
        tagged = [(form, tags) for form in self._entries if (tags := self.readings(form))]
        examples = tagged[:: 1 + len(tagged) // _MOST_EXAMPLES]
        shares = {form: np.array([tag in tags for tag in UPOS]) / len(tags) for form, tags in examples}
        return AffixEvidence(shares) if shares else None

    def __or__(self, later: Lexicon) -> Lexicon:
        """Both lists. For a form that is in both, the tags of `later` count if it has any, and so do its glosses."""
        if not self or not later:
            return self or later
        merged = Lexicon()
        merged._entries, merged._alike = self._entries | later._entries, self._alike | later._alike
        for form in self._entries.keys() & later._entries.keys():
            if not later.readings(form):
                merged._entries[form] = list(dict.fromkeys(later._entries[form] + self._entries[form]))
            elif not later.gloss(form) and (gloss := self.gloss(form)):
                merged._entries[form] = [*later._entries[form], Entry(form, None, None, gloss)]
        return merged

    def __iter__(self) -> Iterator[Entry]:
        """In the order of the forms, which tells nothing of a text that they came from."""
        return iter(sorted((entry for own in self._entries.values() for entry in own), key=lambda entry: entry.form))

    def __len__(self) -> int:
        return len(self._entries)
