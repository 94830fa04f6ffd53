"""Tells the tables of a CLDF data set by their first line."""

from __future__ import annotations

import re


def header_in(line: str) -> tuple[str, list[str]]:
    """The separator of a table's header, and the names of its columns in small letters, without spaces or `_`."""
    separator = max(",;\t", key=line.count)
    return separator, [re.sub(r"[\W_]", "", cell).lower() for cell in line.split(separator)]


def is_examples_header(line: str) -> bool:
    names = set(header_in(line)[1])
    return (
        ("primarytext" in names and len(names) > 1)
        or {"analyzedword", "gloss"} <= names
        or {"primary", "analyzed"} <= names
    )


def is_dictionary_header(line: str) -> bool:
    """That of `entries.csv`, `senses.csv` or `forms.csv`."""
    names = set(header_in(line)[1])
    return any(names >= {"id", *own} for own in (["headword"], ["entryid", "description"], ["parameterid", "form"]))
