"""Parses with an export. It needs numpy, tokenizers and ONNX Runtime, and neither torch nor transformers."""

from __future__ import annotations

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from tokenizers import Tokenizer

from ...model.encoding import SubwordSplitter
from ...model.parsing import BATCH_SUBWORDS, Heads, Scores, Tags, start_parsing
from ...model.tree import Tree
from .encoder import OnnxEncoder
from .layout import ARCS, MANIFEST, RELATIONS, TOKENIZER
from .sessions import run, session


class OnnxParser:
    """A parser for use only: it has `parse` and `config`, and cannot be trained or saved.

    Each of `threads` scores whole batches on its own. That wastes no time on waiting, and the number of threads cannot
    change a sum's order.
    """

    batch_subwords = BATCH_SUBWORDS

    def __init__(self, folder: Path, *, threads: int = 1) -> None:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        self.config, self.threads = SimpleNamespace(**manifest["config"]), threads
        with ThreadPoolExecutor(1) as beside:
            encoder = beside.submit(OnnxEncoder, folder)
            sessions = beside.map(session, [folder / name for name in (ARCS, RELATIONS)])
            self.splitter = SubwordSplitter(Tokenizer.from_file(str(folder / TOKENIZER)), **manifest["splitter"])
            self.encoder, (self._arcs, self._relations) = encoder.result(), sessions

    def parse(
        self,
        sentences: Sequence[Sequence[str]],
        upos: Tags = None,
        *,
        heads: Heads = None,
        relations: Tags = None,
        batch_size: int | None = None,
    ) -> list[Tree]:
        """As `IWRKDForDependencyParsing.parse`."""
        pool = ThreadPoolExecutor(self.threads)
        try:
            given = {"upos": upos, "heads": heads, "relations": relations}
            return start_parsing(self, sentences, **given, batch_size=batch_size, mapper=pool.map)()  # type: ignore[arg-type]
        finally:
            pool.shutdown(cancel_futures=True)

    def score(self, batch: dict[str, np.ndarray]) -> Scores:
        """The back end's part of `parse`."""
        found = run(self._arcs, batch | {"word_vectors": self.encoder.word_vectors(batch)})
        return Scores(
            found["arc_scores"],
            found.get("upos_scores"),
            lambda heads: run(self._relations, found | {"heads": heads})["relation_scores"],
        )
