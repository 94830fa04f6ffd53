"""The side of its head on which a word belongs, which the IWR-KD student learns from its teacher."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from .head import Column, Head

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork


class OrderHead(Head):
    """A loss in training (eq. 20 and 24), and no column of the output."""

    name = "order"
    is_decoded = False

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from ..layers.blocks import Biaffine

        return {"order": Biaffine(sizes["states"], self.config.order_size, dropout=self.config.dropout)}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        return {}  # the collator always gives `order_labels`, since a `Trainer` scores no batch that lacks them

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {} if network.order is None else {"order_scores": network.order.all_pairs(found["states"])}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        from ..layers.losses import order_loss

        if "order_labels" not in batch:
            return None
        scores, config = found["order_scores"], self.config
        return config.order_weight * order_loss(
            scores, batch["head_labels"], batch["order_labels"], kind=config.order_loss
        )
