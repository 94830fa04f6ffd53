"""Tells the user, once, when the model is mostly guessing."""

from __future__ import annotations

import logging
from collections.abc import Iterable

from ..trees.tree import Tree

_ENOUGH_WORDS, _FEWEST_WORDS = 200, 8
_GUESSING_BELOW = 0.45

logger = logging.getLogger(__name__)


class GuessWatch:
    """Follows the mean confidence of all arcs so far, which is the model's own estimate of its LAS."""

    def __init__(self) -> None:
        self._words, self._confidence, self._has_warned = 0, 0.0, False

    @staticmethod
    def counts(trees: Iterable[Tree]) -> tuple[int, float]:
        """The number of words, and the sum of their confidences."""
        confidences = [confidence for tree in trees for confidence in tree.confidences]
        return len(confidences), sum(confidences)

    def add(self, trees: Iterable[Tree]) -> None:
        self.add_counts(*self.counts(trees))

    def add_counts(self, words: int, confidence: float) -> None:
        self._words += words
        self._confidence += confidence
        self._warn(_ENOUGH_WORDS)

    def finish(self) -> None:
        """At the end of the input, fewer words are enough to tell."""
        self._warn(_FEWEST_WORDS)

    def _warn(self, least_words: int) -> None:
        if not self._has_warned and self._words >= least_words and self._confidence < _GUESSING_BELOW * self._words:
            self._has_warned = True
            logger.warning(
                "the model is mostly guessing, and expects about %.0f%% of its arcs to be right. A word list helps "
                "(iwrkd suggest --forms 200, then --lexicon), and so do a few corrected trees (iwrkd adapt --gold)",
                100 * self._confidence / self._words,
            )
