"""A `Trainer` for batches that hold sentences of one length."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from transformers import Trainer

_USUAL_WORDS = 15


class WordTrainer(Trainer):
    """Weighs a batch by its number of words, so that a word counts the same in a short sentence and a long one.

    The encoder gets its mask in place of `masked_share` of the subwords, so that it cannot learn sentences by heart.
    """

    def __init__(self, *, masked_share: float, **options: Any) -> None:
        super().__init__(**options)
        self._masked_share, self._tokenizer = masked_share, options["model"].tokenizer

    def training_step(self, model: nn.Module, inputs: dict[str, Any], num_items_in_batch: Any = None) -> Tensor:
        inputs = dict(inputs)
        if self._masked_share and "input_ids" in inputs:
            ids = inputs["input_ids"]
            is_text = torch.isin(ids, ids.new_tensor(self._tokenizer.all_special_ids), invert=True)
            hidden = is_text & (torch.rand(ids.shape, device=ids.device) < self._masked_share)
            inputs["input_ids"] = ids.masked_fill(hidden, self._tokenizer.mask_token_id)
        return super().training_step(model, inputs) / _weight(inputs["word_mask"])

    def compute_loss(self, model: nn.Module, inputs: dict[str, Any], *args: Any, **options: Any) -> Any:
        found: Any = super().compute_loss(model, inputs, *args, **options)
        return found * _weight(inputs["word_mask"]) if model.training else found


def _weight(word_mask: Tensor) -> Tensor:
    return word_mask.sum() / (len(word_mask) * _USUAL_WORDS)
