"""`iwrkd parse`: files into one stream, or folders into a folder."""

from __future__ import annotations

import hashlib
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import BinaryIO

from ..formats.conllu.drafts import in_context
from ..formats.conllu.finished import overruled, with_finished
from ..formats.conllu.origins import for_reading
from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence, with_same_columns
from ..formats.inputs import opened_input, read_input
from ..formats.outputs import is_among, is_replaceable, is_stream, names_a_folder, opened_output
from ..formats.tables.kinds import table_kind
from ..formats.tables.texts import in_own_documents
from ..formats.tables.writing import write_pieces
from ..inference.bundled import model_location
from ..inference.chunks import ParseOptions
from ..inference.digests import checkpoint_digest
from ..inference.engine import Engine, ModelChoice
from ..inference.folders import Job, claim, planned_jobs, share_of, streamed_files
from ..inference.ranks import own_device, own_rank
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.languages import language_code
from ..runtime.lexicons.lexicon import Lexicon
from ..runtime.lexicons.tag_map import TagMap
from .arguments import command_line, input_options
from .progress import Progress

_FLAGS = ("retag", "keep_heads", "confidence", "fill", "glosses", "subtypes")
_DECIDING = (*_FLAGS, "format", "language", "tier", "segmenter", "letters", "text_column", "language_column")

Writer = Callable[[Iterable[Sentence], BinaryIO], None]

logger = logging.getLogger(__name__)


def parse(options: Namespace) -> None:
    model_location(options.model)
    for path in options.inputs:
        if path != "-" and not os.path.exists(path):
            raise InputError(path, None, "no such file")
    reading = input_options(options)
    lexicon = _lexicon(options) if options.lexicon else None
    done = read_conllu(options.done) if options.done else []
    if "-" in options.inputs and sys.stdin.isatty():
        print("iwrkd: reading standard input; end it with Ctrl-D", file=sys.stderr)
    has_folder = any(map(os.path.isdir, options.inputs)) and not table_kind(options.output)
    to_folder = not is_stream(options.output) and (has_folder or names_a_folder(options.output))
    if any(map(os.path.isdir, options.inputs)) and not to_folder and own_rank().total > 1:
        raise IWRKDError("ranks divide the files of a folder, and need --output to name a folder for them")
    in_place = not to_folder and _is_in_place(options)
    is_theirs = in_place and not is_replaceable(options.output)

    given = {name: getattr(options, name) for name in (*_FLAGS, "batch_size")}
    given["confidence"] |= any(map(table_kind, [options.output, *options.inputs]))
    if is_theirs:
        logger.info("%s: keeping all that may be a person's; with --force it is parsed as any input", options.output)
        given["retag"] = False
    flags = ParseOptions(**given, lexicon=lexicon, language=language_code(options.language))
    model = ModelChoice(options.model, own_device(options.device), options.backend)
    bar = Progress(own_rank().local)
    with Engine(model, flags, workers=options.workers) as engine, closing(bar):

        def read(path: str | Path, ids: Iterator[object]) -> Iterator[Sentence]:
            keep_arcs = in_place and is_among(options.output, [path])
            return in_context(read_input(path, ids=ids, options=reading), keep_arcs=keep_arcs)

        def pieces(sentences: Iterable[Sentence], output: BinaryIO) -> Iterator[bytes]:
            for piece, words in engine.parsed(with_same_columns(in_own_documents(sentences))):
                yield for_reading(piece.decode()).encode() if is_stream(options.output) and output.isatty() else piece
                bar.add(words)

        def write(sentences: Iterable[Sentence], output: BinaryIO) -> None:
            write_pieces(pieces(sentences, output), output, name=None if to_folder else options.output)

        if to_folder:
            return _write_folder(options, lexicon, done, read, write, bar)
        files, ids = list(streamed_files(options.inputs, output=options.output)), count(1)
        others = [options.lexicon, options.tag_map, options.done, *([] if in_place else files)]
        with opened_output(options.output, force=options.force, inputs=others, in_place=in_place) as output:
            sentences: Iterable[Sentence] = chain.from_iterable(read(path, ids) for path in files)
            write(_with_done(list(sentences), done, options, is_theirs) if done else sentences, output)


