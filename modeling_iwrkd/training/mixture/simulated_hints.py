"""Word lists and text statistics like those that a user would bring, made up from a treebank for training."""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...runtime.inputs.hints import word_hints
from ...runtime.lexicons.lexicon import folded
from ...runtime.lexicons.statistics import text_statistics
from ..sampling import Row

_WITH_LIST, _WITH_TREES, _WITH_STATISTICS = 0.5, 0.15, 0.45
_LIST_SIZES, _MOST_TREE_WORDS = (30, 800), 3000
_COMMON_READING = 0.15


class SimulatedHints:
    """Gives a row `word_hints`, from a list of a random size or from none. An enciphered row has its `plain_words`."""

    def __init__(self, rows: Sequence[Row]) -> None:
        tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            for word, tag in zip(row["words"], row["upos"], strict=True):
                tags[folded(word)].update([tag] if tag else [])
        self.counts = Counter({form: counts.total() for form, counts in tags.items()})
        self.total = max(1, self.counts.total())
        self.ranks = {form: rank for rank, (form, count) in enumerate(self.counts.most_common()) if count > 1}
        self.readings = {
            form: [tag for tag, count in counts.most_common() if count >= _COMMON_READING * self.counts[form]]
            for form, counts in tags.items()
        }
        self.statistics = text_statistics(row["words"] for row in rows)

    def __call__(self, row: Row, rng: random.Random) -> Row:
        words = row.get("plain_words") or row["words"]
        size = math.exp(rng.uniform(*map(math.log, _LIST_SIZES))) if rng.random() < _WITH_LIST else 0
        readings = None if rng.random() < 0.4 else 1  # many lists have one tag a form
        sampled = rng.uniform(0, min(1, _MOST_TREE_WORDS / self.total)) if rng.random() < _WITH_TREES else 0
        tags = [
            self.readings[form][:readings]
            if self.ranks.get(form, math.inf) < size or rng.random() > (1 - sampled) ** (self.counts[form] - 1)
            else []
            for form in map(folded, words)
        ]
        return row | {"word_hints": word_hints(words, tags, self.statistics if rng.random() < _WITH_STATISTICS else {})}
