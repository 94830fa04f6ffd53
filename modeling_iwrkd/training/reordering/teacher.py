"""Trains the teacher on arcs of the target language."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from transformers import set_seed

from ...runtime.base.configuration_iwrkd import PosOrderTeacherConfig
from ...runtime.base.labels import RELATIONS
from ...runtime.model.modeling_teacher import PosOrderTeacher
from ..guards import check_weights
from ..sampling import BatchPlan, Pool

_BATCH_SIZE = 32
_SEEN_RELATIONS = [name for name in RELATIONS if name not in ("acl", "amod", "case", "compound", "mark", "nmod")]
"""A parser tells the other six apart by their side in its source language. A teacher that saw them would only learn
those sides back, so for them it goes by the tags."""


def trained_teacher(
    pools: Sequence[Pool], *, sees_relations: bool, steps: int, learning_rate: float, seed: int
) -> PosOrderTeacher:
    """A teacher that has learned the order in rows with `upos`, `heads` and `relations` (eq. 19).

    It takes seconds on a CPU, so it is trained there, in a plain loop, and made again on resuming.
    """
    set_seed(seed)
    teacher = PosOrderTeacher(PosOrderTeacherConfig(relations=_SEEN_RELATIONS if sees_relations else []))
    optimizer = torch.optim.AdamW(teacher.parameters(), lr=learning_rate)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    schedule = BatchPlan(pools, steps=steps, batch_size=_BATCH_SIZE, seed=f"{seed}/teacher")
    teacher.train()
    for start in range(0, len(schedule), _BATCH_SIZE):
        teacher(**teacher.collate([schedule[start + offset] for offset in range(_BATCH_SIZE)])).loss.backward()
        optimizer.step()
        decay.step()
        optimizer.zero_grad()
    check_weights(teacher, "teacher", learning_rate)
    teacher.eval()
    return teacher
