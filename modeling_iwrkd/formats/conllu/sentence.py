"""A sentence that keeps its CoNLL-U lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...runtime.base.errors import InputError, excerpt
from ...runtime.base.labels import ROOT, UPOS, canonical_upos
from ...runtime.trees.spanning import tree_fault

ID, FORM, LEMMA, TAG, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

_HEAD = re.compile(r"-?[0-9]{1,9}")
_CONFIDENCE = "Confidence="


@dataclass
class Sentence:
    """Comments and rows as they came, so that writing them gives the input back.

    A column is interpreted only when it is asked for: parsing never trips over stale heads, and a target text's trees
    are never read. Comments at the very end of a file make a sentence without rows.

    Attributes:
        source: The file's name.
        rows: Ten cells each: words, multiword tokens and empty nodes. Further columns of CoNLL-U Plus follow them.
        lines: The line of each row.
        from_text: Whether it was made from another format than CoNLL-U, so that parsing fills every column.
        columns: The names of the file's columns, in its own order.
        language: Its own language, where the input names one for each text.
        is_settled: Whether the next parse only fills its gaps, and keeps even its guesses and unrecorded arcs.
    """

    source: str
    comments: list[str]
    rows: list[list[str]]
    lines: list[int]
    from_text: bool = False
    columns: tuple[str, ...] = STANDARD
    language: str | None = None
    is_settled: bool = False

    @classmethod
    def from_words(
        cls, words: Sequence[str], *, source: str, line: int, comments: list[str], misc: Sequence[str] | None = None
    ) -> Sentence:
        cells = zip(words, misc or ["_"] * len(words), strict=True)
        rows = [[str(number), word, *"_" * 7, extra] for number, (word, extra) in enumerate(cells, 1)]
        return cls(source, comments, rows, [line] * len(rows))

    @cached_property
    def word_rows(self) -> list[list[str]]:
        return [row for row in self.rows if row[ID].isdigit()]

    @cached_property
    def words(self) -> list[str]:
        return [row[FORM] for row in self.word_rows]

    def comment(self, key: str) -> str | None:
        """The value of the first comment `# key = value`."""
        for comment in self.comments:
            name, equals, value = comment[1:].partition("=")
            if equals and name.strip() == key:
                return value.strip()
        return None

    def error(self, word: int, cause: str) -> InputError:
        """An error at the line of the 1-based `word`."""
        lines = [line for line, row in zip(self.lines, self.rows, strict=True) if row[ID].isdigit()]
        return InputError(self.source, lines[word - 1], cause)

    def upos(self) -> list[str | None]:
        """The tags as UD v2 spells them, and None for `_`."""
        tags = []
        for word, row in enumerate(self.word_rows, 1):
            try:
                tags.append(canonical_upos(row[TAG]))
            except KeyError:
                advice = "correct it, or write _ for the model to tag it (parse --retag replaces every tag)"
                cause = f"{excerpt(row[TAG])} is not a UPOS tag ({' '.join(UPOS)}); {advice}"
                raise self.error(word, cause) from None
        return tags

    def lemmas(self) -> list[str | None]:
        """The lemmas, and None for `_`."""
        return [None if row[LEMMA] == "_" else row[LEMMA] for row in self.word_rows]

    def features(self) -> list[str | None]:
        """Each word's FEATS as it is written, and None for `_`."""
        return [None if row[FEATS] == "_" else row[FEATS] for row in self.word_rows]

    def heads(self) -> list[int | None]:
        """The heads, and None for `_`. They need not form a tree."""
        for word, row in enumerate(self.word_rows, 1):
            if row[HEAD] != "_" and not _HEAD.fullmatch(row[HEAD]):
                raise self.error(word, f"HEAD is {excerpt(row[HEAD])}; write a word's number, or 0 for the root")
        return [None if row[HEAD] == "_" else int(row[HEAD]) for row in self.word_rows]

    def relations(self) -> list[str | None]:
        """The relations, and None for `_`. One in capitals, such as `ROOT`, is read in small letters."""
        names = (row[DEPREL] for row in self.word_rows)
        return [None if name == "_" else name.lower() if name.isupper() else name for name in names]

    def misc(self, key: str) -> list[str | None]:
        """For each word, the value of the first entry `key=value` in MISC."""
        found = (re.search(rf"(?:^|\|){re.escape(key)}=([^|]*)", row[MISC]) for row in self.word_rows)
        return [match[1] if match else None for match in found]

    def multiword_tokens(self) -> list[tuple[int, int, str]]:
        """The first and the last word of each, and its form."""
        ranges = ((row[ID].partition("-"), row[FORM]) for row in self.rows)
        return [(int(first), int(last), form) for (first, dash, last), form in ranges if dash]

    def confidences(self) -> list[float | None]:
        """What `parse --confidence` wrote to MISC."""
        found = (re.search(rf"(?:^|\|){_CONFIDENCE}(\d+(?:\.\d+)?)(?:\||$)", row[MISC]) for row in self.word_rows)
        return [float(match[1]) if match else None for match in found]

    def checked_arcs(self, *, partial: bool = False) -> tuple[list[int | None], list[str | None]]:
        """Heads and relations that make a tree or, if `partial`, that some tree has. Else an error with the line."""
        heads, relations = self.heads(), self.relations()
        if not partial:
            for word, (head, relation) in enumerate(zip(heads, relations, strict=True), 1):
                if head is None or relation is None:
                    column = "HEAD" if head is None else "DEPREL"
                    raise self.error(word, f"{column} is missing; training and scoring need whole trees")
        if fault := tree_fault(heads, relations if partial else None):
            raise self.error(fault[0], f"{fault[1]}; correct the annotation")
        return heads, relations

    def text_row(self) -> dict[str, Any]:
        """Words and tags alone, which is all that is read of a target language."""
        return {"words": self.words, "upos": self.upos()}

    def tree_row(self, *, partial: bool = False) -> dict[str, Any]:
        """A checked row for training. The root's relation is `root`, whatever the treebank calls it."""
        heads, relations = self.checked_arcs(partial=partial)
        heads = [0 if head is None and name == ROOT else head for head, name in zip(heads, relations, strict=True)]
        relations = [ROOT if head == 0 else name for head, name in zip(heads, relations, strict=True)]
        return self.text_row() | {"heads": heads, "relations": relations}

    def with_columns(self, wanted: Iterable[int]) -> Sentence:
        """The sentence with those of the `wanted` columns that its CoNLL-U Plus file lacks, after the file's own."""
        columns = (*self.columns, *(STANDARD[column] for column in wanted if STANDARD[column] not in self.columns))
        if columns == self.columns:
            return self
        comments = [_columns_comment(columns) if _declares_columns(line) else line for line in self.comments]
        return replace(self, columns=columns, comments=comments)

    def to_conllu(self) -> str:
        """The lines, and the blank one that ends a sentence."""
        rows = self.rows
        if self.columns != STANDARD:
            held = [*STANDARD, *(name for name in self.columns if name not in STANDARD)]
            places = [held.index(name) for name in self.columns]
            rows = [[row[place] for place in places] for row in rows]
        return "\n".join([*self.comments, *map("\t".join, rows)]) + ("\n\n" if rows else "\n")


def conllu_bytes(sentences: Sequence[Sentence]) -> bytes:
    """A file of sentences that were picked out of another. If that was CoNLL-U Plus, its first line says so again."""
    texts = [replace(s, comments=[c for c in s.comments if not _declares_columns(c)]).to_conllu() for s in sentences]
    is_plus = sentences and sentences[0].columns != STANDARD
    return "".join([f"{_columns_comment(sentences[0].columns)}\n" if is_plus else "", *texts]).encode()


def with_same_columns(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """The sentences, if one file can hold them all. Only the first may declare the columns."""
    columns = None
    for sentence in sentences:
        if columns is None:
            columns = sentence.columns
        elif sentence.columns != columns:
            cause = "has other columns than the input before it; parse it alone, or name a folder with --output"
            raise InputError(sentence.source, next(iter(sentence.lines), None), cause)
        elif columns != STANDARD:
            sentence = replace(sentence, comments=[line for line in sentence.comments if not _declares_columns(line)])
        yield sentence


def _columns_comment(columns: Sequence[str]) -> str:
    return f"# global.columns = {' '.join(columns)}"


def _declares_columns(comment: str) -> bool:
    return comment[1:].partition("=")[0].strip() == "global.columns"
