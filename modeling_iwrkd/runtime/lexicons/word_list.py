"""Finds the rows and columns of a word list: a table with forms, and tags, lemmas or glosses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

from ..base.errors import InputError
from .lexicon import folded
from .spreadsheets import DITTOS, Row, readings_of, unswallowed
from .tag_map import TagMap

_NAMES = (
    ("form", "word", "wordform", "token", "headword", "lexeme"),
    ("upos", "pos", "tag", "partofspeech"),
    ("lemma",),
    ("gloss", "glosses", "englishgloss"),
)


class Columns(NamedTuple):
    form: int
    upos: int | None
    lemma: int | None = None
    gloss: int | None = None


def word_list_in(source: str, text: str, tags: TagMap) -> tuple[list[Row], Columns]:
    """The rows, each with what its ditto marks stand for."""
    header, rows, columns = headed_rows(source, text, tags)
    return list(
        _without_dittos([row for row in rows if not header or row.cells != header.cells], columns, tags)
    ), columns


def headed_rows(source: str, text: str, tags: TagMap) -> tuple[Row | None, list[Row], Columns]:
    """The header and the rows below it. Up to three columns need no header, if just one of them holds tags."""
    headerless = []
    for rows in readings_of(text):
        for place, header in enumerate(rows):
            if columns := _named_columns(source, header):
                is_row = partial(_is_entry, columns=columns, tags=tags, width=len(header.cells))
                return header, list(unswallowed(rows[place + 1 :], is_row)), columns
        lines = list(unswallowed(rows, lambda _: True))
        if columns := _guessed_columns(lines, tags):
            headerless.append((None, lines, columns))
    if not headerless:
        advice = "put a row with form, and upos, lemma or gloss, on top, separated by tabs, commas or semicolons"
        raise InputError(source, 1, f"no row names the columns form and upos; {advice}")
    return max(headerless, key=lambda table: sum(bool(row.cell(1)) for row in table[1]))


def _named_columns(source: str, row: Row) -> Columns | None:
    cells = [re.sub(r"[\W_]", "", cell).lower() for cell in row.cells]
    form, upos, lemma, gloss = (next((name for name in names if name in cells), None) for names in _NAMES)
    if form is None or not (upos or gloss):
        return None
    if twice := [name for name in (form, upos, lemma, gloss) if name and cells.count(name) > 1]:
        raise InputError(source, row.line, f"two columns are named {twice[0]}; rename one")
    return Columns(cells.index(form), *(cells.index(name) if name else None for name in (upos, lemma, gloss)))


def _guessed_columns(rows: Sequence[Row], tags: TagMap) -> Columns | None:
    """A third column holds lemmas if it looks like the forms. Else it might hold glosses or notes."""
    if any(any(row.cells[3:]) for row in rows):
        return None
    holds_tags = []
    for column in range(3):
        cells = [row.cell(column) for row in rows if any(row.cells[1:]) and row.cell(column) not in ("", *DITTOS)]
        holds_tags.append(2 * sum(cell in tags for cell in cells) > len(cells))
    if holds_tags.count(True) != 1:
        return None
    form, lemma = (column for column in range(3) if not holds_tags[column])
    pairs = [(row.cell(form), row.cell(lemma)) for row in rows if row.cell(lemma) not in ("", "_", *DITTOS)][:200]
    alike = sum(SequenceMatcher(None, *map(folded, pair)).ratio() >= 0.5 for pair in pairs)
    return Columns(form, holds_tags.index(True), lemma) if 4 * alike >= len(pairs) else None


def _is_entry(row: Row, *, columns: Columns, tags: TagMap, width: int) -> bool:
    form, tag, _, gloss = map(row.cell, columns)
    is_filled = tag in tags or tag in DITTOS or (bool(tag or gloss) and len(row.cells) == width)
    return bool(form) and is_filled and "\n" not in form + tag


def _without_dittos(rows: Sequence[Row], columns: Columns, tags: TagMap) -> Iterator[Row]:
    """A quotation mark is itself where it is the row's form, and either in quotes or tagged as a mark."""
    above = None
    for row in rows:
        form, tag = row.cell(columns.form), row.cell(columns.upos)
        is_mark = form in DITTOS and ('""""' in row.text or (tag in tags and tags[tag] in ("PUNCT", "SYM")))
        if above and not is_mark:
            cells = [above.cell(k) if k in columns and cell in DITTOS else cell for k, cell in enumerate(row.cells)]
            row = row._replace(cells=cells)
        yield (above := row)
