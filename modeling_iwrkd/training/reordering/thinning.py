"""Leaves out of source sentences the function words that the target language does without.

The encoder has read the whole sentence, so a noun's vector still tells of its preposition, much as a case ending would.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

_FUNCTION_TAGS = ("ADP", "AUX", "DET", "PART", "PRON", "PUNCT", "SCONJ")
_CONTENT_TAGS = ("ADJ", "ADV", "NOUN", "PROPN", "VERB")


@dataclass(frozen=True)
class Thinning:
    """Takes words that have no dependent out of a row's `word_order`.

    Attributes:
        kept: For some tags, the chance that such a word stays.
    """

    kept: Mapping[str, float]

    @classmethod
    def between(cls, source: Iterable[Mapping[str, Any]], target: Iterable[Mapping[str, Any]]) -> Thinning:
        """The thinning that makes each kind of function word as rare in `source` as it is in `target`."""
        have, want = _rates(source), _rates(target)
        return cls({tag: want[tag] / have[tag] for tag in _FUNCTION_TAGS if want[tag] < have[tag]})

    def __call__(self, row: Mapping[str, Any], rng: random.Random) -> dict[str, Any]:
        needed = {head - 1 for head in row["heads"] if head} | {row["heads"].index(0)}
        order = row.get("word_order") or range(len(row["heads"]))
        kept = [word for word in order if word in needed or rng.random() < self.kept.get(row["upos"][word], 1.0)]
        return {**row, "word_order": kept}


def _rates(rows: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Function words of each tag for one content word."""
    counts = Counter(tag for row in rows for tag in row["upos"])
    content = max(1, sum(counts[tag] for tag in _CONTENT_TAGS))
    return {tag: counts[tag] / content for tag in _FUNCTION_TAGS}
