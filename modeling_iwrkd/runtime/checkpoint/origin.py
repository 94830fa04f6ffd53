"""Where a model was loaded from, and the files that lie there beside its weights."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, cast

from transformers import AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerFast
from transformers.utils import cached_file

from ..base.errors import CheckpointError
from ..layers.word_encoder import HubOptions, fetching_encoder
from .storage import Place


@dataclass(frozen=True)
class Origin:
    """A folder or a Hub id, and the `options` of `from_pretrained` that say how to reach it."""

    name: str
    options: dict[str, Any]

    @classmethod
    def of(cls, name: Place, options: Mapping[str, object]) -> Self:
        kept = {key: options[key] for key in (*HubOptions.__annotations__, "revision", "subfolder") if options.get(key)}
        return cls(os.path.abspath(name) if os.path.isdir(name) else str(name), kept)

    @property
    def hub_options(self) -> HubOptions:
        """Those that hold for the encoder's repository too."""
        return cast(HubOptions, {key: self.options[key] for key in HubOptions.__annotations__ if key in self.options})

    def file(self, name: str) -> Path | None:
        lenient = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
        found = cached_file(self.name, name, **lenient, **self.options)
        return Path(found) if found else None

    def tokenizer(self, encoder_name: str | None, encoder_config: PreTrainedConfig) -> PreTrainedTokenizerFast:
        """The checkpoint's own, or else its encoder's."""
        if self.name and self.file("tokenizer.json") is not None:
            try:
                return stored_tokenizer(self.name, config=encoder_config, **self.options)
            except Exception as error:
                raise CheckpointError(f"{self.name}: its tokenizer is damaged; copy or download it again") from error
        if encoder_name is None:
            raise CheckpointError(f"{self.name}: tokenizer.json is missing; copy or download it again")
        with fetching_encoder(encoder_name):
            return stored_tokenizer(encoder_name, config=encoder_config, **self.hub_options)


def stored_tokenizer(name: str, **options: Any) -> PreTrainedTokenizerFast:
    """The tokenizer in a folder or on the Hub. No code from there is run."""
    tokenizer = cast(PreTrainedTokenizerFast, AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options))
    # Where it finds no files, transformers makes a tokenizer to which every word is unknown.
    if tokenizer.vocab_size <= len(tokenizer.all_special_ids) + 1:
        raise FileNotFoundError("its tokenizer's files are missing")
    return tokenizer
