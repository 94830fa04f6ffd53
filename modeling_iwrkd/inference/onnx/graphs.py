"""Traces a parser into graphs: its encoder, the scores of its heads, and its scores of relations."""

from __future__ import annotations

import copy
import io
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ...runtime.heads.registry import heads_of
from ...runtime.inputs.registry import word_inputs
from ...runtime.inputs.request import new_request
from ...runtime.layers.network import ParserNetwork
from ...runtime.layers.word_encoder import subword_vectors, updated_maps
from ...runtime.lexicons.lexicon import Lexicon
from .flat_bert import FlatBert
from .int8_network import int8_network
from .layout import ARCS, GLOSSED_ARCS, LEMMAS, RELATIONS
from .operators import LATER, LATER_OPSET, InputRange, Int8Embedding, Int8Linear, RowQuantiser
from .sessions import write_optimised

_LEAST_INT8_SIZE = 128
"""Narrower maps stay in float32: rounding them would cost more time than it saves."""

_PROBES = (32, 4), (32, 12), (16, 32)
"""How many windows of how many subwords show a model's ranges."""

_LIKE_BERT = ("bert", "camembert", "roberta", "xlm-roberta")


def probe_ids(model: Any, *, windows: int, subwords: int) -> Tensor:
    """Windows of random subwords. The channels that stand out are the same in any text, so no text is needed.

    Vocabularies start with their commonest subwords, so ids are drawn by Zipf's law.
    """
    splitter = model.splitter
    (frame,) = splitter.split([["a"]])[0]
    special = torch.tensor([splitter.pad_id, *splitter.backend.get_added_tokens_decoder()])
    chances = (1 / torch.arange(1, splitter.backend.get_vocab_size() + 1)).index_fill(0, special, 0)
    shape, generator = (windows, min(subwords, model.config.window)), torch.Generator().manual_seed(subwords)
    ids = torch.multinomial(chances, shape[0] * shape[1], replacement=True, generator=generator).view(shape)
    ids[:, 0], ids[:, -1] = frame.input_ids[0], frame.input_ids[-1]
    return ids


def write_encoder(model: Any, path: Path) -> None:
    """`input_ids` [windows, subwords], without padding, to `vectors` [windows, subwords, size]."""
    graph = _traced(
        _int8_encoder(model),
        {"input_ids": (probe_ids(model, windows=2, subwords=7), "windows", "subwords")},
        {"vectors": ("windows", "subwords")},
    )
    write_optimised(graph, path)


def linear_graph(linear: nn.Linear, span: InputRange) -> bytes:
    """From `rows` [rows, inputs] to [rows, outputs], in int8."""
    inputs = {"rows": (torch.ones(2, linear.in_features), "rows")}
    return _traced(Int8Linear(linear, RowQuantiser(span)), inputs, {"outputs": ("rows",)})


def write_scorers(model: Any, folder: Path, *, in_int8: bool) -> None:
    """The graphs above the encoder. A model that reads glosses has a second one for its heads' scores, in float32."""
    if model.config.gloss_size:
        _write_head_scorer(model, model.network, folder / GLOSSED_ARCS, {"glosses": ["go"] * 5})
    with int8_network(model, _probes(model)) if in_int8 else nullcontext(model.network) as network:
        states, words = _write_head_scorer(model, network, folder / ARCS, {}), ("batch", "words")
        inputs: dict[str, Any] = {
            "states": (states, "batch", "nodes"),
            "heads": (torch.zeros(2, 5, dtype=torch.int64), *words),
        }
        graph = _traced(_RelationScorer(network.relations), inputs, {"relation_scores": words})
        write_optimised(graph, folder / RELATIONS)
        if "lemmas" in model.config.heads:
            layer = model.network.lemmas_output
            inputs = {"lemmas_states": (torch.zeros(2, layer.in_features), "words")}
            write_optimised(_traced(layer, inputs, {"lemmas_scores": ("words",)}), folder / LEMMAS)


def _probes(model: Any) -> list[Tensor]:
    return [probe_ids(model, windows=count, subwords=size) for count, size in _PROBES]


def _write_head_scorer(model: Any, network: ParserNetwork, path: Path, given: Mapping[str, list[str]]) -> Tensor:
    """Gives the `states` of its example."""
    words = "batch", "words"
    request = new_request(model.config, ["a"] * 5, {"upos": ["NOUN"] * 5, **given}, Lexicon())
    arrays = word_inputs(model.config, [request] * 2, model.companions)
    examples = {"word_vectors": torch.zeros(2, 5, model.vector_size)} | {
        k: torch.from_numpy(v) for k, v in arrays.items()
    }
    scorer = _HeadScorer(network, list(examples)).eval()
    with torch.no_grad():
        found = scorer.named(*examples.values())
    outputs = dict.fromkeys(found, words) | {"states": ("batch", "nodes"), "arc_scores": ("batch", "nodes", "nodes")}
    inputs = {name: (example, *words) for name, example in examples.items()}
    write_optimised(_traced(scorer, inputs, outputs), path)
    return found["states"]


