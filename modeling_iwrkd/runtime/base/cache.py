"""The cache's place on disk."""

from __future__ import annotations

import os
from pathlib import Path


def cache_folder(kind: str) -> Path:
    """Where things of one kind are kept that can be made again: under `IWRKD_CACHE`, or the user's cache."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "iwrkd"
    return Path(os.environ.get("IWRKD_CACHE") or home) / kind
