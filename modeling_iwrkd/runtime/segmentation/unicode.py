"""What Unicode knows of words and of the marks that end sentences, from ICU.

A checkpoint's code may run where only torch and transformers are installed. There, plain rules stand in for ICU in
scripts that have spaces, and the others, which need ICU's dictionaries, are refused.
"""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, repeat

from ..base.errors import IWRKDError

try:
    from icu4py.breakers import SentenceBreaker, WordBreaker

    HAS_ICU = True
except ImportError:
    HAS_ICU = False

Span = tuple[int, int]

SIMPLE_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4dc0-\u4e00"
UNSPACED = SIMPLE_UNSPACED + "\u3400-\u9fff"
"""The scripts without spaces, for a character class. The first is enough for `simplified` text, and compiles fast."""
LETTER = "\u01c0"
"""A letter without case, which stands in for characters that are to count as letters."""
STRAY = "\u0300"
"""Stands in for a combining or invisible character that follows no letter."""
ACUTE = "\u0301"

_UNSPACED_SCRIPT = re.compile(f"[{UNSPACED}]")
_PLAIN_WORD = re.compile(rf"\w+(?:(?:['’.·]|(?<=\d),(?=\d))\w+)*{STRAY}*|\S{STRAY}*")
_ON_LETTER = re.compile(rf"(?<=\w){STRAY}+")
_SCRIPT_ENDS = frozenset("。！？｡؟۔।॥։።፧។៕။།༎᠃᙮\u037e\u09f7")


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that asks `function` about each character once."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, code: int) -> str:
        self[code] = self._function(chr(code))
        return self[code]


def word_spans(text: str, language: str | None) -> list[Span]:
    """The (start, end) of each word of `text`, whose only white space is the plain space."""
    if not HAS_ICU:
        return _plain_word_spans(text)
    pieces = list(WordBreaker(text.encode("utf-8", "replace").decode(), language or "und"))
    ends = accumulate(map(len, pieces))  # ICU's offsets count an emoji as two
    sizes = map(len, map(str.lstrip, pieces, repeat(" ")))  # ICU ties a combining mark to the space before it
    return [(end - size, end) for end, size in zip(ends, sizes, strict=True) if size]


def composed(text: str) -> tuple[str, Sequence[int]]:
    """`text` in NFC, and for each of its offsets the one in `text`."""
    if unicodedata.is_normalized("NFC", text):
        return text, range(len(text) + 1)
    joins = [unicodedata.category(character)[0] == "M" or "\u1161" <= character <= "\u11c2" for character in text]
    edges = [place for place, joined in enumerate(joins) if not (joined and place) or text[place - 1] == " "]
    pieces, offsets = [], []
    for low, high in pairwise([*edges, len(text)]):
        pieces.append(unicodedata.normalize("NFC", text[low:high]))
        offsets += [low] + [high] * (len(pieces[-1]) - 1)
    return "".join(pieces), [*offsets, len(text)]


def without_acute(word: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).replace(ACUTE, "")) or word


def dictionary_pairs(text: str) -> list[bool]:
    """For each offset but the last, whether the two characters that start there are one word to ICU."""
    pairs = " ".join(map(str.__add__, text, text[1:])).encode("utf-8", "replace").decode()
    cuts = set(accumulate(map(len, WordBreaker(pairs, "und"))))
    return [place not in cuts for place in range(1, len(pairs), 3)]


def simplified(text: str) -> str:
    r"""`text` for regular expressions to read, at the same offsets.

    Vowel signs and accents become letters, which `\w` does not take them for. Every script's own end mark becomes 。
    and every Chinese character 一.
    """
    return text if text.isascii() else _ON_LETTER.sub(lambda run: LETTER * len(run[0]), text.translate(_SIMPLE))


def _simple(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Mn", "Mc", "Me", "Cf"):
        return STRAY
    if category == "Lo" and "\u3400" <= character <= "\u9fff":
        return "一"
    if character in _SCRIPT_ENDS:
        return "。"
    if HAS_ICU and category == "Po" and not character.isascii():
        return "。" if len(list(SentenceBreaker(f"a{character} A", "und"))) > 1 else character
    return character


_SIMPLE = CharacterMap(_simple)


def _plain_word_spans(text: str) -> list[Span]:
    if _UNSPACED_SCRIPT.search(text):
        raise IWRKDError("text in a script without spaces needs ICU: pip install icu4py, or pass a list of words")
    warnings.warn("icu4py is not installed, so text is split by plainer rules: pip install icu4py", stacklevel=1)
    return [word.span() for word in _PLAIN_WORD.finditer(simplified(text))]
