"""The schedule `plateau`, which trains until dev LAS stops improving."""

from __future__ import annotations

import math

from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

LEAST_GAIN = 0.1
"""A dev LAS is an improvement if it is more than this above the last improvement."""

PATIENCE = 3
"""Training ends after so many dev scores in a row that are none."""

HALVING = {"mode": "max", "factor": 0.5, "patience": 0, "threshold": LEAST_GAIN, "threshold_mode": "abs"}
"""For `ReduceLROnPlateau`: each such score halves the learning rate."""


def dev_scores(state: TrainerState) -> dict[int, float]:
    """Dev LAS by step."""
    return {int(entry["step"]): entry["eval_las"] for entry in state.log_history if "eval_las" in entry}


def has_stalled(state: TrainerState) -> bool:
    best, waited = -math.inf, 0
    for score in dev_scores(state).values():
        best, waited = (score, 0) if score > best + LEAST_GAIN else (best, waited + 1)
    return waited >= PATIENCE


class StopOnPlateau(TrainerCallback):
    """Unlike `EarlyStoppingCallback` it reads the log, so a checkpoint alone tells whether its stage had ended."""

    def on_evaluate(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        control.should_training_stop |= has_stalled(state)
