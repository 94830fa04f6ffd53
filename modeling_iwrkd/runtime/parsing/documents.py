"""In a language that the model has no trees of, the rest of a text tells it something about each form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

from ..heads.language import is_known
from ..inputs.companions import Companions
from ..inputs.request import Request
from ..lexicons.statistics import Statistics, text_statistics

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

_LEAST_WORDS = 300
"""In the pools of the unseen languages, 400 words give 2 LAS, 800 give 3, and 150 help some and harm others."""


def document_statistics(config: IWRKDConfig, companions: Companions, sentences: Iterable[Sequence[str]]) -> Statistics:
    """Those of `sentences`, whatever their order and however often one recurs. An adapted model keeps to its own."""
    if companions.statistics or companions.attested or not (config.context_size and "language" in config.heads):
        return companions.statistics
    distinct = sorted(set(map(tuple, sentences)))
    return text_statistics(distinct) if sum(map(len, distinct)) >= _LEAST_WORDS else {}


def add_statistics(config: IWRKDConfig, companions: Companions, requests: Iterable[Request]) -> None:
    """Gives each request in an unknown language the statistics of its document's sentences in that language."""
    texts: defaultdict[Hashable, list[Request]] = defaultdict(list)
    for request in requests:
        if not is_known(config, request.language):
            texts[request.document, request.language].append(request)
    for text in texts.values():
        statistics = document_statistics(config, companions, (request.words for request in text))
        for request in text:
            request.statistics = statistics
