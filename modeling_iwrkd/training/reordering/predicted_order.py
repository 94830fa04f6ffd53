"""The word order that a checkpoint's teacher or student predicts for some trees."""

from __future__ import annotations

from collections.abc import Sequence

from ...inference.bundled import load_model
from ...runtime.base.errors import IWRKDError
from ...runtime.model.publishing import stored_teacher
from ..prediction import student_right_probabilities
from ..sampling import Row


def predicted_rights(name: str, rows: Sequence[Row], *, predictor: str | None) -> tuple[str, list[list[float]]]:
    """Who predicted, and each word's probability of being right of its head. None takes the teacher if there is one."""
    model = load_model(name)
    teacher = None if predictor == "student" else stored_teacher(model)
    if teacher is not None:
        return "teacher", teacher.right_probabilities(rows)
    if predictor == "teacher":
        raise IWRKDError(f"{name}: has no teacher; iwrkd adapt makes one, and so do the recipes that take a --target")
    if model.network.order is None:
        lacks = "has no order scorer" if predictor else "has neither a teacher nor an order scorer"
        raise IWRKDError(f"{name}: {lacks}; the recipes iwr-kd and wol train one, and iwrkd adapt makes a teacher")
    return "student", student_right_probabilities(model, rows)
