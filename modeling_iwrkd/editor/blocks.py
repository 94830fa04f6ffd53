"""A CoNLL-U file as one block of bytes for each sentence, so that what is not edited is written back as it came."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..formats.conllu.drafts import in_context
from ..formats.conllu.line_repair import unglued
from ..formats.conllu.origins import records
from ..formats.conllu.reader import conllu_sentences
from ..formats.conllu.sentence import STANDARD, Sentence
from ..formats.lines import Source
from ..runtime.base.errors import InputError, IWRKDError

_MARK = "\ufeff".encode()


class Block(NamedTuple):
    """A sentence, and its bytes up to the start of the next."""

    sentence: Sentence
    raw: bytes


@dataclass(frozen=True)
class Frame:
    """What a file has beside its blocks.

    Attributes:
        opening: A byte order mark.
        closing: Comments after the last sentence.
        padding: Line ends that the last block was given, and that the file lacks.
    """

    opening: bytes = b""
    closing: bytes = b""
    padding: bytes = b""
    newline: bytes = b"\n"

    def around(self, blocks: Sequence[bytes]) -> bytes:
        return b"".join([self.opening, *blocks, self.closing]).removesuffix(self.padding)


class _Quiet(Source):
    """The reader's repairs are not made to the file, so there is none to report."""

    def note(self, line: int, repair: str) -> None:
        pass


def read_blocks(data: bytes, name: str) -> tuple[Frame, list[Block]]:
    opening = _MARK if data.startswith(_MARK) else b""
    lines, source = data.removeprefix(opening).splitlines(keepends=True), _Quiet(name)
    blocks, start = [], 0
    for sentence in in_context(conllu_sentences(_decoded(lines, source), source), keep_arcs=True):
        if not sentence.rows:
            continue
        end = sentence.lines[-1]
        if lacking := [column for column in STANDARD if column not in sentence.columns]:
            cause = f"global.columns lacks {lacking[0]}, and the editor needs the ten columns of CoNLL-U; add it"
            raise source.error(1, cause)
        if sentence.columns == STANDARD and len(list(unglued(_text(lines[end - 1])))) > 1:
            raise source.error(end, "two files were joined in this line; put a blank line between them")
        while end < len(lines) and not lines[end].strip():
            end += 1
        blocks.append(Block(sentence, b"".join(lines[start:end])))
        start = end
    newline = (lines and _line_end(lines[0])) or b"\n"
    closing, padding = b"".join(lines[start:]), b""
    if blocks and not closing:
        padding = newline * ((not _line_end(lines[-1])) + bool(lines[-1].strip()))
        blocks[-1] = Block(blocks[-1].sentence, blocks[-1].raw + padding)
    return Frame(opening, closing, padding, newline), blocks


def new_blocks(sentences: Sequence[Sentence], old: Sequence[Block], newline: bytes) -> list[Block]:
    """`sentences` as blocks that take the place of the `old` ones. A line that says the same keeps its bytes."""
    kept = {line: raw for block in old for line, raw in _spellings(block)}
    ending = old[-1].raw[len(old[-1].raw.rstrip(b"\r\n")) :] if old else 2 * newline
    blocks = []
    for number, sentence in enumerate(sentences, 1):
        lines = sentence.to_conllu().split("\n")[:-2]
        end = ending if number == len(sentences) else 2 * newline
        # Old lines that the reader has to repair, such as those with a spreadsheet's quotes, may not mix with new ones.
        for spellings in (kept, {}):
            raw = b"".join(spellings.get(line) or line.encode() + newline for line in lines).rstrip(b"\r\n") + end
            if _reads_as(raw, sentence):
                as_read = replace(sentence, lines=[1] * len(sentence.rows), language=None)
                blocks.append(Block(replace(as_read, is_settled=not records(sentence)), raw))
                break
        else:
            raise IWRKDError("CoNLL-U cannot hold this change, so it was not made.")
    return blocks


def _spellings(block: Block) -> Iterator[tuple[str, bytes]]:
    """Each line as the writer would write it, and as the file has it."""
    raws = [raw for raw in block.raw.splitlines(keepends=True) if raw.strip()]
    comments = [raw for raw in raws if _text(raw).lstrip(' \t"').startswith("#")]
    yield from ((_text(raw).lstrip(" \t"), raw) for raw in comments)
    rows = replace(block.sentence, comments=[]).to_conllu().split("\n")
    yield from zip(rows, (raw for raw in raws if raw not in comments), strict=False)


def _reads_as(raw: bytes, sentence: Sentence) -> bool:
    source = _Quiet(sentence.source)
    heading = [f"# global.columns = {' '.join(sentence.columns)}"] * (sentence.columns != STANDARD)
    with suppress(InputError):
        found = conllu_sentences(enumerate([*heading, *map(_text, raw.splitlines())], 1), source)
        return [(one.comments, one.rows) for one in found] == [(heading + sentence.comments, sentence.rows)]
    return False


def _decoded(lines: Sequence[bytes], source: Source) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        try:
            yield number, _text(line)
        except UnicodeDecodeError:
            raise source.error(number, "the line is not valid UTF-8; save the file as plain text in UTF-8") from None


def _text(line: bytes) -> str:
    return line.decode().rstrip("\r\n").lstrip("\ufeff")


def _line_end(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]
