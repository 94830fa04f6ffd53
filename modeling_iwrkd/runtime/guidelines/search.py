"""Mends a tree's faults one at a time, each by the change to one word that the model finds least unlikely.

Every step leaves fewer faults, so the search ends. It ends with none if nothing was given, since a dependent can always
move to the root word as `dep`. A word's relation scores under its first head stand in for those under any other, which
spares the network's time and chooses as well.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.labels import ROOT
from .candidate import descends, shortfalls
from .faults import GOESWITH, PUNCT, Labelling
from .rules import BANNED, KINDS, RIGHTWARD, SLOTS, TAGS, kind_of

TAG_WEIGHT = 0.25
"""The parser has read the tagger's scores, and has the last word where the two disagree."""

_LAST_RESORTS = ("dep", "punct")
_UNSCORED = 300.0
_MOVE = 1e-3  # between equals, a word keeps its head
_FAULT = 1e5
_MISFIT = 1e4 * _FAULT  # outweighs the faults of all of a word's dependents, which can move away afterwards
_BANNED, _RIVALS = BANNED * _FAULT, (SLOTS @ SLOTS.T) * _FAULT


class Change(NamedTuple):
    """New labels for a word. `loss` is what they cost in log-probability."""

    loss: float
    word: int
    head: int
    relation: str
    tag: int


class Search:
    """Changes the tree of `labelling` in place.

    Args:
        relation_scores: [words, len(relation_names)].
        detours: [words + 1, words + 1], what each arc costs besides its score; or None.
    """

    def __init__(
        self,
        labelling: Labelling,
        relation_names: tuple[str, ...],
        relation_scores: np.ndarray,
        detours: np.ndarray | None,
    ) -> None:
        self.labelling, self.tree, self.detours = labelling, labelling.tree, detours
        self.names, self.name_kinds, self.base_costs = _options(relation_names)
        self.relation_scores = relation_scores
        # [head, kind]: the number of such dependents, and what the faults of one more would cost.
        self.dependents = np.zeros((len(labelling.kinds), len(KINDS)))
        np.add.at(self.dependents, (self.tree.heads, labelling.kinds[1:]), 1)
        self.refusals = _BANNED[0, labelling.kinds, labelling.tags] + self.dependents @ _RIVALS
        self._refresh(*labelling.copular)

    def mend(self, faults: Sequence[tuple[int, ...]]) -> None:
        """Goes on until no fault is left that a change to one word can mend."""
        copular = list(self.labelling.copular)
        while faults:
            changed: set[int] = set()
            for words in faults:
                if changed.isdisjoint(words) and (changes := [found for w in words if (found := self._cheapest(w))]):
                    self._apply(change := min(changes))
                    changed.add(change.word)
            faults = self.labelling.faults() if changed else ()
            self._refresh(*(head for head in copular if head not in self.labelling.copular))

    def relabel(self, word: int) -> None:
        """Gives a word that has moved the best labels that bring no fault."""
        if change := self._cheapest(word, stays=True):
            self._apply(change)

    def _cheapest(self, word: int, *, stays: bool = False) -> Change | None:
        """The best head, relation and tag among those that leave `word` the fewest faults, if that is fewer."""
        tree, labelling = self.tree, self.labelling
        old_head, old_kind, old_tag = tree.heads[word - 1], labelling.kinds[word], labelling.tags[word]
        names, kinds, relation_costs = self._relations(word)
        own = _BANNED[int(word in labelling.copular)] @ self.dependents[word] + labelling.misfits(word) * _MISFIT
        labels = own[kinds] + self._tag_costs(word)
        relation_costs = relation_costs + labels.min(axis=1)

        refusals = self.refusals.copy()
        refusals[old_head] -= _RIVALS[old_kind]
        refusals[word:] += RIGHTWARD * _FAULT
        refusals[:, GOESWITH] += _FAULT
        if first := labelling.first_part(word):
            refusals[first, GOESWITH] -= _FAULT
        if stays:
            refusals[:, PUNCT] = np.inf
        costs = refusals[:, kinds] + relation_costs
        totals = costs.min(axis=1) + self._head_costs(word, stays=stays)
        while (head := int(totals.argmin())) != old_head and descends(tree.heads, head, word):
            totals[head] = np.inf

        option = int(costs[head].argmin())
        faults, loss = divmod(totals[head], _FAULT) if totals[head] < np.inf else (np.inf, 0.0)
        mended = (own[old_kind, old_tag] + refusals[old_head, old_kind]) / _FAULT - faults
        if mended < (0 if stays else 1):
            return None
        return Change(loss, word, head, names[option], int(labels[option].argmin()))

    def _relations(self, word: int) -> tuple[Sequence[str], np.ndarray, np.ndarray]:
        """The relations that `word` may take, their kinds and their costs."""
        tree = self.tree
        if tree.given_relations[word - 1] or not tree.heads[word - 1]:
            return [tree.relations[word - 1]], np.array([self.labelling.kinds[word]]), np.zeros(1)
        costs = self.base_costs.copy()
        costs[: -len(_LAST_RESORTS)] += shortfalls(self.relation_scores[word - 1])
        return self.names, self.name_kinds, costs

    def _tag_costs(self, word: int) -> np.ndarray:
        costs, present = np.full(len(TAGS), np.inf), self.labelling.tags[word]
        if self.tree.tag_scores is not None and not self.tree.given_upos[word - 1]:
            scores = self.tree.tag_scores[word - 1]
            costs[:-1] = np.where(scores == -np.inf, np.inf, TAG_WEIGHT * shortfalls(scores))
        if costs[present] == np.inf:
            costs[present] = 0.0
        return costs

    def _head_costs(self, word: int, *, stays: bool) -> np.ndarray:
        tree, present = self.tree, self.tree.heads[word - 1]
        if stays or tree.given_heads[word - 1] or not present:
            costs = np.full(len(tree.heads) + 1, np.inf)
            costs[present] = 0.0
            return costs
        costs = shortfalls(tree.arc_scores[word])
        if self.detours is not None:
            costs += self.detours[word]
        costs = np.maximum(costs - costs[present], 0.0) + _MOVE
        costs[0], costs[present] = np.inf, 0.0
        return costs

    def _apply(self, change: Change) -> None:
        tree, labelling, word = self.tree, self.labelling, change.word
        old_head, kind = tree.heads[word - 1], kind_of(change.relation)
        self.dependents[old_head, labelling.kinds[word]] -= 1
        self.dependents[change.head, kind] += 1
        labelling.kinds[word], labelling.tags[word] = kind, change.tag
        tree.heads[word - 1], tree.relations[word - 1] = change.head, change.relation
        tree.upos[word - 1] = TAGS[change.tag]
        self._refresh(word, old_head, change.head)

    def _refresh(self, *heads: int) -> None:
        labelling = self.labelling
        for head in heads:
            banned = _BANNED[int(head in labelling.copular), labelling.kinds[head], labelling.tags[head]]
            self.refusals[head] = banned + self.dependents[head] @ _RIVALS


@lru_cache(maxsize=16)
def _options(relation_names: tuple[str, ...]) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """A model's relations and then the last resorts, which it may lack; their kinds; and their costs before scores."""
    names = (*relation_names, *_LAST_RESORTS)
    kinds = np.array([kind_of(name) for name in names])
    costs = np.where(kinds == kind_of(ROOT), np.inf, 0.0)
    costs[len(relation_names) :] = _UNSCORED
    return names, kinds, costs
