"""The universal guidelines of UD that can be checked on one tree, as data.

A rule for a relation also holds for its subtypes. Rules whose breach the official validator only warns of are left out.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.labels import RELATIONS, ROOT, UPOS, universal

_WORD_TAGS = frozenset(UPOS) - {"PUNCT"}

TAGS_OF: dict[str, Collection[str]] = dict.fromkeys(RELATIONS, _WORD_TAGS) | {
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "aux": {"AUX"},
    "case": _WORD_TAGS - {"ADJ", "AUX", "DET", "NUM", "PRON", "PROPN"},
    "cc": {"CCONJ", "ADP", "ADV", "PART", "SCONJ", "SYM", "X"},
    "cop": {"AUX", "DET", "PRON", "SYM"},
    "det": {"DET", "PRON"},
    "expl": {"PRON", "DET", "PART"},
    "fixed": _WORD_TAGS - {"PROPN"},
    "goeswith": {"X"},
    "mark": _WORD_TAGS - {"ADJ", "AUX", "DET", "INTJ", "NOUN", "NUM", "PRON", "PROPN"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "punct": {"PUNCT"},
    ROOT: UPOS,
}
"""The tags that a word with each relation may have."""

EXTERNAL_TAGS = {
    "advmod": "ADV", "aux": "AUX", "case": "ADP", "cc": "CCONJ", "cop": "AUX", "det": "DET", "expl": "PRON",
    "mark": "SCONJ",
}  # fmt: skip
"""What a fixed expression with each relation acts as. The feature ExtPos says so, and then stands in for the tag."""

AFTER_THEIR_HEAD = ("appos", "conj", "fixed", "flat", "goeswith")
ONE_FOR_EACH_HEAD = (("nsubj", "csubj"), ("obj",))
OUTER_SUBJECTS = ("nsubj:outer", "csubj:outer")
"""A clause whose predicate is another clause has these beside the inner clause's subject."""


class Ban(NamedTuple):
    """A word with one of `head_relations` and one of `head_tags` has no dependent with one of `relations`."""

    relations: Collection[str]
    head_relations: Collection[str] = RELATIONS
    head_tags: Collection[str] | None = None
    unless_copular: bool = False


def _all_but(*relations: str) -> frozenset[str]:
    return frozenset(RELATIONS) - set(relations)


_UNDER_ANY = ("conj", "goeswith", "punct", "reparandum")
_UNDER_FUNCTION_WORDS = (*_UNDER_ANY, "cc", "fixed")
_UNDER_MARKERS = (*_UNDER_FUNCTION_WORDS, "advmod", "obl")
_NOMINAL = ("dislocated", "expl", "iobj", "nmod", "nsubj", "obj", "obl", "vocative")

BANS = (
    Ban(_all_but(*_UNDER_FUNCTION_WORDS), ["aux", "cop"]),
    Ban(_all_but(*_UNDER_MARKERS), ["case", "clf", "mark"]),
    Ban(_all_but(*_UNDER_MARKERS, "case", "clf", "compound", "det", "discourse", "flat", "parataxis"), ["det"]),
    Ban(_all_but(*_UNDER_ANY, "fixed"), ["cc"]),
    Ban(_all_but(*_UNDER_ANY), ["fixed"]),
    Ban(_all_but("punct"), ["punct"]),
    Ban(RELATIONS, ["goeswith"]),
    Ban(["obl"], _NOMINAL, ["NOUN", "PRON", "PROPN"], unless_copular=True),
    Ban(["fixed"], head_tags=["PROPN"]),
)

# The same rules as tables. A kind is a relation as far as the rules tell relations apart.
KINDS = (*RELATIONS, *OUTER_SUBJECTS)
TAGS = (*UPOS, "_")
TAG_IDS = {tag: number for number, tag in enumerate(TAGS)}


@lru_cache(maxsize=1024)
def kind_of(relation: str) -> int:
    """The index in `KINDS`. A relation that UD does not have is as free as `dep`."""
    name = ":".join(relation.split(":")[:2])
    return KINDS.index(next(kind for kind in (name, universal(name), "dep") if kind in KINDS))


def _among(relations: Collection[str]) -> np.ndarray:
    return np.array([universal(kind) in relations for kind in KINDS])


def _banned(*, copular: bool) -> np.ndarray:
    table = np.zeros((len(KINDS), len(TAGS), len(KINDS)), dtype=bool)
    for ban in BANS:
        tags = np.array([ban.head_tags is None or tag in ban.head_tags for tag in TAGS])
        table[np.ix_(_among(ban.head_relations), tags, _among(ban.relations))] |= not (copular and ban.unless_copular)
    return table


MISFITS = np.array([[tag != "_" and tag not in TAGS_OF[universal(kind)] for tag in TAGS] for kind in KINDS])
"""[kind, tag]"""
PHRASE_MISFITS = MISFITS & ~np.outer(_among(EXTERNAL_TAGS), [tag != "PUNCT" for tag in TAGS])
"""[kind, tag], for the first word of a fixed expression that can be given an ExtPos."""
BANNED = np.stack([_banned(copular=False), _banned(copular=True)])
"""[whether the head has a copula, its kind, its tag, the dependent's kind]"""
RIGHTWARD = _among(AFTER_THEIR_HEAD)
"""[kind]"""
SLOTS = np.array([[kind in slot for slot in ONE_FOR_EACH_HEAD] for kind in KINDS])
"""[kind, slot], where a head has room for one dependent in each slot."""
