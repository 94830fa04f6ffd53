"""Morphological features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..base.labels import IGNORED
from ..lexicons.feature_sets import Pick, likeliest_sets
from ..segmentation.marks import lowered
from .head import Column, Head, ScoredBatch
from .language import is_taught

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..base.configuration_iwrkd import IWRKDConfig
    from ..layers.network import ParserNetwork

_MOST_VALUES = 768
_CLEAR = 1.0
"""The network is sure of a word's features if no logit is nearer to 0 than this, and no feature has two above it."""


class FeatureHead(Head):
    """One softmax a feature, over its values and its absence. The inventory has pairs such as `Number=Sing`."""

    name = "features"
    reads_morphology = True

    @staticmethod
    def inventory_for(rows: Iterable[Mapping[str, Sequence[str | None]]]) -> list[str]:
        """The commonest pairs in `rows`."""
        cells = (cell for row in rows for cell in row.get("features") or () if cell)
        counts = Counter(pair for cell in cells for pair in cell.split("|") if "=" in pair)
        return sorted(pair for pair, _ in counts.most_common(_MOST_VALUES))

    def __init__(self, config: IWRKDConfig) -> None:
        super().__init__(config)
        self._ids, self._feature_of, self._pick = _tables(tuple(self.inventory))

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from torch import nn

        return {"features_output": nn.Linear(sizes["morphology"], len(self.inventory))}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        """[batch, words, pairs], 1 for each pair that a word has. `_` is a word without features, and None unknown."""
        rows = column("features")
        labels = np.full((len(rows), max(map(len, rows)), len(self.inventory)), IGNORED, dtype=np.int8)
        for table, cells in zip(labels, rows, strict=True):
            for word, cell in zip(table, cells, strict=False):
                if cell is not None:
                    word[:] = 0
                    word[self._ids_in(cell)] = 1
        return {"features_labels": labels}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """An absent feature has the logit 0, and most are absent: so the layer's output is shifted down."""
        return {"features_scores": network.get_submodule("features_output")(found["morphology"]) - 6.0}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        import torch

        if "features_labels" not in batch:
            return None
        known = batch["features_labels"][..., 0] != IGNORED
        scores, labels = found["features_scores"][known].float().clamp(max=40), batch["features_labels"][known]
        features = torch.from_numpy(self._feature_of).to(scores.device)
        totals = scores.new_zeros(len(scores), int(self._feature_of.max()) + 1).index_add(1, features, scores.exp())
        return (totals.log1p().sum() - (scores * labels).sum()) / known.sum().clamp(min=1)

    def decode(self, batch: ScoredBatch) -> None:
        """The network's own choice stands where the trees bear it out. The other words are weighed all at once."""
        (rows, width, pairs), sets_of = batch.scores["features_scores"].shape, batch.companions.dictionary.sets_of
        scores = batch.scores["features_scores"].reshape(rows * width, pairs)
        picks, doubts = self._picks(scores), {}
        cells = [pick.cell for pick in picks]
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            if not is_taught(self, batch, row):
                cells[row * width : (row + 1) * width] = ["_"] * width
                continue
            sets = sets_of(batch.languages[row] if batch.languages else None, self._ids)
            words = zip(count(row * width), tree.words, map(sets, tree.upos), request.features, strict=False)
            for place, word, own, given in words:
                if given is None and not own.is_settled(form := lowered(word, request.language), picks[place]):
                    doubts[place] = own, form, picks[place]
        if doubts:
            for place, cell in zip(doubts, likeliest_sets(list(doubts.values()), scores[list(doubts)]), strict=True):
                cells[place] = cell
        for start, request, tree in zip(count(0, width), batch.requests, batch.trees, strict=False):
            guessed = zip(request.features, cells[start : start + width], strict=False)
            tree.features = [cell if given is None else given or "_" for given, cell in guessed]

    def _picks(self, scores: np.ndarray) -> list[Pick]:
        """For each row of `scores` [words, pairs], the best value of each feature that is not absent."""
        rows, numbers = np.divmod(np.flatnonzero(scores > -_CLEAR), scores.shape[1])
        slots, values = rows * scores.shape[1] + self._feature_of[numbers], scores[rows, numbers]
        order = np.lexsort((-values, slots))
        is_best, is_sure = np.diff(slots[order], prepend=-1) > 0, np.ones(len(scores), bool)
        is_sure[rows[order][~is_best | (values[order] < _CLEAR)]] = False
        best = order[is_best & (values[order] > 0)]
        pairs, edges = tuple(numbers[best].tolist()), rows[best].searchsorted(np.arange(len(scores) + 1)).tolist()
        return list(map(self._pick, [pairs[low:high] for low, high in pairwise(edges)], is_sure.tolist()))

    def _ids_in(self, cell: str) -> list[int]:
        return [self._ids[pair] for pair in cell.split("|") if pair in self._ids]


@lru_cache(maxsize=8)
def _tables(pairs: tuple[str, ...]) -> tuple[dict[str, int], np.ndarray, Callable[[tuple[int, ...], bool], Pick]]:
    """Each pair's id, the rank of its feature in the order that CoNLL-U asks for, and what makes a `Pick`."""
    names = [pair.partition("=")[0].lower() for pair in pairs]
    ranks = {name: rank for rank, name in enumerate(sorted(set(names)))}

    @lru_cache(maxsize=1 << 13)
    def pick(numbers: tuple[int, ...], is_sure: bool) -> Pick:
        return Pick(numbers, "|".join([pairs[number] for number in numbers]) or "_", is_sure)

    return {pair: number for number, pair in enumerate(pairs)}, np.array([ranks[name] for name in names], int), pick
