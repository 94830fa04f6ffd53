"""A treebank's licence, contributors and release, from the files that lie beside it."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import TypedDict

_TABLES = ("FACTS.tsv", "MANIFEST.tsv")
_RELEASE_FOLDER = re.compile(r"ud-treebanks-v(\d+(?:\.\d+)+)")
_CREATIVE_COMMONS = re.compile(
    r"licenses/by(?P<terms>(?:-nc|-sa|-nd)*)/(?P<version>\d\.\d)"
    r"|(?:CC[ -]BY|Attribution)(?P<words>(?:[\s-]+(?:NC|SA|ND|Non-?Commercial|Share[\s-]?Alike|NoDeriv\w*))*)"
    r"\s+(?P<number>\d\.\d)",
    re.I,
)


class Credits(TypedDict, total=False):
    """What is known of a treebank's origin. `title` is a name such as `UD_English-EWT`."""

    title: str
    licence: str | None
    release: str
    contributors: str


def credits_in(folder: Path, split: str | None = None) -> Credits:
    """From the folder's README and licence, the name of its release's folder, and the tables beside it.

    The tables have a `treebank` column with the folder's name, and may have a `split` column.
    """
    listed = _listed(folder, split)
    stated = [listed.get("licence"), _readme_field(folder, "License"), _licence_file(folder)]
    # Some treebanks forbid commercial use in one of their files only.
    credits = Credits(licence=min(filter(None, stated), key=lambda name: "-NC" not in name, default=None))
    if folder.name.startswith("UD_"):
        credits["title"] = folder.name
    unpacked = _RELEASE_FOLDER.fullmatch(folder.parent.name)
    if release := unpacked[1] if unpacked else listed.get("release"):
        credits["release"] = release
    if contributors := _readme_field(folder, "Contributors") or listed.get("contributors"):
        credits["contributors"] = contributors
    return credits


def licence_in(folder: Path) -> str | None:
    """A short name such as `CC BY-SA 4.0`, or None if the folder does not say."""
    return credits_in(folder)["licence"]


def licence_named(text: str) -> str | None:
    """The short name of the licence whose text or address `text` holds."""
    if found := _CREATIVE_COMMONS.search(text):
        terms = (found["terms"] or found["words"] or "").lower()
        marks = {"-NC": "nc|non", "-SA": "sa|share", "-ND": "nd|noderiv"}
        named = "".join(mark for mark, pattern in marks.items() if re.search(rf"\b(?:{pattern})", terms))
        return f"CC BY{named} {found['version'] or found['number']}"
    if re.search(r"\bCC0\b|publicdomain/zero", text):
        return "CC0 1.0"
    if gnu := re.search(r"GNU (Lesser )?General Public License", text, re.I):
        return "GNU LGPL" if gnu[1] else "GNU GPL"
    return None


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _licence_file(folder: Path) -> str | None:
    return licence_named(_text(folder / "LICENSE.txt"))


def _readme_field(folder: Path, key: str) -> str | None:
    found = (re.search(rf"^{key}: *(\S.*)$", _text(readme), re.M) for readme in sorted(folder.glob("README*")))
    return next((match[1].strip() for match in found if match), None)


def _listed(folder: Path, split: str | None) -> dict[str, str]:
    cells: dict[str, str] = {}
    for table in _TABLES:
        for row in csv.DictReader(_text(folder.parent / table).splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
            if row.get("treebank") == folder.name and (split is None or row.get("split", split) == split):
                cells |= {key: cell for key, cell in row.items() if cell}
    return cells
