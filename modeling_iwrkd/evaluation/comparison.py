"""Scores one file against another, word by word or, where tokens differ, through their characters."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

from ..formats.conllu.sentence import FEATS, LEMMA, TAG, Sentence
from ..runtime.base.errors import excerpt
from ..runtime.base.labels import canonical_upos
from .alignment import Segmentation, aligned_words, check_same_text
from .attachment import Word, aligned_scores, running_words
from .morphology import morphology_scores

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
    """The official scores of checked trees. With `align`, also `word_f1`, `token_f1` and `sentence_f1`."""
    gold_words, system_words, gold_of = matched = matched_words(gold, system, system_name=system_name, align=align)
    scores = aligned_scores(*matched)
    if align:
        wanted, found = Segmentation(gold), Segmentation(system)
        scores["word_f1"] = 200 * len(gold_of) / (len(gold_words) + len(system_words) or 1)
        scores["token_f1"] = _agreement(wanted.token_spans, found.token_spans)
        scores["sentence_f1"] = _agreement(wanted.sentence_spans, found.sentence_spans)
    return scores | morphology_scores(*matched)


def matched_words(
    gold: Sequence[Sentence], system: Sequence[Sentence], *, system_name: str, align: bool = False
) -> tuple[list[Word], list[Word], dict[int, int]]:
    """The words of both, and for each system word that gold has too, its index there."""
    gold_words = _words(gold)
    if not align:
        check_same_words(gold, system, system_name=system_name)
        return gold_words, _words(system), {index: index for index in range(len(gold_words))}
    system_words, sides = _words(system), (Segmentation(gold), Segmentation(system))
    check_same_text(*sides, system_name=system_name)
    return gold_words, system_words, dict(aligned_words(*sides))


def _agreement(wanted: set[tuple[int, int]], found: set[tuple[int, int]]) -> float:
    return 200 * len(wanted & found) / (len(wanted) + len(found) or 1)


def _words(sentences: Sequence[Sentence]) -> list[Word]:
    rows = (row for sentence in sentences for row in sentence.word_rows)
    words = zip(running_words(map(_row, sentences)), rows, strict=True)
    return [word._replace(lemma=_composed(row[LEMMA]), features=row[FEATS]) for word, row in words]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _row(sentence: Sentence) -> dict[str, object]:
    heads, relations = sentence.checked_arcs()
    return {"heads": heads, "relations": relations, "upos": [_tag(row[TAG]) for row in sentence.word_rows]}


def _tag(cell: str) -> str | None:
    """Scoring takes any tag set."""
    try:
        return canonical_upos(cell)
    except KeyError:
        return cell
