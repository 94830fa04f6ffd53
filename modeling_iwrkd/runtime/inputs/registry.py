"""The inputs of a model. A new one needs its file, and its name here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import UPOS_IDS
from .companions import Companions
from .glosses import GlossInput
from .hints import HintInput
from .request import Request
from .spelling import SpellingInput
from .word_input import WordInput

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig


def inputs_of(config: IWRKDConfig) -> list[WordInput]:
    """In the order in which they add to the word vectors."""
    return [kind(config) for kind in (GlossInput, HintInput, SpellingInput)]


def word_inputs(config: IWRKDConfig, requests: Sequence[Request], companions: Companions) -> dict[str, np.ndarray]:
    """`upos_ids` and `word_mask` [batch, words], and the arrays of every input."""
    arrays = {
        "upos_ids": padded([[UPOS_IDS[tag] for tag in request.upos] for request in requests]),
        "word_mask": padded([[True] * len(request.words) for request in requests], dtype=np.bool_),
    }
    for word_input in inputs_of(config):
        arrays |= word_input.arrays(requests, companions)
    return arrays
