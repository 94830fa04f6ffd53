"""Lets the network learn again from word vectors that the encoder has already paid for."""

from __future__ import annotations

import random
from collections import deque
from typing import Any

from torch import Tensor, nn

from .word_trainer import WordTrainer

_REMEMBERED_BATCHES = 300
"""The encoder changes little within so many steps."""

_SUBWORD_INPUTS = ("input_ids", "attention_mask", "word_ids")


class ReplayingTrainer(WordTrainer):
    """Each step adds the gradients of `replays` recent batches, whose vectors stand in for the encoder.

    On a CPU the encoder costs several times what the network does, and the network, which starts untrained, needs more
    examples. A resumed run starts with nothing to replay.
    """

    def __init__(self, *, replays: int, **options: Any) -> None:
        super().__init__(**options)
        self._replays, self._recent = replays, deque[dict[str, Tensor]](maxlen=_REMEMBERED_BATCHES)

    def training_step(self, model: nn.Module, inputs: dict[str, Any], num_items_in_batch: Any = None) -> Tensor:
        rng = random.Random(self.state.global_step)  # the same in every process, whose batches are then of like size
        with self.accelerator.no_sync(model):
            for batch in rng.sample(self._recent, min(self._replays, len(self._recent) // 2)):
                super().training_step(model, batch)

        def remember(_: nn.Module, arguments: tuple[Any, ...]) -> None:
            kept = {name: tensor for name, tensor in inputs.items() if name not in _SUBWORD_INPUTS}
            self._recent.append(kept | {"word_vectors": arguments[0]["word_vectors"].detach().half()})

        with self.accelerator.unwrap_model(model).network.register_forward_pre_hook(remember):
            return super().training_step(model, inputs)
