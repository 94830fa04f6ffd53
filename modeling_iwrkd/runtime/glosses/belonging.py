"""Whether a text's glosses belong to the words that they stand under."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

from .gloss import Gloss

_ENOUGH_REPEATS = 30
_LEAST_AGREEMENT = 0.3
"""Beyond chance. Glossed treebanks have 0.6 or more, and at most 0.25 with each sentence's glosses shuffled."""

logger = logging.getLogger(__name__)


def glosses_belong(sentences: Iterable[tuple[Sequence[str], Sequence[Gloss | None]]]) -> bool:
    """Whether a form that comes again mostly has the meaning that it had last. If not, a warning says so.

    A text with too few such forms is trusted. Only stems are compared, since a paradigm gives one form many labels.
    """
    last: dict[str, tuple[str, ...]] = {}
    uses, repeats, agreed = Counter[tuple[str, tuple[str, ...]]](), 0, 0
    for forms, glosses in sentences:
        own = [(form.casefold(), tuple(g.words or g.labels)) for form, g in zip(forms, glosses, strict=True) if g]
        again = [last[form] == meaning for form, meaning in own if form in last]
        repeats, agreed = repeats + len(again), agreed + sum(again)
        last.update(own)
        uses.update(own)
    if repeats < _ENOUGH_REPEATS or agreed / repeats - _chance(uses) >= _LEAST_AGREEMENT:
        return True
    logger.warning(
        "the glosses of %d words are kept, but not read: they say next to nothing about the word that they stand "
        "under. Is the line of glosses out of step with the words, or is it another line?",
        uses.total(),
    )
    return False


def _chance(uses: Counter[tuple[str, tuple[str, ...]]]) -> float:
    """That two words of different forms have the same meaning."""
    forms, meanings = Counter[str](), Counter[tuple[str, ...]]()
    for (form, meaning), count in uses.items():
        forms[form] += count
        meanings[meaning] += count
    same_form, same_meaning, same_both = (sum(n * n for n in own.values()) for own in (forms, meanings, uses))
    return (same_meaning - same_both) / max(1, uses.total() ** 2 - same_form)
