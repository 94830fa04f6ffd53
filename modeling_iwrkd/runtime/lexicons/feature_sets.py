"""Which features go together in a language, and with which endings.

The network is shared by all languages and chooses each feature on its own, so it leaves some out and mixes conventions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

_LONGEST_ENDING = 3
_SMOOTHING = 2.0
_SEEN_BONUS = 3.0
"""In logits: what a set that the form itself had in the trees gets over the others."""


class FeatureSets:
    """The sets of features that the words of one tag had in one language's trees.

    Args:
        attested: The sets of each form, which is in lower case.
        ids: The place of each pair, such as `Number=Sing`, among the network's scores.
        is_whole: Whether a pair that no attested set has is ruled out.
    """

    def __init__(
        self, attested: Mapping[str, Sequence[str]], ids: Mapping[str, int], *, is_whole: bool = False
    ) -> None:
        self._attested = attested
        self._cells = sorted({cell for cells in attested.values() for cell in cells})
        self._allowed = {pair for cell in self._cells for pair in cell.split("|")} if is_whole else None
        self._places = {cell: place for place, cell in enumerate(self._cells)}
        members = [{ids[pair] for pair in cell.split("|") if pair in ids} for cell in self._cells]
        self._pairs = np.array(sorted(set().union(*members)), dtype=np.int64)
        self._has_pair = np.array([[pair in own for own in members] for pair in self._pairs.tolist()], dtype=np.float32)
        self._has_pair = self._has_pair.reshape(len(self._pairs), len(members))
        self._known_chances: dict[str, np.ndarray] = {}
        self._ending_in: defaultdict[str, list[int]] = defaultdict(list)
        for form, cells in attested.items():
            places = [self._places[cell] for cell in cells]
            for ending in _endings(form) if places else ():
                self._ending_in[ending] += places

    def best(self, forms: Sequence[str], scores: np.ndarray, unconstrained: Sequence[tuple[str, float]]) -> list[str]:
        """For each form the likeliest set, by its `scores` [forms, pairs] and its ending.

        Beside the attested sets, each has the network's `unconstrained` choice, with its score.
        """
        if self._allowed is not None:
            unconstrained = [
                own if self._allowed.issuperset(own[0].split("|")) else ("_", 0.0) for own in unconstrained
            ]
        if not self._cells:
            return [cell for cell, _ in unconstrained]
        totals = np.empty((len(forms), len(self._cells) + 1), dtype=np.float32)
        totals[:, :-1] = np.einsum("fp,ps->fs", scores[:, self._pairs], self._has_pair)  # BLAS would start threads
        totals[:, -1] = [-np.inf if cell in self._places else score for cell, score in unconstrained]
        totals += np.array([self._log_chances(form[-_LONGEST_ENDING:]) for form in forms])
        seen = [(row, self._places[cell]) for row, form in enumerate(forms) for cell in self._attested.get(form, ())]
        totals[[row for row, _ in seen], [place for _, place in seen]] += _SEEN_BONUS
        chosen = zip(totals.argmax(axis=1).tolist(), unconstrained, strict=True)
        return [self._cells[place] if place < len(self._cells) else cell for place, (cell, _) in chosen]

    def _log_chances(self, ending: str) -> np.ndarray:
        """Of each set, and last of a new one, with Witten-Bell smoothing from each ending to the next shorter."""
        if ending not in self._ending_in:
            return self._log_chances(ending[1:])
        if ending not in self._known_chances:
            places = self._ending_in[ending]
            shorter = np.exp(self._log_chances(ending[1:])) if ending else 1 / (len(self._cells) + 1)
            counts, rest = np.bincount(places, minlength=len(self._cells) + 1), _SMOOTHING * len(set(places))
            self._known_chances[ending] = np.log((counts + rest * shorter) / (len(places) + rest), dtype=np.float32)
        return self._known_chances[ending]


def _endings(form: str) -> set[str]:
    return {"", *(form[-size:] for size in range(1, _LONGEST_ENDING + 1))}
