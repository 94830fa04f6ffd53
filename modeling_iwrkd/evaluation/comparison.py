"""Scores one file against another, word by word or, where tokens differ, through their characters."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

from ..conllu.sentence import FORM, ID, TAG, Sentence
from ..model.errors import InputError, excerpt
from ..model.labels import canonical_upos
from .attachment import Word, aligned_scores, running_words

_ALIGN_ADVICE = "If they were tokenised differently, use evaluate --align"


def check_same_words(gold: Sequence[Sentence], system: Sequence[Sentence], *, system_name: str) -> None:
    """Raises an error at the first word of `system` that is not gold's, apart from how accents are composed."""
    for wanted, found in zip_longest(gold, system):
        if found is None:
            raise wanted.error(1, f"{system_name} ends before this sentence; it has {len(system)} of {len(gold)}")
        if wanted is None:
            raise found.error(1, f"the gold file ends before this sentence; it has {len(gold)} of {len(system)}")
        for word, (theirs, ours) in enumerate(zip_longest(wanted.words, found.words), 1):
            if theirs is None or ours is None or _composed(theirs) != _composed(ours):
                has, should = ("the sentence's end" if w is None else excerpt(w) for w in (ours, theirs))
                place = f"{wanted.source}:{wanted.error(min(word, len(wanted.words)), '').line}"
                raise found.error(min(word, len(found.words)), f"{has} where {place} has {should}. {_ALIGN_ADVICE}")


def file_scores(
    gold: Sequence[Sentence], system: Sequence[Sentence], *, system_name: str, align: bool = False
) -> dict[str, float]:
    """The attachment scores of checked trees. With `align`, also `word_f1`, the agreement on words."""
    gold_words, system_words, gold_of = matched_words(gold, system, system_name=system_name, align=align)
    scores = aligned_scores(gold_words, system_words, gold_of)
    return scores | ({"word_f1": 200 * len(gold_of) / (len(gold_words) + len(system_words))} if align else {})


def matched_words(
    gold: Sequence[Sentence], system: Sequence[Sentence], *, system_name: str, align: bool = False
) -> tuple[list[Word], list[Word], dict[int, int]]:
    """The words of both, and for each system word that gold has too, its index there."""
    gold_words = running_words([_row(sentence) for sentence in gold])
    if not align:
        check_same_words(gold, system, system_name=system_name)
    system_words = running_words(map(_row, system))
    pairs = _aligned_words(_tokens(gold), _tokens(system), system_name) if align else enumerate(range(len(gold_words)))
    return gold_words, system_words, dict(pairs)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _row(sentence: Sentence) -> dict[str, Any]:
    heads, relations = sentence.checked_arcs()
    return {"heads": heads, "relations": relations, "upos": [_tag(row[TAG]) for row in sentence.word_rows]}


def _tag(cell: str) -> str | None:
    """Scoring takes any tag set."""
    try:
        return canonical_upos(cell)
    except KeyError:
        return cell


class _Token(NamedTuple):
    characters: str
    words: list[tuple[int, str]]
    source: str
    line: int


def _tokens(sentences: Sequence[Sentence]) -> list[_Token]:
    """The surface tokens, each with the index and the form of the words in it."""
    tokens: list[_Token] = []
    index = 0
    for sentence in sentences:
        range_end = 0
        for row, line in zip(sentence.rows, sentence.lines, strict=True):
            if "." in row[ID]:
                continue
            form = "".join(_composed(row[FORM]).split())
            if "-" in row[ID] or int(row[ID]) > range_end:
                tokens.append(_Token(form, [], sentence.source, line))
            if "-" in row[ID]:
                range_end = int(row[ID].partition("-")[2])
            else:
                tokens[-1].words.append((index, form.lower()))
                index += 1
    return tokens


def _aligned_words(gold: list[_Token], system: list[_Token], system_name: str) -> Iterator[tuple[int, int]]:
    """Pairs (system index, gold index), found stretch by stretch between the token boundaries that both files have.

    Plain tokens match if they cover the same characters. Around a multiword token, words match by their forms.
    """
    sides, places = (gold, system), [0, 0]
    while places[0] < len(gold) or places[1] < len(system):
        stretch: tuple[list[_Token], list[_Token]] = ([], [])
        texts = ["", ""]
        while not texts[0] or len(texts[0]) != len(texts[1]):
            side = int(len(texts[1]) < len(texts[0]))
            if places[side] == len(sides[side]):
                raise InputError(system_name, None, "its text is longer or shorter than the gold file's")
            stretch[side].append(sides[side][places[side]])
            texts[side] += stretch[side][-1].characters
            places[side] += 1
            if not (texts[0].startswith(texts[1]) or texts[1].startswith(texts[0])):
                ours, theirs = stretch[1][-1], stretch[0][-1]
                cause = f"the text has {excerpt(texts[1])} where {theirs.source}:{theirs.line} has {excerpt(texts[0])}"
                raise InputError(ours.source, ours.line, cause)
        gold_words, system_words = ([word for token in tokens for word in token.words] for tokens in stretch)
        if len(gold_words) == len(system_words) == 1:
            yield system_words[0][0], gold_words[0][0]
        elif len(gold_words) + len(system_words) > len(stretch[0]) + len(stretch[1]):
            forms = [form for _, form in gold_words], [form for _, form in system_words]
            for in_gold, in_system, size in SequenceMatcher(None, *forms, autojunk=False).get_matching_blocks():
                yield from ((system_words[in_system + k][0], gold_words[in_gold + k][0]) for k in range(size))
