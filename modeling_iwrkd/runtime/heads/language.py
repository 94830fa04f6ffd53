"""Which sentences are in a language that the model has trees of. Only those get lemmas, features and counts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import IGNORED
from .head import Column, Head, ScoredBatch

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..base.configuration_iwrkd import IWRKDConfig
    from ..inputs.companions import Companions
    from ..layers.network import ParserNetwork

OTHER = "und"
"""The class of enciphered text, and of languages with too few trees to know them."""


class LanguageHead(Head):
    """Each word's language, as a further task in training. In parsing, `languages_of` decides before the network."""

    name = "language"
    is_decoded = False

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from torch import nn

        return {"language_output": nn.Linear(sizes["vectors"], len(self.inventory))}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        ids = {code: number for number, code in enumerate(self.inventory)}
        rows = [[IGNORED if code is None else ids.get(code, ids[OTHER]) for code in row] for row in column("languages")]
        return {"language_labels": padded(rows, fill=IGNORED)}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {"language_scores": network.get_submodule("language_output")(found["vectors"].detach())}


def languages_of(
    config: IWRKDConfig, companions: Companions, sentences: Sequence[Sequence[str]], given: Sequence[str | None]
) -> list[str | None]:
    """`given`, with the recogniser's answer for each None. The sentences count as one document."""
    segmenter, asked = companions.segmenter, [place for place, code in enumerate(given) if code is None]
    if not asked or not (segmenter or ("language" in config.heads and companions.dictionary.archive)):
        return list(given)
    recogniser = segmenter.recogniser if segmenter else companions.dictionary.recogniser
    found = iter(recogniser.languages([" ".join(sentences[place]) for place in asked]))
    return [code or next(found) for code in given]


def is_known(config: IWRKDConfig, language: str | None) -> bool:
    """Whether the model has trees of `language`, and tells it from others."""
    return language != OTHER and language in config.inventories.get("language", ())


def is_taught(head: Head, batch: ScoredBatch, row: int) -> bool:
    """Whether trees in the language of a sentence have taught the model the column of `head`."""
    if not batch.languages or head.name in head.config.adapted_columns:
        return True
    return batch.languages[row] in head.config.inventories.get(f"{head.name}_languages", ())
