"""XLSX, in and out."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, datetime, time
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from ...runtime.base.errors import InputError, excerpt
from ..lines import Source
from .comments import text_of

MAX_WORKBOOK_BYTES = 200_000_000
"""Unpacked. A workbook keeps all its texts in one list, which has to be read whole."""
MAX_SHEET_WORDS = 1_048_575

_MAX_SHEET_CELL = 32_767
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@contextmanager
def opened_sheets(source: Source) -> Iterator[dict[str, Callable[[], Iterator[list[object]]]]]:
    """For the title of each visible sheet, a function that gives its rows."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(source.name) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise source.error(None, f"unpacks to more than the limit of {MAX_WORKBOOK_BYTES:,} bytes; save it as CSV")
    with warnings.catch_warnings(action="ignore"):  # about styles
        values, typed = (load_workbook(source.name, read_only=True, data_only=only) for only in (True, False))
    with closing(values), closing(typed):
        shown = (sheet for sheet in values.worksheets if sheet.sheet_state == "visible")
        yield {sheet.title: partial(_rows, sheet, typed[sheet.title]) for sheet in shown}


def _rows(values: Any, typed: Any) -> Iterator[list[object]]:
    """A formula that was never calculated is a text that starts with `=`, as pandas saves one."""
    from openpyxl.utils.escape import unescape

    def value(cell: Any, as_typed: object) -> object:
        found = as_typed if cell.value is None and cell.data_type == "n" else cell.value
        if isinstance(found, datetime) and found.time() == time():
            return found.date()
        return unescape(found) if isinstance(found, str) else found

    for sheet in (values, typed):
        sheet.reset_dimensions()  # some programs state them wrongly
    for cells, as_typed in zip(values.iter_rows(), typed.iter_rows(values_only=True), strict=True):
        yield list(map(value, cells, as_typed))


def write_workbook(names: Sequence[str], rows: Iterable[Sequence[object]], output: BinaryIO, name: str) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def cell(value: object, column: str) -> object:
        if value is None or _fits_a_sheet(value):
            return value
        text = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text_of(value))
        if len(text) > _MAX_SHEET_CELL:
            cause = f"a cell of {excerpt(column)} has more than the {_MAX_SHEET_CELL:,} characters that a sheet allows"
            raise InputError(name, None, f"{cause}; write .csv or .parquet")
        if not text.startswith(("=", "#")):
            return text
        plain = WriteOnlyCell(sheet, text)
        plain.data_type = "s"  # openpyxl took it for a formula or an error
        return plain

    book = Workbook(write_only=True)
    sheet = book.create_sheet("words")
    sheet.freeze_panes, count = "A2", 0
    try:
        for row in chain([names], rows):
            sheet.append(list(map(cell, row, names)))
            count += 1
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(names))}{count}"
    finally:
        book.save(output)  # which also removes openpyxl's temporary file


def _fits_a_sheet(value: object) -> bool:
    """A sheet has 15 digits, no time zones, and no days before 1900."""
    if isinstance(value, date):
        return value.year > 1900 and not (isinstance(value, datetime) and value.tzinfo)
    return isinstance(value, int | float) and abs(value) < 10**15
