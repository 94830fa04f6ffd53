"""The entries of a linguist's dictionary, in any format, and the word list that they make."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..base.errors import excerpt
from .lexicon import Entry, Lexicon, folded
from .tag_map import TagMap

AFFIX = re.compile(r"\b((af|pre|suf|in|inter|circum|supra|simul)fix|[aips]fx|aff|pref|suff?)\b", re.I)
"""In a part of speech or a morph type."""

_BOUND = re.compile(r"^[-‐‑–~<]|[-‐‑–~>]$")
_LONGEST_DEFINITION = 3

logger = logging.getLogger(__name__)


@dataclass
class Sense:
    """Its `definition` serves where it has no `gloss`."""

    pos: str = ""
    gloss: str = ""
    definition: str = ""

    def short_gloss(self) -> str | None:
        """The first of the glosses, or the start of the definition if that is as short as a gloss."""
        if gloss := self.gloss.partition(";")[0].strip():
            return gloss
        words = re.split("[;,]", re.sub(r"\(.*?\)|[][]", "", self.definition))[0].removeprefix("to ").split()
        return " ".join(words).rstrip(".") if 0 < len(words) <= _LONGEST_DEFINITION else None


@dataclass
class Headword:
    """An entry or a subentry.

    Attributes:
        forms: The headword, and then its variants and allomorphs.
        citation: The lemma, where that is not the headword.
        names: By which other entries refer to it.
        variant_of: The name of its main entry, whose lemma it takes, and whose senses if it has none.
    """

    forms: list[str]
    senses: list[Sense] = field(default_factory=list)
    citation: str = ""
    names: list[str] = field(default_factory=list)
    variant_of: str = ""
    is_affix: bool = False


def lexicon_of(source: str, headwords: Sequence[Headword], tags: TagMap) -> Lexicon:
    """The words among `headwords`. A clitic counts without its `=` too, unless a free word is spelled so.

    A form with a part of speech that gives no tag gets none at all, or its homonym's tag would be forced on it.
    """
    unknown: Counter[str] = Counter()
    entries, open_forms = [], set()
    for form, lemma, sense in _readings(headwords):
        try:
            found = tags.all_of(sense.pos)
        except KeyError:
            unknown[sense.pos] += 1
            found = []
        if sense.pos and not found:
            open_forms.add(folded(form))
        entries += [Entry(form, tag, lemma, sense.short_gloss()) for tag in found or (None,)]
    if unknown:
        names = ", ".join(f"{excerpt(name)} ({count})" for name, count in unknown.most_common())
        advice = "the model tags these forms, unless a --tag-map gives their UPOS tags"
        logger.warning("%s: unknown parts of speech: %s; %s", source, names, advice)
    entries = [entry._replace(upos=None) if folded(entry.form) in open_forms else entry for entry in entries]
    free = {folded(entry.form) for entry in entries}
    bare = (entry._replace(form=entry.form.strip("=")) for entry in entries)
    return Lexicon([*entries, *(entry for entry in bare if folded(entry.form) not in free)])


def _readings(headwords: Sequence[Headword]) -> Iterator[tuple[str, str, Sense]]:
    """Form, lemma and sense. All headwords come before all variants, so that a word's own gloss is its first."""
    named = {name: headword for headword in reversed(headwords) if _senses(headword) for name in headword.names}
    variants = []
    for headword in headwords:
        main = named.get(headword.variant_of, headword)
        senses = [sense for sense in _senses(headword) or _senses(main) if not AFFIX.search(sense.pos)]
        if headword.is_affix or not (lemmas := list(_words([main.citation, *main.forms[:1]]))):
            continue
        for place, form in enumerate(_words([*headword.forms, headword.citation])):
            readings = [(form, lemmas[0].strip("="), sense) for sense in senses]
            if place or main is not headword:
                variants += readings
            else:
                yield from readings
    yield from variants


def _senses(headword: Headword) -> list[Sense]:
    return [sense for sense in headword.senses if sense != Sense()]


def _words(forms: Iterable[str]) -> Iterator[str]:
    """Those that are no affixes, without the star of a bound root."""
    plain = (" ".join(form.split()).lstrip("*") for form in forms)
    return (form for form in plain if form.strip("=") and not _BOUND.search(form))