def _merged_encoder(model: Any) -> PreTrainedModel:
    """A copy of the encoder with its low-rank updates merged."""
    shared = {id(weight): weight for weight in (*model.encoder.parameters(), *model.low_rank.parameters())}
    encoder: PreTrainedModel = copy.deepcopy(model.encoder, shared)
    for linear, update in zip(updated_maps(encoder, model.config), model.low_rank, strict=True):
        linear._forward_hooks.clear()
        linear.weight = nn.Parameter((linear.weight + update.up @ update.down.weight).detach(), requires_grad=False)
    return encoder.eval()


@torch.no_grad()
def _int8_encoder(model: Any) -> nn.Module:
    """Its wide maps are in int8. One of another kind than BERT finds a range for each row, and is slower."""
    encoder, layers = _merged_encoder(model), model.config.pooled_layers
    is_bert = encoder.config.model_type in _LIKE_BERT and not getattr(encoder.config, "is_decoder", False)
    if is_bert and layers and encoder.config.hidden_size >= _LEAST_INT8_SIZE:
        return FlatBert(encoder, layers, _probes(model))
    quantisers = row_quantisers(encoder, probe_ids(model, windows=8, subwords=32))
    for name, module in list(encoder.named_modules())[1:]:
        made = Int8Linear(module, quantisers[module]) if module in quantisers else Int8Embedding.where_large(module)
        if made is not module:
            encoder.set_submodule(name, made)
    encoder.config._attn_implementation = "eager"
    return _Encoder(encoder, layers)


def row_quantisers(encoder: nn.Module, ids: Tensor) -> dict[nn.Linear, RowQuantiser]:
    """One for each wide linear map, fitted to what it reads from `ids`. Maps that read the same share theirs."""
    found: dict[nn.Linear, RowQuantiser] = {}
    last: list[Any] = [None, None]

    def fit(module: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        if last[0] is not inputs[0]:
            last[:] = inputs[0], RowQuantiser(InputRange.of(inputs[0].flatten(0, -2)))
        found.setdefault(module, last[1])

    wide = [m for m in encoder.modules() if type(m) is nn.Linear and m.in_features >= _LEAST_INT8_SIZE]
    hooks = [module.register_forward_pre_hook(fit) for module in wide]
    with torch.no_grad():
        encoder(input_ids=ids)
    for hook in hooks:
        hook.remove()
    return found


def _traced(module: nn.Module, inputs: Mapping[str, Any], outputs: Mapping[str, tuple[str, ...]]) -> bytes:
    """`inputs` gives for each name an example and then, like `outputs`, the names of the axes that vary."""
    axes = {name: spec[1:] for name, spec in inputs.items()} | dict(outputs)
    written = io.BytesIO()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer's doubts are settled by comparing its result with the model
        torch.onnx.export(
            module.eval(),
            tuple(spec[0] for spec in inputs.values()),
            written,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: dict(enumerate(names)) for name, names in axes.items()},
            opset_version=20,
            dynamo=False,
            autograd_inlining=False,
        )
    graph = onnx.load_from_string(written.getvalue())
    for node in graph.graph.node:
        node.domain = node.domain.removeprefix(LATER)
    del graph.opset_import[:]
    graph.opset_import.extend([onnx.helper.make_opsetid("", LATER_OPSET), onnx.helper.make_opsetid("com.microsoft", 1)])
    return bytes(graph.SerializeToString())


class _Encoder(nn.Module):
    def __init__(self, encoder: PreTrainedModel, pooled_layers: int) -> None:
        super().__init__()
        self.encoder, self.pooled_layers = encoder, pooled_layers

    def forward(self, input_ids: Tensor) -> Tensor:
        return subword_vectors(self.encoder, input_ids, None, pooled_layers=self.pooled_layers)


class _HeadScorer(nn.Module):
    def __init__(self, network: ParserNetwork, inputs: list[str]) -> None:
        super().__init__()
        self.network, self.inputs = network, inputs

    def named(self, *inputs: Tensor) -> dict[str, Tensor]:
        heads = [head for head in heads_of(self.network.config) if head.is_decoded]
        found = self.network(dict(zip(self.inputs, inputs, strict=True)), heads)
        names = (name for name in ("states", "arc_scores", *found) if name.endswith(("states", "_scores")))
        return {name: found[name] for name in names if name != "lemmas_scores"}

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.named(*inputs).values())


class _RelationScorer(nn.Module):
    def __init__(self, scorer: Any) -> None:
        super().__init__()
        self.scorer = scorer

    def forward(self, states: Tensor, heads: Tensor) -> Tensor:
        scores: Tensor = self.scorer.chosen_pairs(states, heads)
        return scores
