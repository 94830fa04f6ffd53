"""Linear maps that are computed, and not trained."""

from __future__ import annotations

import torch
from torch import Tensor, nn

_RIDGE = 1e-3


def linear_map(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.weight, layer.bias = nn.Parameter(weight.detach().contiguous()), nn.Parameter(bias.detach())
    return layer


def regression(inputs: Tensor, outputs: Tensor) -> nn.Linear:
    """The linear map that comes closest to `outputs` [rows, size], by ridge regression."""
    centred = (inputs - inputs.mean(dim=0)).double()
    products = centred.T @ centred
    products.diagonal().add_(_RIDGE * products.diagonal().mean())
    weight = torch.linalg.solve(products, centred.T @ outputs.double()).T.float()
    return linear_map(weight, outputs.mean(dim=0) - weight @ inputs.mean(dim=0))


def composed(second: nn.Linear, first: nn.Linear) -> nn.Linear:
    """One map that does what `first` and then `second` do. Any further inputs of `second` stay as they are."""
    read, further = second.weight[:, : first.out_features], second.weight[:, first.out_features :]
    return linear_map(torch.cat([read @ first.weight, further], dim=1), second.bias + read @ first.bias)
