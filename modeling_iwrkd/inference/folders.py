"""Plans the parsing of folders: an output for each file, a share for each rank, and nothing done twice."""

from __future__ import annotations

import hashlib
import heapq
import json
import logging
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ..formats.conllu.sentence import Sentence
from ..formats.outputs import check_replaceable, is_among, is_replaceable, whole_file
from ..runtime.base.cache import file_digest
from ..runtime.base.errors import InputError
from .ranks import Rank

_RECORD = ".iwrkd-parse.json"
_TEXT_SUFFIXES = (
    ".txt",
    ".text",
    ".conllu",
    ".conll",
    ".conllx",
    ".conllup",
    ".eaf",
    ".flextext",
    ".sfm",
    ".tbt",
    ".csv",
)
_COMPANION = re.compile(
    r".*\.(?:pfsx|typ|lng|prj|lift-ranges|eaf\.00[1-9]|wav|mp3|flac|ogg|m4a|mp4|mpe?g|mov)", re.IGNORECASE
)
"""What lies beside a transcription: the settings and backups of ELAN, Toolbox and FLEx, and the recordings."""
_STALE = 0
"""The time stamp of an output whose input has been replaced."""

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    """A file to parse, and where its trees go."""

    source: Path
    target: Path

    @property
    def is_done(self) -> bool:
        """An output appears whole or not at all, so one that `claim` has not marked is done."""
        return self.source.is_file() and self.target.is_file() and self.target.stat().st_mtime_ns > _STALE

    @property
    def size(self) -> int:
        return self.source.stat().st_size if self.source.is_file() else 0

    def sentence_ids(self, output: Path) -> Iterator[str]:
        """Ids that no other file in `output` has: `tales:fox-1` is the first sentence of `tales/fox.conllu`."""
        parts = self.target.relative_to(output).parts
        path = ":".join(re.sub(r"[^\w.-]", lambda found: _escaped(found[0]), part) for part in parts)
        prefix = unicodedata.normalize("NFC", path.removesuffix(".conllu"))
        return (f"{prefix}-{number}" for number in count(1))

    @property
    def draft(self) -> str:
        """The mark of the unfinished output, by which a rerun finds what a kill has left."""
        return _short_digest(os.fsencode(self.target.name))


def files_in(folder: str | os.PathLike[str], *, without: Path | None = None) -> list[Path]:
    """The files at any depth, in order of their names, but for hidden ones, recordings and those in `without`."""

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, None, f"cannot be read: {error.strerror}")

    found, seen = [], {Path(folder).resolve()} | ({without.resolve()} if without else set())
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        below = {Path(place, name).resolve(): name for name in sorted(folders) if not name.startswith(".")}
        folders[:] = [name for real, name in below.items() if real not in seen]
        seen |= set(below)
        found += [Path(place, name) for name in names if not name.startswith(".")]
    if companions := {path for path in found if _COMPANION.fullmatch(path.name)}:
        logger.info("%s: passing over %d recording(s) and files of settings", folder, len(companions))
        found = [path for path in found if path not in companions]
    if not found:
        raise InputError(str(folder), None, "has no files to parse")
    return sorted(found)


def streamed_files(inputs: Sequence[str], *, output: str | None = None) -> Iterator[str | Path]:
    """The inputs, with each folder's files in its place. A link to nothing in a folder is reported and passed over.

    So is, without a report, the `output` that an earlier run has left in such a folder.
    """
    for given in inputs:
        for file in files_in(given) if os.path.isdir(given) else [given]:
            if isinstance(file, Path) and not file.exists():
                logger.warning("%s: is a link to nothing; passing over it", file)
            elif not (isinstance(file, Path) and is_among(output, [file]) and is_replaceable(file)):
                yield file


def planned_jobs(inputs: Sequence[str], output: Path) -> list[Job]:
    """A job for every file: `a/b.txt` in an input folder goes to `a/b.conllu` in `output`, and `.gz` stays."""
    if output.exists() and not output.is_dir():
        raise InputError(str(output), None, "is a file; to parse a folder, name a folder to write")
    jobs: dict[Path, Job] = {}
    for given in map(Path, inputs):
        if str(given) == "-":
            raise InputError("<stdin>", None, "has no name for a file in a folder; name a file with --output")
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


def _escaped(character: str) -> str:
    return character if unicodedata.category(character)[0] == "M" else quote(os.fsencode(character), safe="")


def _output_name(source: Path) -> str:
    name = source.name.removesuffix(".gz")
    suffix = Path(name).suffix
    known = suffix.lower() in _TEXT_SUFFIXES
    return f"{name.removesuffix(suffix) if known else name}.conllu{source.name[len(name) :]}"


def share_of(jobs: Sequence[Job], rank: Rank) -> list[Job]:
    """The jobs of one rank. The largest file goes to the rank with the fewest bytes, so all ranks agree unasked."""
    loads = [(0, number) for number in range(rank.total)]
    own = []
    for size, job in sorted(((job.size, job) for job in jobs), reverse=True):
        load, number = heapq.heappop(loads)
        heapq.heappush(loads, (load + size + 1, number))
        if number == rank.number:
            own.append(job)
    return sorted(own)


def claim(
    output: Path,
    settings: Mapping[str, object],
    jobs: Sequence[Job],
    *,
    defaults: Mapping[str, object],
    finished: Mapping[Job, Sequence[Sentence]],
    force: bool,
    inputs: Sequence[str | None],
) -> None:
    """Records what decides the trees, and refuses to add to files that were made otherwise, or to replace a person's.

    The record also has a digest of each input with its `finished` trees, and the output of one that has changed is
    marked as not done. All ranks write the same record, so they need no lock. A setting that a record lacks had its
    value in `defaults`.
    """
    names = {job: job.target.relative_to(output).as_posix() for job in jobs}
    digests: dict[str, str] = {}
    for job in jobs:
        with suppress(OSError):  # reported when the job's turn comes
            if job.source.is_file():
                trees = "".join(sentence.to_conllu() for sentence in finished.get(job, ()))
                digests[names[job]] = file_digest(job.source)[:16] + (trees and _short_digest(trees.encode()))
    present = [job for job in jobs if job.target.is_file()]  # before the record is read: another rank writes it first
    try:
        before = dict(json.loads((output / _RECORD).read_text(encoding="utf-8")))
        earlier = dict(before.get("inputs", {}))
    except (OSError, ValueError, TypeError):
        before, earlier = {}, {}
    changed = [key for key, value in settings.items() if before and {**defaults, **before}.get(key, value) != value]
    if changed and present and not force:
        flag = "--no-glosses" if changed[0] == "glosses" else "--" + changed[0].replace("_", "-")
        raise InputError(str(output), None, f"was parsed with another {flag}; use the same, or choose another folder")

    def is_stale(job: Job) -> bool:
        if before and "inputs" not in before and job.is_done:  # the first release kept no digests
            return job.target.stat().st_mtime_ns < job.source.stat().st_mtime_ns
        return not job.is_done or earlier.get(names[job]) != digests.get(names[job])

    stale = [job for job in present if job.source.exists() and (changed or is_stale(job))]
    for job in stale:
        check_replaceable(job.target, force=force, inputs=inputs)
    for job in stale:
        os.utime(job.target, ns=(_STALE, _STALE))
    record = {**settings, "inputs": earlier | digests}
    if before != record:
        with whole_file(output / _RECORD) as file:
            file.write(json.dumps(record).encode())


def _short_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
