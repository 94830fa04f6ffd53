"""What ELAN, FLEx, Toolbox and CLDF all hold: utterances of glossed words."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

from ...runtime.base.errors import InputError
from ...runtime.inputs.subwords import MAX_WORDS
from ..lines import Source

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_WEB_ADDRESS = re.compile(r"(?i)https?://[^/@]+/[^?#]*")
_NEARBY = re.compile(r"(?:\.\.?/)?(?:[^/:~.][^/:]*/)*[^/:]+")


@dataclass
class Morph:
    """A morpheme. As in the Leipzig rules, an affix has `-`, and a clitic `=`, on the side of its host.

    `joint` is the separator before it, if the file has one that belongs to neither side.
    """

    form: str
    gloss: str = ""
    pos: str = ""
    lemma: str = ""
    joint: str = ""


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
        is_split_at_spaces: Whether its words are sure to have the punctuation still on them.
    """

    line: int
    text: str = ""
    words: list[Word] = field(default_factory=list)
    openings: list[str] = field(default_factory=list)
    comments: list[tuple[str, str]] = field(default_factory=list)
    times: tuple[int | None, int | None] = (None, None)
    is_split_at_spaces: bool = False


def plain_value(text: str, line: int, source: Source) -> str:
    """An annotation on one line and in composed form, as UD wants it. FLEx keeps all accents decomposed."""
    spaced = " ".join(_CONTROLS.sub(" ", text).split())
    composed = unicodedata.normalize("NFC", spaced)
    if composed != spaced:
        source.note(line, "composed accents with their letters (NFC), as UD requires")
    return "" if composed in ("***", "****") else composed  # the signs of FLEx, Toolbox and DoReCo for nothing


def dictionary_error(kind: str, source: Source) -> InputError:
    return source.error(1, f"this is a {kind} dictionary, and no text; give it with --lexicon, beside a text to parse")


def check_length(words: int, line: int, source: Source) -> None:
    if words > MAX_WORDS:
        raise source.error(line, f"the utterance has more words than the limit of {MAX_WORDS:,}; split it")


def recording_name(location: str) -> str:
    """A web address, or a path from beside the file. Of any other path, which names the user's folders, its end."""
    location = " ".join(location.split()).replace("\\", "/")
    if found := _WEB_ADDRESS.match(location) or _NEARBY.fullmatch(location):
        return found[0]
    return re.split("[/:]", location)[-1]
