"""The comment in which a draft says what the model guessed.

It has an entry for each word, such as `Kqh7Bx_Tf2`: a digest of the form, then a code each for UPOS, LEMMA, FEATS,
DEPREL and HEAD. The code of a guess stands for its value, so a cell that no longer has that value was changed by a
person. `-` is a cell that came with the input, and `!` is a person's correction from an earlier round.
"""

from __future__ import annotations

import re
import string
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ...runtime.base.labels import UPOS
from .sentence import DEPREL, FEATS, FORM, HEAD, LEMMA, TAG

KEY = "iwrkd_guesses"
COLUMNS = (TAG, LEMMA, FEATS, DEPREL, HEAD)

_DIGITS = string.digits + string.ascii_letters
_TAG_CODES = dict(zip(UPOS, string.ascii_lowercase, strict=False))
_ENTRY = re.compile(r"(\w\w)([a-qA-Q!_-])([-!_]|\w{3})([-!_]|\w{3})([-!]|\w\w)([-!]|\d{1,4})", re.ASCII)


class Origin(Enum):
    """Whose a cell's value is."""

    GUESSED = "a model's"
    GIVEN = "the input's"
    CORRECTED = "a person's, in a draft"


Origins = dict[int, Origin]
"""Of one word, by column."""


class _Entry(NamedTuple):
    form: str
    codes: dict[int, str]


def mark_of(rows: Sequence[Sequence[str]], origins: Sequence[Mapping[int, Origin]]) -> str:
    """The comment's value for these word rows."""

    def code(column: int, cell: str, origin: Origin) -> str:
        if origin is Origin.GIVEN:
            # A given tag is noted too: --retag replaces it, but not a correction of it.
            return _code(TAG, cell).upper() if column == TAG and cell != "_" else "-"
        return "!" if origin is Origin.CORRECTED else _code(column, cell)

    return " ".join(
        _digest(row[FORM], 2) + "".join(code(column, row[column], word[column]) for column in COLUMNS)
        for row, word in zip(rows, origins, strict=True)
    )


def origins_in(rows: Sequence[Sequence[str]], mark: str) -> list[Origins | None]:
    """For each word row, whose its cells are now. None is a word that a person has made, or whose entry is damaged."""
    matches = map(_ENTRY.fullmatch, mark.split()[: 10 * len(rows) + 200])
    entries = [_Entry(m[1], dict(zip(COLUMNS, m.groups()[1:], strict=True))) if m else _Entry("", {}) for m in matches]
    old_places = _aligned([entry.form for entry in entries], [_digest(row[FORM], 2) for row in rows])
    known = {new: entries[old].codes for new, old in old_places.items() if entries[old].codes}

    # After words were added or removed, an editor has renumbered the heads, and someone who types may not have.
    renumbered = {"0": "0"} | {str(new + 1): str(old + 1) for new, old in old_places.items()}
    readings = [renumbered.get(row[HEAD], "") for row in rows], [row[HEAD] for row in rows]
    old_heads = max(readings, key=lambda heads: sum(heads[place] == codes[HEAD] for place, codes in known.items()))

    origins: list[Origins | None] = [None] * len(rows)
    for place, codes in known.items():
        now = {column: _code(column, rows[place][column]) for column in COLUMNS} | {HEAD: old_heads[place]}
        origins[place] = {column: _origin(column, codes[column], now[column]) for column in COLUMNS}
    return origins


def _origin(column: int, then: str, now: str) -> Origin:
    if then == "-" or (column == TAG and then.isupper() and then.lower() == now):
        return Origin.GIVEN
    return Origin.GUESSED if then == now else Origin.CORRECTED


def _aligned(old: list[str], new: list[str]) -> dict[int, int]:
    """The old place of each word that is still there, or that was respelled between words that are."""
    if old == new:
        return {place: place for place in range(len(new))}
    places: dict[int, int] = {}
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal" or end - start == new_end - new_start == 1 < len(new):
            places.update(zip(range(new_start, new_end), range(start, end), strict=True))
    return places


@lru_cache(maxsize=20_000)
def _code(column: int, cell: str) -> str:
    """What editors change of their own accord, the order of features and Unicode composition, does not count."""
    if column == HEAD or (cell == "_" and column != DEPREL):
        return cell
    if column == TAG:
        return _TAG_CODES.get("CCONJ" if cell.upper() == "CONJ" else cell.upper(), "?")
    return _digest("|".join(sorted(cell.split("|"))) if column == FEATS else cell, 2 if column == DEPREL else 3)


@lru_cache(maxsize=20_000)
def _digest(text: str, size: int) -> str:
    number = zlib.crc32(unicodedata.normalize("NFC", text).encode())
    return "".join(_DIGITS[number // len(_DIGITS) ** place % len(_DIGITS)] for place in range(size))
