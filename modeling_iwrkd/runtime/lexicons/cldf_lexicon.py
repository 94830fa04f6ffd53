"""CLDF dictionaries (entries and senses) and word lists (forms and parameters)."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import defaultdict
from pathlib import Path

from ..base.errors import InputError, excerpt
from .headwords import Headword, Sense
from .spreadsheets import text_of

Table = list[dict[str, str]]
"""Rows by CLDF's term for each column, or else by its name, in lower case and without underscores."""

_FILES = {"EntryTable": "entries", "SenseTable": "senses", "FormTable": "forms", "ParameterTable": "parameters"}
_TERMS = {"entryid": "entryreference", "parameterid": "parameterreference", "languageid": "languagereference"}
_OWN_COLUMNS = {"headword", "entryreference", "parameterreference"}


def is_cldf_table(text: str) -> bool:
    """Whether the header is that of a table of entries, senses or forms."""
    names = set(map(_term, re.split("[,;\t]", text.partition("\n")[0])))
    return "id" in names and not names & {"upos", "tag", "lemma"} and bool(names & _OWN_COLUMNS)


def cldf_headwords(path: Path) -> list[Headword]:
    """From the metadata file or its folder, or from one table, whose fellows lie beside it under their usual names."""
    tables = _tables(path)
    words = tables.get("entries") or tables.get("forms")
    if not words:
        raise InputError(str(path), None, "no CLDF table of entries or forms is here; give entries.csv or forms.csv")
    if len(languages := sorted({row.get("languagereference", "") for row in words} - {""})) > 1:
        cause = f"lists {len(languages)} languages, such as {excerpt(languages[0])} and {excerpt(languages[1])}"
        raise InputError(str(path), None, f"{cause}; keep the rows of yours in a copy")
    senses: defaultdict[str, Table] = defaultdict(list)
    for row in tables.get("senses", []):
        senses[row.get("entryreference", "")].append(row)
    concepts = {row.get("id"): row.get("name", "") for row in tables.get("parameters", [])}

    def headword(row: dict[str, str]) -> Headword:
        pos, concept = row.get("partofspeech") or row.get("pos", ""), concepts.get(row.get("parameterreference"), "")
        own = [
            Sense(pos, sense.get("gloss", ""), concept or sense.get("meaning") or sense.get("description", ""))
            for sense in senses.get(row.get("id") or "?") or [row]
        ]
        variants = re.split(" *; *", row.get("variantform", ""))
        return Headword([row.get("headword") or row.get("form", ""), *variants], own)

    return list(map(headword, words))


def _tables(path: Path) -> dict[str, Table]:
    metadata = sorted(path.glob("*metadata.json")) + sorted(path.glob("cldf/*metadata.json"))
    if found := [file for file in metadata if "dc:conformsTo" in text_of(file)] or [path] * (path.suffix == ".json"):
        return _described(found[0])
    if path.is_dir():
        return {kind: _rows(file) for kind in _FILES.values() if (file := path / f"{kind}.csv").is_file()}
    rows = _rows(path)
    columns = rows[0] if rows else {}
    own = "entries" if "headword" in columns else "senses" if "entryreference" in columns else "forms"
    other = {"entries": "senses", "senses": "entries", "forms": "parameters"}[own]
    beside = path.with_name(path.name.replace(own, other) if own in path.name else f"{other}.csv")
    return {own: rows, other: _rows(beside) if beside.is_file() else []}


def _described(metadata: Path) -> dict[str, Table]:
    places = {}
    try:
        for table in json.loads(text_of(metadata))["tables"]:
            if kind := _FILES.get(table.get("dc:conformsTo", "").rpartition("#")[2]):
                columns = table["tableSchema"]["columns"]
                terms = {column["name"]: column.get("propertyUrl", "").partition("#")[2] for column in columns}
                places[kind] = metadata.parent / table["url"], terms
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(str(metadata), None, "is not the metadata of a CLDF data set; give its entries.csv") from None
    return {kind: _rows(file, terms) for kind, (file, terms) in places.items()}


def _rows(path: Path, terms: dict[str, str] | None = None) -> Table:
    text = text_of(path)
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count), strict=True)
    try:
        names = [_term((terms or {}).get(name) or name) for name in next(reader, [])]
        return [dict(zip(names, map(str.strip, row), strict=False)) for row in reader if any(row)]
    except csv.Error as error:
        raise InputError(str(path), reader.line_num, f"is not valid CSV ({error}); check its quotes") from None


def _term(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name).lower()
    return _TERMS.get(plain, plain)
