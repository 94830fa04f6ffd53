"""Which features go together in a language, and with which endings.

The network is shared by all languages and chooses each feature on its own, so it leaves some out and mixes conventions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from .attested import Attested

_LONGEST_ENDING = 3
_SMOOTHING, _ROUNDING = 2.0, 1e-3
_REMEMBERED_FORMS = 1024
_SEEN_BONUS = 3.0
"""In logits: what a set that the form itself had in the trees gets over the others."""


class FeatureSets:
    """The sets of features that the words of one tag had in one language's trees.

    Args:
        ids: The place of each pair, such as `Number=Sing`, among the network's scores.
        is_whole: Whether a pair that no attested set has is ruled out.
    """

    def __init__(self, attested: Attested, ids: Mapping[str, int], *, is_whole: bool = False) -> None:
        self._attested, self._is_whole, cells = attested, is_whole, attested.cells
        members = [(ids[pair], n) for n, cell in enumerate(cells) for pair in cell.split("|") if pair in ids]
        pairs, sets = np.array(members, dtype=np.int64).reshape(-1, 2).T
        self._pairs, places = np.unique(pairs, return_inverse=True)
        self._has_pair = np.zeros((len(self._pairs), len(cells)), dtype=np.float32)
        self._has_pair[places, sets] = 1.0
        self._known_chances: dict[str, np.ndarray] = {}
        self._cells_of = lru_cache(_REMEMBERED_FORMS)(attested.cells_of)

    def best(self, forms: Sequence[str], scores: np.ndarray, picked: np.ndarray) -> list[str | None]:
        """For each form the likeliest set, by its `scores` [forms, pairs] and its ending.

        Beside the attested sets, each has the pairs that the network `picked` [forms, pairs]. None stands for those.
        """
        cells, (rows, pairs) = self._attested.cells, np.divmod(np.flatnonzero(picked), picked.shape[1])
        own = np.bincount(rows, scores[rows, pairs], len(forms))
        is_ruled_out = (picked[:, self._pairs].sum(axis=1) < np.bincount(rows, minlength=len(forms))) & self._is_whole
        totals = np.empty((len(forms), len(cells) + 1), dtype=np.float32)
        totals[:, :-1] = np.einsum("fp,ps->fs", scores[:, self._pairs], self._has_pair)  # BLAS would start threads
        is_new = own > totals[:, :-1].max(axis=1, initial=-np.inf) + _ROUNDING
        totals[:, -1] = np.where(is_ruled_out, -np.inf if "_" in cells else 0.0, np.where(is_new, own, -np.inf))
        totals += np.log([self._chances(form[-_LONGEST_ENDING:]) for form in forms])
        seen = [row * (len(cells) + 1) + cell for row, form in enumerate(forms) for cell in self._cells_of(form)]
        totals.ravel()[seen] += _SEEN_BONUS
        chosen = zip(totals.argmax(axis=1).tolist(), is_ruled_out.tolist(), strict=True)
        return [cells[place] if place < len(cells) else "_" if is_out else None for place, is_out in chosen]

    def _chances(self, ending: str) -> np.ndarray:
        """Of each set, and last of a new one, with Witten-Bell smoothing from each ending to the next shorter."""
        if ending not in self._known_chances:
            size, places = len(self._attested.cells) + 1, self._attested.cells_in(self._attested.ending_in(ending))
            shorter = self._chances(ending[1:]) if ending else np.full(size, 1 / size, dtype=np.float32)
            if not places:
                return shorter
            counts = Counter(places)
            rest = _SMOOTHING * len(counts)
            chances = shorter * (rest / (len(places) + rest))
            for cell, count in counts.items():
                chances[cell] += count / (len(places) + rest)
            self._known_chances[ending] = chances
        return self._known_chances[ending]
