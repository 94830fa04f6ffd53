"""What an input is. Each source of evidence about a word has one, which owns its arrays and any layers of its own.

The ONNX back end makes the arrays without torch, so an input imports torch only inside the methods that need it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from .companions import Companions
from .request import Request

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..base.configuration_iwrkd import IWRKDConfig
    from ..layers.network import ParserNetwork


class WordInput:
    """One thing that the network reads about each word, beside the encoder's vector. Its tensors go by name."""

    def __init__(self, config: IWRKDConfig) -> None:
        self.config = config

    def arrays(self, requests: Sequence[Request], companions: Companions) -> dict[str, np.ndarray]:
        """Each of shape [batch, words, ...], and none for a model that does not read this input."""
        raise NotImplementedError

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        """New layers, by the names that they get in the network."""
        return {}

    def vectors(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> Tensor:
        """`found["vectors"]`, with whatever this input adds to them."""
        return found["vectors"]
