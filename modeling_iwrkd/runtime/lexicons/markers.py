"""The fields of a Toolbox (Shoebox, SFM) file, be it a dictionary or a text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MARKER = re.compile(r"[\ufeff\s]*\\([^\s\\]+)(?:\s|$)")


class Field(NamedTuple):
    """`marker` has no backslash. `value` keeps its spaces, which align a text, and a newline where it was wrapped."""

    line: int
    marker: str
    value: str


def marked_fields(lines: Iterable[tuple[int, str]]) -> Iterator[Field]:
    """The fields in numbered lines that have no line ends. What stands before the first has the marker `""`."""
    start, marker, parts = 1, "", list[str]()
    for number, line in lines:
        if found := MARKER.match(line):
            if marker or any(map(str.strip, parts)):
                yield Field(start, marker, "\n".join(parts).rstrip())
            start, marker, parts = number, found[1], [line[found.end() :]]
        else:
            parts.append(line)
    if marker or any(map(str.strip, parts)):
        yield Field(start, marker, "\n".join(parts).rstrip())
