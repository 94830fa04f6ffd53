"""A study's results: CSV tables in a folder, which are also its record of what is done."""

from __future__ import annotations

import csv
import hashlib
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.outputs import whole_file
from ..runtime.base.errors import InputError

FORMAT_VERSION = 1

Record = dict[str, Any]


class Table(NamedTuple):
    """A result file.

    Attributes:
        key: The columns that together name a row.
        numbers: The other columns that a report needs, each a number or several with spaces between.
    """

    name: str
    key: tuple[str, ...]
    numbers: tuple[str, ...] = ()

    def key_of(self, row: Mapping[str, object]) -> tuple[str, ...]:
        return tuple(str(row[column]) for column in self.key)

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}.csv"

    def read(self, folder: Path) -> list[Record]:
        """The rows, as text; none if there is no such file. A damaged one is an error with its line."""
        path = self.path(folder)
        if not path.exists():
            return []
        _stored_settings(path)
        rows: dict[tuple[str, ...], Record] = {}
        reader = csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig", errors="replace")))
        if missing := [name for name in (*self.key, *self.numbers) if name not in (reader.fieldnames or ())]:
            raise InputError(str(path), 1, f"the column {missing[0]} is missing")
        for row in reader:
            if None in row or None in row.values():
                raise InputError(str(path), reader.line_num, "the row is cut off or has a cell too many; delete it")
            if bad := [name for name in self.numbers if not _is_numbers(row[name])]:
                raise InputError(str(path), reader.line_num, f"{bad[0]} is not a number; delete the row")
            if rows.setdefault(self.key_of(row), row) is not row:
                raise InputError(str(path), reader.line_num, "this result is there twice; delete one")
        return list(rows.values())

    def add(self, folder: Path, rows: Sequence[Record]) -> None:
        """Rewrites the file whole, sorted by key. A row takes the place of one with its key."""
        merged = {self.key_of(row): row for row in (*self.read(folder), *rows)}
        text = io.StringIO()
        columns = list(dict.fromkeys(column for row in merged.values() for column in row))
        writer = csv.DictWriter(text, columns, lineterminator="\n")
        writer.writeheader()
        for _, row in sorted(merged.items()):
            writer.writerow({name: f"{cell:.3f}" if isinstance(cell, float) else cell for name, cell in row.items()})
        with whole_file(self.path(folder)) as file:
            file.write(text.getvalue().encode())

    def settings(self, folder: Path) -> dict[str, Record]:
        """The settings behind the column `settings`, by their digest."""
        return _stored_settings(self.path(folder))

    def add_settings(self, folder: Path, settings: Mapping[str, object]) -> str:
        """Stores `settings` beside the table, and gives their digest."""
        known, digest = self.settings(folder), digest_of(settings)
        if digest not in known:
            stored = {"format_version": FORMAT_VERSION, "settings": known | {digest: settings}}
            with whole_file(_settings_path(self.path(folder))) as file:
                file.write(json.dumps(stored, indent=1, sort_keys=True).encode() + b"\n")
        return digest


def digest_of(value: object) -> str:
    """The start of the SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _settings_path(table: Path) -> Path:
    return table.with_suffix(".settings.json")


def _stored_settings(table: Path) -> dict[str, Record]:
    path = _settings_path(table)
    if not path.exists():
        return {}
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        version, settings = int(stored["format_version"]), dict(stored["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(str(path), getattr(error, "lineno", None), "is damaged; restore it") from None
    if version > FORMAT_VERSION:
        raise InputError(str(path), None, f"has format_version {version}, and this iwrkd reads up to {FORMAT_VERSION}")
    return settings


def _is_numbers(cell: str) -> bool:
    try:
        return bool([float(part) for part in cell.split()])
    except ValueError:
        return False
