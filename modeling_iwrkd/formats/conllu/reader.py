"""The one reader of CoNLL-U. `docs/formats.md` says what it repairs and what it refuses."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ...runtime.inputs.subwords import MAX_WORDS
from ..lines import Source, read_lines, source_of
from .line_repair import ROW_ID, CellReader, unglued, unquoted
from .sentence import ID, STANDARD, Sentence

MAX_SENTENCE_CHARACTERS = 20_000_000


def read_conllu(path: str | os.PathLike[str]) -> list[Sentence]:
    """The sentences of a file, or of standard input for `-`."""
    source = source_of(path)
    return [sentence for sentence in conllu_sentences(read_lines(path, source), source) if sentence.rows]


def conllu_sentences(lines: Iterable[tuple[int, str]], source: Source) -> Iterator[Sentence]:
    """The sentences in numbered lines, one by one.

    A sentence starts where the IDs start again. That is the only sign that survives both stray and missing blank lines.
    """
    reader = CellReader(source)
    sentence = Sentence(source.name, [], [], [])
    comments: list[str] = []
    words = size = blanks = number = 0
    for number, whole_line in lines:
        size += len(whole_line) + 1
        if size > MAX_SENTENCE_CHARACTERS:
            raise source.error(number, f"the sentence is past the limit of {MAX_SENTENCE_CHARACTERS:,} characters")
        for line in unglued(whole_line) if reader.columns == STANDARD else [whole_line]:
            if reader.is_blank(number, line):
                blanks += 1
                if blanks > 1 or comments or not sentence.rows:
                    source.note(number, "dropped stray blank lines")
                continue
            if (comment := reader.comment(number, line)) is not None:
                comments.append(comment)
                continue
            cells = reader.cells(number, line)
            first, kind, last = ROW_ID.fullmatch(unquoted(cells[ID])).groups()  # type: ignore[union-attr]
            words_before = int(first) if kind == "." else int(first) - 1
            if words_before == 0 and words:
                if not blanks:
                    source.note(number, "added missing blank lines between sentences")
                yield _finished(sentence, reader)
                sentence, words, size = Sentence(source.name, [], [], []), 0, 0
            elif words_before != words or (kind == "-" and int(last) <= int(first)):
                cause = f"the ID is {cells[ID]} where word {words + 1} is due; number each sentence's words from 1"
                raise source.error(number, cause)
            elif sentence.rows and (blanks or comments):
                if any(comment[1:].lstrip().startswith(("sent_id", "text ", "text=")) for comment in comments):
                    raise source.error(number, f"a new sentence starts with ID {cells[ID]}; number its words from 1")
                source.note(number, "moved comments to the top of their sentence" if comments else _STRAY_INSIDE)
            words += kind is None
            if words > MAX_WORDS:
                cause = f"the sentence that starts here has more words than the limit of {MAX_WORDS:,}; split it"
                raise source.error(sentence.lines[0], cause)
            sentence.comments += comments
            sentence.columns = reader.columns
            sentence.rows.append(cells)
            sentence.lines.append(number)
            comments, blanks = [], 0
    if sentence.rows:
        if not blanks:
            source.note(number, "added the blank line that ends the last sentence")
        yield _finished(sentence, reader)
    if comments:
        yield Sentence(source.name, comments, [], [], columns=reader.columns)


_STRAY_INSIDE = "dropped blank lines inside a sentence"


def _finished(sentence: Sentence, reader: CellReader) -> Sentence:
    reader.finish(sentence.rows, sentence.lines, sentence.comment("text"))
    words = len(sentence.words)
    for row, line in zip(sentence.rows, sentence.lines, strict=True):
        if not words or ("-" in row[ID] and int(row[ID].partition("-")[2]) > words):
            raise reader.source.error(line, f"the words that go with {row[ID]} are missing; is the file cut off?")
    return sentence
