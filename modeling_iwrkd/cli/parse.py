"""`iwrkd parse`: files into one stream, or folders into a folder."""

from __future__ import annotations

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from ..data.inputs import read_input
from ..data.outputs import opened_output
from ..inference.bundled import model_location
from ..inference.chunks import ParseOptions
from ..inference.digests import checkpoint_digest
from ..inference.engine import Engine, ModelChoice
from ..inference.folders import claim, files_in, planned_jobs, share_of
from ..inference.ranks import own_device, own_rank
from ..model.errors import InputError, IWRKDError

logger = logging.getLogger(__name__)


def parse(options: Namespace) -> None:
    model_location(options.model)
    for path in options.inputs:
        if path != "-" and not os.path.exists(path):
            raise InputError(path, None, "no such file")
    if "-" in options.inputs and sys.stdin.isatty():
        print("iwrkd: reading standard input; end it with Ctrl-D", file=sys.stderr)
    has_folder = any(map(os.path.isdir, options.inputs))
    to_folder = has_folder and options.output not in (None, "-")
    if has_folder and not to_folder and own_rank().total > 1:
        raise IWRKDError("ranks divide the files of a folder, and need --output to name a folder for them")

    model = ModelChoice(options.model, own_device(options.device), options.backend)
    flags = ParseOptions(options.retag, options.keep_heads, options.confidence, options.batch_size)
    bar = tqdm(unit=" words", unit_scale=True, disable=None, leave=False, delay=2, position=own_rank().local)
    with Engine(model, flags, workers=options.workers) as engine, bar:

        def write(paths: Iterable[str | Path], output: BinaryIO) -> None:
            ids = count(1)
            inputs = (read_input(path, format=options.format, language=options.language, ids=ids) for path in paths)
            for piece, words in engine.parsed(chain.from_iterable(inputs)):
                output.write(piece)
                output.flush()
                bar.update(words)

        if not to_folder:
            with opened_output(options.output) as output:
                write([file for p in options.inputs for file in (files_in(p) if os.path.isdir(p) else [p])], output)
            return

        jobs = planned_jobs(options.inputs, Path(options.output))
        settings = {key: getattr(options, key) for key in ("format", "language", "retag", "keep_heads", "confidence")}
        claim(Path(options.output), {"model": checkpoint_digest(model_location(options.model))} | settings, jobs)
        own = share_of(jobs, own_rank())
        left, faults = [job for job in own if not job.is_done], 0
        if len(left) < len(own):
            bar.write(f"{options.output}: skipping {len(own) - len(left)} file(s) that are done", file=sys.stderr)
        for number, job in enumerate(left, 1):
            bar.set_description(f"file {number} of {len(left)}", refresh=False)
            try:
                with opened_output(job.target, draft=job.draft) as output:
                    write([job.source], output)
            except InputError as error:
                if error.source != str(job.source):
                    raise
                logger.error("%s", error)  # one bad file must not hold up the others
                faults += 1
        if faults:
            raise IWRKDError(f"{faults} of {len(own)} files were refused; correct them and run the command again")
