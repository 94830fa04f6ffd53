"""Finds the words of a tree whose tags and relations break a rule. Most trees have none, so this is plain Python."""

from __future__ import annotations

import re

import numpy as np

from .candidate import Candidate
from .rules import BANNED, MISFITS, PHRASE_MISFITS, RIGHTWARD, SLOTS, TAG_IDS, TAGS, kind_of

COPULA, FIXED, GOESWITH, PUNCT = map(kind_of, ("cop", "fixed", "goeswith", "punct"))

_BANNED, _MISFITS, _RIGHTWARD = BANNED.tolist(), MISFITS.tolist(), RIGHTWARD.tolist()
_SLOT_OF = {int(kind): int(slot) for kind, slot in np.argwhere(SLOTS)}
_EXTERNAL_TAG = re.compile(r"(?:^|\|)ExtPos=([A-Z]+)(?:\||$)")


class Labelling:
    """A candidate's labels as indices into the rules' tables. Words are 1-based, and 0 stands for the root's head.

    Attributes:
        copular: The words that have had a copula all along.
        phrases: The words that have begun a fixed expression all along, and can be given an ExtPos.
        external_tags: The ExtPos of the words whose given features have one.
    """

    def __init__(self, tree: Candidate) -> None:
        self.tree = tree
        self.kinds = [kind_of("dep"), *map(kind_of, tree.relations)]
        self.tags = [TAG_IDS["_"], *(TAG_IDS[tag] for tag in tree.upos)]
        self.copular = self._heads_of(COPULA)
        self.phrases = {word for word in self._heads_of(FIXED) if tree.features and tree.features[word - 1] is None}
        self.external_tags = {
            word: TAG_IDS[match[1]]
            for word, features in enumerate(tree.features or (), 1)
            if features and (match := _EXTERNAL_TAG.search(features)) and match[1] in TAG_IDS
        }

    def faults(self) -> list[tuple[int, ...]]:
        """For each breach of a rule, the words of which one has to change."""
        kinds, tags, copular = self.kinds, self.tags, self.copular
        copular &= self._heads_of(COPULA)
        self.phrases &= self._heads_of(FIXED)
        found: list[tuple[int, ...]] = []
        holders: dict[tuple[int, int], int] = {}
        for word, head in enumerate(self.tree.heads, 1):
            kind, tag = kinds[word], tags[word]
            if (
                ((_MISFITS[kind][tag] or word in self.external_tags) and self.misfits(word)[kind, tag])
                or (head > word and _RIGHTWARD[kind])
                or (kind == GOESWITH and head != self.first_part(word))
            ):
                found.append((word,))
            if _BANNED[head in copular][kinds[head]][tags[head]][kind]:
                found.append((word, head))
            if kind in _SLOT_OF:
                if rival := holders.get(slot := (head, _SLOT_OF[kind])):
                    found.append((word, rival))
                holders[slot] = word
        return found

    def misfits(self, word: int) -> np.ndarray:
        """Which tags do not go with which relations at this word. Shape: [kinds, tags]."""
        if word in self.external_tags:
            return np.repeat(MISFITS[:, self.external_tags[word], None], len(TAGS), axis=1)
        return PHRASE_MISFITS if word in self.phrases else MISFITS

    def first_part(self, word: int) -> int | None:
        """The only head that `word` can have as `goeswith`: the start of a word that a stray space has split."""
        tree = self.tree
        if not tree.given_relations[word - 1] and not (tree.spaces and tree.spaces[word - 2]):
            return None
        first = word - 1
        while self.kinds[first] == GOESWITH and tree.given_relations[first - 1]:
            first -= 1
        return first or None

    def can_be_relabelled(self, word: int) -> bool:
        """Not a mark, which was attached as one, nor a word whose relation exempts its head from a rule."""
        return self.kinds[word] not in (COPULA, FIXED, PUNCT)

    def _heads_of(self, wanted: int) -> set[int]:
        if wanted not in self.kinds:
            return set()
        return {head for head, kind in zip(self.tree.heads, self.kinds[1:], strict=True) if kind == wanted}
