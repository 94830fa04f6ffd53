"""Attachment scores as the CoNLL 2018 shared task defines them: every word counts, and subtypes do not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..runtime.base.errors import IWRKDError
from ..runtime.base.labels import CONTENT_RELATIONS, universal

_PUNCTUATION = ("PUNCT", "SYM")


class Word(NamedTuple):
    """A word of a whole text. `head` is its head's index in that text, or -1 for the root."""

    upos: str | None
    head: int
    relation: str
    lemma: str = "_"
    features: str = "_"


def running_words(rows: Iterable[Mapping[str, Any]]) -> list[Word]:
    """The words of rows with `heads`, `relations` and perhaps `upos`, one sentence after the other."""
    words: list[Word] = []
    for row in rows:
        before = len(words)
        for tag, head, name in zip(
            row.get("upos") or [None] * len(row["heads"]), row["heads"], row["relations"], strict=True
        ):
            words.append(Word(tag, before + head - 1 if head else -1, universal(name)))
    return words


def attachment_scores(gold: Sequence[Mapping[str, Any]], system: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """The scores of two lists of rows with the same words. See `aligned_scores`."""
    if [len(row["heads"]) for row in gold] != [len(row["heads"]) for row in system]:
        raise IWRKDError("gold and system must have the same sentences, with the same number of words in each")
    gold_words = running_words(gold)
    return aligned_scores(gold_words, running_words(system), {index: index for index in range(len(gold_words))})


def aligned_scores(gold: Sequence[Word], system: Sequence[Word], gold_of: Mapping[int, int]) -> dict[str, float]:
    """`words`, the number of gold words, and F1 in percent, which is accuracy when both have the same words.

    `gold_of` takes the index of a system word to that of the same word in gold. The scores `no_punct` leave out the
    words that gold tags as PUNCT or SYM.
    """
    right: Counter[str] = Counter()
    for index, gold_index in gold_of.items():
        found, wanted = system[index], gold[gold_index]
        attached = (-1 if found.head == -1 else gold_of.get(found.head)) == wanted.head
        labelled = attached and found.relation == wanted.relation
        right["upos"] += found.upos == wanted.upos
        right["uas"] += attached
        right["las"] += labelled
        right["clas"] += labelled and wanted.relation in CONTENT_RELATIONS
        right["uas_no_punct"] += attached and wanted.upos not in _PUNCTUATION
        right["las_no_punct"] += labelled and wanted.upos not in _PUNCTUATION

    both = [*gold, *system]
    as_tagged = [*gold, *(gold[gold_of[index]] if index in gold_of else word for index, word in enumerate(system))]
    totals = dict.fromkeys(("upos", "uas", "las"), len(both))
    totals["clas"] = sum(word.relation in CONTENT_RELATIONS for word in both)
    totals |= dict.fromkeys(("uas_no_punct", "las_no_punct"), sum(w.upos not in _PUNCTUATION for w in as_tagged))
    return {"words": len(gold)} | {key: 200 * right[key] / total if total else 0.0 for key, total in totals.items()}
