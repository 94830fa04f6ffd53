"""In a language that the model has no trees of, the rest of a text tells it something about each form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from ..heads.language import is_known
from ..inputs.companions import Companions
from ..inputs.request import Request
from ..lexicons.statistics import Statistics, best_founded, text_statistics
from ..segmentation.marks import spelled

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

_LEAST_WORDS = 300
"""In the pools of the unseen languages, 400 words give 2 LAS, 800 give 3, and 150 help some and harm others."""


class WholeText:
    """A document's label that brings all its sentences, for when only some of them are parsed. It serves one model.

    Args:
        sentences: The words of each, and its language. One without a language counts in any.
    """

    def __init__(self, sentences: Iterable[tuple[Sequence[str], str | None]]) -> None:
        self._sentences, self._found = list(sentences), dict[str | None, Statistics]()

    def statistics(self, config: IWRKDConfig, companions: Companions, language: str | None) -> Statistics:
        """Whatever the sentences' order, and however often one recurs. An adapted model's own are among them."""
        learned_without = companions.attested and not companions.statistics
        if learned_without or not (config.context_size and "language" in config.heads):
            return companions.statistics
        if language not in self._found:
            own = (words for words, code in self._sentences if code in (None, language))
            distinct = sorted({tuple([spelled(word, language) for word in words]) for words in own})
            found = text_statistics(distinct) if sum(map(len, distinct)) >= _LEAST_WORDS else {}
            self._found[language] = best_founded(companions.statistics, found)
        return self._found[language]


def add_statistics(config: IWRKDConfig, companions: Companions, requests: Iterable[Request]) -> None:
    """Gives each request in an unknown language the statistics of its document's sentences in that language."""
    documents: defaultdict[Hashable, list[Request]] = defaultdict(list)
    for request in requests:
        if not is_known(config, request.language):
            documents[request.document].append(request)
    for label, own in documents.items():
        text = label if isinstance(label, WholeText) else WholeText((one.words, one.language) for one in own)
        for request in own:
            request.statistics = text.statistics(config, companions, request.language)
