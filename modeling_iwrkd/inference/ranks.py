"""This process's place among those that a launcher started, and its share of the machine.

It is read from the environment. Ranks never talk to each other, so none waits for one that has died.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from ..runtime.base.errors import IWRKDError

_MOST_THREADS, _MOST_FOR_LIGHT_WORK = 8, 4
"""Beyond these, Python's own share of the work is the limit, and a further thread only takes memory."""

_VARIABLES = (
    ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"),
)


class Rank(NamedTuple):
    """A process's number and how many there are: in the whole job, and on this machine."""

    number: int = 0
    total: int = 1
    local: int = 0
    local_total: int = 1


def own_rank() -> Rank:
    """As `torchrun`, `accelerate launch` or `mpirun` set it."""
    for names in _VARIABLES:
        if names[0] in os.environ and names[1] in os.environ:
            values = [os.environ.get(name, str(default)) for name, default in zip(names, Rank(), strict=True)]
            if not all(map(str.isdecimal, values)) or int(values[0]) >= int(values[1]):
                raise IWRKDError(f"{names[0]} is {values[0]!r}, which is no rank among {names[1]}={values[1]!r}")
            return Rank(*map(int, values))
    return Rank()


def own_threads(*, is_light: bool = False) -> int:
    """`OMP_NUM_THREADS` if it is set, else this process's share of the cores. A small encoder `is_light`."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    if given.isdecimal() and int(given):
        return int(given)
    return min(_MOST_FOR_LIGHT_WORK if is_light else _MOST_THREADS, own_cores())


def own_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores // max(1, own_rank().local_total))


def own_device(device: str | None) -> str | None:
    """Under a launcher, `cuda` is this rank's own GPU."""
    rank = own_rank()
    return f"cuda:{rank.local}" if device == "cuda" and rank.local_total > 1 else device
