"""Raw text to sentences of words: ICU's boundaries, corrected towards the conventions of UD."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple

import numpy as np

from ..base.errors import IWRKDError
from ..base.languages import language_code
from .conventions import conventions_for
from .ends import Verdict, sentence_ends
from .hashing import MARGIN, code_points
from .layout import stretches
from .marks import with_apostrophes, without_aids
from .protocol import Segment, Token, language_of
from .unicode import LETTER, Span, composed, simplified
from .words import addresses, sure_joints, word_cuts

MAX_TEXT_WORDS = 200
"""A longer stretch of raw text with no sentence end is cut, at a punctuation mark where it has one."""

SPACE = re.compile(r"[\s\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
"""What parts tokens and belongs to none: white space, control characters, zero-width spaces and byte order marks."""

_GAP, _CHARACTERS_AT_ONCE = " " * MARGIN, 30_000


class Draft(NamedTuple):
    """What the rules make of a paragraph, or of several with wide gaps between them.

    Attributes:
        text: The paragraph, with plain spaces, and a letter for each mark that counts as one.
        cuts: The offsets at which a token starts or ends.
        firm: The offsets at which `cuts` is not to be overruled, whether it has them or not.
        verdicts: Whether a sentence starts, for the offsets that follow a mark.
        paragraphs: Where each starts and ends.
    """

    text: str
    cuts: set[int]
    firm: set[int]
    verdicts: dict[int, Verdict]
    paragraphs: list[Span]


class Split(NamedTuple):
    """The offsets of a text's tokens, and what they make.

    Attributes:
        several: The words of each multiword token, by its place.
        edges: The place of each sentence's first token, and then the number of tokens.
    """

    starts: np.ndarray
    ends: np.ndarray
    several: dict[int, tuple[str, ...]]
    edges: list[int]


class RuleSegmenter:
    """The `Segmenter` that needs no training. It gives no multiword tokens."""

    def segment(
        self, text: str, *, language: str | None = None, letters: str = "", one_sentence: bool = False
    ) -> list[list[Token]]:
        language = language_code(language)
        if not isinstance(letters, str) or SPACE.search(letters):
            raise IWRKDError(f'letters must be a string of marks without spaces, such as "\'!", not {letters!r}')
        spaced = SPACE.sub(" ", text)
        spans = [(0, len(text))] if one_sentence else stretches(text)
        sentences: list[list[Token]] = []
        passages = self._passages(spaced, [span for span in spans if spaced[slice(*span)].strip()], language)
        for (code, _), run in groupby(passages, lambda passage: (passage[2], passage[0] // _CHARACTERS_AT_ONCE)):
            paragraphs, offsets = [], list[int]()
            for start, end, _ in run:
                bare, kept = without_aids(spaced[start:end], code)
                normal, places = composed(bare)
                paragraphs.append(normal)
                is_plain = isinstance(kept, range) and isinstance(places, range)
                offsets += range(start, end + 1) if is_plain else [start + kept[place] for place in places]
                offsets += [end] * (len(_GAP) - 1)
            split = self._split(paragraphs, code, letters, one_sentence)
            tokens = _as_written(split, _GAP.join(paragraphs), text, offsets)
            for first, last in pairwise(split.edges):
                if visible := [token for token in tokens[first:last] if token.start < token.end]:
                    sentences += (Segment(own, code) for own in _bounded(visible))
        if one_sentence and sentences:
            return [Segment(chain(*sentences), language_of(max(sentences, key=len)))]
        return sentences

    def _passages(self, text: str, spans: list[Span], language: str | None) -> list[tuple[int, int, str | None]]:
        """The stretches to split, each with its language."""
        return [(start, end, language) for start, end in spans]

    def _split(self, paragraphs: list[str], language: str | None, letters: str, is_one: bool) -> Split:
        """With offsets into the paragraphs as `joined` joins them."""
        text, rules = joined(paragraphs, language, letters)
        starts, ends = token_spans(text, rules.cuts)
        likely = [start for start, own in rules.verdicts.items() if own >= Verdict.LIKELY]
        return Split(starts, ends, {}, sentence_edges(starts, likely, rules))


def joined(paragraphs: Sequence[str], language: str | None, letters: str) -> tuple[str, Draft]:
    """The paragraphs as one text and one draft, so that a trained segmenter asks about all of them at once."""
    whole, start, texts = Draft("", set(), set(), {}, []), 0, []
    for paragraph in paragraphs:
        own = draft(paragraph, language, letters)
        texts.append(own.text)
        whole.cuts.update([start + offset for offset in own.cuts])
        whole.firm.update([start + offset for offset in own.firm])
        whole.verdicts.update({start + offset: verdict for offset, verdict in own.verdicts.items()})
        whole.paragraphs.append((start, start + len(paragraph)))
        start += len(paragraph) + len(_GAP)
    return _GAP.join(paragraphs), whole._replace(text=_GAP.join(texts))


def draft(paragraph: str, language: str | None, letters: str = "") -> Draft:
    """The rules' decisions on a paragraph whose only white space is the plain space."""
    text, firm = _with_letters(paragraph, letters)
    text = with_apostrophes(text, language)
    simple, conventions = simplified(text), conventions_for(language, text)
    firm.update(sure_joints(simple))
    cuts = word_cuts(text, simple, conventions) - firm
    verdicts, needed = sentence_ends(text, simple, conventions)
    cuts.update(*needed.values())
    firm |= needed[Verdict.SURE]
    for start, end in addresses(simple):
        cuts.difference_update(range(start, end))
        cuts |= {start, end}
        firm.update(range(start, end + 1))
    return Draft(text, cuts, firm, verdicts, [(0, len(text))])


def token_spans(text: str, cuts: Iterable[int]) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of the stretches between `cuts`, less the spaces."""
    is_space = code_points(f" {text} ") == ord(" ")
    is_edge = is_space[:-1] | is_space[1:]
    is_edge[list(cuts)] = True
    return np.flatnonzero(is_edge & ~is_space[1:]), np.flatnonzero(is_edge & ~is_space[:-1])


def sentence_edges(starts: np.ndarray, firsts: Iterable[int], rules: Draft) -> list[int]:
    """For tokens at `starts`. A sentence begins with each paragraph, and with each token at an offset in `firsts`."""
    places = starts.searchsorted([*set(firsts).intersection(starts.tolist()), *(low for low, _ in rules.paragraphs)])
    return sorted({0, len(starts), *places.tolist()})


def _as_written(split: Split, normal: str, text: str, offsets: Sequence[int]) -> list[Token]:
    """The tokens of `normal` as those of `text`, to which `offsets` lead. Words keep their marks if they spell one."""
    starts, ends = ([offsets[edge] for edge in own.tolist()] for own in (split.starts, split.ends))
    columns: list[tuple[str, ...]] = [(text[start:end],) for start, end in zip(starts, ends, strict=True)]
    for place, words in split.several.items():
        if "".join(words) == normal[split.starts[place] : split.ends[place]]:
            edges = [offsets[edge] for edge in accumulate(map(len, words), initial=split.starts[place])]
            words = tuple(text[low:high] for low, high in pairwise(edges) if low < high)
        columns[place] = words
    return list(map(Token, starts, ends, columns))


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
