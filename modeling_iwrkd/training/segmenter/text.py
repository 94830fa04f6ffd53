"""Trees as running text, with the offsets of their sentences, tokens and words: what a segmenter learns from."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...formats.conllu.sentence import FORM, ID, MISC, Sentence
from ...runtime.segmentation.marks import spelled
from ...runtime.segmentation.protocol import Token
from ...runtime.segmentation.rules import SPACE
from ...runtime.segmentation.unicode import UNSPACED, without_acute

_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_CHINESE_OR_JAPANESE = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_LEANS_LEFT = re.compile(r"[.,;:!?…%)\]}»”’،؛؟۔।॥։።፣។။]+|n['’]t|['’](?:m|d|re|ve|ll)|-[^\W\d_]\S*")
_LEANS_RIGHT = re.compile(r"[(\[{«“„¿¡]")


class _Surface(NamedTuple):
    form: str
    words: tuple[str, ...]
    glued: bool


@dataclass
class GoldText:
    """Sentences run together.

    Attributes:
        starts: Where each sentence starts.
        paragraphs: Where paragraphs start. A blank line tells a segmenter of those, so they teach it nothing.
    """

    text: str = ""
    tokens: list[Token] = field(default_factory=list)
    starts: set[int] = field(default_factory=set)
    paragraphs: set[int] = field(default_factory=set)


def gold_texts(sentences: Sequence[Sentence], parts: int, language: str | None) -> list[GoldText]:
    """A treebank in `parts` consecutive parts, of which some may be empty.

    Where no token touches the next, the spacing was not recorded, and the usual one is assumed.
    """
    surfaces = [_surfaces(sentence) for sentence in sentences]
    if not any(token.glued for tokens in surfaces for token in tokens[:-1]):
        surfaces = [list(_usually_spaced(tokens)) for tokens in surfaces]
    surfaces = [[_spelled(token, language) for token in tokens] for tokens in surfaces]
    opens = [any(line.startswith(("# newpar", "# newdoc")) for line in sentence.comments) for sentence in sentences]
    edges = [len(sentences) * part // parts for part in range(parts + 1)]
    return [_joined(surfaces[first:last], opens[first:last]) for first, last in pairwise(edges)]


def pieces(form: str, words: Sequence[str]) -> list[str] | None:
    """A multiword token cut into one piece for each word, or None if it is fused, as "au" is.

    One piece may differ from its word in an accent or its ending, as a verb does before a clitic.
    """
    before: list[str] = []
    after: list[str] = []
    rest = list(words)
    while len(rest) > 1 and len(form) > len(rest[-1]) and form[-len(rest[-1]) :].lower() == rest[-1].lower():
        after.insert(0, form[-len(rest.pop()) :])
        form = form[: -len(after[0])]
    while len(rest) > 1 and len(form) > len(rest[0]) and form[: len(rest[0])].lower() == rest[0].lower():
        before.append(form[: len(rest.pop(0))])
        form = form[len(before[-1]) :]
    piece, word = form.lower(), rest[0].lower()
    stem = piece[: max(4 - piece.endswith("-"), len(piece) - 2)]
    similar = word in (without_acute(piece), piece.rstrip("-")) or (len(piece) > 3 and word.startswith(stem))
    return [*before, form, *after] if len(rest) == 1 and (piece == word or (after and similar)) else None


def inner_cuts(start: int, cut: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, cut[:-1]), initial=start))[1:]


def _surfaces(sentence: Sentence) -> list[_Surface]:
    """The tokens, spaced as `# text` has them or, if that does not hold them, as SpaceAfter says."""
    tokens, covered = [], 0
    for row in sentence.rows:
        first, dash, last = row[ID].partition("-")
        if dash or (first.isdigit() and int(first) > covered):
            covered = int(last or first)
            words = tuple(map(_plain, sentence.words[int(first) - 1 : covered]))
            if form := _plain(row[FORM]):
                usable = dash and all(word not in ("", "_") for word in words)
                tokens.append(_Surface(form, words if usable else (form,), "SpaceAfter=No" in row[MISC]))
    text, spaced = _plain(sentence.comment("text") or ""), []
    for token in tokens:
        if not text.startswith(token.form):
            return tokens
        text = text[len(token.form) :]
        spaced.append(_Surface(token.form, token.words, not text.startswith(" ")))
        text = text.lstrip(" ")
    return spaced if any(token.glued for token in spaced[:-1]) else tokens


def _spelled(token: _Surface, language: str | None) -> _Surface:
    form = spelled(token.form, language)
    return (
        token if form == token.form else _Surface(form, tuple(spelled(w, language) for w in token.words), token.glued)
    )


def _plain(text: str) -> str:
    return text if text.isascii() and text.isalnum() else unicodedata.normalize("NFC", SPACE.sub(" ", text)).strip()


def _usually_spaced(tokens: Sequence[_Surface]) -> Iterator[_Surface]:
    for token, following in zip(tokens, [*(token.form for token in tokens[1:]), " "], strict=False):
        unspaced = _UNSPACED.match(token.form[-1]) and _UNSPACED.match(following)
        yield token._replace(
            glued=bool(unspaced or _LEANS_RIGHT.fullmatch(token.form) or _LEANS_LEFT.fullmatch(following))
        )


def _joined(sentences: Sequence[Sequence[_Surface]], opens: Sequence[bool]) -> GoldText:
    gold, written, end = GoldText(), [], 0
    for tokens, opening in zip(sentences, opens, strict=True):
        gold.starts.add(end)
        gold.paragraphs.update([end] * opening)
        for token in tokens:
            gold.tokens.append(Token(end, end + len(token.form), token.words))
            glued = _CHINESE_OR_JAPANESE.match(token.form[-1]) if token is tokens[-1] else token.glued
            written.append(token.form + " " * (not glued))
            end += len(written[-1])
    gold.text = "".join(written)
    return gold
