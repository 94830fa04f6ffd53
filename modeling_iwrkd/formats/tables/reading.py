"""The rows of a table of texts, one by one, whatever its format."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from ...runtime.base.errors import InputError, excerpt
from ..lines import Source
from .comments import plain_value, text_of
from .delimited import HEADER_WITHIN, delimited_rows
from .kinds import table_kind
from .workbooks import opened_sheets

Lines = Iterator[tuple[int, str]]


class Row(NamedTuple):
    """The cells by their columns' names. `line` is the row's number in a workbook or in Parquet."""

    line: int
    cells: dict[str, object]


def table_rows(lines: Lines, source: Source, *, text_column: str) -> Iterator[Row]:
    """The rows of a table that has `text_column`. A workbook or Parquet is opened by its name, and `lines` not read."""
    kind = table_kind(source.name)
    if kind in ("parquet", "xlsx"):
        with _opening(source, "Parquet" if kind == "parquet" else "an XLSX workbook"):
            yield from (_parquet_rows if kind == "parquet" else _workbook_rows)(source, text_column)
        return
    top = list(islice(lines, HEADER_WITHIN))
    lines = chain(top, lines)
    if kind == "jsonl" or (kind is None and "".join(line for _, line in top).lstrip()[:1] == "{"):
        yield from _json_rows(lines, source, text_column)
    else:
        rows = delimited_rows(lines, source, is_header=partial(_has, text_column))
        for line, cells in _named(rows, source, text_column):
            yield Row(line, {name: plain_value(str(cell)) if cell else None for name, cell in cells.items()})


def column_named(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is `wanted`, or else the first that differs from it only in case or by spaces around it."""
    names = list(names)
    alike = (name for name in names if name.strip().casefold() == wanted.strip().casefold())
    return wanted if wanted in names else next(alike, None)


def no_column(source: Source, line: int | None, wanted: str, names: Iterable[str], flag: str) -> InputError:
    """The error that lists a table's columns."""
    listed = [excerpt(name) for name in names if name]
    shown = ", ".join(listed[:30]) + ", …" * (len(listed) > 30)
    return source.error(line, f"the table has no column {excerpt(wanted)}; choose one with {flag}: {shown}")


def _has(column: str, cells: Sequence[object]) -> bool:
    return column_named(column, map(text_of, cells)) is not None


def _named(
    rows: Iterable[tuple[int, Sequence[object]]], source: Source, column: str, *, is_ragged: bool = False
) -> Iterator[Row]:
    """The rows below the header. A column without a name is called by its place, if there is anything in it."""
    rows = (row for row in rows if _filled(row[1]))
    above: list[tuple[int, Sequence[object]]] = []
    for line, header in islice(rows, HEADER_WITHIN):
        # A title is narrower than the header. Below a row that is not, "text" is only some cell's value.
        if _has(column, header) and all(_filled(cells) < max(2, _filled(header)) for _, cells in above):
            break
        above.append((line, header))
    else:
        if above:
            line, header = max(above, key=lambda row: _filled(row[1]))
            raise no_column(source, line, column, map(text_of, header), "--text-column")
        return
    if above:
        source.note(above[0][0], f"passed over what stands above the names of the columns, in line {line}")
    names = [text_of(cell).strip() for cell in header]
    _check_distinct(names, source, line)
    for line, cells in rows:
        if list(cells) == list(header):
            source.note(line, "passed over a row that repeats the names of the columns")
            continue
        if not is_ragged and (len(cells) < len(names) or _filled(cells[len(names) :])):
            advice = 'enclose in " any cell that holds a separator or a line break'
            raise source.error(line, f"the row has {len(cells)} cell(s) for {len(names)} columns; {advice}")
        named = enumerate(zip_longest(names, cells), 1)
        yield Row(line, {name or f"column_{place}": cell for place, (name, cell) in named if name or text_of(cell)})


def _filled(cells: Sequence[object]) -> int:
    return sum(bool(text_of(cell).strip()) for cell in cells)


def _check_distinct(names: Sequence[str], source: Source, line: int | None) -> None:
    for name, times in Counter(names).items():
        if name and times > 1:
            raise source.error(line, f"{times} columns are called {excerpt(name)}; rename all but one")


def _json_rows(lines: Lines, source: Source, column: str) -> Iterator[Row]:
    """A row may leave out its text, as it may any other key."""
    names: dict[str, object] | None = {}
    for number, line in lines:
        if not line.strip():
            continue
        try:
            cells = json.loads(line)
            if "\\ud" in line.lower():
                json.dumps(cells, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            cause = "half of a surrogate pair" if isinstance(error, UnicodeError) else getattr(error, "msg", error)
            raise source.error(number, f"this is not JSON Lines ({cause}); write one object on each line") from None
        if not isinstance(cells, dict):
            raise source.error(number, 'the line is no JSON object; write each row as {"text": "…"}')
        names = None if names is None or _has(column, list(cells)) else names | cells
        if names and number > 1000:
            break
        yield Row(number, _without_nan(cells))
    if names:
        raise no_column(source, 1, column, names, "--text-column")


def _parquet_rows(source: Source, column: str) -> Iterator[Row]:
    from pyarrow import parquet

    with open(source.name, "rb") as raw, parquet.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file:
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        _check_distinct(names, source, None)
        if not _has(column, names):
            raise no_column(source, None, column, names, "--text-column")
        rows = (row for batch in file.iter_batches(256, columns=names, use_threads=False) for row in batch.to_pylist())
        yield from (Row(number, _without_nan(cells)) for number, cells in enumerate(rows, 1))


def _without_nan(cells: dict[str, object]) -> dict[str, object]:
    return {name: None if isinstance(cell, float) and math.isnan(cell) else cell for name, cell in cells.items()}


def _workbook_rows(source: Source, column: str) -> Iterator[Row]:
    """Those of every visible sheet that has the column."""
    with opened_sheets(source) as sheets:
        tops = {title: [row for row in islice(rows(), HEADER_WITHIN) if _filled(row)] for title, rows in sheets.items()}
        filled = [title for title, top in tops.items() if top]
        chosen = [title for title in filled if any(_has(column, row) for row in tops[title])] or filled[:1]
        for title in filled:
            if title in chosen:
                yield from _named(enumerate(sheets[title](), 1), source, column, is_ragged=True)
            else:
                source.note(1, f"passed over the sheet {excerpt(title)}, which has no column {excerpt(column)}")


@contextmanager
def _opening(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # the libraries have no one class for a damaged file
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:100]
        raise source.error(None, f"cannot be read as {kind} ({cause}); save it again") from None
