"""Tells a table by its name."""

from __future__ import annotations

import os
from pathlib import Path

_KINDS = {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx", ".parquet": "parquet", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def table_kind(path: str | os.PathLike[str] | None) -> str | None:
    """`csv`, `tsv`, `xlsx`, `parquet` or `jsonl`, by the ending before any `.gz`. None for any other name."""
    return _KINDS.get(Path(str(path).lower().removesuffix(".gz")).suffix)
