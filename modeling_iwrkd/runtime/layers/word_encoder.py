"""A pretrained encoder as a source of one vector a word."""

from __future__ import annotations

import heapq
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import reduce
from itertools import accumulate
from typing import TypedDict, Unpack, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoConfig, AutoModel, PreTrainedConfig, PreTrainedModel
from transformers.utils import cached_file, logging

from ..base.arrays import length_batches
from ..base.configuration_iwrkd import IWRKDConfig
from ..base.errors import CheckpointError, IWRKDError
from .blocks import LowRankUpdate

_PASS_SUBWORDS = 4096
_PACKED_SUBWORDS = 96
_PACKABLE = ("bert", "camembert", "roberta", "xlm-roberta")
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""On a GPU, all but cuDNN's, which makes a new plan for each shape of batch."""

_FILES_FOR_TRAINING = ("config.json", "tokenizer_config.json", "tokenizer.json")

_Pass = tuple[Tensor, Tensor, dict[str, Tensor]]
"""Subword ids [rows, subwords], the word that each counts towards, and the encoder's other inputs."""


class HubOptions(TypedDict, total=False):
    """The options of `from_pretrained` that hold for any repository, unlike a revision."""

    cache_dir: str
    local_files_only: bool
    proxies: dict[str, str]
    token: str | bool


def config_of_encoder(config: IWRKDConfig) -> PreTrainedConfig:
    """The encoder's config as an object."""
    if "model_type" not in config.encoder_config:
        raise IWRKDError("the config describes no encoder; make a new parser with from_encoder")
    return AutoConfig.for_model(**config.encoder_config)


def new_encoder(config: IWRKDConfig) -> PreTrainedModel:
    """An encoder of the right shape, whose weights are yet to be loaded."""
    return _without_pooler(AutoModel.from_config(config_of_encoder(config)))


def pretrained_encoder(
    name: str, encoder_config: PreTrainedConfig, *, is_narrowed: bool = False, **hub_options: Unpack[HubOptions]
) -> PreTrainedModel:
    """The encoder `name` in full precision, with as many layers as `encoder_config` has.

    If it `is_narrowed`, the tensors that have another shape than the pretrained ones are left for the caller to fill.
    """
    with fetching_encoder(name), quietly():
        encoder, report = AutoModel.from_pretrained(
            name,
            config=encoder_config,
            dtype=torch.float32,
            output_loading_info=True,
            ignore_mismatched_sizes=is_narrowed,
            **hub_options,
        )
        _complete_cache(name, hub_options)
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise CheckpointError(f"{name}: the encoder lacks the tensor {missing[0]}")
    return _without_pooler(encoder)


def _complete_cache(name: str, hub_options: HubOptions) -> None:
    """Parsing needs only the encoder's weights. Its other files are fetched too, so that training works offline."""
    lenient = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
    for file in _FILES_FOR_TRAINING:
        if not cached_file(name, file, **{**hub_options, **lenient, "local_files_only": True}):
            cached_file(name, file, **hub_options, **lenient)


def repair_advice(name: str | None) -> str:
    """What mends a damaged copy of the encoder `name`. `hf download` does not, as it trusts what the cache holds."""
    if os.path.isdir(name or ""):
        return "copy its folder again"
    return f"run `hf cache rm model/{name}`, and try again while online"


@contextmanager
def fetching_encoder(name: str | None) -> Iterator[None]:
    """Turns a failure to get the encoder's files into a message that says what is missing or damaged."""
    try:
        yield
    except IWRKDError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        if _is_damage(error):
            raise CheckpointError(f"the encoder {name} is damaged; {repair_advice(name)} ({cause})") from error
        raise CheckpointError(
            f"the encoder {name} is needed, but cannot be loaded from the cache or downloaded. While online, run "
            f"`hf download {name}` once, or use a folder from `iwrkd export`, which holds its encoder. ({cause})"
        ) from error


