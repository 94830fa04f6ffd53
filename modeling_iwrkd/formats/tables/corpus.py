"""Saved CoNLL-U in Python."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ..conllu.reader import read_conllu as read_sentences
from ..conllu.sentence import Sentence
from .words import WordTable

if TYPE_CHECKING:
    import pandas


class Corpus(list[Sentence]):
    """The sentences of a CoNLL-U file."""

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each word, as `iwrkd table` writes it."""
        import pandas

        table = WordTable()
        words = table.batch(list(table.rows(list(table.blocks(self)))))
        frame = words.to_pandas()
        for name, cells in zip(words.column_names, words.columns, strict=True):
            if cells.type == "int64" and cells.null_count:  # as floats, long ids would lose digits
                frame[name] = pandas.array(cells.to_pylist(), dtype="Int64")
        return frame


def read_conllu(path: str | os.PathLike[str]) -> Corpus:
    """The sentences of a CoNLL-U file, which may be compressed with gzip. `to_pandas()` makes them a table of words."""
    return Corpus(read_sentences(path))
