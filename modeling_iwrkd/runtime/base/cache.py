"""The cache's place on disk, and the digests that it remembers."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

_LARGE = 4_000_000


def cache_folder(kind: str) -> Path:
    """Where things of one kind are kept that can be made again: under `IWRKD_CACHE`, or the user's cache."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "iwrkd"
    return Path(os.environ.get("IWRKD_CACHE") or home) / kind


def file_digest(path: Path, *, remember: bool = True) -> str:
    """SHA-256 of the content. That of a large file is remembered until the file is touched."""
    status, note = path.stat(), None
    if remember and status.st_size > _LARGE:
        identity = f"{path.resolve()} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with suppress(OSError, ValueError, RuntimeError):  # the last, for a user without a home folder
            note = cache_folder("digests") / hashlib.sha256(os.fsencode(identity)).hexdigest()[:32]
            if len(known := note.read_text(encoding="ascii")) == 64:  # or else it was not written to its end
                return known
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if note is not None:
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(digest, encoding="ascii")
    return digest
