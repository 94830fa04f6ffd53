"""Output that appears whole or not at all, and never in the place of someone's work.

What a command wrote is remembered in the cache, by the digests of its path and of its content. Without that note, as on
another machine, a file counts as someone's work.
"""

from __future__ import annotations

import gzip
import hashlib
import os
import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ..runtime.base.cache import cache_folder
from ..runtime.base.errors import InputError

_MOST_LINKS = 8

Place = str | os.PathLike[str]


@contextmanager
def whole_file(
    path: Place, *, draft: str | None = None, before_replacing: Callable[[Path], None] | None = None
) -> Iterator[BinaryIO]:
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
        if before_replacing is not None:
            before_replacing(partial)
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(str(path), None, f"cannot be written, and is left as it was: {error.strerror}") from None
    finally:
        if os.path.lexists(partial):
            partial.unlink()


@contextmanager
def opened_output(
    path: Place | None,
    *,
    force: bool = False,
    inputs: Iterable[Place | None] = (),
    in_place: bool = False,
    draft: str | None = None,
) -> Iterator[BinaryIO]:
    """Standard output for None or `-`, else a `whole_file` that passes `check_replaceable`. `.gz` is compressed.

    With `in_place` the caller carries over all of a person's work in the file, which then goes on counting as theirs.
    """
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif (descriptor := _descriptor_of(path)) is not None:
        with open(descriptor, "wb", closefd=False) as stream:  # opening its name again would undo the shell's >>
            yield stream
    elif os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path):  # a pipe or a device
        with open(path, "wb") as device:
            yield device
    else:
        check_replaceable(path, force=force or in_place, inputs=inputs)
        stamp, stays_theirs = _stamp(path), in_place and not is_replaceable(path)

        def before_replacing(written: Path) -> None:
            if not force and _stamp(path) != stamp and (in_place or not is_replaceable(path)):
                raise InputError(str(path), None, "was changed while the command ran, and is left so; run it again")
            remember(path, None if stays_theirs else written)

        with whole_file(path, draft=draft, before_replacing=before_replacing) as file:
            if str(path).endswith(".gz"):
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed:
                    yield compressed  # type: ignore[misc]
            else:
                yield file


def check_replaceable(path: Place | None, *, force: bool = False, inputs: Iterable[Place | None] = ()) -> None:
    """Raises an error if writing `path` would destroy one of the `inputs`, or anything but our own unchanged output."""
    if force or path is None or is_stream(path) or not os.path.isfile(path):
        return
    advice = "name another output, or give --force to replace it"
    if is_among(path, inputs):
        raise InputError(str(path), None, f"is also an input, and would be lost; {advice}")
    if not is_replaceable(path):
        raise InputError(str(path), None, f"was not written by iwrkd or was changed since, and would be lost; {advice}")


def is_among(path: Place | None, others: Iterable[Place | None]) -> bool:
    """Whether one of `others` is the same file under any name."""
    files = (other for other in others if other is not None and os.path.exists(other))
    return path is not None and os.path.exists(path) and any(os.path.samefile(path, file) for file in files)


def is_replaceable(path: Place) -> bool:
    """Whether there is nothing at `path`, an empty file, or exactly what a command last wrote there."""
    try:
        return not os.path.getsize(path) or _note_of(path).read_bytes() == _digest(Path(path))
    except OSError:
        return not os.path.exists(path)


def remember(path: Place, written: Path | None) -> None:
    """Notes that a command puts the file or folder `written` at `path`. None forgets that any did."""
    with suppress(InputError, OSError):
        if written is None:
            _note_of(path).unlink()
        else:
            with whole_file(_note_of(path)) as note:
                note.write(_digest(written))


def _note_of(path: Place) -> Path:
    return cache_folder("outputs") / hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]


def _digest(path: Path) -> bytes:
    if path.is_dir():
        entries = sorted(os.fsencode(entry.name) + b"/" + _digest(entry) for entry in path.iterdir())
        return hashlib.sha256(b"/".join(entries)).hexdigest().encode()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _stamp(path: Place) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def names_a_folder(path: Place) -> bool:
    """Whether `path` is a folder, or is written as one."""
    return os.path.isdir(path) or str(path).endswith(("/", os.sep))


def is_stream(path: Place | None) -> bool:
    """Whether `path` is standard output under any of its names, or another file that this process has open."""
    return path is None or str(path) == "-" or _descriptor_of(path) is not None


def _descriptor_of(path: Place) -> int | None:
    """The open file that a name such as `/dev/stdout` or `/dev/fd/3`, or a link to one, stands for."""
    name = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        if found := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name):
            return int(found[1])
        if not os.path.islink(name):
            break
        name = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


@contextmanager
def renewed_folder(path: Place, *, inputs: Iterable[Place | None] = ()) -> Iterator[Path]:
    """Where to write a checkpoint that is to end up at `path`, which may hold our own unchanged one until then."""
    target = Path(os.path.realpath(path))
    is_alone = os.environ.get("WORLD_SIZE", "1") == "1"
    is_ours = is_alone and (target / "config.json").exists() and is_replaceable(target)
    if not is_ours or is_among(target, [*inputs, os.curdir]):
        check_is_new(Path(path))
        yield Path(path)
    else:
        with TemporaryDirectory(prefix=".partial-", dir=target.parent) as stage:
            yield Path(stage, "new", target.name)
            if not is_replaceable(target):
                raise InputError(str(path), None, "was changed while the command ran, and is left so; choose a new one")
            target.rename(Path(stage, "old"))
            Path(stage, "new", target.name).rename(target)
    if is_alone:
        remember(target, target)


def check_is_new(folder: Path) -> None:
    """Raises an error if writing a checkpoint to `folder` could overwrite anything."""
    if folder.exists() and (folder.is_file() or any(not e.name.startswith(".partial-") for e in folder.iterdir())):
        raise InputError(str(folder), None, "exists and is not empty; choose a new folder")
