"""Training for a number of minutes, with a learning rate that has fallen to 0 by then."""

from __future__ import annotations

import os
import platform
import re
import time
from contextlib import suppress
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

_CHECKPOINTS = 10


def seconds_trained(state: TrainerState) -> float:
    """Up to the checkpoint that `state` is of. What a kill has lost does not count."""
    return max((entry.get("seconds", 0.0) for entry in state.log_history), default=0.0)


def stage_record(state: TrainerState, *, batch_size: int) -> dict[str, str | int]:
    """Where and for how long a stage has trained, for the card."""
    minutes, sentences = round(seconds_trained(state) / 60), state.global_step * batch_size
    return {"machine": _machine(PartialState().num_processes), "minutes": minutes, "sentences": sentences}


def _machine(processes: int) -> str:
    if torch.cuda.is_available():
        return f"{processes} × {torch.cuda.get_device_name()}"
    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))[0]
    return f"{min(processes * torch.get_num_threads(), os.cpu_count() or 1)} CPU core(s), {name}"


class TimeBudget(TrainerCallback):
    """Ends a stage after `minutes` or `steps`, whichever comes first, and scores and saves it after each tenth."""

    def __init__(self, minutes: float, *, steps: int, warmup_steps: int, spent: float) -> None:
        self.seconds, self.steps, self.warmup_steps, self.spent = 60 * minutes, steps, warmup_steps, spent

    def rate_factor(self, step: int) -> float:
        """For `LambdaLR`."""
        return min((step + 1) / (self.warmup_steps + 1), max(0.0, 1 - self._share_done(step)))

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self._start = time.monotonic() - self.spent

    def on_step_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        before = int(_CHECKPOINTS * self._share_done(state.global_step - 1))
        self.spent = broadcast_object_list([time.monotonic() - self._start])[0]  # all processes need the same rate
        done = self._share_done(state.global_step)
        if int(_CHECKPOINTS * done) > before:
            state.log_history.append({"step": state.global_step, "seconds": self.spent})
            control.should_save = args.save_strategy != "no"
            control.should_evaluate = args.eval_strategy != "no"
        control.should_training_stop |= done >= 1

    def _share_done(self, step: int) -> float:
        return max(self.spent / self.seconds, step / self.steps)
