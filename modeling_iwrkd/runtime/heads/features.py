"""Morphological features."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ..base.labels import IGNORED
from ..segmentation.marks import lowered
from .head import Column, Head, ScoredBatch
from .language import is_taught

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..base.configuration_iwrkd import IWRKDConfig
    from ..layers.network import ParserNetwork

_MOST_VALUES = 768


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
        self._ids, self._feature_of = _tables(tuple(self.inventory))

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
        """The words of one language and tag are decided together."""
        groups: defaultdict[tuple[str | None, str], list[tuple[int, int, str]]] = defaultdict(list)
        columns = [[cell or "_" for cell in request.features] for request in batch.requests]
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            tree.features = columns[row]
            if is_taught(self, batch, row):
                language = batch.languages[row] if batch.languages else None
                for place, (form, tag, given) in enumerate(zip(tree.words, tree.upos, request.features, strict=True)):
                    if given is None:
                        groups[language, tag].append((row, place, lowered(form, request.language)))
        if not groups:
            return
        rows, places, forms = zip(*chain.from_iterable(groups.values()), strict=True)
        scores = batch.scores["features_scores"][rows, places]
        picked, cells = self._picked(scores), list[str | None]()
        for (language, tag), words in groups.items():
            own, sets = slice(len(cells), len(cells) + len(words)), batch.companions.dictionary.sets_of
            cells += sets(language, tag, self._ids).best(forms[own], scores[own], picked[own])
        for word, (row, place, cell) in enumerate(zip(rows, places, cells, strict=True)):
            columns[row][place] = cell or self._written(np.flatnonzero(picked[word]))

    def _picked(self, scores: np.ndarray) -> np.ndarray:
        """For each row of `scores`, the best value of each feature that is not absent. Shape: [words, pairs]."""
        rows, numbers = np.divmod(np.flatnonzero(scores > 0), scores.shape[1])
        slots = rows * scores.shape[1] + self._feature_of[numbers]
        order = np.lexsort((-scores[rows, numbers], slots))
        best = order[np.flatnonzero(np.diff(slots[order], prepend=-1))]
        picked = np.zeros(scores.shape, dtype=np.bool_)
        picked[rows[best], numbers[best]] = True
        return picked

    def _written(self, numbers: np.ndarray) -> str:
        return "|".join(self.inventory[number] for number in sorted(numbers, key=self._feature_of.__getitem__)) or "_"

    def _ids_in(self, cell: str) -> list[int]:
        return [self._ids[pair] for pair in cell.split("|") if pair in self._ids]


@lru_cache(maxsize=8)
def _tables(pairs: tuple[str, ...]) -> tuple[dict[str, int], np.ndarray]:
    """Each pair's id, and the rank of its feature in the order that CoNLL-U asks for."""
    ranks = np.unique([pair.partition("=")[0].lower() for pair in pairs], return_inverse=True)[1]
    return {pair: number for number, pair in enumerate(pairs)}, ranks
