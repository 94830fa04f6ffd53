"""From a file or standard input to numbered lines of text, whatever its compression, encoding and line ends."""

from __future__ import annotations

import codecs
import gzip
import io
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import cast

from ..runtime.base.errors import InputError

MAX_LINE = 5_000_000
"""Characters in a line, after decompression. No more than this is ever held of a longer one."""

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a Word file, a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a Word file or a workbook",
    b"{\\rt": "an RTF file, as Word writes it",
    b"%PDF": "a PDF",
    b"\xfd7zX": "xz-compressed",
    b"PAR1": "a Parquet file without the ending .parquet",
    b"\x89PNG": "a picture",
}
_UNDECODED = re.compile("[\x00\ud800-\udfff]")

logger = logging.getLogger(__name__)
codecs.register_error("iwrkd-mark", lambda error: ("\udcff", error.end))


class Source:
    """The name of an input, for its errors and for its repairs, each kind of which is reported once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._reported: set[str] = set()

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(self.name, line, cause)

    def note(self, line: int, repair: str) -> None:
        if repair not in self._reported:
            self._reported.add(repair)
            logger.warning("%s:%d: %s", self.name, line, repair)


def source_of(path: str | os.PathLike[str]) -> Source:
    return Source("<stdin>" if str(path) == "-" else str(path))


def read_lines(path: str | os.PathLike[str], source: Source) -> Iterator[tuple[int, str]]:
    """The lines of a file, or of standard input for `-`, numbered from 1 and without their ends.

    Only LF, CRLF and CR end a line: U+2028 and its kin may be part of a word.
    """
    number = 0
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if str(path) == "-" else stack.enter_context(open(path, "rb"))
            text, encoding = _decoded(cast(io.BufferedIOBase, raw), source)
            while line := text.readline(MAX_LINE + 2):
                number += 1
                yield number, _cleaned(line, number, source, encoding)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise source.error(number + 1, f"the gzip data is cut off or damaged ({error}); fetch it again") from None
        except OSError as error:
            raise source.error(None, f"cannot be read: {error.strerror or error}") from None


class _Rewound(io.RawIOBase):
    """A stream whose first bytes were read and are given again. A pipe cannot seek."""

    def __init__(self, start: bytes, rest: io.BufferedIOBase) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._start[: len(buffer)] or self._rest.read1(len(buffer))
        self._start = self._start[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)


def _decoded(raw: io.BufferedIOBase, source: Source) -> tuple[io.TextIOWrapper, str]:
    start = raw.read(4)
    stream = raw
    if start.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=io.BufferedReader(_Rewound(start, raw)))
        start = stream.read(4)
    if start in _NOT_TEXT:
        raise source.error(1, f"this is {_NOT_TEXT[start]}, not text; save it as plain text in UTF-8, or unpack it")
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if start.startswith(mark)), "UTF-8")
    if encoding == "UTF-8" and len(start) == 4:  # UTF-16 without a mark: every other byte of ASCII is zero
        zeros = [byte == 0 for byte in start]
        encoding = {(0, 1, 0, 1): "UTF-16-LE", (1, 0, 1, 0): "UTF-16-BE"}.get(tuple(zeros), encoding)  # type: ignore[arg-type]
    if encoding != "UTF-8":
        source.note(1, f"read as {encoding}; output is UTF-8")
    return io.TextIOWrapper(io.BufferedReader(_Rewound(start, stream)), encoding, "iwrkd-mark", newline=""), encoding


def _cleaned(line: str, number: int, source: Source, encoding: str) -> str:
    if line.endswith(("\r\n", "\r")):
        source.note(number, "line ends are CRLF or CR; output has LF")
    line = line.rstrip("\r\n")
    if len(line) > MAX_LINE:
        raise source.error(number, f"the line is longer than the limit of {MAX_LINE:,} characters; break it up")
    if found := _UNDECODED.search(line):
        fault = "holds a zero byte" if found[0] == "\0" else f"is not valid {encoding}"
        raise source.error(number, f"the line {fault}, so its encoding is unknown; save the file as UTF-8")
    if line.startswith("\ufeff"):
        source.note(number, "dropped a byte order mark")
        return line.lstrip("\ufeff")
    return line
