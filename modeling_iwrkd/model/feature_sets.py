"""Which features go together in a language, and with which endings.

The network is shared by all languages and chooses each feature on its own, so it leaves some out and mixes conventions.
"""

from __future__ import annotations

from collections import Counter, defaultdict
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
    """

    def __init__(self, attested: Mapping[str, Sequence[str]], ids: Mapping[str, int]) -> None:
        self._attested = attested
        self._cells = sorted({cell for cells in attested.values() for cell in cells})
        self._places = {cell: place for place, cell in enumerate(self._cells)}
        members = [{ids[pair] for pair in cell.split("|") if pair in ids} for cell in self._cells]
        self._pairs = np.array(sorted(set().union(*members)), dtype=np.int64)
        self._has_pair = np.array([[pair in own for pair in self._pairs.tolist()] for own in members], dtype=np.float32)
        self._known_chances: dict[str, np.ndarray] = {}
        self._counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for form, cells in attested.items():
            for ending in _endings(form):
                for cell in cells:
                    self._counts[ending][self._places[cell]] += 1

    def best(self, form: str, scores: np.ndarray, unconstrained: str, its_score: float) -> str:
        """The likeliest of the attested sets and the network's `unconstrained` choice, by `scores` and the ending."""
        if not self._cells:
            return unconstrained
        totals = np.empty(len(self._cells) + 1, dtype=np.float32)
        totals[:-1] = self._has_pair @ scores[self._pairs]
        totals[-1] = -np.inf if unconstrained in self._places else its_score
        totals += self._log_chances(next(ending for ending in reversed(_endings(form)) if ending in self._counts))
        for cell in self._attested.get(form, ()):
            totals[self._places[cell]] += _SEEN_BONUS
        place = int(totals.argmax())
        return self._cells[place] if place < len(self._cells) else unconstrained

    def _log_chances(self, ending: str) -> np.ndarray:
        """Of each set, and last of a new one, with Witten-Bell smoothing from each ending to the next shorter."""
        if ending not in self._known_chances:
            chances = np.full(len(self._cells) + 1, 1 / (len(self._cells) + 1), dtype=np.float32)
            for counts in map(self._counts.__getitem__, _endings(ending)):
                chances *= _SMOOTHING * len(counts)
                chances[list(counts)] += list(counts.values())
                chances /= counts.total() + _SMOOTHING * len(counts)
            self._known_chances[ending] = np.log(chances)
        return self._known_chances[ending]


def _endings(form: str) -> list[str]:
    return [form[len(form) - size :] for size in range(min(len(form), _LONGEST_ENDING) + 1)]
