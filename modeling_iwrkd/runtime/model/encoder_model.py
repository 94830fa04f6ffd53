"""The part of the parser that owns the encoder and its tokenizer, and knows when a checkpoint can leave them out."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, cast

import torch
from torch import Tensor
from transformers import AutoConfig, PreTrainedModel, PreTrainedTokenizerFast

from ..base.configuration_iwrkd import IWRKDConfig
from ..base.devices import is_out_of_memory
from ..base.errors import CheckpointError, IWRKDError
from ..checkpoint.card import write_card
from ..checkpoint.origin import Origin, stored_tokenizer
from ..checkpoint.storage import CheckedModel, Place, fingerprint
from ..inputs.subwords import SubwordSplitter
from ..layers.blocks import LowRankUpdate
from ..layers.positions import set_positions, zero_positions
from ..layers.word_encoder import (
    config_of_encoder,
    fetching_encoder,
    first_position,
    holder_of,
    low_rank_updates,
    new_encoder,
    pooled_words,
    pretrained_encoder,
    repair_advice,
    stored_layers,
    trained_modules,
    updated_maps,
)


class EncoderModel(CheckedModel):
    """A model on top of a pretrained encoder, stored compactly while that encoder is as it was downloaded."""

    config: IWRKDConfig
    config_class = IWRKDConfig
    base_model_prefix = "iwrkd"
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    optional_files = ("segmenter.npz", "dictionary.zip", "counts.zip", "words.json")

    def __init__(self, config: IWRKDConfig, *, encoder: PreTrainedModel | None = None, loading: bool = False) -> None:
        super().__init__(config)
        self._tokenizer: PreTrainedTokenizerFast | None = None
        self._splitter: SubwordSplitter | None = None
        self._origin: Origin | None = None
        if encoder is None and not loading:
            config.stores_encoder = True  # these weights are nobody else's
        encoder = new_encoder(config) if encoder is None else encoder
        self.vector_size: int = encoder.config.hidden_size
        self.low_rank = low_rank_updates(encoder, config)
        if not loading:
            self._attach(encoder)
        elif config.stores_encoder:
            self.encoder = encoder
        elif layers := stored_layers(encoder, config):
            self.encoder = cast(PreTrainedModel, holder_of(layers))  # until `_finish_loading` brings the rest

    @classmethod
    def from_encoder(
        cls,
        encoder: Place | PreTrainedModel,
        *,
        tokenizer: PreTrainedTokenizerFast | None = None,
        encoder_layers: int = 0,
        **fields: Any,
    ) -> Self:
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
                tokenizer = tokenizer or stored_tokenizer(name)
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
        config.window = min(config.window, encoder.config.max_position_embeddings - first_position(encoder))
        model = cls(config, encoder=encoder)
        model._tokenizer = tokenizer
        return model.train()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Place, *args: object, **options: Any) -> Self:  # type: ignore[override]
        """Loads a checkpoint. A compact one gets its encoder from the Hub, or from the Hub's cache."""
        return super().from_pretrained(pretrained_model_name_or_path, *args, loading=True, **options)

    @property
    def device(self) -> torch.device:
        if getattr(self, "_is_replica", False):  # `DataParallel`'s, whose weights are not parameters
            return cast(Tensor, self.encoder.get_input_embeddings().weight).device
        return super().device

    @property
    def tokenizer(self) -> PreTrainedTokenizerFast:
        """The checkpoint's own tokenizer, or else its encoder's."""
        if self._tokenizer is None:
            origin = self._origin or Origin(self.name_or_path or "", {})
            self._tokenizer = origin.tokenizer(self.config.encoder_name, self.encoder.config)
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
                space_marks=self.config.space_marks,
            )
        return self._splitter

    def stored_file(self, name: str) -> Path | None:
        """A file of the checkpoint that this model was loaded from, if there is such a file."""
        return self._origin.file(name) if self._origin else None

    def encode_words(self, input_ids: Tensor, attention_mask: Tensor, word_ids: Tensor, *, words: int) -> Tensor:
        """One vector a word, from three tensors of shape [batch, windows, subwords]. Shape: [batch, words, size]."""
        self._bind_updates()  # a replica on another GPU starts out bound to the original's
        layers = self.config.pooled_layers
        return pooled_words(self.encoder, input_ids, attention_mask, word_ids, words=words, pooled_layers=layers)

    def train(self, mode: bool = True) -> Self:
        """A frozen encoder stays without dropout, so that its vectors are those of the cache."""
        super().train(mode)
        if self.config.encoder_training == "frozen" and hasattr(self, "encoder"):
            self.encoder.eval()
        return self

    @contextmanager
    def inferring(self) -> Iterator[None]:
        """No dropout, no gradients and, on a GPU, half precision. A full device raises `MemoryError`."""
        half = torch.autocast("cuda", torch.float16, enabled=self.device.type == "cuda")
        try:
            with self.evaluating(), torch.inference_mode(), half:
                yield
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise MemoryError(str(error)) from error
            raise

    def trained_fingerprint(self) -> str:
        """A digest of the tensors that a checkpoint of this model stores beside its encoder."""
        return fingerprint({key: value for key, value in self.state_dict().items() if not key.startswith("encoder.")})

    def _pretrained_fingerprint(self, config: IWRKDConfig | None = None) -> str:
        """A digest of those of the encoder's tensors that a compact checkpoint with `config` leaves out."""
        return _fingerprint_outside(self.encoder, config or self.config)

    def _train_layers_only(self) -> None:
        """Leaves the embeddings of a fully trained encoder as they are, so that its checkpoint is compact."""
        config = self.config
        config.trained_layers = config.trained_layers or self.encoder.config.num_hidden_layers
        if config.encoder_name:
            config.encoder_fingerprint, config.stores_encoder = self._pretrained_fingerprint(), False
        self._attach(self.encoder)

    def _attach(self, encoder: PreTrainedModel) -> None:
        self.encoder = encoder.requires_grad_(False)
        if self.config.encoder_training == "full":
            for module in trained_modules(encoder, self.config):
                module.requires_grad_(True)
        if not self.config.pooled_layers:  # only the embeddings run, and DDP refuses weights that get no gradient
            for weight in {*encoder.parameters(), *self.low_rank.parameters()} - {
                encoder.get_input_embeddings().weight
            }:
                weight.requires_grad_(False)
        if self.config.positions != "kept":
            set_positions(self, self.config.positions)
        self._bind_updates()

    def _bind_updates(self) -> None:
        for linear, update in zip(updated_maps(self.encoder, self.config), self.low_rank, strict=True):
            cast(LowRankUpdate, update).bind(linear)

    def _replicate_for_data_parallel(self) -> Self:
        # Replicas share their hooks. Left to them, each would add those that collect the layers' states once more.
        from transformers.utils.output_capturing import maybe_install_capturing_hooks

        maybe_install_capturing_hooks(self.encoder)
        return super()._replicate_for_data_parallel()

    def _finish_loading(self, name: Place, options: dict[str, Any]) -> None:
        config = self.config
        self._origin = origin = Origin.of(name, options)
        if config.stores_encoder:
            encoder = self.encoder
        else:
            encoder = pretrained_encoder(
                str(config.encoder_name),
                config_of_encoder(config),
                is_narrowed=bool(config.feedforward_size),
                **origin.hub_options,
            )
            if config.positions == "zeroed":
                zero_positions(encoder)
            if _fingerprint_outside(encoder, config) != config.encoder_fingerprint:
                raise CheckpointError(
                    f"{name}: the encoder {config.encoder_name} has changed since this checkpoint was trained on it; "
                    f"if it is damaged, {repair_advice(config.encoder_name)}; else set encoder_name in config.json to "
                    "a folder with the original weights, or train again"
                )
            encoder.to(device=self.device, dtype=self.dtype)
            for place in stored_layers(encoder, config):
                encoder.get_submodule(place).load_state_dict(self.encoder.get_submodule(place).state_dict())
        self._attach(encoder)
        _ = self.splitter  # now, while the checkpoint's files are sure to be there

    def _prepare_saving(self, folder: Path, state: dict[str, Tensor]) -> dict[str, Tensor]:
        config = self.config
        self.tokenizer.save_pretrained(folder)
        facts = config.provenance
        if (facts.get("results") or facts.get("held_out")) and facts.get("measured") != self.trained_fingerprint():
            config.provenance = facts | {"results": [], "held_out": None, "notes": [], "fine_tuned": True}
        if not config.stores_encoder and self._pretrained_fingerprint() != config.encoder_fingerprint:
            warnings.warn(
                "the encoder is no longer the pretrained one, so the checkpoint stores it whole", stacklevel=1
            )
            config.stores_encoder = True
        if config.stores_encoder:
            return state
        kept = tuple(f"encoder.{name}." for name in stored_layers(self.encoder, config))
        return {key: value for key, value in state.items() if key.startswith(kept) or not key.startswith("encoder.")}

    def _write_card(self, stage: Path, destination: Path) -> None:
        write_card(self.config, stage, destination=destination)


def _fingerprint_outside(encoder: PreTrainedModel, config: IWRKDConfig) -> str:
    trained = tuple(f"{name}." for name in stored_layers(encoder, config))
    return fingerprint({key: value for key, value in encoder.state_dict().items() if not key.startswith(trained)})
