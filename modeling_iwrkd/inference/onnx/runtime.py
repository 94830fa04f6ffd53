"""Parses with an export. It needs numpy, tokenizers and ONNX Runtime, and neither torch nor transformers."""

from __future__ import annotations

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from tokenizers import Tokenizer

from ...runtime.base.labels import default_heads
from ...runtime.heads.head import EVERY_ROW, Rows, Scores
from ...runtime.heads.registry import heads_of
from ...runtime.inputs.companions import Companions
from ...runtime.inputs.subwords import SubwordSplitter
from ...runtime.parsing.batches import BATCH_SUBWORDS, Mapper
from ...runtime.parsing.methods import ParserMethods
from .encoder import OnnxEncoder
from .layout import ARCS, GLOSSED_ARCS, LEMMAS, MANIFEST, PIECES, RELATIONS, TOKENIZER
from .sessions import run, session
from .unigram import HashedUnigram

if TYPE_CHECKING:
    from ...runtime.base.configuration_iwrkd import IWRKDConfig

_LATER_FIELDS = {
    "context_size": 0, "morphology_size": 0, "spelling_rows": 0, "keeps_guidelines": False, "gloss_size": 0,
    "count_weight": 0.0, "unknown_doubt": 0.0, "inventories": {},
}  # fmt: skip
"""The fields that decoding reads and an older export lacks, with the values that mean what it did."""


class OnnxParser(ParserMethods):
    """A parser for use only: it has `parse`, `annotate` and `config`, and cannot be trained or saved.

    Each of `threads` scores whole batches on its own. That wastes no time on waiting, and the number of threads cannot
    change a sum's order.
    """

    batch_subwords = BATCH_SUBWORDS

    def __init__(self, folder: Path, *, threads: int = 1, companions: Companions | None = None) -> None:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        fields = _LATER_FIELDS | manifest["config"]
        fields.setdefault("heads", default_heads(tagger_size=fields["tagger_size"], order_size=fields["order_size"]))
        self.config = cast("IWRKDConfig", SimpleNamespace(**fields))
        self._folder, self.threads, self.companions = folder, threads, companions or Companions()
        heads_of(self.config)  # one that is not defined is reported now
        with ThreadPoolExecutor(1) as beside:
            encoder = beside.submit(OnnxEncoder, folder)
            sessions = beside.map(session, [folder / name for name in (ARCS, RELATIONS)])
            has_pieces = PIECES in manifest["files"]
            tokenizer = HashedUnigram(folder / PIECES) if has_pieces else Tokenizer.from_file(str(folder / TOKENIZER))
            self.splitter = SubwordSplitter(tokenizer, **manifest["splitter"])
            self.encoder, (self._arcs, self._relations) = encoder.result(), sessions

    def word_vectors(self, batch: dict[str, np.ndarray]) -> np.ndarray:
        return self.encoder.word_vectors(batch)

    def score(self, batch: dict[str, np.ndarray]) -> Scores:
        """The back end's part of `parse`."""
        graph = self._glossed_arcs if "gloss_marks" in batch else self._arcs
        found = run(graph, batch if "word_vectors" in batch else batch | {"word_vectors": self.word_vectors(batch)})
        states = found.pop("states")
        if "lemmas_states" in found:
            found["lemmas_scores"] = cast(np.ndarray, _LemmaScores(self._lemmas, found.pop("lemmas_states")))

        def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
            return run(self._relations, {"states": states[rows], "heads": heads})["relation_scores"]

        return Scores(found, relations_for)

    def __reduce__(self) -> tuple[Any, ...]:
        """Sessions cannot be pickled, so they are opened again."""
        state = {"companions": self.__getstate__()["companions"]}
        return partial(OnnxParser, threads=self.threads), (self._folder,), state

    @cached_property
    def _glossed_arcs(self) -> Any:
        return session(self._folder / GLOSSED_ARCS)

    @cached_property
    def _lemmas(self) -> Any:
        return session(self._folder / LEMMAS)

    @contextmanager
    def _mapper(self) -> Iterator[Mapper]:
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


@dataclass
class _LemmaScores:
    """Scores the thousands of rules only for the words that are picked, since the dictionary settles most."""

    graph: Any
    states: np.ndarray

    def __getitem__(self, words: tuple[np.ndarray, ...]) -> np.ndarray:
        return run(self.graph, {"lemmas_states": self.states[words]})["lemmas_scores"]
