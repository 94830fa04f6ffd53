"""Toolbox dictionaries, with the markers of MDF or those of FLEx's export, such as `\\g_Eng`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..base.errors import InputError
from .headwords import Headword, Sense
from .markers import Field, marked_fields

_ENTRIES = ("lx", "lex", "hw", "w")
_VARIANTS = ("va", "a", "alt", "pdv", "sg", "pl")
_ENGLISH = "_(en|eng|english)"
_GLOSSES = (f"ge|(g|ge|gl){_ENGLISH}", "gl|g|gloss", r"gn|(g|ge|gl)_\w+", "gr")
_DEFINITIONS = (f"de|(d|de){_ENGLISH}", "d|df|def", r"dn|(d|de)_\w+")
"""Each from the most to the least wanted."""


def mdf_headwords(source: str, text: str) -> list[Headword]:
    """The entries and subentries."""
    marked = marked_fields(enumerate(text.split("\n"), 1))
    fields = [Field(line, marker.lower(), " ".join(value.split())) for line, marker, value in marked]
    markers = {field.marker for field in fields}
    if not (start := next((marker for marker in _ENTRIES if marker in markers), None)):
        raise InputError(source, None, "has no \\lx field, so it is no Toolbox dictionary; a text goes to iwrkd parse")
    records: list[list[Field]] = [[]]
    for field in fields:
        if field.marker == start or field.marker.partition("_")[0] == "se":
            records.append([])
        records[-1].append(field)
    return list(map(_headword, records[1:]))


def _headword(record: Sequence[Field]) -> Headword:
    def values(*markers: str) -> list[str]:
        return [field.value for field in record[1:] if field.marker.partition("_")[0] in markers and field.value]

    form = record[0].value
    variants = [re.sub(r"\{.*\}", "", each) for value in values(*_VARIANTS) for each in re.split("[;,]", value)]
    # FLEx marks with \ct that the main entry is only a part of this one.
    mains = [] if values("ct") else values("mn")
    headword = Headword([form, *variants], _senses(record), "".join(values("lc")[:1]))
    headword.names = [form, *(form + gap + number for number in values("hm") for gap in ("", " ", "_"))]
    headword.variant_of = mains[0] if mains and not any(sense != Sense() for sense in headword.senses) else ""
    return headword


def _senses(record: Sequence[Field]) -> list[Sense]:
    """A part of speech may stand above its senses, or in each."""
    groups: list[tuple[str, list[Field]]] = [("", [])]
    for field in record:
        pos, fields = groups[-1]
        if field.marker == "sn":
            groups.append((pos, []))
        elif re.fullmatch(f"ps({_ENGLISH})?", field.marker) or (field.marker.startswith("ps_") and not pos):
            if pos and fields:
                groups.append((field.value, []))
            else:
                groups[-1] = field.value, fields
        else:
            fields.append(field)
    return [Sense(pos, _best(fields, _GLOSSES), _best(fields, _DEFINITIONS)) for pos, fields in groups]


def _best(fields: Sequence[Field], patterns: Sequence[str]) -> str:
    found = (field.value for pattern in patterns for field in fields if re.fullmatch(pattern, field.marker))
    return next(filter(None, found), "")
