"""Two ways to make fine-tuning an encoder cheaper."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

import torch
from torch import nn
from transformers import PreTrainedModel


@contextmanager
def only_seen_subwords(encoder: PreTrainedModel, ids: Iterable[int]) -> Iterator[None]:
    """Inside, `encoder` has embeddings for `ids` alone. They go back into its whole table afterwards.

    Without weight decay, Adam never moves the other rows, so the result is the same. On a CPU, going over them takes a
    large share of each step.
    """
    whole = cast(nn.Embedding, encoder.get_input_embeddings())
    seen = torch.tensor(sorted(set(ids)), device=whole.weight.device)
    part = nn.Embedding.from_pretrained(whole.weight.detach()[seen], freeze=not whole.weight.requires_grad)
    places = torch.full((whole.num_embeddings,), -1, device=seen.device)  # another subword is then an error
    places[seen] = torch.arange(len(seen), device=seen.device)
    if whole.padding_idx is not None and places[whole.padding_idx] >= 0:
        part.padding_idx = int(places[whole.padding_idx])
    part.register_buffer("places", places, persistent=False)
    part.register_forward_pre_hook(lambda module, inputs: module.places[inputs[0]])
    encoder.set_input_embeddings(part)
    try:
        yield
    finally:
        whole.to(part.weight.device)
        with torch.no_grad():
            whole.weight[seen.to(part.weight.device)] = part.weight
        encoder.set_input_embeddings(whole)


def stop_dropout(encoder: nn.Module) -> None:
    """A short run gains little from it, and on a CPU it rules out fused attention."""
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0
