"""A table of texts as sentences. Each row is a document."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...runtime.base.errors import IWRKDError, excerpt
from ...runtime.base.languages import language_code
from ...runtime.segmentation.protocol import Segmenter
from ...runtime.segmentation.rules import RuleSegmenter
from ...runtime.trees.document import PARAGRAPH_END
from ..conllu.sentence import ID, MISC, Sentence
from ..lines import MAX_LINE, Source
from ..text_reader import segmented_sentence
from .comments import cell_comment, text_of
from .reading import Row, column_named, no_column, table_rows

NEW_DOCUMENT = "# newdoc"


def table_sentences(
    lines: Iterator[tuple[int, str]],
    source: Source,
    ids: Iterator[object],
    *,
    text_column: str | None = None,
    language_column: str | None = None,
    language: str | None = None,
    segmenter: Segmenter | None = None,
    letters: str = "",
) -> Iterator[Sentence]:
    """The sentences of each row's text. `TokenRange` in MISC has each token's offsets into its cell.

    Every sentence carries the row's other cells, so that it keeps them when it is picked out of its document.
    `language` is that of the rows whose own cell is empty.
    """
    wanted, segmenter, has_languages = text_column or "text", segmenter or RuleSegmenter(), False
    for number, row in enumerate(table_rows(lines, source, text_column=wanted), 1):
        text = _text(row, wanted, source)
        own = language_column and column_named(language_column, row.cells)
        if language_column and text and not (has_languages := has_languages or own is not None):
            raise no_column(source, row.line, language_column, row.cells, "--language-column")
        try:
            code = language_code((own and text_of(row.cells[own]).strip()) or language)
        except IWRKDError as error:
            raise source.error(row.line, str(error)) from None
        cells, end = list(_comments(row, source)), 0
        for tokens in segmenter.segment(text, language=code, letters=letters) if text.strip() else ():
            comments = [] if end else [f"{NEW_DOCUMENT} id = {_document_id(row, number, source)}"]
            if not end or PARAGRAPH_END.search(text, end, tokens[0].start):
                comments.append("# newpar")
            comments += [f"# sent_id = {next(ids)}", *cells]
            sentence = segmented_sentence(text, tokens, source=source.name, line=row.line, comments=comments)
            _add_ranges(sentence, ((token.start, token.end) for token in tokens))
            sentence.language, end = sentence.language or code, tokens[-1].end
            yield sentence


def in_own_documents(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """The sentences of several files, in which no document with a table's cells goes on into the next file."""
    described = None
    for sentence in sentences:
        if any(comment.startswith(NEW_DOCUMENT) for comment in sentence.comments):
            described = sentence.source if any(c.startswith("# meta::") for c in sentence.comments) else None
        elif described not in (None, sentence.source) and sentence.rows:
            sentence, described = replace(sentence, comments=[NEW_DOCUMENT, *sentence.comments]), None
        yield sentence


def _text(row: Row, wanted: str, source: Source) -> str:
    """Takes the text out of the row."""
    name = column_named(wanted, row.cells)
    cell = None if name is None else row.cells.pop(name)
    if isinstance(cell, list | dict | bytes):
        raise source.error(row.line, f"{excerpt(wanted)} holds {type(cell).__name__} data; choose a column of texts")
    if len(text := text_of(cell)) > MAX_LINE:
        raise source.error(row.line, f"the text is longer than the limit of {MAX_LINE:,} characters; break it up")
    return text


def _comments(row: Row, source: Source) -> Iterator[str]:
    for name, cell in row.cells.items():
        if isinstance(cell, bytes) or (isinstance(cell, dict) and isinstance(cell.get("bytes"), bytes)):
            raise source.error(row.line, f"the column {excerpt(name)} holds binary data; save the table without it")
        yield cell_comment(name, cell)


def _document_id(row: Row, number: int, source: Source) -> str:
    """The row's `doc_id` or `id`, or else as in `texts-3`."""
    names = filter(None, (column_named(name, row.cells) for name in ("doc_id", "id")))
    own = next(filter(None, (text_of(row.cells[name]).strip() for name in names)), None)
    stem = Path(source.name.removesuffix(".gz")).stem.strip("<>").encode(errors="replace").decode()
    return "_".join((own or f"{stem}-{number}").split())


def _add_ranges(sentence: Sentence, spans: Iterator[tuple[int, int]]) -> None:
    covered = 0
    for row in sentence.rows:
        if (last := int(row[ID].rpartition("-")[2])) > covered:
            entry = "TokenRange={}:{}".format(*next(spans))
            row[MISC], covered = entry if row[MISC] == "_" else f"{row[MISC]}|{entry}", last
