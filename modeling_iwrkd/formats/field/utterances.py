"""What ELAN and FLEx both hold: utterances of glossed words."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

from ...runtime.base.errors import IWRKDError
from ...runtime.base.languages import language_code
from ..lines import Source

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")


@dataclass
class Morph:
    """A morpheme. As in the Leipzig rules, an affix has `-`, and a clitic `=`, on the side of its host."""

    form: str
    gloss: str = ""
    pos: str = ""
    lemma: str = ""

    @property
    def is_stem(self) -> bool:
        return not any(part[:1] in ("-", "=") or part[-1:] in ("-", "=") for part in (self.form, self.pos))


@dataclass
class Word:
    """A word as the file has it. `misc` has entries for the column MISC, such as `Gloss` and `AlignBegin`."""

    form: str
    pos: str = ""
    lemma: str = ""
    misc: dict[str, str] = field(default_factory=dict)
    morphs: list[Morph] = field(default_factory=list)


@dataclass
class Utterance:
    """What becomes one sentence. It has a `text`, or `words`, or both.

    Attributes:
        openings: The comments `newdoc` and `newpar`, if it is the first of a text or a paragraph.
        comments: Keys and values, such as `text_en` and `speaker_id`.
        times: Its start and end in milliseconds, where they are known.
    """

    line: int
    text: str = ""
    words: list[Word] = field(default_factory=list)
    openings: list[str] = field(default_factory=list)
    comments: list[tuple[str, str]] = field(default_factory=list)
    times: tuple[int | None, int | None] = (None, None)


def plain_value(text: str, line: int, source: Source) -> str:
    """An annotation on one line and in composed form, as UD wants it. FLEx keeps all accents decomposed."""
    spaced = " ".join(_CONTROLS.sub(" ", text).split())
    composed = unicodedata.normalize("NFC", spaced)
    if composed != spaced:
        source.note(line, "composed accents with their letters (NFC), as UD requires")
    return "" if composed == "***" else composed  # FLEx's sign for a missing analysis


def known_language(name: str | None) -> str | None:
    """The code of the language that a file calls `name`, or None if that is no language."""
    try:
        return language_code(name)
    except IWRKDError:
        return None
