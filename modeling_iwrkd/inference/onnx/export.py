"""Writes an export, and holds it against the model that it came from."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...runtime.base.cache import file_digest
from ...runtime.base.errors import IWRKDError
from ...runtime.checkpoint.storage import fingerprint, staged
from ...runtime.inputs.registry import word_inputs
from ...runtime.inputs.request import new_request
from ...runtime.lexicons.lexicon import Lexicon
from .graphs import probe_ids, write_encoder, write_scorers
from .int8_network import has_large_layers
from .layout import (
    ENCODER,
    ENCODER_VERSION,
    ENCODER_WEIGHTS,
    EXPORT_VERSION,
    MANIFEST,
    PIECES,
    TOKENIZER,
)
from .runtime import OnnxParser
from .unigram import write_pieces

_GREATEST_ERROR = 0.25
"""Relative to the scores' spread. Rounding stays well below it, and a graph that was traced wrongly does not."""

_GREATEST_INT8_ERROR = 0.08
"""Past this, the layers above the encoder are written again in float32."""


def write_export(model: Any, folder: Path, *, checkpoint: str, encoders: Mapping[str, Path] | None = None) -> None:
    """Exports `model`, whose checkpoint has the digest `checkpoint`, whole or not at all.

    `encoders` are earlier exports by their encoder's digest. One that fits lends its files, so that an adapted model
    takes seconds and a few megabytes.
    """
    config, splitter, encoder = model.config, model.splitter, encoder_digest(model)
    manifest = {
        "export_version": EXPORT_VERSION,
        "checkpoint": checkpoint,
        "encoder": encoder,
        "splitter": {"pad_id": splitter.pad_id, "unknown_id": splitter.unknown_id}
        | {name: getattr(config, name) for name in ("window", "pooling", "transliterate", "space_marks")},
        "config": json.loads(config.to_json_string(use_diff=False)),
    }
    with staged(folder) as stage:
        try:
            if encoders and encoder in encoders:
                _borrow_encoder(encoders[encoder], stage)
            else:
                write_encoder(model, stage / ENCODER)
            (stage / TOKENIZER).write_text(splitter.backend.to_str(), encoding="utf-8")
            write_pieces(splitter.backend, stage / PIECES)
            for in_int8 in (True, False) if has_large_layers(model) else (False,):
                write_scorers(model, stage, in_int8=in_int8)
                files = sorted(path for path in stage.iterdir() if path.name != MANIFEST)
                manifest["files"] = {path.name: file_digest(path, remember=False) for path in files}
                (stage / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
                if (error := _relative_error(model, OnnxParser(stage))) < _GREATEST_INT8_ERROR:
                    break
        except (OSError, MemoryError):
            raise
        except Exception as failure:
            reason = str(failure).strip().partition("\n")[0][:200]
            raise IWRKDError(f"its {model.encoder.config.model_type} encoder does not export ({reason})") from failure
        if not error < _GREATEST_ERROR:
            raise IWRKDError(f"its export does not give the model's scores (they are {error:.0%} off)")


def encoder_digest(model: Any) -> str:
    """Of all that decides the encoder's graph."""
    weights = fingerprint(model.encoder.state_dict()), fingerprint(model.low_rank.state_dict())
    config = model.config
    settings = [config.encoder_config, config.pooled_layers, config.trained_layers, min(config.window, 32)]
    return hashlib.sha256(json.dumps([ENCODER_VERSION, weights, settings], sort_keys=True).encode()).hexdigest()


def _borrow_encoder(origin: Path, folder: Path) -> None:
    for name in (ENCODER, ENCODER_WEIGHTS):
        if (origin / name).exists():
            try:
                os.link(origin / name, folder / name)
            except OSError:
                shutil.copyfile(origin / name, folder / name)


def _relative_error(model: Any, export: OnnxParser) -> float:
    """On a batch of another shape than the traced one, with padding."""
    ids = probe_ids(model, windows=3, subwords=12).numpy()[:, None]
    words = ids.shape[2] - 2
    word_mask = np.arange(words) < np.array([[words], [words - 1], [words]])
    requests = [new_request(model.config, ["a"] * size, {}, Lexicon()) for size in word_mask.sum(axis=1)]
    batch = word_inputs(model.config, requests, model.companions) | {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "word_ids": np.pad(word_mask * np.arange(1, words + 1), ((0, 0), (1, 1)))[:, None],
        "upos_ids": word_mask * np.arange(words),
    }
    heads = np.zeros_like(batch["upos_ids"])
    pairs = [
        (scores.named["arc_scores"][:, :-1, :-1], scores.relations_for(heads)[:, :-1])
        for scores in (model.score(batch), export.score(batch))
    ]
    errors = [
        np.linalg.norm(found - wanted) / (np.linalg.norm(wanted) + 1e-6) for wanted, found in zip(*pairs, strict=True)
    ]
    return float(np.max(errors))
