"""Plans the parsing of folders: an output for each file, a share for each rank, and nothing done twice."""

from __future__ import annotations

import hashlib
import heapq
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..data.outputs import whole_file
from ..model.errors import InputError
from .ranks import Rank

_RECORD = ".iwrkd-parse.json"


class Job(NamedTuple):
    """A file to parse, and where its trees go."""

    source: Path
    target: Path

    @property
    def is_done(self) -> bool:
        """An output appears whole or not at all, so one that is no older than its input is done."""
        return self.target.is_file() and self.target.stat().st_mtime_ns >= self.source.stat().st_mtime_ns

    @property
    def draft(self) -> str:
        """The mark of the unfinished output, by which a rerun finds what a kill has left."""
        return hashlib.sha256(os.fsencode(self.target.name)).hexdigest()[:12]


def files_in(folder: str | os.PathLike[str], *, without: Path | None = None) -> list[Path]:
    """The files at any depth, in order of their names, but for hidden ones and those in the folder `without`."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, None, f"cannot be read: {error.strerror}")

    found, seen = [], {Path(folder).resolve()} | ({without.resolve()} if without else set())
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        below = {Path(place, name).resolve(): name for name in sorted(folders) if not name.startswith(".")}
        folders[:] = [name for real, name in below.items() if real not in seen]
        seen |= set(below)
        found += [Path(place, name) for name in names if not name.startswith(".")]
    if not found:
        raise InputError(str(folder), None, "has no files to parse")
    return sorted(found)


def planned_jobs(inputs: Sequence[str], output: Path) -> list[Job]:
    """A job for every file: `a/b.txt` in an input folder goes to `a/b.conllu` in `output`, and `.gz` stays."""
    if output.exists() and not output.is_dir():
        raise InputError(str(output), None, "is a file; to parse a folder, name a folder to write")
    jobs: dict[Path, Job] = {}
    for given in map(Path, inputs):
        if str(given) == "-":
            raise InputError("<stdin>", None, "cannot be parsed together with a folder")
        root = given if given.is_dir() else given.parent
        if root.resolve() == output.resolve():
            raise InputError(
                str(output), None, "holds the input; name another folder, so that a rerun knows what is done"
            )
        for source in files_in(given, without=output) if given.is_dir() else [given]:
            job = Job(source, output / source.relative_to(root).with_name(_output_name(source)))
            if (other := jobs.setdefault(job.target, job)) != job:
                raise InputError(
                    str(source), None, f"would be written to {job.target}, like {other.source}; rename one"
                )
    return list(jobs.values())


def _output_name(source: Path) -> str:
    name = source.name.removesuffix(".gz")
    suffix = Path(name).suffix
    known = suffix.lower() in (".txt", ".text", ".conllu", ".conll", ".conllx")
    return f"{name.removesuffix(suffix) if known else name}.conllu{source.name[len(name) :]}"


def share_of(jobs: Sequence[Job], rank: Rank) -> list[Job]:
    """The jobs of one rank. The largest file goes to the rank with the fewest bytes, so all ranks agree unasked."""
    loads = [(0, number) for number in range(rank.total)]
    own = []
    for size, job in sorted(((job.source.stat().st_size, job) for job in jobs), reverse=True):
        load, number = heapq.heappop(loads)
        heapq.heappush(loads, (load + size + 1, number))
        if number == rank.number:
            own.append(job)
    return sorted(own)


def claim(output: Path, settings: Mapping[str, Any], jobs: Sequence[Job]) -> None:
    """Records what decides the trees, and refuses to add to files that were made otherwise."""
    try:
        before = dict(json.loads((output / _RECORD).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        before = {}
    changed = [key for key, value in settings.items() if before.get(key, value) != value]
    if changed and any(job.target.exists() for job in jobs):
        flag = "--" + changed[0].replace("_", "-")
        raise InputError(str(output), None, f"was parsed with another {flag}; use the same, or choose another folder")
    if before != settings:
        with whole_file(output / _RECORD) as file:
            file.write(json.dumps(settings).encode())
