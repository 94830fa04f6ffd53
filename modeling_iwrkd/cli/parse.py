"""`iwrkd parse`: files into one stream, or folders into a folder."""

from __future__ import annotations

import hashlib
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from ..formats.conllu.sentence import with_same_columns
from ..formats.inputs import read_input
from ..formats.outputs import is_stream, names_a_folder, opened_output
from ..inference.bundled import model_location
from ..inference.chunks import ParseOptions
from ..inference.digests import checkpoint_digest
from ..inference.engine import Engine, ModelChoice
from ..inference.folders import claim, planned_jobs, share_of, streamed_files
from ..inference.ranks import own_device, own_rank
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.languages import language_code
from ..runtime.lexicons.lexicon import Lexicon
from ..runtime.lexicons.lexicon_table import read_lexicon
from ..runtime.lexicons.tag_map import TagMap
from .arguments import command_line, input_options

_DECIDING = "format language retag keep_heads confidence tier segmenter letters fill glosses".split()

Writer = Callable[[Iterable[str | Path], Iterator[object], BinaryIO], None]

logger = logging.getLogger(__name__)


def parse(options: Namespace) -> None:
    model_location(options.model)
    for path in options.inputs:
        if path != "-" and not os.path.exists(path):
            raise InputError(path, None, "no such file")
    reading = input_options(options)
    lexicon = read_lexicon(options.lexicon, tag_map=options.tag_map) if options.lexicon else None
    if "-" in options.inputs and sys.stdin.isatty():
        print("iwrkd: reading standard input; end it with Ctrl-D", file=sys.stderr)
    has_folder = any(map(os.path.isdir, options.inputs))
    to_folder = not is_stream(options.output) and (has_folder or names_a_folder(options.output))
    if has_folder and not to_folder and own_rank().total > 1:
        raise IWRKDError("ranks divide the files of a folder, and need --output to name a folder for them")

    model = ModelChoice(options.model, own_device(options.device), options.backend)
    names = ("retag", "keep_heads", "confidence", "batch_size", "fill", "glosses")
    given = {name: getattr(options, name) for name in names}
    flags = ParseOptions(**given, lexicon=lexicon, language=language_code(options.language))
    bar = tqdm(unit=" words", unit_scale=True, disable=None, leave=False, delay=2, position=own_rank().local)
    with Engine(model, flags, workers=options.workers) as engine, bar:

        def write(paths: Iterable[str | Path], ids: Iterator[object], output: BinaryIO) -> None:
            sentences = chain.from_iterable(read_input(path, ids=ids, options=reading) for path in paths)
            for piece, words in engine.parsed(with_same_columns(sentences)):
                output.write(piece)
                output.flush()
                bar.update(words)

        if to_folder:
            _write_folder(options, lexicon, write, bar)
        else:
            with opened_output(options.output) as output:
                write(streamed_files(options.inputs), count(1), output)


def _write_folder(options: Namespace, lexicon: Lexicon | None, write: Writer, bar: tqdm) -> None:
    folder = Path(options.output)
    jobs = planned_jobs(options.inputs, folder)
    settings = {"model": checkpoint_digest(model_location(options.model))} | _settings(options, lexicon)
    claim(folder, settings, jobs, defaults=_settings(command_line().parse_args(["parse"]), None))
    own = share_of(jobs, own_rank())
    left, faults = [job for job in own if not job.is_done], 0
    if len(left) < len(own):
        bar.write(f"{options.output}: skipping {len(own) - len(left)} file(s) that are done", file=sys.stderr)
    for number, job in enumerate(left, 1):
        bar.set_description(f"file {number} of {len(left)}", refresh=False)
        try:
            with opened_output(job.target, draft=job.draft) as output:
                write([job.source], job.sentence_ids(folder), output)
        except InputError as error:
            if error.source != str(job.source):
                raise
            logger.error("%s", error)  # one bad file must not hold up the others
            faults += 1
    if faults:
        raise IWRKDError(f"{faults} of {len(own)} files were refused; correct them and run the command again")


def _settings(options: Namespace, lexicon: Lexicon | None) -> dict[str, object]:
    """What decides the output, beside the model. Tables count by their entries, wherever and however they are saved."""
    tables = {"lexicon": lexicon or (), "tag_map": TagMap(options.tag_map).own.items()}
    entries = {name: "\n".join(sorted(map(ascii, map(tuple, table)))) for name, table in tables.items()}
    digests = {name: text and hashlib.sha256(text.encode()).hexdigest() for name, text in entries.items()}
    return {key: getattr(options, key) for key in _DECIDING} | digests
