"""The record of drafts of format 1, which is read but no longer written.

It has an entry for each word, such as `Kqh7Bx_Tf2`: a digest of the form, then a code each for UPOS, LEMMA, FEATS,
DEPREL and HEAD. `-` is a cell that came with the input, a capital such a tag, and `!` a person's correction.
"""

from __future__ import annotations

import re
import string
import zlib
from functools import lru_cache

from ...runtime.base.labels import RELATIONS, UPOS
from .record import Entry, Origin, comparable
from .sentence import DEPREL, FEATS, FORM, HEAD, LEMMA, TAG

_DIGITS = string.digits + string.ascii_letters
_TAG_CODES = dict(zip(UPOS, string.ascii_lowercase, strict=False))
_ENTRY = re.compile(r"(\w\w)([a-qA-Q!_-])([-!_]|\w{3})([-!_]|\w{3})([-!]|\w\w)([-!]|\d{1,4})", re.ASCII)


def coded_entries(record: str) -> list[Entry]:
    """The words of a record, with codes for their forms and values. A damaged word has no cells."""
    return [
        Entry(found[1], {c: _cell(c, found[n]) for n, c in enumerate((TAG, LEMMA, FEATS, DEPREL, HEAD), 2)})
        if found
        else Entry("", {})
        for found in map(_ENTRY.fullmatch, record.split())
    ]


@lru_cache(maxsize=20_000)
def code_of(column: int, cell: str) -> str:
    """The code of a value. One that a universal relation has stands for that relation alone.

    Codes collide, as those of `obj` and `aux:caus` do, and the model is far likelier to have guessed `obj`.
    """
    cell = comparable(column, cell)
    if column == HEAD or (cell == "_" and column not in (FORM, DEPREL)):
        return cell
    if column == TAG:
        return _TAG_CODES.get(cell, "?")
    code = _digest(cell, 2 if column in (FORM, DEPREL) else 3)
    is_taken = column == DEPREL and cell not in RELATIONS and code in {_digest(name, 2) for name in RELATIONS}
    return "?" if is_taken else code


def _cell(column: int, code: str) -> tuple[Origin, str | None]:
    if code in ("-", "!"):
        return Origin.GIVEN if code == "-" else Origin.CORRECTED, None
    return (Origin.GIVEN, code.lower()) if column == TAG and code.isupper() else (Origin.GUESSED, code)


def _digest(text: str, size: int) -> str:
    number = zlib.crc32(text.encode())
    return "".join(_DIGITS[number // len(_DIGITS) ** place % len(_DIGITS)] for place in range(size))
