"""Raw text to sentences of words: ICU's boundaries, corrected towards the conventions of UD."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..base.errors import IWRKDError
from ..base.languages import language_code
from .conventions import conventions_for
from .ends import Verdict, sentence_ends
from .protocol import Token
from .unicode import LETTER, Span, composed, simplified
from .words import addresses, word_cuts

MAX_TEXT_WORDS = 200
"""A longer stretch of raw text with no sentence end is cut, at a punctuation mark where it has one."""

SPACE = re.compile(r"[\s\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
"""What parts tokens and belongs to none: white space, control characters, zero-width spaces and byte order marks."""

_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_PARAGRAPH_END = re.compile(rf"{_BREAK}(?:[^\S\r\n]|\ufeff)*{_BREAK}|\u2029")


class Draft(NamedTuple):
    """What the rules make of a paragraph.

    Attributes:
        text: The paragraph, with plain spaces, and a letter for each mark that counts as one.
        cuts: The offsets at which a token starts or ends.
        firm: The offsets at which `cuts` is not to be overruled, whether it has them or not.
        verdicts: Whether a sentence starts, for the offsets that follow a mark.
    """

    text: str
    cuts: set[int]
    firm: set[int]
    verdicts: dict[int, Verdict]


class RuleSegmenter:
    """The `Segmenter` that needs no training. It gives no multiword tokens."""

    def segment(
        self, text: str, *, language: str | None = None, letters: str = "", one_sentence: bool = False
    ) -> list[list[Token]]:
        language = language_code(language)
        if not isinstance(letters, str) or SPACE.search(letters):
            raise IWRKDError(f'letters must be a string of marks without spaces, such as "\'!", not {letters!r}')
        sentences: list[list[Token]] = []
        start = 0
        for gap in [*_PARAGRAPH_END.finditer(text), None]:
            paragraph = SPACE.sub(" ", text[start : gap.start() if gap else None])
            normal, offsets = composed(paragraph, start)
            for tokens in self._sentences(normal, language, letters, one_sentence) if normal.strip() else ():
                spans = ((offsets[low], offsets[high], words) for low, high, words in tokens)
                moved = [
                    Token(low, high, words if words[1:] else (text[low:high],))
                    for low, high, words in spans
                    if low < high
                ]
                sentences += _bounded(moved) if moved else ()
            start = gap.end() if gap else start
        return [[token for tokens in sentences for token in tokens]] if one_sentence and sentences else sentences

    def _sentences(self, paragraph: str, language: str | None, letters: str, one_sentence: bool) -> list[list[Token]]:
        rules = draft(paragraph, language, letters)
        tokens = [Token(start, end, (paragraph[start:end],)) for start, end in token_spans(paragraph, rules.cuts)]
        return grouped(tokens, (rules.verdicts.get(token.start, Verdict.NEVER) >= Verdict.LIKELY for token in tokens))


def draft(paragraph: str, language: str | None, letters: str = "", *, guessed: bool = False) -> Draft:
    """The rules' decisions on a paragraph whose only white space is the plain space. `language` may be `guessed`."""
    text, firm = _with_letters(paragraph, letters)
    simple, conventions = simplified(text), conventions_for(language, text, guessed=guessed)
    cuts = word_cuts(text, simple, conventions) - firm
    verdicts, needed = sentence_ends(text, simple, conventions)
    cuts.update(*needed.values())
    firm |= needed[Verdict.SURE]
    for start, end in addresses(simple):
        cuts.difference_update(range(start, end))
        cuts |= {start, end}
        firm.update(range(start, end + 1))
    return Draft(text, cuts, firm, verdicts)


def token_spans(text: str, cuts: Iterable[int]) -> list[Span]:
    """The stretches between `cuts`, less the spaces."""
    edges = sorted({0, len(text), *cuts, *(edge for gap in re.finditer(" +", text) for edge in gap.span())})
    return [(start, end) for start, end in pairwise(edges) if text[start] != " "]


def grouped(tokens: list[Token], starts: Iterable[bool]) -> list[list[Token]]:
    """`tokens` as sentences, given for each whether it starts one."""
    edges = [0, *(place for place, start in enumerate(starts) if start and place), len(tokens)]
    return [tokens[first:last] for first, last in pairwise(edges)]


def _with_letters(text: str, letters: str) -> tuple[str, set[int]]:
    """`text` with a letter for each of the marks `letters` that touches a word, and the offsets that this joins."""
    marks = "".join(mark for mark in letters if not mark.isalnum())
    joints: set[int] = set()
    if not marks:
        return text, joints
    characters, simple = list(text), simplified(text)
    for run in re.finditer(f"[{re.escape(marks)}]+", text):
        start, end = run.span()
        left, right = simple[max(0, start - 1) : start].isalnum(), simple[end : end + 1].isalnum()
        if left or right:
            characters[start:end] = LETTER * (end - start)
            joints.update(range(start + (not left), end + right))
    return "".join(characters), joints


def _bounded(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    while len(tokens) - start > MAX_TEXT_WORDS:
        ends = range(start + MAX_TEXT_WORDS, start + MAX_TEXT_WORDS // 4, -1)
        end = next((end for end in ends if unicodedata.category(tokens[end - 1].words[0][0]) == "Po"), ends[0])
        yield tokens[start:end]
        start = end
    yield tokens[start:]
