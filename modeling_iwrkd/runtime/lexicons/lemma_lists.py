"""The lemmas of forms that no training tree had, from the word lists of `simplemma`."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Mapping
from functools import cache

from ..base.cache import cache_folder
from .attested import NOTHING, Attested

try:
    import marisa_trie  # noqa: F401
    import platformdirs  # noqa: F401
    from simplemma import __version__ as simplemma_version
    from simplemma.strategies import DictionaryLookupStrategy
    from simplemma.strategies.dictionaries import TrieDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    HAS_SIMPLEMMA = True
except ImportError:
    HAS_SIMPLEMMA = False

_NON_COMMERCIAL = ("la", "grc")
"""Their lists derive from treebanks under CC BY-NC-SA."""

_CODES = {"hr": "hbs", "sr": "hbs", "no": "nb", "sme": "se"}
"""Where simplemma's code is not UD's."""

_SAMPLE, _PARTS, _LEAST_CHECKED, _LEAST_AGREEMENT = 400, 8, 30, 0.7
_LOADING = threading.Lock()


class LemmaLists:
    """One language's list. It is used for a tag only if it agrees with the training trees on forms of that tag.

    Treebanks differ in what they take for a lemma, and the lists in their quality. A tag with too few forms to tell
    goes by the nouns.

    Attributes:
        attested: The trees' forms, by the tag.
    """

    def __init__(self, language: str | None, attested: Mapping[str, Attested]) -> None:
        self.code, self.attested = _CODES.get(language or "", language or ""), attested
        self._agrees: dict[str, bool] = {}

    def lemma(self, form: str, tag: str) -> str | None:
        if not self.code or self.code in _NON_COMMERCIAL:
            return None
        if not HAS_SIMPLEMMA:
            warnings.warn(
                "fewer lemmas are right without the word lists: pip install 'simplemma[marisa-trie]'", stacklevel=1
            )
            return None
        if self.code not in SUPPORTED_LANGUAGES:
            return None
        with _LOADING:
            if tag not in self._agrees:
                self._agrees[tag] = self._agrees_on(tag)
            return _lookup().get_lemma(form, self.code) if self._agrees[tag] else None

    def _agrees_on(self, tag: str) -> bool:
        own, same = self.attested.get(tag, NOTHING), list[bool]()
        sample = own.sample(_SAMPLE)
        for part in range(_PARTS):  # one part mostly settles it
            both = [(_lookup().get_lemma(form, self.code), own.lemma_of(form)) for form in sample[part::_PARTS]]
            same += [listed.lower() == lemma.lower() for listed, lemma in both if listed and lemma]
            if len(same) >= _LEAST_CHECKED and abs(sum(same) / len(same) - _LEAST_AGREEMENT) > len(same) ** -0.5:
                break
        if len(same) < _LEAST_CHECKED:
            return tag != "NOUN" and self._agrees_on("NOUN")
        return sum(same) >= _LEAST_AGREEMENT * len(same)


@cache
def _lookup() -> DictionaryLookupStrategy:
    """A list takes seconds to unpack, so it is kept on disk as a trie, which opens at once."""
    folder = cache_folder("lemmas") / simplemma_version
    return DictionaryLookupStrategy(TrieDictionaryFactory(len(SUPPORTED_LANGUAGES), disk_cache_dir=str(folder)))
