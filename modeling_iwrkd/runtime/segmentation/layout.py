"""Where the layout of a text ends a sentence: at blank lines, before the items of a list, and in transcripts."""

from __future__ import annotations

import logging
import re
from functools import cache

from .ends import count_marks
from .unicode import Span

BY_LINES = "the text has no sentence marks, so each line is read as a sentence"

_BREAK = re.compile(r"\r\n|\r(?!\n)|\n")
_PARAGRAPH_END = re.compile(rf"(?:{_BREAK.pattern})(?:[^\S\r\n]|\ufeff)*(?:{_BREAK.pattern})|\u2029")
_ITEM = re.compile(r"(?<![^\r\n])[ \t]*(?:(\d{1,3})[.)]|[•‣▪●◦])[ \t]")
_LINES_FOR_A_MARK = 10

logger = logging.getLogger(__name__)


def stretches(text: str) -> list[Span]:
    """The parts of `text` that no sentence runs across."""
    gaps = [gap.span() for gap in _PARAGRAPH_END.finditer(text)]
    if is_unpunctuated(text):
        _report_lines()
        gaps += (gap.span() for gap in _BREAK.finditer(text))
    items = [(item.start(), int(item[1]) if item[1] else None) for item in _ITEM.finditer(text)]
    for place, (start, number) in enumerate(items):  # a lone number at a line's start may be a wrapped ordinal
        before, after = items[place - 1][1] if place else None, dict(items[place + 1 : place + 2]).values()
        if number is None or number - 1 == before or number + 1 in after:
            gaps.append((start, start))
    spans, start = [], 0
    for low, high in [*sorted(gaps), (len(text), len(text))]:
        if start < low:
            spans.append((start, low))
        start = max(start, high)
    return spans


def is_unpunctuated(text: str) -> bool:
    """Whether `text` has lines that follow one another, and next to no marks that end a sentence."""
    lines = [bool(line.strip()) for line in _BREAK.split(text)]
    return any(map(min, lines, lines[1:])) and _LINES_FOR_A_MARK * count_marks(text) < sum(lines)


@cache
def _report_lines() -> None:
    logger.warning(BY_LINES)
