"""Digests of files and checkpoints, found without loading a model."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from ..formats.outputs import whole_file
from ..runtime.base.cache import cache_folder
from ..runtime.base.errors import InputError
from .companions import checkpoint_file

_LARGE = 4_000_000
_DECIDING = ("config.json", "*.safetensors", "tokenizer.json", "tokenizer_config.json")


def file_digest(path: Path, *, remember: bool = True) -> str:
    """SHA-256 of the content. That of a large file is remembered until the file is touched."""
    status, note = path.stat(), None
    if remember and status.st_size > _LARGE:
        identity = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        note = cache_folder("digests") / hashlib.sha256(os.fsencode(identity)).hexdigest()[:32]
        with suppress(OSError, ValueError):
            if len(known := note.read_text(encoding="ascii")) == 64:
                return known
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if note is not None:
        with suppress(InputError), whole_file(note) as file:
            file.write(digest.encode())
    return digest


def checkpoint_digest(location: str) -> str:
    """Of the files in a folder that decide its trees, or of the commit that a Hub id stands for."""
    if os.path.isdir(location):
        files = sorted(path for pattern in _DECIDING for path in Path(location).glob(pattern))
        identity = " ".join(f"{path.name} {file_digest(path)}" for path in files)
    else:
        identity = f"{location} {checkpoint_file(location, 'config.json').parent.name}"
    return hashlib.sha256(identity.encode()).hexdigest()
