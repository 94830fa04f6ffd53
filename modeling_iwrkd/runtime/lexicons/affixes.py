"""What a word's beginning and ending say of its tag, judged by other words whose tags are known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from ..base.labels import UPOS

_AFFIXES = (slice(-1, None), slice(-2, None), slice(-3, None), slice(1), slice(2), slice(3), slice(5))
_SMOOTHING = 0.8
"""In forms. It keeps a rare affix, and a tag that the known forms seldom have, from saying anything."""


class AffixEvidence:
    """Counts the tags of `forms` by affix. Each form is folded, and has a share for each of the 17 tags."""

    def __init__(self, forms: Mapping[str, np.ndarray]) -> None:
        self._forms = forms
        self._counts: defaultdict[tuple[int, str], np.ndarray] = defaultdict(lambda: np.zeros(len(UPOS)))
        for form, shares in forms.items():
            for affix in _affixes(form):
                self._counts[affix] += shares
        self._counts.default_factory = None
        self._usual = np.mean(list(forms.values()), axis=0)

    def logits(self, form: str) -> np.ndarray:
        """For each tag, how much commoner it is among the other forms with these affixes than among all forms."""
        found = [self._counts[affix] for affix in _affixes(form) if affix in self._counts]
        counts = np.maximum(np.reshape(found, (-1, len(UPOS))) - self._forms.get(form, 0.0), 0)
        expected = counts.sum(axis=1, keepdims=True) * self._usual
        return np.log((counts + _SMOOTHING) / (expected + _SMOOTHING)).sum(axis=0)


def _affixes(form: str) -> Iterator[tuple[int, str]]:
    return ((kind, form[part]) for kind, part in enumerate(_AFFIXES))
