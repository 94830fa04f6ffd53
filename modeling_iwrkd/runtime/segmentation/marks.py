"""A word as its language spells it: without the marks that only help a reader, and in its own lower case."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

ARABIC = frozenset("ar acm aeb afb ajp apc ary arz".split())

_DOTLESS_I = frozenset("tr az crh gag ota zza".split())
_TYPOGRAPHIC = "[\xad\u200e\u200f\u061c\u2060\u202a-\u202e\u2066-\u2069]"  # soft hyphens, and marks of direction
# Other languages spell with the same marks: Yiddish with points, Kashmiri with vowel signs, many with tones.
_READING_AIDS = {
    "(?<=[аеиоуыэюяёіїєъАЕИОУЫЭЮЯЁІЇЄЪ])(?:\u0301|(?<![еиЕИ])\u0300)": frozenset("ru uk be bg rue".split()),
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]": frozenset("he hbo arc".split()),
    "[\u064b-\u0652\u0670\u06d6-\u06dc\u06df-\u06e4]|\u0640(?=\u0640*[^\\W\\d\u0640])": ARABIC | {"fa", "ur", "ps"},
}
_STAND_IN = re.compile(r"[`´](?<=[^\W\d_].)(?=[^\W\d_])")
_UZBEK_STAND_IN = re.compile(r"(?<=[^\W\d_])[`´](?=[^\W\d_])|(?<=[a-z][og])[`´]")
_WITH_APOSTROPHES = frozenset("af be ca cy da de en fi fr it nl no pt tr uk uz".split())

_CUT_MARK = re.compile("^_(?=[א-ת])|(?<=[א-ת])_$")
"""Some Hebrew treebanks put an underscore where they have cut a word from its token."""


def spelled(word: str, language: str | None) -> str:
    """`word` without stress marks, vowel points, soft hyphens and cut marks, and with an apostrophe for a backtick."""
    if word.isascii() and "`" not in word:
        return word
    bare = _aids(language).sub("", word) or word
    bare = _CUT_MARK.sub("", bare) if "_" in bare else bare
    return with_apostrophes(bare, language) if language in _WITH_APOSTROPHES else bare


def without_aids(text: str, language: str | None) -> tuple[str, Sequence[int]]:
    """`text` without those marks, and for each of its offsets the one in `text`. A mark goes with the letter before."""
    dropped = {mark.start() for mark in _aids(language).finditer(text)}
    if not dropped:
        return text, range(len(text) + 1)
    kept: list[int] = []
    for place in range(len(text)):
        if place not in dropped or not kept or text[kept[-1]] == " ":
            kept.append(place)
    return "".join(text[place] for place in kept), [*kept, len(text)]


def unpointed(text: str) -> str:
    """`text` in NFC and without the reading aids of any language, for when its own is not yet known."""
    return text if text.isascii() else _EVERY_AID.sub("", unicodedata.normalize("NFC", text))


def with_apostrophes(text: str, language: str | None) -> str:
    """`text` with an apostrophe for each backtick or spacing accent inside a word."""
    return (_UZBEK_STAND_IN if language == "uz" else _STAND_IN).sub("'", text)


def lowered(word: str, language: str | None) -> str:
    """Unicode's lower case for the language: in Turkish, `I` is the capital of `ı`. `İ` is always that of `i`."""
    if language in _DOTLESS_I:
        word = unicodedata.normalize("NFC", word).replace("I", "ı")
    return word.lower().replace("i\u0307", "i")


def capitalised(word: str, language: str | None) -> str:
    """`word` with a capital first letter, and the rest as it is."""
    return ("İ" if word[:1] == "i" and language in _DOTLESS_I else word[:1].title()) + word[1:]


@cache
def _aids(language: str | None) -> re.Pattern[str]:
    return re.compile("|".join([_TYPOGRAPHIC, *(aids for aids, own in _READING_AIDS.items() if language in own)]))


_EVERY_AID = re.compile("|".join([_TYPOGRAPHIC, *_READING_AIDS]))