def _is_damage(error: BaseException | None) -> bool:
    """Whether a file was found and could not be read. `tokenizers` says so with a bare `Exception`."""
    if error is None:
        return False
    is_unreadable = type(error).__name__ in ("SafetensorError", "Exception")
    return is_unreadable or isinstance(error, json.JSONDecodeError | UnicodeError) or _is_damage(error.__context__)


@contextmanager
def quietly() -> Iterator[None]:
    """Hides transformers' bars over tensors, and its report of unused or missing ones, which the caller checks."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(max(verbosity, logging.ERROR))
    hook = logging.set_tqdm_hook(lambda factory, args, options: factory(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _without_pooler(encoder: PreTrainedModel) -> PreTrainedModel:
    if getattr(encoder, "pooler", None) is not None:  # unused parameters break distributed training
        encoder.pooler = None  # type: ignore[assignment]
    return encoder


def trained_modules(encoder: PreTrainedModel, config: IWRKDConfig) -> list[nn.Module]:
    """The parts of the encoder that `config` trains, directly or through low-rank updates."""
    if config.encoder_training == "frozen":
        return []
    if config.encoder_training == "full" and not config.trained_layers:
        return [encoder]
    for module in encoder.modules():
        if isinstance(module, nn.ModuleList) and len(module) == encoder.config.num_hidden_layers:
            return list(module)[-config.trained_layers :]
    raise IWRKDError(f"the layers of {config.encoder_name} share weights, so it can only be frozen or wholly trained")


def stored_layers(encoder: PreTrainedModel, config: IWRKDConfig) -> dict[str, nn.Module]:
    """By their names, the encoder's layers that a compact checkpoint holds: those whose own weights are trained."""
    layers = trained_modules(encoder, config) if config.encoder_training == "full" and config.trained_layers else []
    return {name: module for name, module in encoder.named_modules() if module in layers}


def holder_of(modules: Mapping[str, nn.Module]) -> nn.Module:
    """A module that has nothing but `modules`, under their dotted names, for their weights to be loaded into."""
    holder = nn.Module()
    for name, module in modules.items():
        for path in accumulate(name.split(".")[:-1], "{}.{}".format):
            if path not in dict(holder.named_modules()):
                holder.set_submodule(path, nn.Module())
        holder.set_submodule(name, module)
    return holder


def updated_maps(encoder: PreTrainedModel, config: IWRKDConfig) -> list[nn.Linear]:
    """The linear maps that get a low-rank update."""
    layers = trained_modules(encoder, config) if config.encoder_training == "low-rank" else []
    return [module for layer in layers for module in layer.modules() if isinstance(module, nn.Linear)]


def low_rank_updates(encoder: PreTrainedModel, config: IWRKDConfig) -> nn.ModuleList:
    """One update for each of `updated_maps`. They live outside the encoder, which so keeps its pretrained state."""
    maps = updated_maps(encoder, config)
    return nn.ModuleList(LowRankUpdate(m.in_features, m.out_features, rank=config.rank) for m in maps)


def subword_vectors(
    encoder: PreTrainedModel, input_ids: Tensor, attention_mask: Tensor | None, *, pooled_layers: int, **inputs: Tensor
) -> Tensor:
    """The mean of the top layers, or with none the normalised input embeddings. Shape: [windows, subwords, size]."""
    if not pooled_layers:
        embeddings = cast(nn.Embedding, encoder.get_input_embeddings())
        return nn.functional.layer_norm(embeddings(input_ids), embeddings.weight.shape[1:])
    with sdpa_kernel(_ATTENTION_KERNELS) if input_ids.is_cuda else nullcontext():
        output = encoder(
            input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=pooled_layers > 1, **inputs
        )
    if pooled_layers == 1:
        return output.last_hidden_state
    return reduce(torch.add, output.hidden_states[-pooled_layers:]) / pooled_layers


