"""Checkpoints that load whole or not at all, and are written the same way."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .errors import CheckpointError, IWRKDError
from .layers import initialise
from .word_encoder import quietly


def fingerprint(tensors: Mapping[str, Tensor]) -> str:
    """A digest of the values, the same on every machine. It guards against accidents, not against forgery.

    It sums each row's bits as integers before hashing, which takes a tenth of the time of hashing a whole encoder.
    Names stay out of it, since transformers may rename tensors.
    """
    digests = []
    for tensor in tensors.values():
        if tensor.is_floating_point():
            bits = torch.atleast_2d(tensor.detach().float().contiguous()).view(torch.int32)
            sums = bits.sum(dim=-1, dtype=torch.int32).cpu().numpy().astype("<i4")
            digests.append(hashlib.sha256(sums.tobytes()).digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:32]


@contextmanager
def staged(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """An empty folder to write a checkpoint into, whose files become those of `folder` only if all were written.

    A new folder appears in one step. In one that exists, files are replaced one by one and `config.json` last.
    """
    folder = Path(folder).resolve()
    if folder.is_file():
        raise CheckpointError(f"{folder}: is a file, and a checkpoint is a folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    holder = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder if folder.exists() else folder.parent))
    stage = holder / "checkpoint"
    try:
        stage.mkdir()
        yield stage
        files = sorted((path for path in stage.rglob("*") if path.is_file()), key=lambda p: p == stage / "config.json")
        for path in files:
            path.chmod(stage.stat().st_mode & 0o666)  # as the umask says: safetensors makes its files private
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        if not folder.exists():
            stage.rename(folder)
            return
        for path in files:
            target = folder / path.relative_to(stage)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    except Exception as error:
        # safetensors and tokenizers report a full disk in exceptions of their own.
        if isinstance(error, OSError) or not (found := re.search(r"os error (\d+)", str(error))):
            raise
        raise OSError(int(found[1]), os.strerror(int(found[1])), str(folder)) from error
    finally:
        shutil.rmtree(holder, ignore_errors=True)


class CheckedModel(PreTrainedModel):
    """A model that refuses a checkpoint with missing or damaged weights, where transformers would make some up."""

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **options: Any) -> Any:
        """As in transformers, but in float32 unless `dtype` says otherwise: half precision is slow on a CPU."""
        name = pretrained_model_name_or_path
        wants_report = options.pop("output_loading_info", False)
        dtype = options.pop("dtype", None) or options.pop("torch_dtype", None)
        dtype = torch.float32 if dtype in (None, "auto") else dtype
        options |= {"dtype": dtype, "ignore_mismatched_sizes": True, "output_loading_info": True}
        try:
            with quietly():
                loaded: Any = super().from_pretrained(name, *args, **options)
        except CheckpointError as error:
            raise CheckpointError(f"{name}: {error}") from None
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            if type(error).__name__ == "SafetensorError":
                cause = f"model.safetensors is truncated or damaged; copy or download it again ({cause})"
            raise CheckpointError(f"{name}: {cause}") from error
        model, report = loaded
        faults = {
            "lacks the tensor": report["missing_keys"],
            "has the wrong shape, for its config, in": [key for key, *_ in report["mismatched_keys"]],
            "has no place in its config for the tensor": report["unexpected_keys"],
        }
        for fault, keys in faults.items():
            if keys:
                more = f" and {len(keys) - 1} more" if len(keys) > 1 else ""
                raise CheckpointError(f"{name}: the checkpoint {fault} {min(keys)}{more}; copy or download it again")
        model._finish_loading(name, options)
        return (model, report) if wants_report else model

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, **options: Any) -> None:  # type: ignore[override]
        """Writes weights, config and code to a folder, so that an interrupted call leaves no half checkpoint."""
        if options.pop("push_to_hub", False):
            raise IWRKDError("save first, then call push_to_hub(repo_id)")
        if is_main_process:
            state = options.pop("state_dict", None) or self.state_dict()
            with staged(save_directory) as stage, quietly():
                state = self._prepare_saving(stage, dict(state))
                # cuDNN keeps an LSTM's weights in one buffer, and safetensors drops tensors that share memory.
                state = {key: value.clone() if "lstm" in key else value for key, value in state.items()}
                super().save_pretrained(stage, state_dict=state, **options)

    def _finish_loading(self, name: Any, options: dict[str, Any]) -> None:
        """For what a checkpoint needs beside its own tensors."""

    def _prepare_saving(self, folder: Path, state: dict[str, Tensor]) -> dict[str, Tensor]:
        """Writes what goes beside the weights, and gives the tensors to store."""
        return state

    def _init_weights(self, module: nn.Module) -> None:
        initialise(module)
