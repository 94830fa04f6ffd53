"""Sentences as the rows of a table of words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa

from ...runtime.trees.document import TABLE_COLUMNS
from ..conllu.sentence import DEPS, FEATS, FORM, ID, LEMMA, MISC, TAG, XPOS, Sentence
from .comments import cell_of, text_of

MAX_COLUMNS = 1000

_OPTIONAL = ("xpos", "deps", "gloss", "misc")
_NUMBERS = dict.fromkeys(("sentence", "id", "head", "start", "end"), pa.int64()) | {"confidence": pa.float64()}
_TYPES = {type(None): pa.null(), str: pa.string(), bool: pa.bool_(), float: pa.float64()}
_HAS_A_COLUMN = re.compile(r"(?:SpaceAfter|TokenRange|Confidence|Gloss)=|_$")
_RANGE = re.compile(r"(?:^|\|)TokenRange=([0-9]{1,15}):([0-9]{1,15})(?:\||$)")
_COMMENT_KEY = re.compile(r"(?!(?:text|sent_id|iwrkd_\w+|global\..*)$)[^\W\d][\w.:\[\]-]{0,39}")

Key = tuple[str, str]
"""Whose a column is, and its name there: `cell` for a table's, `ours`, or `comment` for a sentence's."""


class Block(NamedTuple):
    """The rows of one sentence: the cells that they share, and each word's own."""

    shared: dict[Key, object]
    words: list[tuple[object, ...]]


class WordTable:
    """Learns its columns from the sentences that pass through `blocks`. Only after that can it give `rows`.

    A column whose values are of several kinds, such as 12 and 007, is text.
    """

    def __init__(self) -> None:
        self._types: dict[Key, pa.DataType | None] = {}
        self._filled: set[int] = set()
        self._inexact: set[Key] = set()

    def blocks(self, sentences: Iterable[Sentence]) -> Iterator[Block]:
        document: dict[Key, object] = {}
        for number, sentence in enumerate((sentence for sentence in sentences if sentence.rows), 1):
            own: dict[Key, object] = {}
            comments = [[part.strip() for part in comment[1:].partition("=")] for comment in sentence.comments]
            for key, _, text in comments:
                if key in ("newdoc", "newdoc id"):
                    document = {("ours", "doc_id"): text} if text else {}
            for key, equals, text in comments:
                if cell := cell_of(key, text):
                    document = document | {("cell", cell[0]): cell[1]}
                    self._note(("cell", cell[0]), cell[1])
                elif equals and _COMMENT_KEY.fullmatch(key):
                    own.setdefault(("comment", key), text)
                elif key == "sent_id":
                    own["ours", key] = text
            for name in (*own, *document):
                self._types.setdefault(name, pa.string())
            if len(self._types) > MAX_COLUMNS:
                raise sentence.error(1, f"the comments make more than the limit of {MAX_COLUMNS:,} columns")
            words = list(_words(sentence, number))
            self._filled |= {at for at in range(-len(_OPTIONAL), 0) if any(word[at] for word in words)}
            yield Block(document | own, words)

    @property
    def schema(self) -> pa.Schema:
        """A table's own columns come first and keep their names. Ours get `iwrkd_` before a name that is taken."""
        before, places, after = self._layout()
        own = [(*TABLE_COLUMNS, *_OPTIONAL)[place] for place in places]
        fields = [(key[1], self._type(key)) for key in before]
        fields += [(name, _NUMBERS.get(name, pa.string())) for name in own] + [(key[1], pa.string()) for key in after]
        named: dict[str, pa.DataType] = {}
        for name, kind in fields:
            while name in named:
                name = f"iwrkd_{name}"
            named[name] = kind
        return pa.schema(named.items())

    def rows(self, blocks: Iterable[Block]) -> Iterator[tuple[object, ...]]:
        before, places, after = self._layout()
        is_text = {key for key in before if self._type(key) == pa.string()}
        for shared, words in blocks:
            cells = [(key in is_text, shared.get(key)) for key in before]
            start = [text_of(cell) if as_text and cell is not None else cell for as_text, cell in cells]
            end = [shared.get(key) for key in after]
            yield from ((*start, *map(word.__getitem__, places), *end) for word in words)

    def batch(self, rows: list[tuple[object, ...]]) -> pa.Table:
        schema = self.schema
        columns = zip(*rows, strict=True) if rows else [()] * len(schema)
        return pa.table(
            [pa.array(cells, part.type) for cells, part in zip(columns, schema, strict=True)], schema=schema
        )

    def _layout(self) -> tuple[list[Key], list[int], list[Key]]:
        """The shared columns before a word's own, the places of those in a `Block`, and the shared ones after them."""
        before = [key for key in self._types if key[0] == "cell"]
        ours = [("ours", "doc_id")] * (("cell", "doc_id") not in self._types) + [("ours", "sent_id")]
        before += [key for key in ours if key in self._types]
        places = [*range(len(TABLE_COLUMNS)), *sorted(self._filled)]
        return before, places, [key for key in self._types if key[0] == "comment"]

    def _type(self, key: Key) -> pa.DataType:
        kind = self._types[key]
        is_text = kind is None or kind == pa.null() or (kind == pa.float64() and key in self._inexact)
        return pa.string() if is_text or "struct<>" in str(kind) else kind

    def _note(self, key: Key, value: Any) -> None:
        if isinstance(value, int) and abs(value) > 2**53:
            self._inexact.add(key)
        known, self._types[key] = self._types.get(key, pa.null()), None
        if known is not None:
            with suppress(pa.ArrowException, OverflowError):
                kind = _TYPES.get(type(value)) or pa.scalar(value).type
                if kind != known:
                    both = [pa.schema([("cell", one)]) for one in (known, kind)]
                    kind = pa.unify_schemas(both, promote_options="permissive").types[0]
                self._types[key] = kind


def _words(sentence: Sentence, number: int) -> Iterator[tuple[object, ...]]:
    """The cells of `TABLE_COLUMNS` and `_OPTIONAL`. Empty nodes are no words, and have no row."""
    rows, covered = sentence.word_rows, 0
    tokens = {int(row[ID].partition("-")[0]): row for row in sentence.rows if "-" in row[ID]}
    columns = zip(rows, sentence.heads(), sentence.relations(), sentence.confidences(), strict=True)
    for word, (row, head, relation, confidence) in enumerate(columns, 1):
        if head is not None and not 0 <= head <= len(rows):
            raise sentence.error(word, f"HEAD is {head} in a sentence of {len(rows)} words; correct it")
        if word > covered:
            token = tokens.get(word, row)
            covered, span = int(token[ID].rpartition("-")[2]), _RANGE.search(token[MISC])
        above = (rows[head - 1][FORM], rows[head - 1][LEMMA], rows[head - 1][TAG]) if head else (None,) * 3
        entries = row[MISC].split("|")
        gloss = next((entry[6:] for entry in entries if entry.startswith("Gloss=")), None)
        misc = "|".join(entry for entry in entries if not _HAS_A_COLUMN.match(entry))
        yield (
            number, word, row[FORM], row[LEMMA], row[TAG], row[FEATS], head, relation or "_", confidence, token[FORM],
            *((int(span[1]), int(span[2])) if span else (None, None)), *above,
            *(None if row[column] == "_" else row[column] for column in (XPOS, DEPS)), gloss, misc or None,
        )  # fmt: skip
