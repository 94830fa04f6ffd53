"""Small tables as spreadsheets save them and as people type them."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError

MAX_TABLE_BYTES = 100_000_000
DITTOS = ('"', "“", "”", "„", "″", "〃", "''")

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA = re.compile("'*[-=+@＝＋－＠]")
_HIDDEN_FORMULA = re.compile(r"[,;] *[-=+@]")  # for a spreadsheet that splits at every kind of separator


class Row(NamedTuple):
    """The cells of a row that is not empty, without their quotes and padding. `text` is the row as it was typed."""

    line: int
    cells: list[str]
    text: str
    separator: str

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def readings_of(text: str) -> Iterator[list[Row]]:
    """The rows if tabs separate their cells, then if semicolons do, then if commas do."""
    return (list(_rows(text, separator)) for separator in "\t;,")


def unswallowed(rows: Iterable[Row], is_row: Callable[[Row], bool]) -> Iterator[Row]:
    """`rows`, with those that lie between two stray quotation marks, such as dittos, and so seem to be one cell."""
    for row in rows:
        texts = row.text.split("\n") if "\n" in row.text else []
        lines = [own for number, text in enumerate(texts, row.line) for own in _rows(text, row.separator, number)]
        yield from lines if sum(map(is_row, lines)) > is_row(row) else [row]


def table_bytes(rows: Iterable[Sequence[object]], *, separator: str) -> bytes:
    """Rows of one line each, in which no cell is a formula."""
    cells = ([" ".join(str(value).split()) for value in row] for row in rows)
    return "".join(row_text(row, separator=separator) + "\n" for row in cells).encode()


def row_text(cells: Sequence[str], *, separator: str) -> str:
    """A cell that starts like a formula gets a leading apostrophe."""

    def written(cell: str) -> str:
        cell = "'" * bool(_FORMULA.match(cell)) + cell
        needs_quotes = any(mark in cell for mark in ('"', "\n", separator)) or _HIDDEN_FORMULA.search(cell)
        return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

    return separator.join(map(written, cells))


def encoding_of(raw: bytes) -> str:
    """UTF-8, or UTF-16 as Excel saves "Unicode text". Decoding with it keeps the byte order mark."""
    return {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(raw[:2], "utf-8")


def text_of(path: str | os.PathLike[str]) -> str:
    """A table or a dictionary, with newlines for its line ends."""
    try:
        with Path(path).open("rb") as file:
            raw = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise InputError(str(path), None, f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_TABLE_BYTES:
        raise InputError(str(path), None, f"is larger than the limit of {MAX_TABLE_BYTES:,} bytes for a table")
    if raw.startswith(_WORKBOOKS):
        raise InputError(str(path), None, "is a workbook, not text; save it as CSV in UTF-8")
    encoding = encoding_of(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(str(path), line, f"is not valid {encoding.upper()}; save the file in UTF-8") from None
    if "\0" in text:
        raise InputError(str(path), None, "holds zero bytes, so it is not UTF-8; save the file in UTF-8")
    return re.sub("\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def _rows(text: str, separator: str, line: int = 1) -> Iterator[Row]:
    """Unlike `csv`, this lets a quotation mark that nothing closes be a cell's content: it may be a listed word."""
    pattern = re.compile(rf'(?: *"((?:[^"\t]|"")*+)" *|([^{separator}\n]*))({separator}|\n|\Z)')
    start, cells = 0, []
    for found in pattern.finditer(text):
        quoted, bare, end = found.groups()
        cell = (bare if quoted is None else quoted.replace('""', '"')).strip()
        cells.append(cell.removeprefix("'") if _FORMULA.match(cell) else cell)
        if end != separator:
            if any(cells):
                yield Row(line, cells, text[start : found.start(3)], separator)
            line, start, cells = line + text.count("\n", start, found.end()), found.end(), []
