"""What an interlinear gloss such as `go-3SG.PST` says: the words that translate a stem, and grammatical labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from .leipzig import ALSO_WORDS, LABELS

CLASS, OTHER = "class", "other"
"""Among a morpheme's labels: a noun class, and a label that we do not know."""

PERSONS = ("1", "2", "3")

_MORPHEME_BREAK = re.compile(r"[-‐‑–=꞊~]")
_PART = re.compile(r"[^\s._:;,\\/|+<>()\[\]{}?*]+")
_LATER_SENSE = re.compile(r"(?<=\S)[;,] [\w ]+")
_PIECE = re.compile(r"\d+|[A-Z][a-z]+|[A-Z]+(?![a-z])|[a-z]+")
_PERSON = re.compile(r"([123])(sg|sing|pl|plur|du|dual|nsg|ns|s|p|d)?(\w*)")
_SHORT_NUMBERS = {"s": "SG", "p": "PL", "d": "DU", "ns": "NSG"}
_SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ", "ABCDEFGHIJKLMNOPQRSTUVWYZ")
_NAMES = {label.name for label in LABELS.values()}
_NO_GLOSS = {"", "punct", "xxx", "xx", "x"}
_DERIVATIONS = frozenset({"NMLZ", "ADJ", "ADV", "VBLZ"})
_DEMONSTRATIVES = ("DEM", "PROX", "MED", "DIST")
_LONGEST, _LAST_CLASS = 200, 23


class Morpheme(NamedTuple):
    """One morpheme's gloss. Labels have their usual names, and `spelled` is the first unknown one as it came."""

    words: tuple[str, ...]
    labels: tuple[str, ...]
    spelled: str = ""


class Gloss(NamedTuple):
    """A word's gloss, morpheme by morpheme."""

    morphemes: tuple[Morpheme, ...]
    is_clitic: bool

    @property
    def is_of_a_stem(self) -> bool:
        """Whether the word is uninflected, unlike one that is glossed `go.PST` or `they will go`."""
        is_inflected = len(self.words) > 2 or (self.words and set(self.labels) - {CLASS})
        return len(self.morphemes) == 1 and not is_inflected

    @property
    def is_derived(self) -> bool:
        """Whether a label says that the word has another part of speech than its stem."""
        return not _DERIVATIONS.isdisjoint(self.labels)

    @property
    def words(self) -> list[str]:
        return [word for morpheme in self.morphemes for word in morpheme.words]

    @property
    def labels(self) -> list[str]:
        return [label for morpheme in self.morphemes for label in morpheme.labels]


def analysed(forms: Sequence[str], glosses: Sequence[str | None]) -> list[Gloss | None]:
    """The glosses of a sentence, and None for punctuation and for a mark such as `***` that stands for no gloss.

    Capitals mark a label, unless the whole line is in capitals.
    """
    own = [
        (gloss or "")[:_LONGEST] if any(map(str.isalnum, form)) else ""
        for form, gloss in zip(forms, glosses, strict=True)
    ]
    in_capitals = "".join(own).isupper()
    return [analysis(gloss, in_capitals) for gloss in own]


@lru_cache(maxsize=1 << 16)
def analysis(gloss: str, in_capitals: bool = False) -> Gloss | None:
    """A label that is also a word, as in `top-LOC` or `sing`, is the word in a gloss that has no other.

    Of a dictionary's several senses, as in `father; uncle=COM`, the first counts.
    """
    if "".join(_PART.findall(_MORPHEME_BREAK.sub("", gloss))).lower() in _NO_GLOSS:
        return None
    if in_capitals:
        gloss = _PART.sub(lambda part: part[0] if part[0] in _NAMES else part[0].lower(), gloss)
    gloss = _LATER_SENSE.sub(lambda sense: "" if sense[0].islower() else sense[0], gloss)
    parts = [_PART.findall(text) for text in _MORPHEME_BREAK.split(gloss.strip().translate(_SMALL_CAPITALS)) if text]
    morphemes = [_morpheme(own, as_words=False) for own in parts]
    for place, own in enumerate(parts):
        if morphemes[place].words or not any(morpheme.words for morpheme in morphemes):
            morphemes[place] = _morpheme(own, as_words=True)
    return Gloss(tuple(map(_with_classes, morphemes)), gloss.strip()[0] in "=꞊-" or gloss.strip()[-1] in "=꞊-")


def _morpheme(parts: Sequence[str], *, as_words: bool) -> Morpheme:
    words, labels, unknown = list[str](), list[str](), list[str]()
    for part in parts:
        is_numeral = part.isdecimal() and (len(part) > 2 or int(part) > _LAST_CLASS)
        if is_numeral or (as_words and part in ALSO_WORDS):
            words.append(part)
        elif found := list(_labels_in(part)):
            labels += found
        elif part.isupper() and part != "I":
            labels.append(OTHER)
            unknown.append(part)
        else:
            words.append(part)
    return Morpheme(tuple(words), tuple(labels), "".join(unknown[:1]))


def _labels_in(part: str) -> Iterator[str]:
    """Those of `PST`, `LOC1`, `3sgS`, `1Plur` or `PerfNeg`, and nothing for a part that is no label."""
    if part.isdecimal():
        yield part if part in PERSONS else CLASS
    elif person := _PERSON.fullmatch(part.lower()):
        number, rest = person[2] or "", person[3]
        if rest in ("st", "nd", "rd", "t") or rest.isdigit():
            return
        yield person[1]
        if len(number) == 1 and part.isupper():  # S and P may be roles as well as numbers
            yield OTHER
        elif number:
            yield _SHORT_NUMBERS.get(number) or LABELS[number].name
        if rest:
            yield {"i": "INCL", "e": "EXCL"}.get(rest) or (LABELS[rest].name if rest in LABELS else OTHER)
    elif part.lower() in LABELS:
        yield LABELS[part.lower()].name
    elif part.isascii() and part.isalnum():
        pieces = [piece.lower() for piece in _PIECE.findall(part) if not piece.isdigit()]
        if all(piece in LABELS for piece in pieces):
            yield from (LABELS[piece].name for piece in pieces)


def _with_classes(morpheme: Morpheme) -> Morpheme:
    """A bare number in a stem's own gloss, as in `3.tree`, is a noun class and no person. So in `1.PROX`."""
    if len(morpheme.labels) == 2 and morpheme.labels[0] in PERSONS and morpheme.labels[1] in _DEMONSTRATIVES:
        return morpheme._replace(labels=(CLASS, morpheme.labels[1]))
    if morpheme.words and set(morpheme.labels) <= {*PERSONS, CLASS}:
        return morpheme._replace(labels=(CLASS,) * len(morpheme.labels))
    return morpheme
