"""Chooses a word's lemma among what the trees, the network, the endings and the word list each propose."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from math import log
from typing import NamedTuple

from ..segmentation.marks import capitalised, lowered
from .attested import NOTHING, Attested, change_between
from .lemma_lists import LemmaLists

# The weights of a candidate's merits, rounded from logistic regression on sentences outside the dictionary.
_NETWORK, _ENDINGS, _KNOWN, _LISTED, _HEADWORD, _UNCHANGED, _OTHER_TAG = 0.3, 0.9, 2.1, 3.3, 2.2, 0.5, 1.4
_MOSTLY_CAPITALS, _SOME_CAPITALS = 0.7, 0.05
_IRREGULAR, _SURE = 0.05, 0.9
_LONGEST_ACRONYM = 4
_REMEMBERED_FORMS = 1 << 13
_PLURAL_OF_F = re.compile("(?:cal|hal|hoo|lea|shea|shel|thie)ves")  # the list has only the verbs that are spelled so
_LONGEST_ENDING, _SMOOTHING, _TRIED = 5, 1.5, 6

_Changes = tuple[list[tuple[int, str, float]], float]
"""The commonest changes to the forms with one ending, with their chances, and the chance that is left."""


class Guess(NamedTuple):
    """What the network thinks of a word: the chance of each lemma, in lower case, and that it loses its capitals."""

    lemmas: Mapping[str, float]
    lowers: float


class LemmaChoice:
    """For one language.

    Args:
        attested: The trees' forms, by the tag.
        is_whole: Whether the trees are so many that they have all the language's auxiliaries.
    """

    def __init__(self, language: str | None, attested: Mapping[str, Attested], *, is_whole: bool) -> None:
        self._attested, self._is_whole = attested, is_whole
        self._lists = LemmaLists(language, self._attested)
        self._endings = cache(lambda tag: _Endings(attested.get(tag, NOTHING)))
        self.settled = lru_cache(_REMEMBERED_FORMS)(self._settled)
        self._listed = lru_cache(_REMEMBERED_FORMS)(self._looked_up)

    def _settled(self, form: str, tag: str, language: str | None) -> str | None:
        """The lemma of a form for which the network is not asked, such as one that the trees have with this tag."""
        form = unicodedata.normalize("NFC", form)
        small = lowered(form, language)
        forms = self._attested.get(tag, NOTHING)
        if seen := forms.lemma_of(small) or forms.lemma_of(small.replace("’", "'")):
            if self._capital_share(tag) > _MOSTLY_CAPITALS:
                return capitalised(seen, language) if form != small or tag == "NOUN" else seen
            return lowered(seen, language) if form == small and seen.istitle() and tag in ("NOUN", "VERB") else seen
        if (language, tag) == ("en", "NOUN") and _PLURAL_OF_F.fullmatch(small):
            return small[:-3] + "f"
        if form == small and self._is_whole and forms.is_uninflected and tag != "AUX":
            return self._cased(form, form, form, tag, language, lowers=0.0)
        return None if any(map(str.isalpha, form)) else form

    def likeliest(self, form: str, tag: str, language: str | None, guessed: Guess) -> str | None:
        """The lemma of a form that is not `settled`. None for a false auxiliary."""
        form = unicodedata.normalize("NFC", form)
        small = lowered(form, language)
        best = self._undisputed(small, tag, guessed.lemmas) or self._weighed(small, tag, guessed.lemmas)
        return best and self._cased(best, form, small, tag, language, guessed.lowers)

    def _undisputed(self, small: str, tag: str, guessed: Mapping[str, float]) -> str | None:
        """The network's best if the list has it too, or if it is sure and the list is silent. Most are."""
        if not (self._is_whole and guessed) or tag == "AUX":
            return None
        best, listed = max(guessed, key=guessed.__getitem__), self._listed(small, tag)
        return best if best == listed or (listed is None and guessed[best] > _SURE) else None

    def _weighed(self, small: str, tag: str, guessed: Mapping[str, float]) -> str | None:
        merits = self._merits(small, tag, guessed)
        if tag == "AUX" and self._is_whole:
            merits = {lemma: merits[lemma] for lemma in filter(self._attested.get(tag, NOTHING).is_lemma, merits)}
        least = max(merits.values(), default=0) - _HEADWORD  # the list is slow, so it is asked only where it can decide
        if len(rivals := sorted(lemma for lemma, merit in merits.items() if merit >= least)) > 1:
            merits = {lemma: merits[lemma] + _HEADWORD * (self._listed(lemma, tag) == lemma) for lemma in rivals}
        return max(rivals, key=merits.__getitem__, default=None)

    def _capital_share(self, tag: str) -> float:
        """Names are written small only where the trees mostly do so. In Spanish, GSD alone does."""
        share = self._attested.get(tag, NOTHING).capital_share
        return 1.0 if tag == "PROPN" and (share > 1 - _MOSTLY_CAPITALS or self._lists.code == "es") else share

    def _looked_up(self, lemma: str, tag: str) -> str | None:
        """The list knows no tags. Where nouns have capitals, a small letter shows that it means another word."""
        if self._capital_share(tag) <= _MOSTLY_CAPITALS:
            listed = self._lists.lemma(lemma, tag)
        elif (listed := self._lists.lemma(capitalised(lemma, self._lists.code), tag)) and tag == "NOUN":
            listed = None if listed.islower() else listed
        return listed and lowered(listed, self._lists.code)

    def _merits(self, small: str, tag: str, guessed: Mapping[str, float]) -> dict[str, float]:
        """All but `_HEADWORD`."""
        chances, listed = self._endings(tag).chances(small), self._listed(small, tag)
        if listed and not listed.startswith(small):  # no ending foretells an irregular form
            chances[listed] = max(chances.get(listed, 0), _IRREGULAR)
        is_known = self._attested.get(tag, NOTHING).is_lemma
        others = (own.lemma_of(small) for own in self._attested.values())
        with_other_tags = {lemma.lower() for lemma in others if lemma}
        return {
            lemma: _NETWORK * log(guessed.get(lemma, 0) + 2e-3)
            + _ENDINGS * log(chances.get(lemma, 0) + 1e-2)
            + _KNOWN * is_known(lemma)
            + _LISTED * (lemma == listed)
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
                kept = len(small) - change_between(small, lemma)[0]
                return form[:kept] + lemma[kept:]
        if share > _MOSTLY_CAPITALS:
            has_capital = form != small or tag == "NOUN"
        else:
            has_capital = form != small and share > _SOME_CAPITALS and lowers < share
        return capitalised(lemma, language) if has_capital else lemma


class _Endings:
    """What one tag's trees do to a form that ends in a certain way. The network mixes up tags and languages."""

    def __init__(self, attested: Attested) -> None:
        self._attested, self._known = attested, dict[str, _Changes]()

    def chances(self, form: str) -> dict[str, float]:
        """The likeliest lemmas of `form`, with Witten-Bell smoothing from each ending to the next shorter."""
        met: list[_Changes] = []
        while len(met) < min(len(form), _LONGEST_ENDING + 1) and (found := self._changes(form[len(form) - len(met) :])):
            met.append(found)
        chances: defaultdict[str, float] = defaultdict(float)
        rest = 1.0
        for changes, passed_on in reversed(met):
            for cut, ending, chance in changes:
                chances[form[: len(form) - cut] + ending] += rest * chance
            rest *= passed_on
        return chances

    def _changes(self, ending: str) -> _Changes | None:
        """None if no form with `ending` has a lemma."""
        if ending not in self._known:
            changes, counts = self._attested.changes, dict[int | None, int]()
            for number, count in self._attested.change_counts(ending):
                kind = number if changes[number][0] <= len(ending) else None  # one that reaches further is no guide
                counts[kind] = counts.get(kind, 0) + count
            if not counts:
                return None
            total = sum(counts.values()) + _SMOOTHING * len(counts)
            tried = sorted(counts, key=counts.__getitem__, reverse=True)[:_TRIED]
            commonest = [(*changes[number], counts[number] / total) for number in tried if number is not None]
            self._known[ending] = commonest, _SMOOTHING * len(counts) / total
        return self._known[ending]