def _lexicon(options: Namespace) -> Lexicon:
    from ..runtime.lexicons.lexicon_table import read_lexicon

    return read_lexicon(options.lexicon, tag_map=options.tag_map)


def _is_in_place(options: Namespace) -> bool:
    """Whether the output is CoNLL-U that is read too, so that all of a person's work in it must come out again."""
    if options.force or is_stream(options.output) or table_kind(options.output):
        return False
    is_read = os.path.isfile(options.output) and is_among(options.output, options.inputs)
    return (
        is_read and opened_input(options.output, format=options.format, text_column=options.text_column)[0] == "conllu"
    )


def _with_done(text: list[Sentence], done: list[Sentence], options: Namespace, is_theirs: bool) -> Iterable[Sentence]:
    placed = with_finished(text, done)
    for sentence, parts in zip(text, placed, strict=True):
        if is_theirs and overruled(sentence, parts):
            cause = f"{options.done} has another tree than this one, which would be lost"
            raise sentence.error(1, f"{cause}; name another output, or give --force")
    return chain.from_iterable(placed)


def _write_folder(
    options: Namespace,
    lexicon: Lexicon | None,
    done: list[Sentence],
    read: Callable[[Path, Iterator[object]], Iterator[Sentence]],
    write: Writer,
    bar: Progress,
) -> None:
    folder = Path(options.output)
    jobs = planned_jobs(options.inputs, folder)
    settings = {"model": checkpoint_digest(model_location(options.model))} | _settings(options, lexicon)
    defaults = _settings(command_line().parse_args(["parse"]), None)
    finished = _finished_files({job: read(job.source, job.sentence_ids(folder)) for job in jobs} if done else {}, done)
    others = [options.lexicon, options.tag_map, options.done]
    claim(folder, settings, jobs, defaults=defaults, finished=finished, force=options.force, inputs=others)
    own = share_of(jobs, own_rank())
    left, faults = [job for job in own if not job.is_done], 0
    if len(left) < len(own):
        print(f"{options.output}: skipping {len(own) - len(left)} file(s) that are done", file=sys.stderr)
    for number, job in enumerate(left, 1):
        bar.name(f"file {number} of {len(left)}")
        try:
            with opened_output(job.target, force=options.force, draft=job.draft) as output:
                write(finished.get(job) or read(job.source, job.sentence_ids(folder)), output)
        except InputError as error:
            if error.source != str(job.source):
                raise
            logger.error("%s", error)  # one bad file must not hold up the others
            faults += 1
    if faults:
        raise IWRKDError(f"{faults} of {len(own)} files were refused; correct them and run the command again")


def _finished_files(files: dict[Job, Iterator[Sentence]], done: list[Sentence]) -> dict[Job, list[Sentence]]:
    """The sentences of those files in which a finished tree stands."""
    texts = {}
    for job, sentences in files.items():
        with suppress(InputError):  # reported when the job's turn comes
            texts[job] = list(sentences)
    placed = iter(with_finished(list(chain.from_iterable(texts.values())), done))
    made = {job: list(chain.from_iterable(islice(placed, len(text)))) for job, text in texts.items()}
    return {job: sentences for job, sentences in made.items() if sentences != texts[job]}


def _settings(options: Namespace, lexicon: Lexicon | None) -> dict[str, object]:
    """What decides the output, beside the model. Tables count by their entries, wherever and however they are saved."""
    tables = {"lexicon": lexicon or (), "tag_map": TagMap(options.tag_map).own.items()}
    entries = {name: "\n".join(sorted(map(ascii, map(tuple, table)))) for name, table in tables.items()}
    digests = {name: text and hashlib.sha256(text.encode()).hexdigest() for name, text in entries.items()}
    return {key: getattr(options, key) for key in _DECIDING} | digests
