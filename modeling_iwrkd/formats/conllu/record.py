"""The comment in which a draft says what the model guessed.

It has each word as `FORM/LEMMA/UPOS/FEATS/HEAD/DEPREL`, in clear, so a cell that differs from it was changed by a
person and no change can pass for a guess:

    # iwrkd_guesses = the/the/(DET)/_/2/det cats/cat/NOUN/Number=Plur/[you]/[you] (744cb623)

`(DET)` came with the input, `[you]` is a person's, `[DET?]` may be either a person's or a guess, and an empty field was
an empty cell. A search and replace in a text editor would change a cell and the record alike, so a checksum ends it.
"""

from __future__ import annotations

import hashlib
import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple
from urllib.parse import quote, unquote

from .sentence import DEPREL, FEATS, FORM, HEAD, LEMMA, TAG

KEY = "iwrkd_guesses"
COLUMNS = (LEMMA, TAG, FEATS, HEAD, DEPREL)
NO_GUESSES = "none"
"""The record of a sentence that came whole with the input."""

_LONGEST_CELL = 500
"""A longer one is noted by its SHA-256, so that the record stays within the limit on a line."""
_PERSONS = "[you]"
_RESERVED = re.compile(r"[%/\s]|^[(\[](?=.)")
_MAYBE_RESERVED = re.compile(r"[%/(\[\s]")
_CHECKSUM = re.compile(r"\([0-9a-f]{8}\)")
CELLS, _RECORDED = itemgetter(*COLUMNS), itemgetter(FORM, *COLUMNS)


class Origin(Enum):
    """Whose a cell's value is."""

    GUESSED = "a model's"
    GIVEN = "the input's"
    CORRECTED = "a person's, in a draft"
    UNSURE = "a model's or a person's: the record of it was lost"


Origins = dict[int, Origin]
"""Of one word, by column."""

ALL_GUESSED: Mapping[int, Origin] = dict.fromkeys(COLUMNS, Origin.GUESSED)


class Entry(NamedTuple):
    """A word as it was written. By column, whose its cell was, and the value, which is None where any would do."""

    form: str
    cells: dict[int, tuple[Origin, str | None]]


def record_of(rows: Sequence[Sequence[str]], origins: Sequence[Mapping[int, Origin]]) -> str:
    """The comment's value for these word rows."""
    if all(origin is Origin.GIVEN for word in origins for origin in word.values()):
        return NO_GUESSES
    entries = []
    for row, word in zip(rows, origins, strict=True):
        cells = _RECORDED(row)
        if len(joined := "".join(cells)) > _LONGEST_CELL or _MAYBE_RESERVED.search(joined):
            cells = [_RESERVED.sub(lambda found: quote(found[0], safe=""), _shortened(cell)) for cell in cells]
        if word is not ALL_GUESSED:
            cells = [cells[0], *map(_field, cells[1:], CELLS(word))]
        entries.append("/".join(cells))
    text = " ".join(entries)
    return f"{text} {_checksum(text)}"


def entries_in(record: str) -> list[Entry]:
    """The words of a record. If it was altered, none of its guesses is sure, and a damaged word has no cells."""
    *words, last = record.split() or [""]
    is_intact = last == _checksum(" ".join(words))
    entries = []
    for word in words if _CHECKSUM.fullmatch(last) else [*words, last]:
        form, *fields = word.split("/")
        cells = [_cell(field, is_intact) for field in fields] if len(fields) == len(COLUMNS) else []
        entries.append(Entry(unquote(form), dict(zip(COLUMNS, cells, strict=False))))
    return entries


@lru_cache(maxsize=1 << 14)
def comparable(column: int, cell: str) -> str:
    """What editors change of their own accord does not count: composition, the order of features, a tag's case."""
    cell = unicodedata.normalize("NFC", _shortened(cell))
    if column == TAG:
        return "CCONJ" if cell.upper() == "CONJ" else cell.upper()
    return "|".join(sorted(cell.split("|"))) if column == FEATS else cell


def _field(cell: str, origin: Origin) -> str:
    if origin is Origin.GIVEN:
        return "" if cell == "_" else f"({cell})"
    return cell if origin is Origin.GUESSED else _PERSONS if origin is Origin.CORRECTED else f"[{cell}?]"


@lru_cache(maxsize=1 << 14)
def _cell(field: str, is_intact: bool) -> tuple[Origin, str | None]:
    if field == _PERSONS:
        return Origin.CORRECTED, None
    if not field or (len(field) > 1 and field[0] == "("):
        return Origin.GIVEN, unquote(field[1:-1]) or "_"
    if len(field) > 1 and field[0] == "[":
        return Origin.UNSURE, unquote(field[1:-2])
    return Origin.GUESSED if is_intact else Origin.UNSURE, unquote(field)


def _shortened(cell: str) -> str:
    if len(cell) <= _LONGEST_CELL:
        return cell
    return hashlib.sha256(unicodedata.normalize("NFC", cell).encode()).hexdigest()


def _checksum(text: str) -> str:
    return f"({zlib.crc32(unicodedata.normalize('NFC', text).encode()):08x})"
