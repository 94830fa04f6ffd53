"""The rows of CSV and TSV files, as spreadsheets and programs save them."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from ..lines import MAX_LINE, Source

HEADER_WITHIN = 20
"""Lines at the top of a table, of which one names the columns."""

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1f"


def delimited_rows(
    lines: Iterator[tuple[int, str]], source: Source, *, is_header: Callable[[Sequence[object]], bool]
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line, from the header on. The separator is the one that makes a line `is_header`."""
    csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
    top = [(number, line) for number, line in islice(lines, HEADER_WITHIN)]
    splits = [(place, mark, _cells(line, mark)) for place, (_, line) in enumerate(top) for mark in _SEPARATORS]
    if not (headers := [split for split in splits if is_header(split[2])]):
        start = next((place for place, (_, line) in enumerate(top) if line.strip() and line[:4] != "sep="), None)
        if start is not None:  # for the message that lists the columns
            yield top[start][0], max((cells for place, _, cells in splits if place == start), key=len)
        return
    start, separator, names = max(headers, key=lambda split: (-split[0], len(split[2])))
    yield from ((number, _cells(line, separator)) for number, line in top[:start] if line[:4] != "sep=")
    is_spaced = len(names) > 1 and top[start][1].count(separator + " ") >= len(names) - 1
    rest = chain(top[start:], lines)
    yield from _rows(rest, source, separator if len(names) > 1 else _NO_SEPARATOR, is_spaced=is_spaced)


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _rows(
    lines: Iterator[tuple[int, str]], source: Source, separator: str, *, is_spaced: bool
) -> Iterator[tuple[int, list[str]]]:
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield numbered[1] + "\n"

    reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # Many programs write TSV without any quoting, and there a text may well start with a quotation mark.
            if separator in ",;" or len(taken) > 1 or "expected after" not in str(error):
                cause = 'a cell opens with " and does not end with it; enclose the cell in ", and double each " inside'
                raise source.error(taken[0][0], cause) from None
            cells = taken[0][1].split(separator)
        yield taken[0][0], cells
        taken.clear()
