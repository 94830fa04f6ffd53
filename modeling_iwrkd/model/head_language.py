"""Whether the model knows a sentence's language, which decides its confidences and whether it writes lemmas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .encoding import padded
from .head import Column, Head, ScoredBatch
from .labels import IGNORED

if TYPE_CHECKING:
    from torch import Tensor, nn

    from .network import ParserNetwork

OTHER = "und"
"""The class of enciphered text, and of languages with too few trees to know them."""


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
        for request, scores in zip(batch.requests, batch.scores["language_scores"], strict=True):
            language = request.language
            if language is None:
                language, familiarity = self.likeliest(request.words, scores, batch)
                language = language if familiarity >= self.config.least_familiarity else OTHER
            batch.languages.append(language if language != OTHER and language in self.inventory else None)

    def likeliest(self, words: Sequence[str], scores: np.ndarray, batch: ScoredBatch) -> tuple[str, float]:
        """The language with the most votes, and the mean of its share of them and of the words that it has seen."""
        voters = [place for place, word in enumerate(words) if any(map(str.isalpha, word))] or [0]
        weights = np.exp(scores[voters] - scores[voters].max(axis=1, keepdims=True))
        votes = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)
        language = self.inventory[int(votes.argmax())]
        seen = batch.companions.dictionary.of(language)
        return language, (float(votes.max()) + sum(words[place].lower() in seen for place in voters) / len(voters)) / 2


def is_taught(head: Head, batch: ScoredBatch, row: int) -> bool:
    """Whether trees in the language of a sentence have taught the model the column of `head`."""
    if not batch.languages or head.name in head.config.adapted_columns:
        return True
    return batch.languages[row] in head.config.inventories.get(f"{head.name}_languages", ())
