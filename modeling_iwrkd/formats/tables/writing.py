"""Writes a table of words, in flat memory."""

from __future__ import annotations

import json
import os
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO

from ...runtime.base.errors import InputError
from ..conllu.reader import conllu_sentences
from ..conllu.sentence import Sentence
from ..lines import Source
from .comments import text_of
from .kinds import table_kind
from .workbooks import MAX_SHEET_WORDS, write_workbook

if TYPE_CHECKING:
    from .words import WordTable

_ROWS_AT_ONCE = 20_000

_FORMULA = re.compile(r"(?!(?:-+|\+|-?[0-9]+(?:[.,][0-9]+)*)\Z)\s*[-=+@＝＋－＠]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # some spreadsheets split at every kind of separator

Rows = Iterator[tuple[object, ...]]


def write_pieces(pieces: Iterable[bytes], output: BinaryIO, *, name: str | os.PathLike[str] | None) -> None:
    """Writes pieces of CoNLL-U as they come or, if `name` is that of a table, their words as one."""
    if table_kind(name):
        lines = (line for piece in pieces for line in piece.decode().split("\n")[:-1])
        return write_table(conllu_sentences(enumerate(lines, 1), Source(str(name))), output, name=name)
    for piece in pieces:
        output.write(piece)
        output.flush()


def write_table(sentences: Iterable[Sentence], output: BinaryIO, *, name: str | os.PathLike[str] | None) -> None:
    """A row for each word, in the format that `name` ends in, or else as TSV.

    The last sentence may still bring a new column, so the rows wait in a temporary file until then.
    """
    from .words import WordTable

    kind, table, blocks, words = table_kind(name), WordTable(), 0, 0
    with tempfile.TemporaryFile() as waiting:
        for block in table.blocks(sentences):
            blocks, words = blocks + 1, words + len(block.words)
            if kind == "xlsx" and words > MAX_SHEET_WORDS:
                cause = f"a sheet holds no more than {MAX_SHEET_WORDS:,} words; write .csv or .parquet"
                raise InputError(str(name), None, cause)
            pickle.dump(block, waiting)
        waiting.seek(0)
        names, rows = table.schema.names, table.rows(pickle.load(waiting) for _ in range(blocks))
        if kind == "parquet":
            _write_parquet(table, rows, output)
        elif kind == "xlsx":
            write_workbook(names, rows, output, str(name))
        elif kind == "jsonl":
            encode = json.JSONEncoder(ensure_ascii=False, default=text_of).encode
            output.writelines(f"{encode(dict(zip(names, row, strict=True)))}\n".encode() for row in rows)
        else:
            separator = "," if kind == "csv" else "\t"
            output.writelines(f"{separator.join(map(_delimited, row))}\n".encode() for row in chain([names], rows))


def _delimited(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it. A dash or a number needs none."""
    text = text_of(value)
    if isinstance(value, int | float):
        return text
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _write_parquet(table: WordTable, rows: Rows, output: BinaryIO) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(output, table.schema) as writer:
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(table.batch(some))
