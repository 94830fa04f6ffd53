"""Which features go together in a language, and with which endings.

The network is shared by all languages and chooses each feature on its own, so it leaves some out and mixes conventions.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from .attested import Attested

_LONGEST_ENDING = 3
_SMOOTHING, _ROUNDING = 2.0, 1e-3
_REMEMBERED_FORMS = 2048
_SEEN_BONUS = 3.0
"""In logits: what a set that the form itself had in the trees gets over the others."""


class Pick(NamedTuple):
    """The network's own choice for a word: the ids of its pairs, and those as CoNLL-U writes them."""

    pairs: tuple[int, ...]
    cell: str
    is_sure: bool


class FeatureSets:
    """The sets of features that the words of one tag had in one language's trees.

    Args:
        ids: The place of each pair, such as `Number=Sing`, among the network's scores.
        is_whole: Whether a pair that no attested set has is ruled out.
    """

    def __init__(self, attested: Attested, ids: Mapping[str, int], *, is_whole: bool = False) -> None:
        self._attested, self._ids, self._is_whole = attested, ids, is_whole
        self._known_chances: dict[str, np.ndarray] = {}
        self._seen = lru_cache(_REMEMBERED_FORMS)(lambda form: {attested.cells[n]: n for n in attested.cells_of(form)})

    def is_settled(self, form: str, pick: Pick) -> bool:
        """Whether the trees bear `pick` out so well that weighing the other sets would next to never change it."""
        seen = self._seen(form)
        return pick.cell in seen and (pick.is_sure or len(seen) == 1)

    def best(self, form: str, pick: Pick, scores: np.ndarray) -> str:
        """The likeliest of the attested sets and `pick`, by the network's `scores` [pairs] and the form's ending."""
        cells, (sets, pairs, allowed) = self._attested.cells, self._members
        totals = np.bincount(sets, scores.take(pairs), len(cells) + 1).astype(float, copy=False)
        if is_ruled_out := self._is_whole and not allowed.issuperset(pick.pairs):
            totals[-1] = -np.inf if "_" in cells else 0.0
        else:
            own, totals[-1] = sum(map(scores.item, pick.pairs)), -np.inf
            if own > totals.item(totals.argmax()) + _ROUNDING:
                totals[-1] = own
        totals += np.log(self._chances(form[-_LONGEST_ENDING:]))
        for number in self._seen(form).values():
            totals[number] += _SEEN_BONUS
        best = int(totals.argmax())
        return cells[best] if best < len(cells) else "_" if is_ruled_out else pick.cell

    @cached_property
    def _members(self) -> tuple[np.ndarray, np.ndarray, set[int]]:
        """For each pair in each set, the id of the set and that of the pair. And all those pairs."""
        cells = self._attested.cells
        sets = np.repeat(np.arange(len(cells)), [cell.count("|") + 1 for cell in cells])
        pairs = np.fromiter(map(self._ids.get, "|".join(cells).split("|"), repeat(-1)), int, len(sets))
        return sets[pairs >= 0], pairs[pairs >= 0], set(pairs.tolist())

    def _chances(self, ending: str) -> np.ndarray:
        """Of each set, and last of a new one, with Witten-Bell smoothing from each ending to the next shorter."""
        if ending not in self._known_chances:
            size, ids = len(self._attested.cells) + 1, self._attested.cells_in(self._attested.ending_in(ending))
            shorter = self._chances(ending[1:]) if ending else np.full(size, 1 / size, dtype=np.float32)
            if not len(ids):
                return shorter
            counts = np.bincount(ids, minlength=size).astype(np.float32)
            rest = _SMOOTHING * np.count_nonzero(counts)
            self._known_chances[ending] = (counts + shorter * np.float32(rest)) / np.float32(len(ids) + rest)
        return self._known_chances[ending]
