"""Loads a parser for use, on the back end that suits it."""

from __future__ import annotations

import gc
import logging
import os
from importlib.util import find_spec
from typing import Any

from ..runtime.base.errors import CheckpointError, IWRKDError
from .bundled import load_model, model_location
from .companions import load_companions
from .ranks import own_threads

BACKENDS = ("auto", "torch", "onnx")

_LEAST_WIDE_SIZE = 512

logger = logging.getLogger(__name__)


def load_parser(
    name: str | os.PathLike[str] | None = None, *, device: str | None = None, backend: str = "torch"
) -> Any:
    """A parser, ready for `parse`.

    Args:
        name: `iwrkd-multi`, which is the default; `iwrkd-small`; `iwrkd-en`; a folder; or a Hub id. No code from it
            is run.
        device: As PyTorch names it, such as `cuda`. The default is the CPU.
        backend: `torch` gives the model itself, which can be trained further. `onnx` gives a faster one for the CPU,
            with only `parse`, `annotate` and `config`. `auto` gives that one where it can.
    """
    if backend not in BACKENDS:
        raise IWRKDError(f"backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    on_cpu = str(device or "cpu").partition(":")[0] == "cpu"
    if backend == "onnx" and not on_cpu:
        raise IWRKDError(f"the onnx back end runs on the CPU; for the device {device!r}, use the back end torch")
    if backend == "onnx" or (backend == "auto" and on_cpu and has_onnx()):
        check_onnx_is_installed()
        try:
            return _onnx_parser(model_location(name))
        except CheckpointError:
            raise
        except (IWRKDError, OSError, MemoryError) as error:
            cause = "there is too little memory to export it" if isinstance(error, MemoryError) else str(error)
            if isinstance(error, OSError):
                cause = f"its export cannot be kept in the folder that IWRKD_CACHE sets ({error.strerror or error})"
            if backend == "onnx":
                raise IWRKDError(f"{name or 'the model'}: {cause}; use the back end torch") from error
            logger.warning("%s: %s; going on with PyTorch", name or "the model", cause)
        gc.collect()  # the failed export's model, before another is loaded
    return _torch_parser(name, device)


def check_onnx_is_installed() -> None:
    if not has_onnx():
        raise IWRKDError(
            'this needs ONNX Runtime: pip install onnx onnxruntime, or install iwrkd with the extra "onnx"'
        )


def has_onnx() -> bool:
    """Whether the extra `onnx` is installed."""
    return all(find_spec(package) for package in ("onnx", "onnxruntime"))


def _onnx_parser(location: str) -> Any:
    from .onnx.runtime import OnnxParser
    from .onnx.store import export_folder

    parser = OnnxParser(export_folder(location), companions=load_companions(location))
    width = (parser.config.encoder_config or {}).get("hidden_size", _LEAST_WIDE_SIZE)
    parser.threads = own_threads(is_light=width < _LEAST_WIDE_SIZE)
    return parser


def _torch_parser(name: str | os.PathLike[str] | None, device: str | None) -> Any:
    import torch

    try:
        place = torch.zeros(1, device=device or "cpu").device
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).strip().partition("\n")[0][:120]
        raise IWRKDError(f"the device {device!r} cannot be used ({reason}); try cpu") from None
    return load_model(name).to(place)
