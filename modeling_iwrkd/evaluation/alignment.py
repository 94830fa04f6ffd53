"""Matches the words of two segmentations of one text, as the CoNLL 2018 shared task does."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..formats.conllu.sentence import FORM, ID, Sentence
from ..runtime.base.errors import InputError, excerpt


class Token(NamedTuple):
    """A surface token. `start` and `end` count the characters of the whole text, without its white space."""

    start: int
    end: int
    characters: str
    is_multiword: bool
    source: str
    line: int


class Segmentation:
    """A file's sentences, tokens and words as stretches of its text.

    Attributes:
        token_of: For each word, the token that it is or is part of.
        forms: For each word, its form in small letters.
    """

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentence_spans: set[tuple[int, int]] = set()
        self.tokens: list[Token] = []
        self.token_of: list[Token] = []
        self.forms: list[str] = []
        end = 0
        for sentence in sentences:
            sentence_start, range_end = end, 0
            for row, line in zip(sentence.rows, sentence.lines, strict=True):
                if "." in row[ID]:
                    continue
                form, is_range = unicodedata.normalize("NFC", row[FORM]), "-" in row[ID]
                if is_range or int(row[ID]) > range_end:
                    form = "".join(form.split())
                    self.tokens.append(Token(end, end := end + len(form), form, is_range, sentence.source, line))
                if is_range:
                    range_end = int(row[ID].partition("-")[2])
                else:
                    self.token_of.append(self.tokens[-1])
                    self.forms.append(form.lower())
            self.sentence_spans.add((sentence_start, end))

    @property
    def token_spans(self) -> set[tuple[int, int]]:
        return {(token.start, token.end) for token in self.tokens}


def check_same_text(gold: Segmentation, system: Segmentation, *, system_name: str) -> None:
    """Raises an error at the first token of `system` whose characters are not gold's."""
    texts = ["".join(token.characters for token in side.tokens) for side in (gold, system)]
    if texts[0] == texts[1]:
        return
    place = next(place for place, (wanted, found) in enumerate(zip_longest(*texts)) if wanted != found)
    if place == min(map(len, texts)):
        raise InputError(system_name, None, "its text is longer or shorter than the gold file's")
    theirs, ours = (next(token for token in side.tokens if token.end > place) for side in (gold, system))
    start = min(theirs.start, ours.start)
    found, wanted = excerpt(texts[1][start : ours.end]), excerpt(texts[0][start : theirs.end])
    raise InputError(ours.source, ours.line, f"the text has {found} where {theirs.source}:{theirs.line} has {wanted}")


def aligned_words(gold: Segmentation, system: Segmentation) -> Iterator[tuple[int, int]]:
    """Pairs (system index, gold index) of the same words.

    Plain tokens match if they cover the same characters. Around a multiword token, words match by their forms.
    """
    sides, places = (gold.token_of, system.token_of), [0, 0]
    while places[0] < len(sides[0]) and places[1] < len(sides[1]):
        wanted, found = sides[0][places[0]], sides[1][places[1]]
        if wanted.is_multiword or found.is_multiword:
            (in_gold, in_system), places = _multiword_stretch(sides, places)
            for first, second in _common_forms(gold.forms[in_gold : places[0]], system.forms[in_system : places[1]]):
                yield in_system + second, in_gold + first
        elif (wanted.start, wanted.end) == (found.start, found.end):
            yield places[1], places[0]
            places = [places[0] + 1, places[1] + 1]
        else:
            places[found.start < wanted.start] += 1


def _multiword_stretch(sides: Sequence[list[Token]], places: list[int]) -> tuple[list[int], list[int]]:
    """On each side, the first word and the one after the last, around the multiword token at `places`.

    Multiword tokens that overlap it extend the stretch. A plain token that reaches past its end does not.
    """
    starts = list(places)
    side = 0 if sides[0][starts[0]].is_multiword else 1
    opening, other = sides[side][starts[side]], sides[1 - side][starts[1 - side]]
    starts[1 - side] += not other.is_multiword and other.start < opening.start
    stops, end = list(starts), opening.end
    while True:
        waiting = [(tokens[stops[side]], side) for side, tokens in enumerate(sides) if stops[side] < len(tokens)]
        if not any(token.start < end if token.is_multiword else token.end <= end for token, _ in waiting):
            return starts, stops
        token, side = min(waiting, key=lambda pair: pair[0].start)
        stops[side] += 1
        if token.is_multiword:
            end = max(end, token.end)


def _common_forms(gold: list[str], system: list[str]) -> Iterator[tuple[int, int]]:
    """The places of a longest common subsequence. Where there are several, gold words are passed over first."""
    longest = [[0] * (len(system) + 1) for _ in range(len(gold) + 1)]
    for row in reversed(range(len(gold))):
        here, below = longest[row], longest[row + 1]
        for column in reversed(range(len(system))):
            here[column] = max(below[column + 1] + (gold[row] == system[column]), below[column], here[column + 1])
    row = column = 0
    while longest[row][column]:
        if gold[row] == system[column]:
            yield row, column
            row, column = row + 1, column + 1
        elif longest[row + 1][column] == longest[row][column]:
            row += 1
        else:
            column += 1
