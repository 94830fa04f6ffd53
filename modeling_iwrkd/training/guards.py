"""What keeps a run from wasting its time or saving nonsense."""

from __future__ import annotations

import json
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from torch import nn
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.checkpoint.storage import checked_tensors

_GREATEST_LOSS, _GREATEST_WEIGHT = 1e3, 1e3
_LOCK = ".partial-lock"


@contextmanager
def held_folder(folder: Path) -> Iterator[None]:
    """Makes sure at once that `folder` can be written, and keeps other runs out of it until the block ends."""
    if folder.is_file():
        raise InputError(str(folder), None, "exists and is not empty; choose a new folder")
    made = [place for place in (folder, *folder.parents) if not place.exists()]
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            str(folder), None, "another run is writing here; wait for it, or choose another folder"
        ) from None
    except OSError as error:
        raise InputError(str(folder), None, f"cannot be written: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):  # a run that wrote nothing leaves nothing
            for place in made:
                place.rmdir()


def check_resumable(checkpoint: Path) -> None:
    """Raises an error that names the file if one that the `Trainer` is about to read is truncated or damaged."""
    readers: dict[str, Callable[[Path], object]] = {
        "model.safetensors": lambda path: checked_tensors(path.parent),
        "*.json": lambda path: json.loads(path.read_bytes()),
        "*.pt*": lambda path: zipfile.ZipFile(path).close(),
    }
    needed = [checkpoint / name for name in ("model.safetensors", "optimizer.pt", "trainer_state.json")]
    for path in {*needed, *checkpoint.iterdir()}:
        try:
            for read in (read for pattern, read in readers.items() if path.match(pattern)):
                read(path)
        except (OSError, ValueError, zipfile.BadZipFile) as error:
            cause = f"is missing, truncated or damaged; remove the folder {checkpoint}, and --resume does without it"
            raise InputError(str(path), None, cause) from error


def check_weights(model: nn.Module, stage: str, learning_rate: float) -> None:
    """Raises an error if training has left weights that are huge or not numbers."""
    if not all(weight.detach().abs().max() < _GREATEST_WEIGHT for weight in model.parameters() if weight.requires_grad):
        raise _diverged(stage, learning_rate)


class DivergenceGuard(TrainerCallback):
    """Stops a stage whose loss or weights have blown up. With a `scaled` float16 loss, an overflow is no fault."""

    def __init__(self, stage: str, learning_rate: float, *, scaled: bool) -> None:
        self.stage, self.learning_rate, self.scaled = stage, learning_rate, scaled

    def on_log(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **given: Any) -> None:
        loss = float(given["logs"].get("loss", 0))
        if not loss < _GREATEST_LOSS and not (self.scaled and not math.isfinite(loss)):
            raise _diverged(self.stage, self.learning_rate)

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **given: Any) -> None:
        if control.should_save or control.should_evaluate or state.global_step == state.max_steps:
            check_weights(given["model"], self.stage, self.learning_rate)


def _diverged(stage: str, learning_rate: float) -> IWRKDError:
    return IWRKDError(
        f"{stage}: training diverged at a learning rate of {learning_rate:g}, and no model is saved; lower the rate"
    )
