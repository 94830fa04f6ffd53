"""Parses streams in input order and in flat memory, while reading and writing go on beside the model."""

from __future__ import annotations

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ..formats.conllu.sentence import Sentence
from ..runtime.base.errors import IWRKDError
from ..runtime.parsing.batches import Backend
from ..runtime.parsing.guessing import GuessWatch
from . import loading
from .chunks import Parsed, ParseOptions, chunks, start_chunk
from .ranks import own_cores


@dataclass(frozen=True)
class ModelChoice:
    """The arguments of `load_parser`."""

    name: str | None = None
    device: str | None = None
    backend: str = "auto"


class _Piece(NamedTuple):
    """What is left of a chunk when it is parsed: all that has to come back from a worker."""

    conllu: bytes
    words: int
    confidence: float

    @classmethod
    def of(cls, parsed: list[Parsed]) -> _Piece:
        conllu = "".join(sentence.to_conllu() for sentence, _ in parsed).encode()
        return cls(conllu, *GuessWatch.counts(tree for _, tree in parsed))


class Engine:
    """A context in which one parser, or one in each of `workers` processes, serves any number of streams.

    Nothing is loaded until a first chunk has been read, so a bad file is refused before the model is waited for.
    """

    def __init__(self, model: ModelChoice, options: ParseOptions, *, workers: int = 1) -> None:
        self.model, self.options, self.workers = model, options, workers
        self._parser: Backend | None = None
        self._pool: Executor | None = None
        self._watch = GuessWatch()

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        if fault is None:
            self._watch.finish()
        if self._pool is not None:
            workers = list((getattr(self._pool, "_processes", None) or {}).values())
            self._pool.shutdown(wait=not workers, cancel_futures=True)
            for process in workers:  # they hold nothing that is worth waiting for
                process.kill()

    def parsed(self, sentences: Iterable[Sentence]) -> Iterator[tuple[bytes, int]]:
        """Pieces of CoNLL-U, each with its number of words."""
        for piece in self._pieces(sentences):
            self._watch.add_counts(piece.words, piece.confidence)
            yield piece.conllu, piece.words

    def _pieces(self, sentences: Iterable[Sentence]) -> Iterator[_Piece]:
        waiting: deque[Callable[[], _Piece]] = deque()
        try:
            for chunk, options in chunks(sentences, self.options):
                waiting.append(self._start(chunk, options))
                if len(waiting) > self.workers:
                    yield waiting.popleft()()
            for finish in waiting:
                yield finish()
        except BrokenExecutor:
            raise IWRKDError("a worker process has died, perhaps for lack of memory; try fewer --workers") from None

    def _start(self, chunk: list[Sentence], options: ParseOptions) -> Callable[[], _Piece]:
        if self.workers > 1:
            self._pool = self._pool or _processes(self.workers)
            return self._pool.submit(_work, self.model, chunk, options).result
        if self._parser is None or self._pool is None:
            self._parser = _load(self.model)
            self._pool = ThreadPoolExecutor(getattr(self._parser, "threads", 1))
        mapper = self._pool.map if own_cores() > 1 else map  # on one core, threads would only take turns
        finish = start_chunk(self._parser, chunk, options, mapper=mapper)
        return lambda: _Piece.of(finish())


def _load(model: ModelChoice) -> Backend:
    return loading.load_parser(model.name, device=model.device, backend=model.backend)


def _processes(workers: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(workers, get_context("spawn"), _become_worker, (max(1, own_cores() // workers),))


def _become_worker(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C for all
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if (parent := parent_process()) is not None:
        parent.join()
        os._exit(1)


@cache
def _workers_own(model: ModelChoice) -> tuple[Backend, Executor]:
    parser = _load(model)
    return parser, ThreadPoolExecutor(getattr(parser, "threads", 1))


def _work(model: ModelChoice, chunk: list[Sentence], options: ParseOptions) -> _Piece:
    parser, pool = _workers_own(model)
    return _Piece.of(start_chunk(parser, chunk, options, mapper=pool.map)())
