"""Pairs the cells of interlinear lines, which tabs, columns of spaces or only their order align."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from .placing import is_punctuation

_TOKEN = re.compile(r"[^ \t\n]+")
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda text: len(text.encode()),
    len,
    lambda text: sum(not unicodedata.combining(character) for character in unicodedata.normalize("NFD", text)),
    lambda text: len(unicodedata.normalize("NFC", text).encode()),
    lambda text: len(unicodedata.normalize("NFD", text).encode()),
)
"""Toolbox counts bytes, and people what they see. An editor may have composed or decomposed the accents since."""


def cells_of(line: str) -> list[str]:
    """Tabs separate the cells of a line that has any, and else spaces."""
    return [cell.strip() for cell in line.split("\t") if cell.strip()] if "\t" in line.strip() else _TOKEN.findall(line)


def cells_under(upper: str, lower: str) -> list[str] | None:
    """The cell of `lower`, which may be empty, under each cell of `upper`. None if that cannot be told."""
    above, below = cells_of(upper), cells_of(lower)
    if len(above) == 1:
        return [" ".join(below)]
    if "\t" in upper.strip() and upper.count("\t") == lower.count("\t"):
        pairs = [(one.strip(), other.strip()) for one, other in zip(upper.split("\t"), lower.split("\t"), strict=True)]
        if all(one for one, other in pairs if other):
            return [other for one, other in pairs if one]
    columns = columns_under(upper, lower)
    if columns is not None and not any("  " in column for column in columns):
        return columns
    if len(above) == len(below):
        return below
    said = [cell for cell in below if not is_punctuation(cell)]
    if len(said) == sum(not is_punctuation(cell) for cell in above):
        rest = iter(said)
        return ["" if is_punctuation(cell) else next(rest) for cell in above]
    return None


def columns_under(upper: str, lower: str) -> list[str] | None:
    """What `lower` has in the column of each cell of `upper`. None unless spaces were added to align the two."""
    if "\t" in upper.strip() + lower.strip() or "  " not in f"{upper.rstrip()}\n{lower.rstrip()}":
        return None
    for above, below in dict.fromkeys([(upper, lower), (upper.lstrip(" "), lower.lstrip(" "))]):
        for width in _WIDTHS:
            if (columns := _columns([start for start, _, _ in _spans(above, width)], below, width)) is not None:
                return columns
    return None


def _columns(starts: list[int], line: str, width: Callable[[str], int]) -> list[str] | None:
    """None if a token reaches into the next column, or the first of a column is not at its start."""
    spans: dict[int, tuple[int, int]] = {}
    for start, end, token in _spans(line, width):
        column = bisect_right(starts, start) - 1
        if column < 0 or (column + 1 < len(starts) and end >= starts[column + 1]):
            return None
        if column not in spans and start != starts[column]:
            return None
        spans[column] = (spans.get(column, token.span())[0], token.end())
    return [line[slice(*spans.get(column, (0, 0)))] for column in range(len(starts))]


def _spans(line: str, width: Callable[[str], int]) -> list[tuple[int, int, re.Match[str]]]:
    edges = list(accumulate(map(width, re.split(f"({_TOKEN.pattern})", line))))
    return list(zip(edges[::2], edges[1::2], _TOKEN.finditer(line), strict=False))
