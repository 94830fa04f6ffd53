"""A table that says which treebank files of a folder may be trained on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ..formats.lines import read_lines, source_of
from ..formats.tables.delimited import delimited_rows
from ..runtime.base.errors import excerpt

MANIFEST = "MANIFEST.tsv"
_COLUMNS = ("treebank", "split", "use")
_USES = ("ship", "study", "score")


def shipped_files(manifest: Path) -> list[Path]:
    """The files of the rows whose `use` is `ship`. Each lies in the folder `treebank` beside the manifest."""
    source, found = source_of(manifest), []
    rows = delimited_rows(read_lines(manifest, source), source, is_header=_is_header)
    header = next((_names(cells) for _, cells in rows if _is_header(cells)), None)
    if header is None:
        raise source.error(None, f"no line at its top names the columns {', '.join(_COLUMNS)}")
    for line, cells in (row for row in rows if "".join(row[1]).strip() and not _is_header(row[1])):
        named = dict(zip_longest(header, cells, fillvalue=""))
        treebank, split, use = (named[name].strip() for name in _COLUMNS)
        if use.lower() not in _USES:
            raise source.error(line, f"the column use has {excerpt(use)}; write one of {', '.join(_USES)}")
        if use.lower() == "ship":
            if not (files := sorted((manifest.parent / treebank).glob(f"*-ud-{split.lower()}.conllu*"))):
                raise source.error(line, f"there is no file {treebank}/*-ud-{split}.conllu")
            found.append(files[0])
    if not found:
        raise source.error(None, "no row has `ship` in the column use, so there is nothing to train on")
    return found


def _names(cells: Sequence[object]) -> list[str]:
    return [str(cell).strip().lower() for cell in cells]


def _is_header(cells: Sequence[object]) -> bool:
    return set(_COLUMNS) <= set(_names(cells))
