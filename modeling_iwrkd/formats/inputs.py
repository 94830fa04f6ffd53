"""Any input that a command takes, as sentences."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from ..runtime.base.errors import IWRKDError
from ..runtime.base.languages import language_code
from ..runtime.lexicons.tag_map import TagMap
from ..runtime.segmentation.protocol import Segmenter, Token
from ..runtime.segmentation.rules import RuleSegmenter
from .conllu.reader import conllu_sentences
from .conllu.sentence import Sentence
from .field.reading import FIELD_FORMATS, check_size, field_utterances
from .format_guess import CONLLU_SUFFIXES, guessed_format, named_format
from .lines import Source, read_lines, source_of
from .text_reader import line_sentences, text_sentences, token_sentences

__all__ = ["CONLLU_SUFFIXES", "FORMATS", "InputOptions", "opened_input", "read_input", "sentences_of"]

FORMATS = ("auto", "conllu", "tokens", "lines", "text", *FIELD_FORMATS, "table")

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 100_000

Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class InputOptions:
    """How input is read. The fields are the flags of the same names, and a `segmenter` of None is the rules."""

    format: str = "auto"
    language: str | None = None
    tier: str | None = None
    tag_map: str | os.PathLike[str] | None = None
    segmenter: Segmenter | None = None
    letters: str = ""
    text_column: str | None = None
    language_column: str | None = None


def read_input(
    path: str | os.PathLike[str],
    *,
    format: str = "auto",
    language: str | None = None,
    ids: Iterator[object] | None = None,
    options: InputOptions | None = None,
) -> Iterator[Sentence]:
    """The sentences of a file, or of standard input for `-`, one by one.

    All formats but CoNLL-U take their `sent_id`s from `ids`. `format` and `language` overrule those of `options`.
    """
    options = options or InputOptions()
    options = replace(options, language=language or options.language)
    format = options.format if format == "auto" else format
    return sentences_of(*opened_input(path, format=format, text_column=options.text_column), options, ids)


def opened_input(
    path: str | os.PathLike[str], *, format: str, text_column: str | None = None
) -> tuple[str, Lines, Source]:
    """The format, which for `auto` is guessed; the numbered lines; and their source."""
    if format not in FORMATS:
        raise IWRKDError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    source = source_of(path)
    lines = read_lines(path, source)
    if format == "auto":
        format = named_format(Path(path), source) or "auto"
    if format == "auto":
        sample: list[tuple[int, str]] = []
        size = 0
        for numbered in lines:
            sample.append(numbered)
            size += len(numbered[1])
            if len(sample) >= _SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
                break
        first = [line[:_SAMPLE_CHARACTERS] for _, line in sample]
        format = guessed_format(Path(path), first, source, has_text_column=text_column is not None)
        lines = chain(sample, lines)
    if format in FIELD_FORMATS:
        check_size(path, source)
    return format, lines, source


def sentences_of(
    format: str, lines: Lines, source: Source, options: InputOptions, ids: Iterator[object] | None = None
) -> Iterator[Sentence]:
    """The sentences of what `opened_input` gives."""
    if format == "conllu":
        return conllu_sentences(lines, source)
    ids = ids or count(1)
    if format == "tokens":
        sentences = token_sentences(lines, source, ids)
    elif format in FIELD_FORMATS:
        sentences = _interlinear(format, lines, source, options, ids)
    elif format == "table":
        from .tables.texts import table_sentences

        sentences = table_sentences(
            lines, source, ids, text_column=options.text_column, language_column=options.language_column,
            language=options.language, segmenter=options.segmenter, letters=options.letters,
        )  # fmt: skip
    else:
        read = line_sentences if format == "lines" else text_sentences
        sentences = read(
            lines, source, ids, language=options.language, segmenter=options.segmenter, letters=options.letters
        )
    return (replace(sentence, from_text=True) for sentence in sentences)


def _interlinear(
    format: str, lines: Lines, source: Source, options: InputOptions, ids: Iterator[object]
) -> Iterator[Sentence]:
    from .field.interlinear import interlinear_sentences

    segmenter, language = options.segmenter or RuleSegmenter(), language_code(options.language)

    def split(text: str) -> list[Token]:
        return list(chain(*segmenter.segment(text, language=language, letters=options.letters, one_sentence=True)))

    tags, utterances = TagMap(options.tag_map), field_utterances(format, lines, source, tier=options.tier)
    return interlinear_sentences(utterances, source, ids, split=split, tags=tags, letters=options.letters)
