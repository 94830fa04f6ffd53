"""Output that appears whole or not at all."""

from __future__ import annotations

import gzip
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..runtime.base.errors import InputError

_MOST_LINKS = 8


@contextmanager
def whole_file(path: str | os.PathLike[str], *, draft: str | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only when the block ends well. So `path` may also be the input.

    `draft` marks the unfinished file, and those that a killed process has left with the same mark are removed.
    """
    target = Path(os.path.realpath(path))
    if target.is_dir() or names_a_folder(path):
        raise InputError(str(path), None, "names a folder; name a file to write")
    partial = target.with_name(f".partial-{draft + '-' if draft else ''}{secrets.token_hex(6)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for stale in target.parent.glob(f".partial-{draft}-*") if draft else ():
            stale.unlink(missing_ok=True)
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(str(path), None, f"cannot be written, and is left as it was: {error.strerror}") from None
    finally:
        if os.path.lexists(partial):
            partial.unlink()


@contextmanager
def opened_output(path: str | os.PathLike[str] | None, *, draft: str | None = None) -> Iterator[BinaryIO]:
    """Standard output for None or `-`, else a `whole_file`, compressed if its name ends in `.gz`."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif (descriptor := _descriptor_of(path)) is not None:
        with open(descriptor, "wb", closefd=False) as stream:  # opening its name again would undo the shell's >>
            yield stream
    elif os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):  # a pipe or a device
        with open(path, "wb") as device:
            yield device
    elif str(path).endswith(".gz"):
        with whole_file(path, draft=draft) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed:
            yield compressed  # type: ignore[misc]
    else:
        with whole_file(path, draft=draft) as file:
            yield file


def names_a_folder(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a folder, or is written as one."""
    return os.path.isdir(path) or str(path).endswith(("/", os.sep))


def is_stream(path: str | os.PathLike[str] | None) -> bool:
    """Whether `path` is standard output under any of its names, or another file that this process has open."""
    return path is None or str(path) == "-" or _descriptor_of(path) is not None


def _descriptor_of(path: str | os.PathLike[str]) -> int | None:
    """The open file that a name such as `/dev/stdout` or `/dev/fd/3`, or a link to one, stands for."""
    name = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        if found := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name):
            return int(found[1])
        if not os.path.islink(name):
            break
        name = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


def check_is_new(folder: Path) -> None:
    """Raises an error if writing a checkpoint to `folder` could overwrite anything."""
    if folder.exists() and (folder.is_file() or any(not e.name.startswith(".partial-") for e in folder.iterdir())):
        raise InputError(str(folder), None, "exists and is not empty; choose a new folder")
