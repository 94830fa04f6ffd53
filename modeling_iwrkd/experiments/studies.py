"""The studies by name."""

from __future__ import annotations

from .grid import Choice, Job
from .results import Table


def study(name: str, choice: Choice) -> tuple[list[Job], Table]:
    """The jobs that `choice` leaves of a study, and the table that they fill."""
    from .cross_lingual import SCORES
    from .cross_lingual.cells import jobs

    return jobs(choice), SCORES
