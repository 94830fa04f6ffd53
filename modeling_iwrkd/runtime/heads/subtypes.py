"""Subtypes of relations, such as `nsubj:pass`, in a model that knows several languages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..base.labels import IGNORED, universal
from .head import Column, Head, ScoredBatch

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork

_LEAST_ARCS = 5
"""A language has a subtype if its trees have it this often."""

_LOSS_WEIGHT = 0.3


class SubtypeHead(Head):
    """Refines a universal relation to one of the subtypes that the sentence's language has of it, or leaves it.

    Treebanks agree on relations far more than on subtypes. With a choice of its own, a subtype never changes a tree.
    `inventories["subtypes_by_language"]` has a line for each language: its code, and then its subtypes.
    """

    name = "subtypes"

    @staticmethod
    def inventories_for(
        relations: Mapping[str, Collection[Counter[str]]], *, least_languages: int
    ) -> dict[str, list[str]]:
        """The subtypes that so many languages share. `relations` has the counts of each treebank of each language.

        A language gets only those that half of its treebanks use, and so not one treebank's own habits.
        """
        owned = {
            language: [name for name, count in sorted(sum(own, Counter[str]()).items()) if count >= _LEAST_ARCS]
            for language, own in relations.items()
        }
        spread = Counter(name for names in owned.values() for name in names if ":" in name)
        shared = sorted(name for name, languages in spread.items() if languages >= least_languages)
        lines = []
        for language, names in sorted(owned.items()):
            own = relations[language]
            usual = (name for name in names if name in shared and 2 * sum(name in one for one in own) >= len(own))
            lines.append(" ".join([language, *usual]))
        return {"subtypes": shared, "subtypes_by_language": [line for line in lines if " " in line]} if shared else {}

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from torch import nn

        size = sizes["words"] // 2
        return {
            "subtypes_hidden": nn.Linear(sizes["vectors"] + sizes["states"], size),
            "subtypes_output": nn.Linear(size, 2 * len(self.inventory)),
        }

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        """[batch, words, subtypes]: 1 for a word's subtype, and 0 for the others that it could have had."""
        rows = column("relations")
        labels = np.full((len(rows), max(map(len, rows)), len(self.inventory)), IGNORED, dtype=np.int8)
        for table, relations, languages in zip(labels, rows, column("languages"), strict=True):
            choices = self._choices(next(filter(None, languages), None))
            for word, name in zip(table, relations, strict=False):
                for number in choices.get(universal(name or ""), ()):
                    word[number] = self.inventory[number] == name
        return {"subtypes_labels": labels}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """An arc's logit is its word's plus its head's, which knows of a passive. Without a subtype, it is 0."""
        import torch

        both = torch.cat([found["vectors"], found["states"][:, 1:].to(found["vectors"].dtype)], dim=-1)
        hidden = torch.nn.functional.leaky_relu(network.get_submodule("subtypes_hidden")(both), 0.1)
        scores, count = network.get_submodule("subtypes_output")(hidden), len(self.inventory)
        return {"subtypes_scores": scores[..., :count], "subtypes_head_scores": scores[..., count:]}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        from torch.nn import functional

        from ..layers.blocks import rows_at

        if "subtypes_labels" not in batch:
            return None
        of_heads = rows_at(functional.pad(found["subtypes_head_scores"], (0, 0, 1, 0)), batch["head_labels"].clamp(0))
        scores, labels = (found["subtypes_scores"] + of_heads).float(), batch["subtypes_labels"]
        choices = functional.pad(scores.masked_fill(labels == IGNORED, float("-inf")), (0, 1))
        total = choices.logsumexp(dim=-1).sum() - (scores * (labels == 1)).sum()
        return _LOSS_WEIGHT * total / (labels != IGNORED).any(dim=-1).sum().clamp(min=1)

    def decode(self, batch: ScoredBatch) -> None:
        """A given relation stands, and so does one whose subtypes the arcs' own scorer has been taught."""
        taught = {universal(name) for name in self.config.relations if ":" in name}
        own, above = batch.scores["subtypes_scores"].item, batch.scores["subtypes_head_scores"].item
        for row, (request, tree, language) in enumerate(zip(batch.requests, batch.trees, batch.languages, strict=True)):
            if choices := self._choices(language) if request.subtypes else {}:
                arcs = zip(tree.relations, tree.heads, request.relations, strict=True)
                for word, (name, head, given) in enumerate(arcs):
                    if name in choices and given is None and name not in taught:
                        score, number = max([(own(row, word, n) + above(row, head - 1, n), n) for n in choices[name]])
                        tree.relations[word] = self.inventory[number] if score > 0 else name

    def _choices(self, language: str | None) -> Mapping[str, Sequence[int]]:
        """For each universal relation, the ids of its subtypes in `language`."""
        lines = self.config.inventories["subtypes_by_language"]
        return _choices(tuple(self.inventory), tuple(lines)).get(language, {})


@lru_cache(maxsize=8)
def _choices(subtypes: tuple[str, ...], lines: tuple[str, ...]) -> dict[str | None, dict[str, list[int]]]:
    found: dict[str | None, dict[str, list[int]]] = {}
    for language, *names in map(str.split, lines):
        for name in names:
            found.setdefault(language, {}).setdefault(universal(name), []).append(subtypes.index(name))
    return found
