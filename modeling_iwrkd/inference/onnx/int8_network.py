"""The layers above the encoder in int8, with ranges that are fixed at export."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from ...runtime.base.labels import UPOS
from ...runtime.inputs.request import needs_tags
from ...runtime.layers.blocks import BiLSTM
from ...runtime.layers.network import ParserNetwork
from ...runtime.parsing.starting import start_parsing
from .int8_lstm import Int8BiLSTM
from .operators import ByteLinear, Scale, as_bytes

_LEAST_WEIGHTS = 40_000
"""A smaller map stays in float32: rounding its input would cost the time that it saves."""


def has_large_layers(model: Any) -> bool:
    return bool(_large(model.network))


@contextmanager
def int8_network(model: Any, probes: Sequence[Tensor]) -> Iterator[ParserNetwork]:
    """The network to trace in this context, where its large maps and large BiLSTMs of one layer are in int8.

    The ranges are those that come up when the subwords `probes` are parsed as words.
    """
    network, large = model.network, _large(model.network)
    seen: defaultdict[nn.Module, list[Tensor]] = defaultdict(list)
    with ExitStack() as hooks, _Int8Maps(large) as maps:
        for lstm in network.modules():
            if isinstance(lstm, BiLSTM) and len(lstm.rightward) == 1 and _large(lstm):
                hooks.enter_context(lstm.register_forward_pre_hook(lambda own, args: seen[own].append(args[0])))
        _parse(model, probes)
    with torch.no_grad():
        maps.fix()
        rounded = {id(lstm): Int8BiLSTM(lstm, Scale.of(_rows(inputs))) for lstm, inputs in seen.items()}
    with maps:
        yield copy.deepcopy(network, {id(weight): weight for weight in network.parameters()} | rounded)


class _Int8Maps(TorchFunctionMode):
    """A linear map whose weights lie at one of the addresses `large` notes its input until `fix`, and is then in int8.

    Not every such map is a module that could be swapped.
    """

    def __init__(self, large: set[int]) -> None:
        super().__init__()
        self._large = large
        self._calls: defaultdict[int, list[Sequence[Any]]] = defaultdict(list)
        self._maps: dict[int, tuple[Tensor, ByteLinear]] = {}

    def __torch_function__(self, function: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is functional.linear and not kwargs and (address := args[1].data_ptr()) in self._large:
            if address in self._maps:
                factors, linear = self._maps[address]
                return linear(as_bytes(args[0] * factors))
            self._calls[address].append(args)
        return function(*args, **kwargs or {})

    def fix(self) -> None:
        """A range has its centre at 0, which spares the graph a subtraction."""
        for address, calls in self._calls.items():
            _, weight, bias, *_ = *calls[0], None
            scale = Scale.of(_rows([inputs for inputs, *_ in calls]), torch.zeros(weight.shape[1]))
            bias = torch.zeros(len(weight)) if bias is None else bias
            linear = ByteLinear(weight.T * scale.step[:, None], bias, usual=scale.units(scale.mean))
            self._maps[address] = 1 / scale.step, linear


def _large(module: nn.Module) -> set[int]:
    """The addresses of its large weights."""
    return {weight.data_ptr() for weight in module.parameters() if weight.numel() >= _LEAST_WEIGHTS}


def _parse(model: Any, probes: Sequence[Tensor]) -> None:
    """Some sentences come with tags, which move the layers' inputs as a word list does."""
    decode, step = model.splitter.backend.decode, 1 if needs_tags(model.config) else 4
    sentences = [[decode([piece]) or "." for piece in window] for ids in probes for window in ids.tolist()]
    tags = [
        None if number % step else [UPOS[(number + place) % len(UPOS)] for place in range(len(words))]
        for number, words in enumerate(sentences)
    ]
    start_parsing(model, sentences, upos=tags)()


def _rows(batches: Sequence[Tensor]) -> Tensor:
    return torch.cat([batch.flatten(0, -2) for batch in batches])
