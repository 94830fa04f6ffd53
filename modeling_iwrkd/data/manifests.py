"""A table that says which treebank files of a folder may be trained on."""

from __future__ import annotations

import csv
from pathlib import Path

from ..runtime.base.errors import InputError

MANIFEST = "MANIFEST.tsv"
_COLUMNS = ("treebank", "split", "use")


def shipped_files(manifest: Path) -> list[Path]:
    """The files of the rows whose `use` is `ship`. Each lies in the folder `treebank` beside the manifest."""
    if not manifest.is_file():
        raise InputError(str(manifest), None, "no such file")
    found = []
    with manifest.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        if missing := [name for name in _COLUMNS if name not in rows.fieldnames]:
            cause = f"has no column {missing[0]}; the first line names {', '.join(_COLUMNS)}, with tabs between them"
            raise InputError(str(manifest), 1, cause)
        for row in rows:
            treebank, split, use = (row[name].strip() for name in _COLUMNS)
            if use.lower() == "ship":
                if not (files := sorted((manifest.parent / treebank).glob(f"*-ud-{split.lower()}.conllu*"))):
                    raise InputError(str(manifest), rows.line_num, f"there is no file {treebank}/*-ud-{split}.conllu")
                found.append(files[0])
    if not found:
        raise InputError(str(manifest), None, "no row has `ship` in the column use, so there is nothing to train on")
    return found
