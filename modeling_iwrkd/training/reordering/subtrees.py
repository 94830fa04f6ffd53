"""New word orders for a tree, made by moving whole subtrees to the other side of their head."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...runtime.base.labels import universal

_JOINED = frozenset({"flat", "fixed", "goeswith"})
_LOOSE = frozenset({"conj", "appos", "list", "punct", "cc", "parataxis"})
FIXED_SIDE = _JOINED | _LOOSE
"""UD's guidelines or punctuation decide the side of these relations, and not a language's grammar."""

_FUNCTION_WORDS = frozenset({"case", "mark", "aux", "cop"})
_HEAD_FINAL_SHARES = (0.1, 0.5, 0.5, 0.9, 0.95)


def subtree_order(
    heads: Sequence[int], relations: Sequence[str], rights: Sequence[float], rng: random.Random
) -> list[int]:
    """The 0-based words in an order in which each word's subtree is right of its head with probability `rights`.

    Subtrees stay whole. On each side, dependents that were near their head stay near it; parts of a name or fixed
    expression stay next to it, and conjuncts and punctuation outermost.
    """
    sides: list[tuple[list[Any], list[Any]]] = [([], []) for _ in range(len(heads) + 1)]
    for word, (head, relation) in enumerate(zip(heads, relations, strict=True), 1):
        name = universal(relation)
        right = word > head if name in FIXED_SIDE or not head else rng.random() < rights[word - 1]
        sides[head][right].append(((name in _LOOSE) - (name in _JOINED), abs(word - head), word))
    order = []
    stack = [(word, False) for *_, word in sides[0][1]]
    while stack:
        word, is_expanded = stack.pop()
        if is_expanded:
            order.append(word - 1)
        else:
            left, right_side = sides[word]
            stack += [(dependent, False) for *_, dependent in sorted(right_side, reverse=True)]
            stack += [(word, True), *((dependent, False) for *_, dependent in sorted(left))]
    return order


def random_grammar(relations: Sequence[str], rng: random.Random) -> list[float]:
    """Sides as in a made-up language: each relation keeps to one, and function words lean against the rest."""
    head_final = rng.choice(_HEAD_FINAL_SHARES)
    names = [universal(relation) for relation in relations]
    rights = {
        name: float(rng.random() < (head_final if name in _FUNCTION_WORDS else 1 - head_final))
        for name in dict.fromkeys(names)
    }
    return [rights[name] for name in names]


def with_words_moved(row: Mapping[str, Any]) -> dict[str, Any]:
    """The sentence that a row's `word_order` spells. It has no word vectors, since the encoder has yet to read it."""
    order = row["word_order"]
    places = {old + 1: new for new, old in enumerate(order, 1)} | {0: 0, None: None}
    columns = [name for name in ("words", "upos", "heads", "relations", "order_labels") if name in row]
    moved = {name: [row[name][word] for word in order] for name in columns}
    return moved | {"heads": [places[head] for head in moved["heads"]]}


@dataclass(frozen=True)
class Reordering:
    """Gives a `share` of rows a `word_order`: by their column `right_probabilities` if they have one, else at random.

    Attributes:
        sharpness: Multiplies the log-odds of those probabilities.
    """

    share: float
    sharpness: float = 1.0

    def __call__(self, row: Mapping[str, Any], rng: random.Random) -> dict[str, Any]:
        heads, relations = row["heads"], row["relations"]
        if rng.random() >= self.share or None in heads or None in relations:
            return {**row, "word_order": list(range(len(heads)))}
        if "right_probabilities" in row:
            rights = [self._sharpened(max(chance, 0.0)) for chance in row["right_probabilities"]]
        else:
            rights = random_grammar(relations, rng)
        return {**row, "word_order": subtree_order(heads, relations, rights, rng)}

    def _sharpened(self, chance: float) -> float:
        return float(chance**self.sharpness / (chance**self.sharpness + (1 - chance) ** self.sharpness))
