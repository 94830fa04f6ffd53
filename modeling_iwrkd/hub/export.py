"""`iwrkd export`: a folder that others can use as it is."""

from __future__ import annotations

from pathlib import Path

from ..inference.bundled import load_model
from ..inference.digests import checkpoint_digest
from ..inference.loading import check_onnx_is_installed
from ..inference.onnx.layout import SUBFOLDER
from ..model.errors import IWRKDError
from ..model.publishing import copy_checkpoint
from ..model.storage import staged


def export_model(name: str | None, output: Path, *, compact: bool, onnx: bool, licence: str | None = None) -> None:
    """Writes the checkpoint, and with `onnx` its graphs too, whole or not at all."""
    if onnx:
        check_onnx_is_installed()
    model = load_model(name)
    with staged(output) as stage:
        copy_checkpoint(model, stage, name=output.resolve().name, with_encoder=not compact, licence=licence)
        if onnx:
            from ..inference.onnx.export import write_export

            try:
                write_export(model, stage / SUBFOLDER, checkpoint=checkpoint_digest(str(stage)))
            except IWRKDError as error:
                raise IWRKDError(f"{name}: {error}; export it without --onnx") from error
