"""Markdown and Python in which the names and texts that users chose stay text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence


def text(value: object) -> str:
    """`value` as Markdown that shows it and does nothing else."""
    plain = "".join(character if character.isprintable() else " " for character in str(value))
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*\[\]|#!~$]|(?<![^\W_])_|_(?![^\W_])", lambda mark: "\\" + mark[0], plain)


def literal(value: str) -> str:
    """A Python string that cannot end its code block."""
    escapes = {'"': '\\"', "\\": "\\\\", "`": "\\x60", "<": "\\x3c"}
    return '"' + "".join(escapes.get(c, c) if c.isprintable() else ascii(c)[1:-1] for c in value) + '"'


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table without the columns in which no row has anything."""
    cells = [["" if cell is None else text(cell) for cell in row] for row in rows]
    filled = [column for column in range(len(header)) if any(row[column] for row in cells)]
    lines = [header, ["---"] * len(header), *cells]
    return "\n".join(f"| {' | '.join(line[column] for column in filled)} |" for line in lines)
