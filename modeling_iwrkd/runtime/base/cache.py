"""The cache's place on disk, how a file gets there, and the digests that it remembers."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_LARGE = 4_000_000


def cache_folder(kind: str) -> Path:
    """Where things of one kind are kept that can be made again: under `IWRKD_CACHE`, or the user's cache."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "iwrkd"
    return Path(os.environ.get("IWRKD_CACHE") or home) / kind


def keep(kind: str, name: str, write: Callable[[Path], object]) -> None:
    """Has `write` fill a file of the cache, which appears whole. If the cache cannot be written, nothing is kept."""
    with suppress(OSError, RuntimeError):  # the last, for a user without a home folder
        path = cache_folder(kind) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            write(draft := Path(folder, path.name))
            draft.replace(path)


def file_digest(path: Path, *, remember: bool = True) -> str:
    """SHA-256 of the content. That of a large file is remembered until the file is touched."""
    status, note = path.stat(), ""
    if remember and status.st_size > _LARGE:
        identity = f"{path.resolve()} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        note = hashlib.sha256(os.fsencode(identity)).hexdigest()[:32]
        with suppress(OSError, ValueError, RuntimeError):
            if len(known := (cache_folder("digests") / note).read_text(encoding="ascii")) == 64:
                return known
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if note:
        keep("digests", note, lambda draft: draft.write_text(digest, encoding="ascii"))
    return digest
