"""Raw text to sentences of words: ICU's boundaries, corrected towards the conventions of UD."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from .languages import language_code
from .segment_conventions import conventions_for
from .segment_protocol import Token
from .segment_unicode import sentence_starts, word_spans

Span = tuple[int, int]

MAX_TEXT_WORDS = 200
"""A longer stretch of raw text with no sentence end is cut, at a punctuation mark where it has one."""

_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_PARAGRAPH_END = re.compile(rf"{_BREAK}[^\S\r\n]*{_BREAK}|\u2029")
SPACE = re.compile(r"[\s\x00-\x08\x0e-\x1b\x7f]")
_CLOSERS = frozenset("\"'”’»)]}」』）")
_UNSPACED_ENDS = frozenset("。！？｡")


class RuleSegmenter:
    """The `Segmenter` that needs no training. It gives no multiword tokens."""

    def segment(
        self, text: str, *, language: str | None = None, letters: str = "", one_sentence: bool = False
    ) -> list[list[Token]]:
        sentences = [
            [Token(*span, (text[slice(*span)],)) for span in spans] for spans in segment(text, language=language)
        ]
        return [[token for tokens in sentences for token in tokens]] if one_sentence and sentences else sentences


def segment(text: str, *, language: str | None = None) -> list[list[Span]]:
    """The sentences of `text`, each as the (start, end) of its words.

    The words cover every character but white space and control characters. A blank line always ends a sentence, and
    a single line break is a space.
    """
    sentences: list[list[Span]] = []
    start, language = 0, language_code(language)
    for gap in [*_PARAGRAPH_END.finditer(text), None]:
        paragraph = SPACE.sub(" ", text[start : gap.start() if gap else None])
        for sentence in _sentences(paragraph, language):
            sentences.append([(start + low, start + high) for low, high in sentence])
        start = gap.end() if gap else start
    return sentences


def _sentences(text: str, language: str | None) -> Iterator[list[Span]]:
    conventions = conventions_for(language, text)
    spans = conventions.corrected(text, word_spans(text, language))
    words = [text[low:high] for low, high in spans]
    starts = sentence_starts(text, language)
    first = 0
    for place in range(1, len(spans) + 1):
        if place < len(spans):
            last = place - 1
            while last > max(first, place - 5) and words[last] in _CLOSERS:
                last -= 1
            apart = spans[place - 1][1] < spans[place][0]
            if not apart and words[last][-1] not in _UNSPACED_ENDS:
                continue
            if not conventions.ends_sentence(words[last], words[place], proposed=spans[place][0] in starts):
                continue
        yield from _bounded(spans[first:place], words[first:place])
        first = place


def _bounded(spans: list[Span], words: list[str]) -> Iterator[list[Span]]:
    start = 0
    while len(spans) - start > MAX_TEXT_WORDS:
        ends = range(start + MAX_TEXT_WORDS, start + MAX_TEXT_WORDS // 4, -1)
        end = next((end for end in ends if unicodedata.category(words[end - 1][0]) == "Po"), ends[0])
        yield spans[start:end]
        start = end
    yield spans[start:]
