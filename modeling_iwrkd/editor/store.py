"""The file that is being edited. Every change is saved whole or not at all, and never over another program's."""

from __future__ import annotations

import glob
import gzip
import logging
import os
import zlib
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ..formats.conllu.origins import is_checked
from ..formats.conllu.sentence import Sentence
from ..formats.outputs import whole_file
from ..runtime.base.errors import InputError, IWRKDError
from .blocks import Block, Frame, new_blocks, read_blocks
from .listing import searched_text, state_of

_PIECE = 1 << 16

logger = logging.getLogger(__name__)


class StaleError(IWRKDError):
    """A change was asked for in a sentence that is no longer as the person saw it."""

    def __init__(self) -> None:
        super().__init__("This sentence had just changed elsewhere, so that was not done. Here it is as it is now.")


@dataclass(frozen=True, eq=False)
class Entry:
    """One version of a sentence. A person's change gives it a new `key`, and new guesses do not."""

    key: int
    block: Block

    @property
    def sentence(self) -> Sentence:
        return self.block.sentence

    @cached_property
    def state(self) -> str:
        return state_of(self.sentence)

    @cached_property
    def checked_words(self) -> int:
        return len(self.sentence.words) if is_checked(self.sentence) else 0

    @cached_property
    def searched(self) -> str:
        return searched_text(self.sentence)


@contextmanager
def held_file(path: str | os.PathLike[str]) -> Iterator[None]:
    """Keeps a second editor from `path`. The system frees the lock however this process ends."""
    real = Path(os.path.realpath(path))
    if real.exists() and not (real.is_file() and os.access(real, os.W_OK)):
        raise InputError(str(path), None, "is not a file that can be written; edit a copy")
    lock = FileLock(real.with_name(f".{real.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(str(path), None, "is open in another iwrkd edit; use that one, or end it first") from None
    except OSError as error:
        raise InputError(str(path), None, f"its folder cannot be written: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


class Store:
    """The sentences of a file, which need not exist yet. It is not for several threads at once.

    Attributes:
        revision: Grows with every change to `entries`.
        fault: Why the file cannot be changed now, since another program has damaged or removed it.
        notices: What the person should be told of other programs' changes.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path, self.revision = Path(path), 0
        self.fault: str | None = None
        self.notices: list[str] = []
        self._keys = count(1)
        self._edited: set[int] = set()
        self._stamp, self._saved, self._rescued = stamp_of(self.path), self._read(), b""
        self._frame, blocks = self._blocks_in(self._saved or b"")
        self.entries = [Entry(next(self._keys), block) for block in blocks]

    def place_of(self, key: object) -> int | None:
        return next((place for place, entry in enumerate(self.entries) if entry.key == key), None)

    def entries_for(self, sentences: Sequence[Sentence], old: Sequence[Entry] = ()) -> list[Entry]:
        """New entries, with as much as can be kept of the `old` ones' bytes."""
        blocks = new_blocks(sentences, [entry.block for entry in old], self._frame.newline)
        return [Entry(next(self._keys), block) for block in blocks]

    def exchange(self, old: Sequence[Entry], new: Sequence[Entry]) -> int:
        """Saves `new` in place of the `old` entries, which must still follow each other, and gives their place."""
        place, keys = self.place_of(old[0].key), [entry.key for entry in old]
        if place is None or [entry.key for entry in self.entries[place : place + len(old)]] != keys:
            raise StaleError
        self.save([*self.entries[:place], *new, *self.entries[place + len(old) :]])
        self._edited.update(entry.key for entry in new)
        return place

    def append(self, sentences: Sequence[Sentence]) -> None:
        self.save([*self.entries, *self.entries_for(sentences)], replace(self._frame, padding=b""))

    def save(self, entries: list[Entry], frame: Frame | None = None) -> None:
        """Makes these the entries, once they are on the disk."""
        frame = frame or self._frame
        data = frame.around([entry.block.raw for entry in entries])
        data = gzip.compress(data, 1, mtime=0) if self.path.suffix == ".gz" else data
        with whole_file(self.path, draft=f"edit{zlib.crc32(os.fsencode(self.path.name)):x}") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # the slow part comes first, to leave no time between the check and the renaming
            if not self._is_as_saved():  # by content: a memory stick keeps times only to two seconds
                self._stamp = None
                self.catch_up()
                raise IWRKDError(self.fault) if self.fault else StaleError()
        self.entries, self._frame, self._saved, self._stamp = entries, frame, data, None
        self.revision += 1

    def catch_up(self) -> None:
        """Takes in what another program has written. If that replaces a change of ours, our file is kept beside it."""
        stamp = stamp_of(self.path)
        if stamp == self._stamp:
            return
        try:
            if not self._is_as_saved():
                self._adopt(self._read())
            self.fault = None
        except InputError as error:
            self.fault = f"Another program has changed the file, and nothing can be saved until it is mended. {error}"
            self._rescue()
        self._stamp = stamp

    def _adopt(self, data: bytes | None) -> None:
        if data is None:
            raise InputError(str(self.path), None, "is gone; put it back")
        frame, blocks = self._blocks_in(data)
        known: defaultdict[bytes, deque[Entry]] = defaultdict(deque)
        for entry in self.entries:
            known[entry.block.raw].append(entry)
        entries = [known[one.raw].popleft() if known[one.raw] else Entry(next(self._keys), one) for one in blocks]
        if len(entries) < len(self.entries) or any(e.key in self._edited for left in known.values() for e in left):
            self._rescue()
        self.entries, self._frame, self._saved = entries, frame, data
        self.revision += 1

    def _rescue(self) -> None:
        if not self._saved or self._saved == self._rescued:
            return
        copy = self.free_name("before", "".join(self.path.suffixes[-2 if self.path.suffix == ".gz" else -1 :]))
        with whole_file(copy) as file:
            file.write(self._saved)
        self._rescued = self._saved
        self.notices.append(f"Another program changed {self.path.name}. The file as it was before is in {copy}.")
        logger.warning("%s", self.notices[-1])

    @property
    def stem(self) -> str:
        """The file's name without `.conllu` or `.conllu.gz`."""
        return Path(self.path.name.removesuffix(".gz")).stem

    def free_name(self, kind: str, suffix: str = "") -> Path:
        """A path beside the file, such as `trees-model-2`, that nothing has yet."""
        paths = (self.path.with_name(f"{self.stem}-{kind}-{number}{suffix}") for number in count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def learned_models(self) -> list[Path]:
        """Those beside the file that "Learn" has made from it, the latest last."""
        found = self.path.parent.glob(f"{glob.escape(self.stem)}-model-[0-9]*/config.json")
        return [config.parent for config in sorted(found, key=os.path.getmtime)]

    def _blocks_in(self, data: bytes) -> tuple[Frame, list[Block]]:
        try:
            return read_blocks(gzip.decompress(data) if self.path.suffix == ".gz" else data, str(self.path))
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(str(self.path), None, f"the gzip data is cut off or damaged ({error})") from None

    def _is_as_saved(self) -> bool:
        if self._saved is None:
            return not self.path.exists()
        with suppress(OSError), self.path.open("rb") as file:
            starts = range(0, len(self._saved) + 1, _PIECE)
            return all(file.read(_PIECE) == self._saved[start : start + _PIECE] for start in starts)
        return False

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(str(self.path), None, f"cannot be read: {error.strerror}") from None


def stamp_of(path: Path) -> tuple[int, ...] | None:
    """What changes when a file does."""
    with suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
    return ()
