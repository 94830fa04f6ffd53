"""The type-token ratio, which the second paper takes as its measure of morphological richness."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..runtime.base.errors import IWRKDError
from ..runtime.base.languages import language_code
from ..runtime.segmentation.unicode import UNSPACED, word_spans

if TYPE_CHECKING:
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

WINDOW = 500

_UNSPACED = re.compile(f"[{UNSPACED}]")


class Richness(NamedTuple):
    """`mattr` is the mean ratio in every run of `window` tokens, and None for a shorter text."""

    types: int
    tokens: int
    ttr: float
    mattr: float | None
    window: int


def richness(tokens: Iterable[str], *, window: int = WINDOW) -> Richness:
    """Case is kept, and punctuation counts. Only the types are held in memory."""
    seen: set[str] = set()
    last: deque[str] = deque()
    inside: Counter[str] = Counter()
    count = total = 0
    for count, token in enumerate(tokens, 1):
        seen.add(token)
        last.append(token)
        inside[token] += 1
        if count > window:
            inside[gone := last.popleft()] -= 1
            if not inside[gone]:
                del inside[gone]
        total += len(inside) * (count >= window)
    mattr = total / window / (count - window + 1) if count >= window else None
    return Richness(len(seen), count, len(seen) / max(count, 1), mattr, window)


def line_tokens(lines: Iterable[str], *, language: str | None = None) -> Iterator[str]:
    """NLTK's words, line by line. A line that is largely in a script without spaces gets ICU's dictionary words."""
    language = language_code(language)
    for line in lines:
        if 5 * len(_UNSPACED.findall(line)) > len(line) or language in ("zh", "ja", "th"):
            line = " ".join(line.split())
            yield from (line[start:end] for start, end in word_spans(line, language))
        else:
            sentences, words = _tokenizers()
            yield from (token for sentence in sentences.tokenize(line) for token in words.tokenize(sentence))


@cache
def _tokenizers() -> tuple[PunktSentenceTokenizer, NLTKWordTokenizer]:
    """The two steps of `nltk.word_tokenize`. The sentence splitter is untrained, as its English model is a download."""
    try:
        from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
    except ImportError as error:
        raise IWRKDError('raw text needs NLTK: pip install nltk, or install iwrkd with the extra "analysis"') from error
    return PunktSentenceTokenizer(), NLTKWordTokenizer()
