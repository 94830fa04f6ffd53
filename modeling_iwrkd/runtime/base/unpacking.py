"""Reads what a checkpoint stores compressed. Of the bundled files, the cache keeps it as it is used."""

from __future__ import annotations

import io
import mmap
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .cache import cache_folder, keep

_LAYOUT = 1
"""Raised when an array on a shelf changes its meaning."""


class Shelf(NamedTuple):
    """The cache's place for the arrays that are unpacked from the file with this digest. Without one, none is kept."""

    digest: str | None = None

    def array(self, name: str, dtype: str, size: int, unpack: Callable[[], np.ndarray]) -> np.ndarray:
        """The flat array that `unpack` gives. A later call maps it, read-only, and so processes share its memory."""
        if self.digest is None:
            return unpack()
        place = f"{_LAYOUT}-{self.digest}/{name}"
        with suppress(OSError, ValueError, RuntimeError), (cache_folder("unpacked") / place).open("rb") as file:
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), dtype, size)
        made = unpack()
        keep("unpacked", place, made.tofile)
        return made


NO_SHELF = Shelf()


class Archive:
    """A zip file in memory, or no bytes for one without members."""

    def __init__(self, content: bytes, shelf: Shelf) -> None:
        self._content, self._shelf = content, shelf

    @cached_property
    def names(self) -> list[str]:
        return self._opened.namelist() if self._content else []

    def read(self, name: str) -> bytes:
        size = self._opened.getinfo(name).file_size
        return self._shelf.array(name, "u1", size, lambda: np.frombuffer(self._opened.read(name), "u1")).tobytes()

    @cached_property
    def _opened(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self._content))


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    """Without dates, so that the same members give the same bytes."""
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)
    return written.getvalue()