def pooled_words(
    encoder: PreTrainedModel,
    input_ids: Tensor,
    attention_mask: Tensor,
    word_ids: Tensor,
    *,
    words: int,
    pooled_layers: int,
) -> Tensor:
    """The mean of each word's subwords, from [batch, windows, subwords] to [batch, words, size]."""
    batch = len(input_ids)
    slots = (word_ids + (words + 1) * torch.arange(batch, device=word_ids.device)[:, None, None]).flatten(0, 1)
    input_ids, attention_mask = input_ids.flatten(0, 1), attention_mask.flatten(0, 1)
    lengths = attention_mask.sum(dim=1).tolist()
    sums = torch.zeros(batch * (words + 1), encoder.config.hidden_size, device=input_ids.device)
    packs = encoder.training and encoder.config.model_type in _PACKABLE
    passes = _packed_passes if packs else _padded_passes
    for ids, own_slots, inputs in passes(encoder, input_ids, slots, lengths):
        vectors = subword_vectors(encoder, ids, pooled_layers=pooled_layers, **inputs)
        sums = sums.index_add(0, own_slots.flatten(), vectors.flatten(0, 1).float())
    counts = torch.bincount(slots.flatten(), minlength=len(sums)).clamp(min=1)
    return (sums / counts[:, None]).view(batch, words + 1, -1)[:, 1:]


def _padded_passes(encoder: PreTrainedModel, input_ids: Tensor, slots: Tensor, lengths: list[int]) -> Iterator[_Pass]:
    """Groups of windows of similar length, so that a long sentence pads no short one."""
    filled, budget = [row for row, length in enumerate(lengths) if length], _PASS_SUBWORDS * (1 if slots.is_cpu else 4)
    for places in length_batches([lengths[row] for row in filled], budget=budget):
        rows = [filled[place] for place in places]
        sizes = torch.tensor([lengths[row] for row in rows], device=slots.device)
        mask = torch.arange(lengths[rows[-1]], device=slots.device) < sizes[:, None]
        part = rows, slice(lengths[rows[-1]])
        yield input_ids[part], slots[part], {"attention_mask": mask.long()}


def _packed_passes(encoder: PreTrainedModel, input_ids: Tensor, slots: Tensor, lengths: list[int]) -> Iterator[_Pass]:
    """One pass without padding, with several windows in a row that cannot see each other."""
    places = torch.from_numpy(_packed(lengths, stride=input_ids.shape[1])).to(input_ids.device)
    windows, is_filled = places.div(input_ids.shape[1], rounding_mode="floor"), places >= 0
    hidden = windows[:, None, :, None] != windows[:, None, None, :]
    inputs = {
        "attention_mask": hidden.to(encoder.dtype) * torch.finfo(encoder.dtype).min,
        "position_ids": places % input_ids.shape[1] * is_filled + first_position(encoder),
        "token_type_ids": torch.zeros_like(places),
    }
    yield input_ids.flatten()[places], slots.flatten()[places] * is_filled, inputs


def _packed(lengths: list[int], *, stride: int) -> np.ndarray:
    """Rows of like length, with the places of the subwords of windows that lie `stride` apart, and -1 for padding."""
    ends = [(0, row) for row in range(max(1, sum(lengths) // max(*lengths, _PACKED_SUBWORDS)))]
    starts = {}
    for window in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        end, row = starts[window] = ends[0]
        heapq.heapreplace(ends, (end + lengths[window], row))
    places = np.full((len(ends), max(ends)[0]), -1, dtype=np.int64)
    for window, (start, row) in starts.items():
        places[row, start : start + lengths[window]] = np.arange(window * stride, window * stride + lengths[window])
    return places


def first_position(encoder: PreTrainedModel) -> int:
    """RoBERTa's positions start after its padding id."""
    return int(getattr(getattr(encoder, "embeddings", None), "padding_idx", -1)) + 1
