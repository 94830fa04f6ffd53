"""Chooses a word's lemma among what the trees, the network, the endings and the word list each propose."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from math import log
from typing import NamedTuple

from ..segmentation.marks import capitalised, lowered
from .lemma_lists import LemmaLists

# The weights of a candidate's merits, rounded from logistic regression on sentences outside the dictionary.
_NETWORK, _ENDINGS, _KNOWN, _LISTED, _HEADWORD, _UNCHANGED, _OTHER_TAG = 0.3, 0.9, 2.1, 3.3, 2.2, 0.5, 1.4
_MOSTLY_CAPITALS, _SOME_CAPITALS = 0.7, 0.05
_IRREGULAR = 0.05
_LONGEST_ACRONYM = 4
_PLURAL_OF_F = re.compile("(?:cal|hal|hoo|lea|shea|shel|thie)ves")  # the list has only the verbs that are spelled so
_LONGEST_ENDING, _SMOOTHING, _TRIED = 5, 1.5, 6


class Guess(NamedTuple):
    """What the network thinks of a word: the chance of each lemma, in lower case, and that it loses its capitals."""

    lemmas: Mapping[str, float]
    lowers: float


class LemmaChoice:
    """For one language.

    Args:
        attested: The trees' lemmas, by the tag and then by the form in lower case.
        is_whole: Whether the trees are so many that they have all the language's auxiliaries.
    """

    def __init__(self, language: str | None, attested: Mapping[str, Mapping[str, str]], *, is_whole: bool) -> None:
        self._attested, self._is_whole = attested, is_whole
        self._lists = LemmaLists(language, attested)
        self._endings = lru_cache(None)(lambda tag: _Endings(attested.get(tag, {})))

    def lemma(self, form: str, tag: str, language: str | None, guess: Callable[[], Guess]) -> str | None:
        """The lemma that the trees have for `form` with this tag, or else the likeliest. None for a false auxiliary."""
        small = lowered(form, language)
        forms = self._attested.get(tag, {})
        if seen := forms.get(small) or forms.get(small.replace("’", "'")):
            if self._capital_share(tag) > _MOSTLY_CAPITALS:
                return capitalised(seen, language) if form != small or tag == "NOUN" else seen
            return lowered(seen, language) if form == small and seen.istitle() and tag in ("NOUN", "VERB") else seen
        if (language, tag) == ("en", "NOUN") and _PLURAL_OF_F.fullmatch(small):
            return small[:-3] + "f"
        if not any(map(str.isalpha, form)):
            return form
        guessed, known = guess(), self._endings(tag).lemmas
        merits = self._merits(small, tag, guessed.lemmas)
        if tag == "AUX" and self._is_whole:
            merits = {lemma: merit for lemma, merit in merits.items() if lemma in known}
        best = max(sorted(merits), key=merits.__getitem__, default=None)
        return best and self._cased(best, form, small, tag, language, guessed.lowers)

    def _capital_share(self, tag: str) -> float:
        """Names are written small only where the trees mostly do so. In Spanish, GSD alone does."""
        share = self._endings(tag).capital_share
        return 1.0 if tag == "PROPN" and (share > 1 - _MOSTLY_CAPITALS or self._lists.code == "es") else share

    def _listed(self, lemma: str, tag: str) -> str | None:
        """The list knows no tags. Where nouns have capitals, a small letter shows that it means another word."""
        if self._capital_share(tag) <= _MOSTLY_CAPITALS:
            listed = self._lists.lemma(lemma, tag)
        elif (listed := self._lists.lemma(capitalised(lemma, self._lists.code), tag)) and tag == "NOUN":
            listed = None if listed.islower() else listed
        return listed and lowered(listed, self._lists.code)

    def _merits(self, small: str, tag: str, guessed: Mapping[str, float]) -> dict[str, float]:
        endings = self._endings(tag)
        chances, listed = endings.chances(small), self._listed(small, tag)
        if listed and not listed.startswith(small):  # no ending foretells an irregular form
            chances[listed] = max(chances.get(listed, 0), _IRREGULAR)
        with_other_tags = {own[small].lower() for own in self._attested.values() if small in own}
        return {
            lemma: _NETWORK * log(guessed.get(lemma, 0) + 2e-3)
            + _ENDINGS * log(chances.get(lemma, 0) + 1e-2)
            + _KNOWN * (lemma in endings.lemmas)
            + _LISTED * (lemma == listed)
            + _HEADWORD * (self._listed(lemma, tag) == lemma)
            + _UNCHANGED * (lemma == small)
            + _OTHER_TAG * (lemma in with_other_tags)
            for lemma in {small, listed or small, *guessed, *chances, *with_other_tags}
        }

    def _cased(self, lemma: str, form: str, small: str, tag: str, language: str | None, lowers: float) -> str:
        """As the trees write the lemmas of this tag. Where they do both, and in acronyms, the network decides."""
        share = self._capital_share(tag)
        if form[1:] != small[1:] and len(form) == len(small):
            is_acronym = not form.isupper() or (lemma == small and len(form) <= _LONGEST_ACRONYM)
            if is_acronym and (share > _MOSTLY_CAPITALS or lowers < 0.5):
                kept = _shared(small, lemma)
                return form[:kept] + lemma[kept:]
        if share > _MOSTLY_CAPITALS:
            has_capital = form != small or tag == "NOUN"
        else:
            has_capital = form != small and share > _SOME_CAPITALS and lowers < share
        return capitalised(lemma, language) if has_capital else lemma


class _Endings:
    """What one tag's trees do to a form that ends in a certain way. The network mixes up tags and languages.

    Args:
        attested: The lemma of each form, which is in lower case.

    Attributes:
        lemmas: All of them, in lower case.
        capital_share: Of the lemmas in a script with capitals, those that start with one.
    """

    def __init__(self, attested: Mapping[str, str]) -> None:
        self.lemmas = {lemma.lower() for lemma in attested.values()}
        cased = [lemma[0].isupper() for lemma in set(attested.values()) if lemma[0].lower() != lemma[0].upper()]
        self.capital_share = (sum(cased) + 1) / (len(cased) + 2)
        self._attested = attested

    @cached_property
    def _changes(self) -> Mapping[str, Counter[tuple[int, str]]]:
        changes: defaultdict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for form, lemma in self._attested.items():
            kept = _shared(form, lemma.lower())
            change = len(form) - kept, lemma.lower()[kept:]
            for size in range(min(len(form), _LONGEST_ENDING) + 1):  # a change that reaches past an ending is no guide
                changes[form[len(form) - size :]][change if change[0] <= size else (0, "\t")] += 1
        return changes

    def chances(self, form: str) -> dict[str, float]:
        """The likeliest lemmas of `form`, with Witten-Bell smoothing from each ending to the next shorter."""
        chances: defaultdict[str, float] = defaultdict(float)
        rest = 1.0
        for size in range(min(len(form) - 1, _LONGEST_ENDING), -1, -1):
            if changes := self._changes.get(form[len(form) - size :]):
                total = changes.total() + _SMOOTHING * len(changes)
                for (cut, ending), count in changes.most_common(_TRIED):
                    if ending != "\t":
                        chances[form[: len(form) - cut] + ending] += rest * count / total
                rest *= _SMOOTHING * len(changes) / total
        return chances


def _shared(first: str, second: str) -> int:
    """The length of their common start."""
    return next(
        (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
