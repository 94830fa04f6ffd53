"""A lexicon's file: a table with the columns form, upos and perhaps lemma."""

from __future__ import annotations

import codecs
import logging
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..base.errors import InputError, excerpt
from ..base.labels import UPOS
from .lexicon import Entry, Lexicon
from .spreadsheets import Row, readings_of, table_bytes
from .tag_map import TagMap

_NAMES = (("form", "word", "wordform", "token"), ("upos", "pos", "tag", "partofspeech"), ("lemma",))
_ALTERNATIVES = re.compile(r"[/,;|\s]+")

logger = logging.getLogger(__name__)


class _Columns(NamedTuple):
    form: int
    upos: int
    lemma: int | None = None


def read_lexicon(path: str | os.PathLike[str], *, tag_map: str | os.PathLike[str] | None = None) -> Lexicon:
    """The entries of a word list. A row without a tag counts for nothing, and a cell may hold several tags."""
    tags = TagMap(tag_map)
    rows, columns = _table(path, tags)
    lexicon = Lexicon(entry for row in rows for entry in _entries(str(path), row, columns, tags))
    if not lexicon:
        logger.warning("%s: no row has a tag in the column upos, so the list changes nothing", path)
    return lexicon


def word_list_bytes(rows: Iterable[tuple[str, int, str, str]], *, suffix: str) -> bytes:
    """A word list to fill in, from rows of (form, count, example, guess). It has tabs, unless `suffix` is `.csv`."""
    header = ("form", "upos", "lemma", "count", "guess", "example")
    table = [header, *((form, "", "", count, guess, example) for form, count, example, guess in rows)]
    if suffix.lower() == ".csv":
        return codecs.BOM_UTF8 + table_bytes(table, separator=",")  # without the mark, Excel assumes a code page
    return table_bytes(table, separator="\t")


def _table(path: str | os.PathLike[str], tags: TagMap) -> tuple[list[Row], _Columns]:
    """The rows below the header or, without one, the rows of two columns of which just one holds tags."""
    headerless = []
    for rows in readings_of(path):
        for place, header in enumerate(rows):
            if columns := _named_columns(str(path), header):
                return [row for row in rows[place + 1 :] if row.cells != header.cells], columns
        if not any(any(row.cells[2:]) for row in rows):
            tagged = [row for row in rows if row.cell(1)]
            holds_tags = [2 * sum(row.cell(column) in tags for row in tagged) > len(tagged) for column in (0, 1)]
            if holds_tags.count(True) == 1:
                headerless.append((rows, _Columns(holds_tags.index(False), holds_tags.index(True))))
    if not headerless:
        advice = "put a row with form, upos and perhaps lemma on top, separated by tabs, commas or semicolons"
        raise InputError(str(path), 1, f"no row names the columns form and upos; {advice}")
    return max(headerless, key=lambda table: sum(bool(row.cell(1)) for row in table[0]))


def _named_columns(source: str, row: Row) -> _Columns | None:
    cells = [re.sub(r"[\W_]", "", cell).lower() for cell in row.cells]
    form, upos, lemma = (next((name for name in names if name in cells), None) for names in _NAMES)
    if form is None or upos is None:
        return None
    if twice := [name for name in (form, upos, lemma) if name and cells.count(name) > 1]:
        raise InputError(source, row.line, f"two columns are named {twice[0]}; rename one")
    return _Columns(cells.index(form), cells.index(upos), cells.index(lemma) if lemma else None)


def _entries(source: str, row: Row, columns: _Columns, tags: TagMap) -> Iterator[Entry]:
    form, cell, lemma = map(row.cell, columns)
    if not cell:
        if not form and any(other in UPOS for other in row.cells):
            raise InputError(source, row.line, "the cells have slipped; put quotes around a form that is a separator")
        if len(parts := re.split(r"[\s,;]+", form)) > 1 and parts[1] in UPOS:
            raise InputError(source, row.line, "form and tag are in one cell; separate them as in the other rows")
        return
    try:
        found = [tags[cell]]
    except KeyError:
        names = _ALTERNATIVES.split(cell)
        if not all(name in tags for name in names):
            cause = f"{excerpt(cell)} is not a UPOS tag ({' '.join(UPOS)}) or a known abbreviation"
            raise InputError(source, row.line, f"{cause}; correct it, or list it in a --tag-map") from None
        found = [tags[name] for name in names]
    if not form or "\n" in form + lemma:
        cause = "a cell holds a line break; remove it, or close its quotes" if form else "the form is empty; fill it in"
        raise InputError(source, row.line, cause)
    yield from (Entry(form, tag, None if lemma in ("", "_") else lemma) for tag in found if tag)
