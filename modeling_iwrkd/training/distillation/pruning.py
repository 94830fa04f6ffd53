"""Narrows the feed-forward part of an encoder's layers, where two thirds of its arithmetic is done."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ...runtime.base.errors import IWRKDError
from .linear_maps import linear_map, regression

_MOST_ROWS = 40_000


def narrow_feedforward(encoder: PreTrainedModel, size: int, read_sample: Callable[[], object]) -> None:
    """Keeps in each layer the `size` units that move its output most, and fits them to stand in for the others.

    `read_sample` runs the encoder on some text.
    """
    layers = getattr(getattr(encoder, "encoder", None), "layer", ())
    if not layers or not all(hasattr(layer, "intermediate") for layer in layers):
        raise IWRKDError(
            f"feedforward_size needs layers like BERT's, and {encoder.config.model_type} has others; set it to 0"
        )
    if size >= encoder.config.intermediate_size:
        return
    for layer, units in zip(layers, _inputs_of([layer.output.dense for layer in layers], read_sample), strict=True):
        widening, narrowing = layer.intermediate.dense, layer.output.dense
        with torch.no_grad():
            kept = (units.std(dim=0) * narrowing.weight.norm(dim=0)).topk(size).indices.sort().values
            layer.intermediate.dense = linear_map(widening.weight[kept], widening.bias[kept])
            layer.output.dense = regression(units[:, kept], narrowing(units))
    encoder.config.intermediate_size = size


def _inputs_of(modules: list[nn.Module], run: Callable[[], object]) -> list[Tensor]:
    """For each module, a random sample of the rows that it reads during `run`."""
    found: dict[nn.Module, list[Tensor]] = {module: [] for module in modules}
    hooks = [m.register_forward_pre_hook(lambda m, inputs: found[m].append(inputs[0].flatten(0, -2))) for m in modules]
    run()
    for hook in hooks:
        hook.remove()
    tables = (torch.cat(found.pop(module)) for module in modules)
    return [table[torch.randperm(len(table))[:_MOST_ROWS]] for table in tables]
