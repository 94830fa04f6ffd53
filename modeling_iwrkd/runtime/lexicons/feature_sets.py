"""Which features go together in a language, and with which endings.

The network is shared by all languages and chooses each feature on its own, so it leaves some out and mixes conventions.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from .attested import Attested

_LONGEST_ENDING = 3
_SMOOTHING, _ROUNDING = 2.0, 1e-3
_REMEMBERED_FORMS = 2048
_SEEN_BONUS = 3.0
"""In logits: what a set that the form itself had in the trees gets over the others."""


class Pick(NamedTuple):
    """The network's own choice for a word: the ids of its pairs, and those as CoNLL-U writes them."""

    pairs: tuple[int, ...]
    cell: str
    is_sure: bool


class FeatureSets:
    """The sets of features that the words of one tag had in one language's trees.

    Args:
        ids: The place of each pair, such as `Number=Sing`, among the network's scores.
        is_whole: Whether a pair that no attested set has is ruled out.

    Attributes:
        seen: Gives the id of each set that a form had.
        chances: What `_chances` has found so far, for the endings that the trees have. `even` is below them all.
    """

    def __init__(self, attested: Attested, ids: Mapping[str, int], *, is_whole: bool = False) -> None:
        self.attested, self._ids, self._is_whole = attested, ids, is_whole
        self.seen = lru_cache(_REMEMBERED_FORMS)(lambda form: {attested.cells[n]: n for n in attested.cells_of(form)})
        self.has_empty, size = "_" in attested.cells, len(attested.cells) + 1
        self.chances, self.even = dict[str, np.ndarray](), np.full(size, 1 / size, dtype=np.float32)

    def is_settled(self, form: str, pick: Pick) -> bool:
        """Whether the trees bear `pick` out so well that weighing the other sets would next to never change it."""
        seen = self.seen(form)
        return pick.cell in seen and (pick.is_sure or len(seen) == 1)

    def rules_out(self, pick: Pick) -> bool:
        return self._is_whole and not self._pairs.issuperset(pick.pairs)

    @cached_property
    def members(self) -> np.ndarray:
        """For each pair in each set, the id of the set and that of the pair. Shape: [2, pairs]."""
        cells = self.attested.cells
        sets = np.repeat(np.arange(len(cells)), [cell.count("|") + 1 for cell in cells])
        pairs = np.fromiter(map(self._ids.get, "|".join(cells).split("|"), repeat(-1)), int, len(sets))
        return np.stack([sets[pairs >= 0], pairs[pairs >= 0]], dtype=np.int32)

    @cached_property
    def _pairs(self) -> set[int]:
        return set(self.members[1].tolist())


def likeliest_sets(words: Sequence[tuple[FeatureSets, str, Pick]], scores: np.ndarray) -> list[str]:
    """For each form, the best of its tag's sets and its pick, by the network's `scores` [words, pairs] and its ending.

    All words' options stand end to end, each word's pick last.
    """
    chances = _chances([(sets, form[-_LONGEST_ENDING:]) for sets, form, _ in words])
    sizes, starts = _layout(chances)
    members = [sets.members for sets, _, _ in words]
    offsets = np.stack([starts, np.arange(len(words)) * scores.shape[1]], dtype=np.int32)
    options, pairs = np.concatenate(members, axis=1) + offsets.repeat([own.shape[1] for own in members], axis=1)
    totals = np.bincount(options, scores.take(pairs), sizes.sum()).astype(float, copy=False)

    lasts, ruled_out = starts + sizes - 1, [sets.rules_out(pick) for sets, _, pick in words]
    totals[lasts] = -np.inf
    picked = np.array([sum(map(row.item, pick.pairs)) for row, (_, _, pick) in zip(scores, words, strict=True)], float)
    picked[picked <= np.maximum.reduceat(totals, starts) + _ROUNDING] = -np.inf  # it is one of the sets
    totals[lasts] = np.where(ruled_out, [-np.inf if sets.has_empty else 0.0 for sets, _, _ in words], picked)
    totals += np.log(np.concatenate(chances))
    each = zip(starts.tolist(), words, strict=True)
    totals[[start + number for start, (sets, form, _) in each for number in sets.seen(form).values()]] += _SEEN_BONUS

    tops = np.flatnonzero(~(totals < np.maximum.reduceat(totals, starts).repeat(sizes)))
    found = zip(words, (tops[tops.searchsorted(starts)] - starts).tolist(), ruled_out, strict=True)
    return [
        sets.attested.cells[best] if best < len(sets.attested.cells) else "_" if is_out else pick.cell
        for (sets, _, pick), best, is_out in found
    ]


def _chances(endings: Sequence[tuple[FeatureSets, str]]) -> list[np.ndarray]:
    """Of each set, and last of a new one, with Witten-Bell smoothing from each ending to the next shorter."""
    new = [(sets, ending) for sets, ending in dict.fromkeys(endings) if ending not in sets.chances]
    longer = [(sets, ending) for sets, ending in new if ending]
    shorter: dict[tuple[FeatureSets, str], np.ndarray] = {
        (sets, ending): sets.even for sets, ending in new if not ending
    }
    shorter.update(zip(longer, _chances([(sets, end[1:]) for sets, end in longer]) if longer else (), strict=True))
    ids = {(sets, ending): sets.attested.cells_in(sets.attested.ending_in(ending)) for sets, ending in new}
    if met := [key for key in new if len(ids[key])]:
        priors = [shorter[key] for key in met]
        (sizes, starts), forms = _layout(priors), np.array([len(ids[key]) for key in met])
        counts = np.bincount(np.concatenate([ids[key] for key in met]) + starts.repeat(forms), minlength=sizes.sum())
        rests = _SMOOTHING * np.add.reduceat(counts > 0, starts, dtype=np.float32)
        smoothed = counts.astype(np.float32) + np.concatenate(priors) * rests.repeat(sizes)
        smoothed /= (forms.astype(np.float32) + rests).repeat(sizes)
        for (sets, ending), start, size in zip(met, starts.tolist(), sizes.tolist(), strict=True):
            sets.chances[ending] = smoothed[start : start + size]
    return [sets.chances[end] if end in sets.chances else shorter[sets, end] for sets, end in endings]


def _layout(parts: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The size of each, and where it starts when they stand end to end."""
    sizes = np.fromiter(map(len, parts), int, len(parts))
    return sizes, sizes.cumsum() - sizes
