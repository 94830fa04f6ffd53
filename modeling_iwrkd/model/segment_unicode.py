"""Unicode word and sentence boundaries, from ICU.

A checkpoint's code may run where only torch and transformers are installed. There, plain rules stand in for ICU in
scripts that have spaces, and the others, which need ICU's dictionaries, are refused.
"""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from .errors import IWRKDError

try:
    from icu4py.breakers import SentenceBreaker, WordBreaker

    HAS_ICU = True
except ImportError:
    HAS_ICU = False

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_PLAIN_WORD = re.compile(r"\w+(?:(?:['’.·]|(?<=\d),(?=\d))\w+)*|\S")
_PLAIN_END = re.compile(r"([.!?؟।॥۔։።])[.!?]*[\"'”’»)\]]* +(?=(\S))")


def word_spans(text: str, language: str | None) -> list[tuple[int, int]]:
    """The (start, end) of each word of `text`, whose only white space is the plain space."""
    if not HAS_ICU:
        return _plain_word_spans(text)
    spans = []
    for start, end in _spans(WordBreaker, text, language):
        while start < end and text[start] == " ":  # ICU ties a combining mark to the space before it
            start += 1
        if start < end:
            spans.append((start, end))
    return spans


def sentence_starts(text: str, language: str | None) -> set[int]:
    """The offsets at which Unicode's rules start a sentence."""
    if not HAS_ICU:
        return {end.end() for end in _PLAIN_END.finditer(text) if not (end[1] == "." and end[2].islower())}
    return {start for start, _ in _spans(SentenceBreaker, text, language)}


def _spans(breaker: Any, text: str, language: str | None) -> Iterator[tuple[int, int]]:
    """From the pieces' lengths: ICU's own offsets count an emoji as two characters."""
    pieces = breaker(text.encode("utf-8", "replace").decode(), (language or "und").replace("-", "_"))
    return pairwise(accumulate(map(len, pieces), initial=0))


def _plain_word_spans(text: str) -> list[tuple[int, int]]:
    if _UNSPACED_SCRIPT.search(text):
        raise IWRKDError("text in a script without spaces needs ICU: pip install icu4py, or pass a list of words")
    warnings.warn("icu4py is not installed, so text is split by plainer rules: pip install icu4py", stacklevel=1)
    letters = "".join("a" if unicodedata.category(c) in ("Mn", "Mc", "Me", "Cf") else c for c in text)
    return [word.span() for word in _PLAIN_WORD.finditer(letters)]
