"""Checkpoints that load whole or not at all, and are written the same way."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.modeling_utils import load_state_dict

from ..base.configuration_iwrkd import IWRKDConfig
from ..base.errors import CheckpointError, IWRKDError
from ..layers.blocks import initialise
from ..layers.word_encoder import quietly
from .privacy import remember_sources, shareable
from .remote_code import write_code

Place = str | os.PathLike[str]
_Report = Mapping[str, Collection[str]]

WEIGHT_FILES = ("model.safetensors", "model.safetensors.index.json", "model-?????-of-?????.safetensors")

_MODE_LOCK = threading.Lock()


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


def weights_digest(tensors: Mapping[str, Tensor]) -> str:
    """What a checkpoint's config says of its tensors. It is the same in any sharding, and after widening to float32."""
    return fingerprint({key: value if value.is_floating_point() else value.float() for key, value in tensors.items()})


def checked_tensors(folder: Path) -> dict[str, Tensor]:
    """The tensors of an unsharded checkpoint, such as a `Trainer`'s, or an error if they are not as they were saved."""
    try:
        tensors = load_state_dict(folder / "model.safetensors")
        digest = json.loads((folder / "config.json").read_bytes()).get("weights_digest")
    except Exception as error:
        raise CheckpointError(f"{folder}: the checkpoint is truncated or damaged") from error
    if digest and digest != weights_digest(tensors):
        raise CheckpointError(f"{folder}: the checkpoint is damaged: its weights are not those that were saved")
    return tensors


@contextmanager
def staged(folder: Place) -> Iterator[Path]:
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
    """A model that refuses a checkpoint with missing or damaged weights, where transformers would use it."""

    optional_files: ClassVar[tuple[str, ...]] = ()
    """The files that only some checkpoints have. Saving over a checkpoint removes those that the new one lacks."""

    _evaluators = 0
    _resumes_training = False

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Place, *args: object, **options: Any) -> Self:  # type: ignore[override]
        """As in transformers, but in float32 unless `dtype` says otherwise: half precision is slow on a CPU."""
        name = pretrained_model_name_or_path
        wants_report = options.pop("output_loading_info", False)
        dtype = options.pop("dtype", None) or options.pop("torch_dtype", None)
        # The digest is of the stored values, so any rounding comes after the check.
        options |= {"dtype": torch.float32, "ignore_mismatched_sizes": True, "output_loading_info": True}
        try:
            with quietly():
                model, report = cast(tuple[Self, _Report], super().from_pretrained(name, *args, **options))
        except CheckpointError as error:
            raise CheckpointError(f"{name}: {error}") from None
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            if type(error).__name__ == "SafetensorError":
                cause = f"model.safetensors is truncated or damaged; copy or download it again ({cause})"
            raise CheckpointError(f"{name}: {cause}") from error
        _check_names_and_shapes(name, report)
        if not options.get("variant") and not options.get("quantization_config"):
            _check_digest(name, model)
        if dtype not in (None, "auto"):
            model.config.dtype = getattr(torch, dtype) if isinstance(dtype, str) else dtype
            model.to(model.config.dtype)
        model._finish_loading(name, options)
        return (model, report) if wants_report else model  # type: ignore[return-value]

    def save_pretrained(self, save_directory: Place, is_main_process: bool = True, **options: Any) -> None:  # type: ignore[override]
        """Writes weights, config, code and card to a folder, so that an interrupted call leaves no half checkpoint."""
        if options.pop("push_to_hub", False):
            raise IWRKDError("save first, then call push_to_hub(repo_id)")
        if not is_main_process:
            return
        folder, variant = Path(save_directory), options.get("variant")
        state = options.pop("state_dict", None) or self.state_dict()
        with staged(folder) as stage, quietly():
            state = self._prepare_saving(stage, dict(state))
            # cuDNN keeps an LSTM's weights in one buffer, and safetensors drops tensors that share memory.
            state = {key: value.clone() if "lstm" in key else value for key, value in state.items()}
            self.config.weights_digest = None if variant else weights_digest(state)  # variants share one config
            super().save_pretrained(stage, state_dict=state, **options)
            if isinstance(self.config, IWRKDConfig):
                remember_sources(self.config)
                shareable(self.config).save_pretrained(stage)
            write_code(type(self), stage)
            self._write_card(stage, folder)
            replaced = () if variant else _files_of_checkpoint(folder, self.optional_files)
            stale = [path for pattern in replaced for path in folder.glob(pattern) if not (stage / path.name).exists()]
        for path in stale:
            path.unlink()

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Eval mode for as long as any thread is in such a block, and then the mode that the model had."""
        with _MODE_LOCK:
            if not self._evaluators:
                self._resumes_training = self.training
            if self.training:
                self.eval()
            self._evaluators += 1
        try:
            yield
        finally:
            with _MODE_LOCK:
                self._evaluators -= 1
                if not self._evaluators and self._resumes_training:
                    self.train()

    def _finish_loading(self, name: Place, options: dict[str, Any]) -> None:
        """For what a checkpoint needs beside its own tensors."""

    def _prepare_saving(self, folder: Path, state: dict[str, Tensor]) -> dict[str, Tensor]:
        """Writes what goes beside the weights, and gives the tensors to store."""
        return state

    def _write_card(self, stage: Path, destination: Path) -> None:
        """For a model that has a card."""

    def _init_weights(self, module: nn.Module) -> None:
        initialise(module)


def _files_of_checkpoint(folder: Path, optional: Collection[str]) -> list[str]:
    """Patterns for the files of the checkpoint in `folder`. An `optional` one that its config omits is the user's."""
    with suppress(OSError, ValueError, AttributeError):
        listed = json.loads((folder / "config.json").read_bytes()).get("companions", ())
        return [*WEIGHT_FILES, *(name for name in optional if name in listed)]
    return []


def _check_names_and_shapes(name: Place, report: _Report) -> None:
    faults = {
        "lacks the tensor": report["missing_keys"],
        "has the wrong shape, for its config, in": [mismatch[0] for mismatch in report["mismatched_keys"]],
        "has no place in its config for the tensor": report["unexpected_keys"],
    }
    for fault, keys in faults.items():
        if keys:
            more = f" and {len(keys) - 1} more" if len(keys) > 1 else ""
            raise CheckpointError(f"{name}: the checkpoint {fault} {min(keys)}{more}; copy or download it again")


def _check_digest(name: Place, model: PreTrainedModel) -> None:
    digest, state = model.config.weights_digest, model.state_dict()
    is_offloaded = any(tensor.is_meta for tensor in state.values())
    if digest and not is_offloaded and digest != weights_digest(state):
        raise CheckpointError(
            f"{name}: the weights are damaged: they are not those that were saved; copy or download them again, or, "
            "if you changed them on purpose, remove weights_digest from config.json"
        )
