"""The part of the parser that owns the encoder and its tokenizer, and knows when a checkpoint can leave them out."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import cached_file

from .configuration_iwrkd import IWRKDConfig
from .encoding import SubwordSplitter
from .errors import CheckpointError, IWRKDError
from .positions import set_positions, zero_positions
from .storage import CheckedModel, fingerprint
from .word_encoder import (
    config_of_encoder,
    fetching_encoder,
    low_rank_updates,
    new_encoder,
    pooled_words,
    pretrained_encoder,
    trained_modules,
    updated_maps,
)

_HUB_OPTIONS = ("cache_dir", "local_files_only", "proxies", "token")


class EncoderModel(CheckedModel):
    """A model on top of a pretrained encoder, stored compactly while that encoder is as it was downloaded."""

    config: IWRKDConfig
    config_class = IWRKDConfig
    base_model_prefix = "iwrkd"
    _supports_sdpa = True

    def __init__(self, config: IWRKDConfig, *, encoder: Any = None, loading: bool = False) -> None:
        super().__init__(config)
        self._tokenizer: Any = None
        self._splitter: SubwordSplitter | None = None
        self._origin: tuple[Any, dict[str, Any]] | None = None
        if encoder is None and not loading:
            config.stores_encoder = True  # these weights are nobody else's
        encoder = new_encoder(config) if encoder is None else encoder
        self.vector_size: int = encoder.config.hidden_size
        self.low_rank = low_rank_updates(encoder, config)
        if not loading:
            self._attach(encoder)
        elif config.stores_encoder:
            self.encoder = encoder

    @classmethod
    def from_encoder(cls, encoder: Any, *, tokenizer: Any = None, encoder_layers: int = 0, **fields: Any) -> Any:
        """An untrained parser on a pretrained encoder.

        Args:
            encoder: A Hub id or a folder; or a model, together with its `tokenizer`.
            encoder_layers: Keep only so many layers, from the bottom. 0 keeps all.
            fields: Fields of `IWRKDConfig`.
        """
        if unknown := sorted(set(fields) - set(IWRKDConfig.__dataclass_fields__)):
            raise IWRKDError(f"IWRKDConfig has no field {unknown[0]!r}")
        config = IWRKDConfig(**fields)
        if isinstance(encoder, str | os.PathLike):
            name = config.encoder_name = os.path.abspath(encoder) if os.path.isdir(encoder) else str(encoder)
            with fetching_encoder(name):
                shape = AutoConfig.from_pretrained(name, trust_remote_code=False)
                tokenizer = tokenizer or AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            if encoder_layers > shape.num_hidden_layers:
                raise IWRKDError(f"encoder_layers is {encoder_layers}, but {name} has {shape.num_hidden_layers}")
            shape.num_hidden_layers = encoder_layers or shape.num_hidden_layers
            encoder = pretrained_encoder(name, shape)
            if config.positions == "zeroed":
                zero_positions(encoder)
            config.encoder_fingerprint = fingerprint(encoder.state_dict())
            config.stores_encoder = config.encoder_training == "full"
        elif tokenizer is None or encoder_layers:
            raise IWRKDError("an encoder that is given as a model needs its tokenizer, and keeps all its layers")
        if not 0 <= config.pooled_layers <= encoder.config.num_hidden_layers + 1:
            raise IWRKDError(f"pooled_layers must be between 0 and {encoder.config.num_hidden_layers + 1}")
        config.encoder_config = {key: value for key, value in encoder.config.to_dict().items() if key[0] != "_"}
        # RoBERTa's positions start after its padding id.
        first_position = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
        config.window = min(config.window, encoder.config.max_position_embeddings - first_position)
        model = cls(config, encoder=encoder)
        model._tokenizer = tokenizer
        return model.train()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        """Loads a checkpoint. A compact one gets its encoder from the Hub, or from the Hub's cache."""
        return super().from_pretrained(pretrained_model_name_or_path, *args, loading=True, **options)

    @property
    def tokenizer(self) -> Any:
        """The checkpoint's own tokenizer, or else its encoder's."""
        if self._tokenizer is None:
            self._tokenizer = self._loaded_tokenizer()
        return self._tokenizer

    @property
    def splitter(self) -> SubwordSplitter:
        """Turns words into the encoder's inputs."""
        if self._splitter is None:
            tokenizer = self.tokenizer
            self._splitter = SubwordSplitter(
                tokenizer.backend_tokenizer,
                pad_id=tokenizer.pad_token_id,
                unknown_id=tokenizer.unk_token_id,
                window=self.config.window,
                pooling=self.config.pooling,
                transliterate=self.config.transliterate,
            )
        return self._splitter

    def stored_file(self, name: str) -> Path | None:
        """A file of the checkpoint that this model was loaded from, if there is such a file."""
        if self._origin is None:
            return None
        found = cached_file(
            self._origin[0],
            name,
            _raise_exceptions_for_missing_entries=False,
            _raise_exceptions_for_connection_errors=False,
            **self._origin[1],
        )
        return Path(found) if found else None

    def encode_words(self, input_ids: Any, attention_mask: Any, word_ids: Any, *, words: int) -> Tensor:
        """One vector a word, from three tensors of shape [batch, windows, subwords]. Shape: [batch, words, size]."""
        layers = self.config.pooled_layers
        return pooled_words(self.encoder, input_ids, attention_mask, word_ids, words=words, pooled_layers=layers)

    def train(self, mode: bool = True) -> Any:
        """A frozen encoder stays without dropout, so that its vectors are those of the cache."""
        super().train(mode)
        if self.config.encoder_training == "frozen" and hasattr(self, "encoder"):
            self.encoder.eval()
        return self

    @contextmanager
    def inferring(self) -> Iterator[None]:
        """No dropout, no gradients and, on a GPU, half precision. A full GPU raises `MemoryError`."""
        was_training = self.training
        if was_training:
            self.eval()
        try:
            with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=self.device.type == "cuda"):
                yield
        except torch.OutOfMemoryError as error:
            raise MemoryError(str(error)) from error
        finally:
            if was_training:
                self.train()

    def trained_fingerprint(self) -> str:
        """A digest of the tensors that a checkpoint of this model stores beside its encoder."""
        return fingerprint({key: value for key, value in self.state_dict().items() if not key.startswith("encoder.")})

    def _loaded_tokenizer(self) -> Any:
        name, options = self._origin or (None, {})
        load = partial(AutoTokenizer.from_pretrained, config=self.encoder.config)
        if self.stored_file("tokenizer.json") is not None:
            try:
                return load(name, **options)
            except Exception as error:
                raise CheckpointError(f"{name}: its tokenizer is damaged; copy or download it again") from error
        if self.config.encoder_name is None:
            raise CheckpointError(f"{name}: tokenizer.json is missing; copy or download it again")
        with fetching_encoder(self.config.encoder_name):
            return load(self.config.encoder_name, **_hub_options(options))

    def _attach(self, encoder: Any) -> None:
        self.encoder = encoder.requires_grad_(False)
        if self.config.encoder_training == "full":
            for module in trained_modules(encoder, self.config):
                module.requires_grad_(True)
        if self.config.positions != "kept":
            set_positions(self, self.config.positions)
        for linear, update in zip(updated_maps(encoder, self.config), self.low_rank, strict=True):
            linear.register_forward_hook(update.add_to)

    def _finish_loading(self, name: Any, options: dict[str, Any]) -> None:
        config = self.config
        kept = {key: options[key] for key in (*_HUB_OPTIONS, "revision", "subfolder") if options.get(key)}
        self._origin = (os.path.abspath(name) if os.path.isdir(name) else name, kept)
        if config.stores_encoder:
            encoder = self.encoder
        else:
            encoder = pretrained_encoder(config.encoder_name, config_of_encoder(config), **_hub_options(options))
            if config.positions == "zeroed":
                zero_positions(encoder)
            if fingerprint(encoder.state_dict()) != config.encoder_fingerprint:
                raise CheckpointError(
                    f"{name}: the encoder {config.encoder_name} has changed since this checkpoint was trained on it; "
                    "set encoder_name in config.json to a folder with the original weights, or train again"
                )
            encoder.to(device=self.device, dtype=self.dtype)
        self._attach(encoder)
        _ = self.splitter  # now, while the checkpoint's files are sure to be there

    def _prepare_saving(self, folder: Path, state: dict[str, Tensor]) -> dict[str, Tensor]:
        config = self.config
        self.tokenizer.save_pretrained(folder)
        if config.provenance.get("results") and config.provenance.get("measured") != self.trained_fingerprint():
            config.provenance = config.provenance | {"results": [], "notes": [], "fine_tuned": True}
        if not config.stores_encoder and fingerprint(self.encoder.state_dict()) != config.encoder_fingerprint:
            warnings.warn(
                "the encoder is no longer the pretrained one, so the checkpoint stores it whole", stacklevel=1
            )
            config.stores_encoder = True
        return {key: value for key, value in state.items() if config.stores_encoder or not key.startswith("encoder.")}


def _hub_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options that hold for any repository, unlike a revision."""
    return {key: options[key] for key in _HUB_OPTIONS if options.get(key)}
