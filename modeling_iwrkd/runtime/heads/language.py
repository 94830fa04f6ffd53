"""Whether the model knows a sentence's language, which decides its confidences and whether it writes lemmas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import IGNORED
from .head import Column, Head, ScoredBatch

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..inputs.companions import Companions
    from ..layers.network import ParserNetwork

OTHER = "und"
"""The class of enciphered text, and of languages with too few trees to know them."""

_SPELLING_WEIGHT = 3.0
_WITH_SPELLING = 0.35
"""The familiarity that is enough where the segmenter is sure of the same language."""


class LanguageHead(Head):
    """Each word votes for a language. In an unknown one the votes scatter, and the dictionary has few words."""

    name = "language"

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from torch import nn

        return {"language_output": nn.Linear(sizes["vectors"], len(self.inventory))}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        ids = {code: number for number, code in enumerate(self.inventory)}
        rows = [[IGNORED if code is None else ids.get(code, ids[OTHER]) for code in row] for row in column("languages")]
        return {"language_labels": padded(rows, fill=IGNORED)}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {"language_scores": network.get_submodule("language_output")(found["vectors"])}

    def decode(self, batch: ScoredBatch) -> None:
        segmenter, evidence = batch.companions.segmenter, np.zeros((len(batch.requests), len(self.inventory)))
        if segmenter and not all(request.language for request in batch.requests):
            evidence = segmenter.evidence([" ".join(request.words) for request in batch.requests], self.inventory)
        for request, scores, spelling in zip(batch.requests, batch.scores["language_scores"], evidence, strict=True):
            language = request.language or self._recognised(request.words, scores, spelling, batch.companions)
            batch.languages.append(language if language != OTHER and language in self.inventory else None)

    def _recognised(
        self, words: Sequence[str], scores: np.ndarray, spelling: np.ndarray, companions: Companions
    ) -> str:
        """The votes alone confuse close relatives, such as Danish and Norwegian, which their spelling tells apart."""
        voters = [place for place, word in enumerate(words) if any(map(str.isalpha, word))] or [0]
        weights = np.exp(scores[voters] - scores[voters].max(axis=1, keepdims=True))
        votes = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)
        segmenter, text = companions.segmenter, " ".join(words)
        best = int((np.log(votes + 1e-9) + _SPELLING_WEIGHT * spelling / len(voters)).argmax())
        language = self.inventory[best]
        if votes[best] >= 2 * self.config.least_familiarity:  # whatever the dictionary says
            return language
        seen = companions.dictionary.spellings_of(language)
        familiarity = (votes[best] + sum(words[place].lower() in seen for place in voters) / len(voters)) / 2
        is_known = familiarity >= self.config.least_familiarity or (
            segmenter is not None and familiarity >= _WITH_SPELLING and segmenter.recognised(text) == language
        )
        return language if is_known else OTHER


def is_taught(head: Head, batch: ScoredBatch, row: int) -> bool:
    """Whether trees in the language of a sentence have taught the model the column of `head`."""
    if not batch.languages or head.name in head.config.adapted_columns:
        return True
    return batch.languages[row] in head.config.inventories.get(f"{head.name}_languages", ())
