"""How well a text's words fit each language that a segmenter has learned. Stored profiles depend on `words_of`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..base.arrays import ranges, sorted_keys
from ..base.unpacking import NO_SHELF, Shelf
from .habits import Habits
from .hashing import Characters, Table, shaped
from .marks import unpointed

SHORT, LONG, NAME, CHARACTER = range(4)
"""The kinds of word. Where a script has no spaces, each character is one."""

WEIGHTS = np.array([
    [-0.34, -0.03, -1.48, -0.03, 0.12, 5.14, 0.18, 0.17, -0.17],
    [-0.34, 0.0, -0.99, -0.07, 0.61, 8.88, 0.17, 0.09, 0.46],
    [-0.18, -0.08, -2.52, -0.17, 0.21, 2.45, 0.25, -0.1, 0.5],
    [-0.65, 0.0, 0.0, -0.3, 0.0, 0.0, 0.84, 0.86, 0.0],
])  # fmt: skip
"""What a word adds to the log odds that a text is in a language, and not in one that we lack. A row for each kind of
word, and a column for each cue of `Profiles.evidence`. `model_cards/fit_recogniser.py` fits them."""

_PROFILE_SIZE = 2000
_SHORT = 3
_RARE = 3e-4
_LEAST_UNITS = 30_000  # or else a tiny treebank finds each of its words typical
_MOST_NOVELTY = 0.3  # or else one chance likeness speaks for a language that has hardly any short words
_FOREIGN_FIT, _FOREIGN_WORDS = 0.5, 8
_ENTRY = np.dtype([("value", "<f2"), ("owner", "<u2"), ("key", "<u4")])


class Words(NamedTuple):
    """The runs of letters in some texts.

    Attributes:
        keys: [3, words], of the whole word, its start and its end.
        rows: The text that each is from.
    """

    keys: np.ndarray
    kinds: np.ndarray
    rows: np.ndarray


def words_of(texts: Sequence[str]) -> Words:
    texts = [unpointed(text) for text in texts]
    characters = Characters(" ".join(texts))
    shapes = characters.shapes
    letter = np.concatenate([[False], shaped(shapes, "Aam"), [False]])
    edges, alone = np.flatnonzero(letter[1:] != letter[:-1]), np.flatnonzero(shaped(shapes, "Hhkt"))
    starts, ends = np.concatenate([edges[::2], alone]), np.concatenate([edges[1::2], alone + 1])
    stretches = ((starts, ends), (starts, np.minimum(starts + 2, ends)), (np.maximum(ends - 3, starts), ends))
    keys = np.array([characters.keys(*stretch, kind) for kind, stretch in enumerate(stretches)])
    rows = np.searchsorted(np.cumsum([len(text) + 1 for text in texts]), starts, "right")
    is_name = (shapes[starts] == ord("A")) & (shapes[ends - 1] != ord("A")) & (np.diff(rows, prepend=-1) == 0)
    kinds = np.where(is_name, NAME, np.where(ends - starts > _SHORT, LONG, SHORT))
    kinds[len(edges) // 2 :] = CHARACTER
    return Words(keys, kinds, rows)


def profile(text: str) -> tuple[Table, float, float]:
    """The `profile`, `fit` and `coverage` of a language with this text. The last two leave each word out in turn."""
    words = words_of([text])
    every, short = words.keys.ravel(), words.keys[0][words.kinds == SHORT]
    keys, counts = np.unique(every, return_counts=True)
    kept = np.isin(keys, short)
    coverage = np.isin(short, keys[counts > 1]).sum() / max(len(short), 1)
    kept[np.argsort(-counts, kind="stable")[:_PROFILE_SIZE]] = True
    keys, counts, rare = keys[kept], counts[kept], _RARE * max(len(every), _LEAST_UNITS)
    fit = counts @ np.log1p((counts - 1) / rare) / max(len(every), 1)
    values = np.ceil(16 * np.log1p((counts - 0.5) / rare)) / 16
    return Table(keys, values.astype(np.float16)), float(fit), float(coverage)


def is_foreign(text: str, habits: Habits) -> bool:
    """Whether `text` is clearly not in the language of `habits`, which may come from a dozen trees."""
    keys = words_of([text]).keys
    least = _FOREIGN_FIT * min(1, (keys.shape[1] / _FOREIGN_WORDS) ** 2)  # a few words may all be new
    return keys.shape[1] > 2 and bool(habits.profile.get(keys).mean() < least * habits.fit)


class Profiles:
    """The profiles and vocabularies of several languages, each kind in one sorted index."""

    def __init__(self, languages: Sequence[Habits], shelf: Shelf = NO_SHELF) -> None:
        self._profiles = _Index([habits.profile for habits in languages], shelf, "profiles")
        self._vocabularies = _Index([habits.vocabulary for habits in languages], shelf, "vocabularies")
        facts = [(1, np.log1p(len(own.vocabulary.keys) / 3000), 1 - own.coverage, own.fit) for own in languages]
        self._facts = np.array(facts).T

    def evidence(self, words: Words, texts: int, weights: np.ndarray = WEIGHTS) -> np.ndarray:
        """The log odds of each language against an unknown one. Shape: [texts, languages].

        A word costs what the language's size, coverage and fit lead one to expect. It gains if the vocabulary has it,
        and more where that is rare; if the profile has it, and by its frequency there; and if the profile has its end.
        """
        cues, languages = weights[words.kinds].T, self._facts.shape[1]
        costs = [np.bincount(words.rows, cue, texts) for cue in cues[:4]]
        total = np.einsum("ct,cl->tl", costs, self._facts, order="C")  # `@` would leave the threads of BLAS spinning

        def add(found: np.ndarray, owners: np.ndarray, gains: np.ndarray) -> None:
            total.flat += np.bincount(words.rows[found] * languages + owners, gains, total.size)

        found, owners, _ = self._vocabularies.hits(words.keys[0])
        add(found, owners, cues[4, found] + cues[5, found] * np.minimum(self._facts[2, owners], _MOST_NOVELTY))
        found, owners, values = self._profiles.hits(words.keys[0])
        add(found, owners, cues[6, found] + cues[7, found] * values)
        found, owners, _ = self._profiles.hits(words.keys[2])
        add(found, owners, cues[8, found])
        return np.asarray(total)


class _Index:
    """An entry's fields make one number, by which it is sorted and found."""

    def __init__(self, tables: Sequence[Table], shelf: Shelf, name: str) -> None:
        edges = [0, *accumulate(len(table.keys) for table in tables)]

        def numbers() -> np.ndarray:
            entries = np.empty(edges[-1], _ENTRY)
            for number, table in enumerate(tables):
                own = entries[edges[number] : edges[number + 1]]
                own["value"], own["owner"], own["key"] = table.values, number, table.keys
            entries.view("<u8").sort()
            return entries.view("<u8")

        self._numbers = shelf.array(name, "<u8", edges[-1], numbers)

    def hits(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each time that a table has one of `keys`: the key's place, the table's, and the value."""
        keys, order = sorted_keys(keys)
        lowest = keys.astype(np.uint64) << 32
        found, places = ranges(self._numbers.searchsorted(lowest), self._numbers.searchsorted(lowest | 0xFFFFFFFF))
        entries = self._numbers.take(places).view(_ENTRY)
        return order[found], entries["owner"], entries["value"]
