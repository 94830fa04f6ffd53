"""Small tables as spreadsheets save them and as people type them."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError

MAX_TABLE_BYTES = 100_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA = re.compile("'*[-=+@＝＋－＠]")
_HIDDEN_FORMULA = re.compile(r"[,;] *[-=+@]")  # for a spreadsheet that splits at every kind of separator


class Row(NamedTuple):
    """The cells of a row that is not empty, without their quotes and padding."""

    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def readings_of(path: str | os.PathLike[str]) -> Iterator[list[Row]]:
    """The file's rows if tabs separate its cells, then if semicolons do, then if commas do."""
    text = _text_of(path)
    return (list(_rows(text, separator)) for separator in "\t;,")


def table_bytes(rows: Iterable[Sequence[object]], *, separator: str) -> bytes:
    """Rows in which no cell is a formula: one that starts like a formula gets a leading apostrophe."""

    def written(value: object) -> str:
        cell = " ".join(str(value).split())
        cell = "'" * bool(_FORMULA.match(cell)) + cell
        needs_quotes = '"' in cell or separator in cell or _HIDDEN_FORMULA.search(cell)
        return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

    return "".join(separator.join(map(written, row)) + "\n" for row in rows).encode()


def _text_of(path: str | os.PathLike[str]) -> str:
    try:
        with Path(path).open("rb") as file:
            raw = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise InputError(str(path), None, f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_TABLE_BYTES:
        raise InputError(str(path), None, f"is larger than the limit of {MAX_TABLE_BYTES:,} bytes for a table")
    if raw.startswith(_WORKBOOKS):
        raise InputError(str(path), None, "is a workbook, not text; save it as CSV in UTF-8")
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(str(path), line, f"is not valid {encoding.upper()}; save the file as CSV in UTF-8") from None
    if "\0" in text:
        raise InputError(str(path), None, "holds zero bytes, so it is not UTF-8; save the file as CSV in UTF-8")
    return re.sub("\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def _rows(text: str, separator: str) -> Iterator[Row]:
    """Unlike `csv`, this lets a quotation mark that nothing closes be a cell's content: it may be a listed word."""
    pattern = re.compile(rf'(?: *"((?:[^"\t]|"")*+)" *|([^{separator}\n]*))({separator}|\n|\Z)')
    line, row = 1, Row(1, [])
    for quoted, bare, end in (found.groups() for found in pattern.finditer(text)):
        cell = (bare if quoted is None else quoted.replace('""', '"')).strip()
        row.cells.append(cell.removeprefix("'") if _FORMULA.match(cell) else cell)
        line += (quoted or "").count("\n") + (end == "\n")
        if end != separator:
            if any(row.cells):
                yield row
            row = Row(line, [])
