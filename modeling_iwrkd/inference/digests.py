"""A checkpoint's digest, found without loading its model."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from ..runtime.base.cache import file_digest
from .companions import checkpoint_file

_DECIDING = ("config.json", "*.safetensors", "tokenizer.json", "tokenizer_config.json")


def checkpoint_digest(location: str) -> str:
    """Of the files in a folder that decide its trees, or of the commit that a Hub id stands for."""
    if os.path.isdir(location):
        files = sorted(path for pattern in _DECIDING for path in Path(location).glob(pattern))
        identity = " ".join(f"{path.name} {file_digest(path)}" for path in files)
    else:
        identity = f"{location} {checkpoint_file(location, 'config.json').parent.name}"
    return hashlib.sha256(identity.encode()).hexdigest()
