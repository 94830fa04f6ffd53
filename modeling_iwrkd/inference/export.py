"""`iwrkd export`: a folder that others can use as it is."""

from __future__ import annotations

from pathlib import Path

from ..runtime.base.errors import IWRKDError
from ..runtime.checkpoint.privacy import shareable
from ..runtime.checkpoint.storage import staged
from ..runtime.model.publishing import copy_checkpoint
from .bundled import load_model
from .digests import checkpoint_digest
from .loading import check_onnx_is_installed
from .onnx.layout import SUBFOLDER


def export_model(name: str | None, output: Path, *, compact: bool, onnx: bool, licence: str | None = None) -> None:
    """Writes the checkpoint, and with `onnx` its graphs too, whole or not at all."""
    if onnx:
        check_onnx_is_installed()
    model = load_model(name)
    with staged(output) as stage:
        copy_checkpoint(model, stage, name=output.resolve().name, with_encoder=not compact, licence=licence)
        if onnx:
            from .onnx.export import write_export

            model.config.stores_encoder = True  # the graphs hold the encoder, and their manifest the config
            model.config = shareable(model.config)
            try:
                write_export(model, stage / SUBFOLDER, checkpoint=checkpoint_digest(str(stage)))
            except IWRKDError as error:
                raise IWRKDError(f"{name}: {error}; export it without --onnx") from error
