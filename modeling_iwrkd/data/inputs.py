"""Any input that a command takes, as sentences."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from ..conllu.lines import Source, read_lines, source_of
from ..conllu.reader import conllu_sentences
from ..conllu.sentence import Sentence
from ..model.encoding import MAX_WORDS
from ..model.errors import IWRKDError
from ..model.segment_protocol import Segmenter
from .text_reader import text_sentences, token_sentences

CONLLU_SUFFIXES = frozenset({".conllu", ".conll", ".conllx"})

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 100_000
_ROW = re.compile(r'\s*"?[0-9]+(?:[-.][0-9]+)?"?(?:(?:\t[^\t]*){3,}|(?=.*[ ,;]_[ ,;])(?:[ ,;]+[^ ,;]+){7,}\s*)')
_SPACED_MARK = re.compile(r"\s[.,。，](?:\s|$)")
_GLUED_MARK = re.compile(r"[^\W\d_]{2}(?:[,，。]|[.!?]\s*$)")


@dataclass(frozen=True)
class InputOptions:
    """How input is read. The fields are the flags of the same names, and a `segmenter` of None is the rules."""

    format: str = "auto"
    language: str | None = None
    tier: str | None = None
    tag_map: str | os.PathLike[str] | None = None
    segmenter: Segmenter | None = None
    letters: str = ""


def read_input(
    path: str | os.PathLike[str],
    *,
    format: str = "auto",
    language: str | None = None,
    ids: Iterator[int] | None = None,
    options: InputOptions | None = None,
) -> Iterator[Sentence]:
    """The sentences of a file, or of standard input for `-`, one by one. Text takes its `sent_id`s from `ids`."""
    options = options or InputOptions()
    options = replace(options, format=options.format if format == "auto" else format)
    language = language or options.language
    format, lines, source = opened_input(path, format=options.format)
    if format == "conllu":
        return conllu_sentences(lines, source)
    if format == "tokens":
        return token_sentences(lines, source, ids or count(1))
    return text_sentences(lines, source, ids or count(1), language=language)


def opened_input(path: str | os.PathLike[str], *, format: str) -> tuple[str, Iterator[tuple[int, str]], Source]:
    """The format, which for `auto` is guessed; the numbered lines; and their source."""
    if format not in ("auto", "conllu", "tokens", "text"):
        raise IWRKDError(f"format must be auto, conllu, tokens or text, not {format!r}")
    source = source_of(path)
    lines = read_lines(path, source)
    if format == "auto":
        sample: list[tuple[int, str]] = []
        size = 0
        for numbered in lines:
            sample.append(numbered)
            size += len(numbered[1])
            if len(sample) >= _SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
                break
        format = _guessed_format(Path(path), [line[:_SAMPLE_CHARACTERS] for _, line in sample], source)
        lines = chain(sample, lines)
    return format, lines, source


def _guessed_format(path: Path, lines: list[str], source: Source) -> str:
    """By the name; else CoNLL-U if there are rows, and tokens if full stops and commas stand apart from words."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if suffixes & CONLLU_SUFFIXES:
        return "conllu"
    if ".tok" in suffixes:
        return "tokens"
    content = [line for line in lines if line.strip() and not line.lstrip('" \t').startswith("#")]
    rows = sum(bool(_ROW.fullmatch(line[:2000])) for line in content)
    if 2 * rows > len(content) or any(re.match(r'"?# ?(sent_id|global\.columns) ?=', line) for line in lines):
        return "conllu"
    spaced, glued = (sum(len(mark.findall(line)) for line in lines) for mark in (_SPACED_MARK, _GLUED_MARK))
    if spaced > 10 * glued and all(len(line.split()) <= MAX_WORDS for line in lines):
        source.note(1, "read as tokens, one sentence a line; for raw text give --format text")
        return "tokens"
    return "text"
