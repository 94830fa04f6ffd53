"""Runs the cells of a study that are not done yet, alone or beside other processes."""

from __future__ import annotations

import json
import logging
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from filelock import FileLock, Timeout

from ..inference.ranks import own_rank
from ..runtime.base.errors import InputError, IWRKDError
from .results import Record, Table

WORK = "work"

_LAUNCHERS = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "MASTER_", "ACCELERATE_", "OMPI_COMM_", "PMI_",
              "MPI_LOCAL", "TORCHELASTIC_")  # fmt: skip


@dataclass(frozen=True)
class Choice:
    """What the user asked of a study. An empty list cuts nothing."""

    profile: str
    output: Path
    languages: Sequence[str] = ()
    recipes: Sequence[str] = ()
    tasks: Sequence[str] = ()
    seeds: Sequence[int] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    tagged: Sequence[str] = ()

    def check(self, **offered: Iterable[str]) -> None:
        """Refuses a name that the study does not have, and a kind of choice that it does not offer."""
        for kind in ("profile", "languages", "recipes", "tasks"):
            given = [self.profile] if kind == "profile" else getattr(self, kind)
            if given and kind not in offered:
                raise IWRKDError(f"this experiment has no {kind} to choose among; leave out --{kind}")
            names = list(offered.get(kind, ()))
            if unknown := [name for name in given if name not in names]:
                raise IWRKDError(f"--{kind}: there is no {unknown[0]!r}; choose from {', '.join(names)}")
        if self.tagged and "silver-tags" not in offered.get("recipes", ()):
            raise IWRKDError("--tagged is for the recipe silver-tags, which this grid does not have")


class Job(NamedTuple):
    """Cells that one process does together, because they share a trained model.

    Attributes:
        cells: The key columns of each row that it is to add to `table`.
        run: Takes the cells that are missing and a scratch folder. Gives, step by step, rows for each table.
        implied: The values of settings that a record may leave out, as one from before they existed does.
    """

    name: str
    table: Table
    cells: list[Record]
    settings: Record
    run: Callable[[list[Record], Path], Iterator[Mapping[Table, list[Record]]]]
    implied: Mapping[str, object] = MappingProxyType({})


def _missing_cells(job: Job, rows: Sequence[Record], folder: Path) -> list[Record]:
    """The cells of `job` that `rows` lack. Those that they have must have been made with the same settings."""
    table = job.table
    done, known = {table.key_of(row): row for row in rows}, table.settings(folder)
    now = json.loads(json.dumps({**job.implied, **job.settings}))
    for row in filter(None, (done.get(table.key_of(cell)) for cell in job.cells)):
        stored = known.get(row.get("settings", ""))
        before = {**job.implied, **stored} if stored else {}
        if changed := [key for key in before if key in now and before[key] != now[key]]:
            cause = f"{job.name} was run with another {changed[0]}; use the same settings, or choose another folder"
            raise InputError(str(table.path(folder)), None, cause)
    return [cell for cell in job.cells if table.key_of(cell) not in done]


def run_grid(jobs: Sequence[Job], folder: Path, *, dry_run: bool = False) -> None:
    """Each process takes the next job that no other holds. The system frees a killed process's locks."""
    if not jobs:
        raise IWRKDError("no cell of this profile is among those that you chose; --dry-run without them lists all")
    if folder.is_file():
        raise InputError(str(folder), None, "is a file; name a folder for the results")
    rows = {table: table.read(folder) for table in {job.table for job in jobs}}
    left = [job for job in jobs if _missing_cells(job, rows[job.table], folder)]
    _say(f"{len(jobs) - len(left)} of {len(jobs)} jobs are done")
    if dry_run:
        print(*(job.name for job in left), sep="\n")
        return
    with _on_its_own():
        for job in left:
            scratch = folder / WORK / "jobs" / job.name.replace(" ", "_")
            try:
                holding = lock(scratch).acquire(blocking=False)
            except Timeout:
                continue
            with holding:
                if cells := _missing_cells(job, job.table.read(folder), folder):
                    start = time.monotonic()
                    for found in job.run(cells, scratch):
                        _store(found, job.table, job.settings, folder)
                    _say(f"{job.name}: finished in {time.monotonic() - start:.0f} s")
                shutil.rmtree(scratch, ignore_errors=True)


def lock(path: Path) -> FileLock:
    """The lock beside `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f"{path.name}.lock"))


def _store(found: Mapping[Table, list[Record]], table: Table, settings: Record, folder: Path) -> None:
    """The main table goes last, since a row in it means that its cell is done."""
    with lock(folder / WORK / "results"):
        for side in (side for side in found if side != table):
            side.add(folder, found[side])
        digest = table.add_settings(folder, settings)
        table.add(folder, [row | {"settings": digest} for row in found[table]])


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def _on_its_own() -> Iterator[None]:
    """Hides the launcher from `Trainer`, which would train one model in all ranks, and leaves this rank one GPU."""
    rank, before = own_rank(), dict(os.environ)
    stages = logging.getLogger("modeling_iwrkd.training")
    level = stages.level
    stages.setLevel(logging.WARNING)
    for name in (name for name in before if name.startswith(_LAUNCHERS)):
        del os.environ[name]
    if rank.local_total > 1:
        visible = before.get("CUDA_VISIBLE_DEVICES")
        devices = range(rank.local_total) if visible is None else visible.split(",")
        os.environ["CUDA_VISIBLE_DEVICES"] = str(devices[rank.local % len(devices)])
    try:
        yield
    finally:
        stages.setLevel(level)
        os.environ.pop("CUDA_VISIBLE_DEVICES", None)
        os.environ.update(before)
