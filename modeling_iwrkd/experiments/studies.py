"""The studies by name."""

from __future__ import annotations

from importlib import import_module

from .grid import Choice, Job

_MODULES = {
    "cross-lingual": "cross_lingual.jobs",
    "positional-encoding": "positional.jobs",
    "glue-permutation": "positional.glue",
}


def study(name: str, choice: Choice) -> list[Job]:
    """The jobs that `choice` leaves of a study."""
    return list(import_module(f"{__package__}.{_MODULES[name]}").jobs(choice))
