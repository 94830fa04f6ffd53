"""Makes paraphrase pairs by swapping words, as PAWS's own were made, for when real ones are too few to learn from."""

from __future__ import annotations

import random
from collections.abc import Sequence
from itertools import combinations

from ...runtime.base.errors import IWRKDError
from ..results import Record

_SPAN_WORDS = 6, 12
_TRIES = 50
"""For each pair that is asked for."""


def swapped_pairs(examples: Sequence[Record], count: int, *, short: bool, seed: int) -> list[Record]:
    """Pairs of texts with words between spaces, each made from a paraphrase among `examples` or from one text twice.

    Two words that both texts have are swapped in neither text, one or both. Only a swap in one gives the label 0, so
    a text that reads oddly says nothing about the label, and a model has to compare the two.

    Args:
        short: Use a few words of one text twice. A model finds the rule far sooner in such pairs.
    """
    rng = random.Random(seed)
    made: list[Record] = []
    for _ in range(count * _TRIES):
        if len(made) == count:
            break
        example = rng.choice(examples)
        first, second = (text.split() for text in rng.sample(example["texts"], 2))
        if short:
            size = rng.randint(*_SPAN_WORDS)
            start = rng.randint(0, max(0, len(first) - size))
            first = second = first[start : start + size]
        elif not example["label"]:
            if rng.random() < 0.75:  # most pairs are to differ in their wording too, as the real ones do
                continue
            second = first
        if choices := _swappable(first, second):
            one, other = rng.choice(choices)
            swaps = [{one: other, other: one} if rng.random() < 0.5 else {} for _ in range(2)]
            texts = [" ".join(swap.get(w, w) for w in text) for text, swap in zip((first, second), swaps, strict=True)]
            made.append({"texts": texts, "label": int(swaps[0] == swaps[1])})
    if len(made) < count:
        raise IWRKDError("too few training pairs have two words to swap; set short_pairs and swapped_pairs to 0")
    return made


def _swappable(first: list[str], second: list[str]) -> list[tuple[str, str]]:
    """Words of one shape. Those with only one between them are left out, since "A and B" means "B and A"."""
    shared = [(place, w) for place, w in enumerate(first) if _shape(w) and first.count(w) == second.count(w) == 1]
    return [(a, b) for (i, a), (j, b) in combinations(shared, 2) if j - i != 2 and _shape(a) == _shape(b)]


def _shape(word: str) -> str | None:
    if word.isdigit():
        return "number"
    return None if len(word) < 4 else "name" if word[0].isupper() else "word"
