"""The glosses and stems in a sentence's MISC, and the translations in its comments."""

from __future__ import annotations

import re

from ...runtime.glosses.gloss import PERSONS, analysis
from ...runtime.glosses.translation import Translation
from .sentence import Sentence

_MORPHEME_BREAK = re.compile(r"[-=~]")
_TRANSLATION = re.compile(
    r"#\s*(?:text[_-]?\[?([a-z]{2,3}(?:-[\w-]+)?)\]?|translation(?:_\w+)?|english|(literal)(?:_\w+)?)\s*=(.*)", re.I
)


def glosses_of(sentence: Sentence) -> list[str | None]:
    """Each word's `Gloss`, or else its `MGloss`. The latter wins where it alone has grammatical labels."""
    found = []
    for own, by_morpheme in zip(sentence.misc("Gloss"), sentence.misc("MGloss"), strict=True):
        whole, parts = analysis(own or ""), analysis(by_morpheme or "")
        found.append(
            by_morpheme if parts and (not whole or (parts.words and parts.labels and not whole.labels)) else own
        )
    return found


def stems_of(sentence: Sentence) -> list[str | None]:
    """The morpheme in each word's `MSeg` that is glossed with a word, or the only one. None if that is not clear."""
    columns = (sentence.misc(key) for key in ("MSeg", "MGloss", "Gloss"))
    return [
        segments and _stem(segments, first or second or "") for segments, first, second in zip(*columns, strict=True)
    ]


def translations(sentence: Sentence) -> list[Translation]:
    """From comments such as `text_en`, `text[eng]` and `translation`."""
    found = filter(None, map(_TRANSLATION.fullmatch, sentence.comments))
    return [Translation(match[1] or match[2] or "", match[3].strip()) for match in found if match[3].strip()]


def _stem(segments: str, gloss: str) -> str | None:
    morphemes, analysed = list(filter(None, _MORPHEME_BREAK.split(segments))), analysis(gloss)
    if len(morphemes) == 1:
        return morphemes[0]
    if analysed is None or len(analysed.morphemes) != len(morphemes):
        return None
    stems = [form for form, own in zip(morphemes, analysed.morphemes, strict=True) if own.words]
    first = next(iter(analysed.morphemes[0].labels), None)
    if not stems and not segments.startswith(("-", "=")) and first in PERSONS:
        return morphemes[0] if "COP" not in analysed.labels else None  # a pronoun with its case
    return stems[0] if len(set(stems)) == 1 else None
