"""Finds trees in the text that they came from, although ids have shifted, or sentences were split or joined."""

from __future__ import annotations

import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from .sentence import FORM, ID, Sentence

_TELLING_WORDS = 6
"""A tree with so many words, which the text has once, is found even inside other sentences."""


class Span(NamedTuple):
    """A stretch of a text's characters without its spaces, and the index of the tree that has them."""

    start: int
    end: int
    tree: int


class Text:
    """Sentences as one string without spaces. `starts` has where each begins, and where the last ends."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        spellings = [spelling(sentence) for sentence in sentences]
        self.string, self.starts = "".join(spellings), [0, *accumulate(map(len, spellings))]

    def place_of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def spans_of(self, trees: Sequence[Sentence]) -> dict[int, Span]:
        """By tree, for those that are found. None overlap, and of a repeated sentence a tree gets the one of its id."""
        spans: dict[int, Span] = {}
        taken = bytearray(len(self.string))

        def take(tree: int, start: int, end: int) -> bool:
            if is_free := tree not in spans and start < end and not any(taken[start:end]):
                spans[tree], taken[start:end] = Span(start, end, tree), b"\1" * (end - start)
            return is_free

        def take_whole(by_id: bool, by_comment: bool) -> None:
            places = defaultdict(list)
            for place, sentence in enumerate(self.sentences):
                places[_key(sentence, by_id, by_comment)].append(place)
            for tree, sentence in enumerate(trees):
                found = places.get(_key(sentence, by_id, by_comment), ())
                any(take(tree, self.starts[place], self.starts[place + 1]) for place in found)

        take_whole(by_id=True, by_comment=False)
        for tree, sentence in enumerate(trees):
            if tree not in spans:
                after = spelling(trees[tree + 1]) if tree + 1 < len(trees) and tree + 1 not in spans else ""
                found = sorted(self._candidates(sentence, spans.get(tree - 1), after), reverse=True)
                any(take(tree, -start, -end) for _, start, end in found)
        take_whole(by_id=True, by_comment=True)  # a word was respelled, and `# text` was not
        take_whole(by_id=False, by_comment=True)
        return spans

    def _candidates(self, tree: Sentence, before: Span | None, after: str) -> Iterator[tuple[int, int, int]]:
        """Where the tree's tokens are, each with how many signs speak for it; negated, so that the first sorts last."""
        wanted, start = spelling(tree), -1
        is_telling = len(tree.words) >= _TELLING_WORDS and self.string.count(wanted) == 1
        while wanted and (start := self.string.find(wanted, start + 1)) >= 0:
            end, first = start + len(wanted), self.place_of(start)
            opens = start == self.starts[first] or (before is not None and before.end == start)
            closes = end == self.starts[self.place_of(end)] or (bool(after) and self.string.startswith(after, end))
            has_id = tree.comment("sent_id") is not None and tree.comment("sent_id") == self.sentences[first].comment(
                "sent_id"
            )
            if (signs := opens + closes + has_id + 2 * is_telling) >= 2 and self._parts(start) and self._parts(end):
                yield signs, -start, -end

    def _parts(self, offset: int) -> bool:
        """Whether the offset lies between two tokens."""
        place = self.place_of(offset)
        if offset == self.starts[place]:
            return True
        return offset - self.starts[place] in accumulate(map(token_size, tokens(self.sentences[place])))


def tokens(sentence: Sentence) -> list[list[list[str]]]:
    """The rows of each token: a word's, or a range's and its words'. Empty nodes are left out."""
    found: list[list[list[str]]] = []
    covered = 0
    for row in (row for row in sentence.rows if "." not in row[ID]):
        if (last := int(row[ID].rpartition("-")[2])) > covered:
            found.append([])
            covered = last
        found[-1].append(row)
    return found


def token_size(rows: list[list[str]]) -> int:
    return len(_squashed(rows[0][FORM]))


def spelling(sentence: Sentence) -> str:
    """The same for a sentence whose tokens a person has split or joined."""
    return "".join(_squashed(rows[0][FORM]) for rows in tokens(sentence))


def _key(sentence: Sentence, by_id: bool, by_comment: bool) -> tuple[str | None, str]:
    text = _squashed(sentence.comment("text") or "") if by_comment else ""
    return sentence.comment("sent_id") if by_id else None, text or spelling(sentence)


def _squashed(text: str) -> str:
    return unicodedata.normalize("NFD", "".join(text.split()))
