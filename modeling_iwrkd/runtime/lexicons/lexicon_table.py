"""A lexicon's file: a word list, or a dictionary in LIFT, Toolbox or CLDF."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base.errors import InputError, excerpt
from ..base.labels import UPOS
from .cldf_lexicon import cldf_headwords, is_cldf_table
from .headwords import Headword, lexicon_of
from .lexicon import Entry, Lexicon
from .lift import lift_headwords
from .mdf import mdf_headwords
from .spreadsheets import Row, text_of
from .tag_map import TagMap
from .word_list import Columns, word_list_in

_TOOLBOX = re.compile(r"\A\s*\\\w+ |^\\lx\s", re.MULTILINE)
_XML = re.compile(r"\s*<(\?xml|!|lift\b)")

logger = logging.getLogger(__name__)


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
    yield from (Entry(form, tag, lemma or None, gloss or None) for tag in tags.all_of(cell) or [None])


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
