"""Writes a word list to fill in, and one more tag into a person's list."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..runtime.lexicons.lexicon import folded
from ..runtime.lexicons.lexicon_table import headed_rows, headwords_in, word_list_in
from ..runtime.lexicons.spreadsheets import Row, encoding_of, row_text, table_bytes, text_of
from ..runtime.lexicons.tag_map import TagMap

_Place = str | os.PathLike[str]


def word_list_bytes(rows: Iterable[Sequence[object]], *, suffix: str) -> bytes:
    """A list to fill in, from rows of (form, count, example, guess), each perhaps with a gloss at its end.

    It has tabs, unless `suffix` is `.csv`, and the column gloss if any row has one.
    """
    table: list[Sequence[object]] = [("form", "upos", "lemma", "gloss", "count", "guess", "example")]
    table += [(form, "", "", (*gloss, "")[0], count, guess, example) for form, count, example, guess, *gloss in rows]
    if not any(row[3] for row in table[1:]):
        table = [(*row[:3], *row[4:]) for row in table]
    if suffix.lower() == ".csv":
        return codecs.BOM_UTF8 + table_bytes(table, separator=",")  # without the mark, Excel assumes a code page
    return table_bytes(table, separator="\t")


def is_table(path: _Place, *, tag_map: _Place | None = None) -> bool:
    """Whether `word_list_with` can write to `path`: it is missing, empty, or a word list with a column for tags."""
    if os.path.isdir(path) or not os.path.exists(path) or not (text := text_of(path)).strip():
        return not os.path.isdir(path)
    return headwords_in(Path(path), text) is None and headed_rows(str(path), text, TagMap(tag_map))[2].upos is not None


def word_list_with(path: _Place, form: str, upos: str | None, *, tag_map: _Place | None = None) -> bytes:
    """The bytes of the list at `path`, with `upos` as the only tags of `form`. None takes its tags off.

    The form's first row is filled in, or else a row is added. Other rows stay byte for byte, but for one whose ditto
    mark would come to mean something else.
    """
    if not os.path.exists(path) or not (text := text_of(path)).strip():
        is_csv = Path(path).suffix.lower() == ".csv"
        table = [("form", "upos", "lemma"), (form, upos or "", "")]
        return codecs.BOM_UTF8 * is_csv + table_bytes(table, separator="," if is_csv else "\t")
    raw, tags = Path(path).read_bytes(), TagMap(tag_map)
    header, typed, columns = headed_rows(str(path), text, tags)
    rows, _ = word_list_in(str(path), text, tags)
    content = raw.decode(encoding_of(raw))
    mark, content = "\ufeff" * content.startswith("\ufeff"), content.removeprefix("\ufeff")
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", content)
    end = next(iter(re.findall(r"\r\n?|\n", content)), "\n")

    def filled(row: Row, cells: dict[int | None, str]) -> str:
        width = max(len(row.cells), *(column + 1 for column in cells if column is not None))
        return row_text([cells.get(k, row.cell(k)) for k in range(width)], separator=row.separator) + end

    as_typed, own = (
        {row.line: row for row in typed},
        [row for row in rows if folded(row.cell(columns.form)) == folded(form)],
    )
    for above, row in zip([None, *rows], rows, strict=False):
        if row in own or (above in own and row != as_typed[row.line]):
            tag = row.cell(columns.upos) if row not in own else (upos or "") * (row is own[0])
            size = row.text.count("\n") + 1
            lines[row.line - 1 : row.line - 1 + size] = [filled(row, {columns.upos: tag})] + [""] * (size - 1)
    if upos and not own:
        model = header or typed[0]
        empty = model._replace(cells=[""] * len(model.cells))
        lines.append(end * (lines[-1][-1] not in "\r\n") + filled(empty, {columns.form: form, columns.upos: upos}))
    return (mark + "".join(lines)).encode(encoding_of(raw))
