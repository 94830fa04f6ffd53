"""A lexicon's file: a word list, or a dictionary in LIFT, Toolbox or CLDF."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError, excerpt
from ..base.labels import UPOS
from .cldf_lexicon import cldf_headwords, is_cldf_table
from .headwords import Headword, lexicon_of
from .lexicon import Entry, Lexicon, folded
from .lift import lift_headwords
from .mdf import mdf_headwords
from .spreadsheets import DITTOS, Row, readings_of, text_of, unswallowed
from .tag_map import TagMap

_NAMES = (
    ("form", "word", "wordform", "token", "headword", "lexeme"),
    ("upos", "pos", "tag", "partofspeech"),
    ("lemma",),
    ("gloss", "glosses", "englishgloss"),
)
_TOOLBOX = re.compile(r"\A\s*\\\w+ |^\\lx\s", re.MULTILINE)
_XML = re.compile(r"\s*<(\?xml|!|lift\b)")

logger = logging.getLogger(__name__)


class Columns(NamedTuple):
    form: int
    upos: int | None
    lemma: int | None = None
    gloss: int | None = None


def read_lexicon(path: str | os.PathLike[str], *, tag_map: str | os.PathLike[str] | None = None) -> Lexicon:
    """The entries of a word list or a dictionary, which is told by its content. An entry needs a tag or a gloss."""
    source, tags = str(path), TagMap(tag_map)
    text = "" if os.path.isdir(path) else text_of(path)
    if (headwords := headwords_in(Path(path), text)) is not None:
        lexicon = lexicon_of(source, headwords, tags)
    else:
        rows, columns = word_list_in(source, text, tags)
        _check_tags(source, rows, columns, tags)
        lexicon = Lexicon(entry for row in rows for entry in _entries(source, row, columns, tags))
    if not lexicon:
        logger.warning("%s: no row has a tag in the column upos, or a gloss, so the list changes nothing", path)
    return lexicon


def headwords_in(path: Path, text: str) -> list[Headword] | None:
    """The entries of the dictionary at `path`, which holds `text`. None for a word list."""
    if _XML.match(text):
        return lift_headwords(str(path), text)
    if _TOOLBOX.search(text):
        return mdf_headwords(str(path), text)
    return cldf_headwords(path) if path.is_dir() or path.suffix == ".json" or is_cldf_table(text) else None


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
                below = list(unswallowed(rows[place + 1 :], is_row))
                _check_no_tags_are_missed(source, header, below, columns, tags)
                return header, below, columns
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
    holds_tags = [_holds_tags(rows, column, tags) for column in range(3)]
    if holds_tags.count(True) != 1:
        return None
    form, lemma = (column for column in range(3) if not holds_tags[column])
    pairs = [(row.cell(form), row.cell(lemma)) for row in rows if row.cell(lemma) not in ("", "_", *DITTOS)][:200]
    alike = sum(SequenceMatcher(None, folded(a), folded(b)).ratio() >= 0.5 for a, b in pairs)
    return Columns(form, holds_tags.index(True), lemma) if 4 * alike >= len(pairs) else None


def _holds_tags(rows: Sequence[Row], column: int, tags: TagMap) -> bool:
    cells = [row.cell(column) for row in rows if any(row.cells[1:]) and row.cell(column) not in ("", *DITTOS)]
    return 2 * sum(cell in tags for cell in cells) > len(cells)


def _check_no_tags_are_missed(source: str, header: Row, rows: Sequence[Row], columns: Columns, tags: TagMap) -> None:
    for column, name in enumerate(header.cells if columns.upos is None else ()):
        if column not in columns and name != "guess" and _holds_tags(rows, column, tags):
            raise InputError(source, header.line, f"the column {excerpt(name)} seems to hold tags; call it upos")


def _is_entry(row: Row, *, columns: Columns, tags: TagMap, width: int) -> bool:
    form, tag, _, gloss = map(row.cell, columns)
    is_filled = tag in tags or tag in DITTOS or (bool(tag or gloss) and len(row.cells) == width)
    return bool(form) and is_filled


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


def _check_tags(source: str, rows: Sequence[Row], columns: Columns, tags: TagMap) -> None:
    unknown: dict[str, int] = {}
    for row in rows:
        try:
            tags.all_of(row.cell(columns.upos))
        except KeyError:
            unknown.setdefault(row.cell(columns.upos), row.line)
    if unknown:
        (first, line), *others = unknown.items()
        cause = f"{excerpt(first)} is not a UPOS tag ({' '.join(UPOS)}) or a known abbreviation"
        cause += "".join(f", nor is {excerpt(name)} (line {number})" for name, number in others)
        them = "them" if others else "it"
        raise InputError(source, line, f"{cause}; correct {them}, or list {them} in a --tag-map")


def _entries(source: str, row: Row, columns: Columns, tags: TagMap) -> Iterator[Entry]:
    form, cell, lemma, gloss = map(row.cell, columns)
    lemma, gloss = ("" if text == "_" else " ".join(text.split()) for text in (lemma, gloss))
    if not cell:
        _check_untagged(source, row, columns, tags)
        if not gloss:
            return
    if not form or "\n" in form + row.cell(columns.lemma):
        cause = "a cell holds a line break; remove it, or close its quotes" if form else "the form is empty; fill it in"
        raise InputError(source, row.line, cause)
    yield from (Entry(form, tag, lemma or None, gloss or None) for tag in tags.all_of(cell) or (None,))


def _check_untagged(source: str, row: Row, columns: Columns, tags: TagMap) -> None:
    """A row with an empty tag may be one that is not filled in yet, or one whose tag has strayed."""
    form, _, lemma, gloss = map(row.cell, columns)
    parts = re.split(r"[\s,;/|]+", form)
    if not form and any(other in tags for other in row.cells):
        raise InputError(source, row.line, "the cells have slipped; put quotes around a form that is a separator")
    if len(parts) > 1 and (parts[1] in tags or parts[-1] in tags) and (columns.upos is not None or not gloss):
        raise InputError(source, row.line, "form and tag are in one cell; separate them as in the other rows")
    if columns.upos is not None and lemma in tags and lemma not in form.lower():
        raise InputError(source, row.line, f"the tag {excerpt(lemma)} is in the column lemma; move it to upos")
    if not gloss and (lemma not in ("", "_") or (len(parts) > 1 and not any(row.cells[1:]))):
        logger.warning("%s:%d: %s has no tag and no gloss, so it is left out", source, row.line, excerpt(form))
