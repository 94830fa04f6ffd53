"""The parts that a trained parser gains when it is adapted. None changes a tree until it has been trained."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import nn

from ...runtime.inputs.spelling import SpellingInput
from ...runtime.layers.blocks import initialise
from ...runtime.layers.spelling import Morphology
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ..columns import MORPHOLOGY_HEADS, morphology_size
from ..sampling import Row

_SPELLING_ROWS = 1 << 14
_LEAST_CELLS = 100
"""Fewer lemmas or features than these teach too little to write that column in an unknown language."""


def add_spelling(parser: Parser) -> None:
    """Lets the parser read hashed forms and affixes."""
    if not parser.config.spelling_rows:
        parser.config.spelling_rows = _SPELLING_ROWS
        for layer in parser.network.add_layers([SpellingInput(parser.config)]):
            layer.to(parser.device)


def add_columns(parser: Parser, trees: Sequence[Row]) -> list[str]:
    """Gives the parser the heads and labels for the lemmas and features in `trees`, and names those heads."""
    config, network = parser.config, parser.network
    taught = [
        head
        for head in MORPHOLOGY_HEADS
        if sum(cell is not None for row in trees for cell in row.get(head.name, ())) >= _LEAST_CELLS
        and head.inventory_for(trees)
    ]
    if taught and network.morphology is None:
        config.morphology_size = network.sizes["morphology"] = morphology_size(config.lstm_size)
        network.morphology = Morphology(config, network.sizes).apply(initialise).to(parser.device)
    for head in taught:
        known = config.inventories.get(head.name, [])
        new = sorted(set(head.inventory_for(trees)) - set(known))
        config.inventories = config.inventories | {head.name: known + new}
        if head.name in config.heads:
            _grow(network.get_submodule(f"{head.name}_output"), len(new))
        else:
            parser.add_head(head.name)
    config.adapted_columns = sorted({*config.adapted_columns, *(head.name for head in taught)})
    return [head.name for head in taught]


def _grow(layer: nn.Module, outputs: int) -> None:
    """A new label starts as the average of the others, most of which are rare."""
    for name in ("weight", "bias"):
        old = layer.get_parameter(name).detach()
        setattr(layer, name, nn.Parameter(torch.cat([old, old.mean(dim=0).expand(outputs, *old.shape[1:])])))
