"""The lemmas of forms that no training tree had, from the word lists of `simplemma`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache, cached_property

from .attested import NOTHING, Attested
from .list_tries import word_list

_NON_COMMERCIAL = ("la", "grc")
"""Their lists derive from treebanks under CC BY-NC-SA."""

_CODES = {"hr": "hbs", "sr": "hbs", "no": "nb", "sme": "se"}
"""Where simplemma's code is not UD's."""

_SAMPLE, _PARTS, _LEAST_CHECKED, _LEAST_AGREEMENT = 400, 8, 30, 0.7


class LemmaLists:
    """One language's list. It is used for a tag only if it agrees with the training trees on forms of that tag.

    Treebanks differ in what they take for a lemma, and the lists in their quality. A tag with too few forms to tell
    goes by the nouns.

    Attributes:
        attested: The trees' forms, by the tag.
    """

    def __init__(self, language: str | None, attested: Mapping[str, Attested]) -> None:
        self.code, self.attested = _CODES.get(language or "", language or ""), attested
        self._agrees_on = cache(self._agreement)

    def lemma(self, form: str, tag: str) -> str | None:
        return found if self._listed and (found := self._listed(form)) and self._agrees_on(tag, self._listed) else None

    @cached_property
    def _listed(self) -> Callable[[str], str | None] | None:
        """A code comes from a checkpoint, and names a file."""
        return word_list(self.code) if self.code.isalpha() and self.code not in _NON_COMMERCIAL else None

    def _agreement(self, tag: str, lemma_of: Callable[[str], str | None]) -> bool:
        own, same = self.attested.get(tag, NOTHING), list[bool]()
        step = 1 + len(own.backwards) // _SAMPLE
        for part in range(_PARTS):  # one mostly settles it
            sample = own.sample(step * _PARTS, step * part)
            both = [(listed, own.lemma_at(place, form)) for place, form in sample if (listed := lemma_of(form))]
            same += [listed.lower() == lemma.lower() for listed, lemma in both if lemma]
            if len(same) >= _LEAST_CHECKED and abs(sum(same) / len(same) - _LEAST_AGREEMENT) > len(same) ** -0.5:
                break
        if len(same) < _LEAST_CHECKED:
            return tag != "NOUN" and self._agrees_on("NOUN", lemma_of)
        return sum(same) >= _LEAST_AGREEMENT * len(same)
