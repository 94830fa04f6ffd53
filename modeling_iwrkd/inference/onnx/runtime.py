"""Parses with an export. It needs numpy, tokenizers and ONNX Runtime, and neither torch nor transformers."""

from __future__ import annotations

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from ...model.encoding import SubwordSplitter
from ...model.parsing import BATCH_SUBWORDS, Heads, Scores, Tags, start_parsing
from ...model.tree import Tree
from .layout import ARCS, ENCODER, MANIFEST, RELATIONS, TOKENIZER

_PASS_SUBWORDS = 384
"""Subwords in one pass of the encoder: few enough for its activations to stay in the processor's cache."""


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
            sessions = beside.map(session, [folder / name for name in (ENCODER, ARCS, RELATIONS)])
            self.splitter = SubwordSplitter(Tokenizer.from_file(str(folder / TOKENIZER)), **manifest["splitter"])
            self._encoder, self._arcs, self._relations = sessions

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
        inputs = batch | {"word_vectors": self.word_vectors(batch)}
        states, arcs, *tags = _run(self._arcs, inputs)
        return Scores(
            arcs, tags[0] if tags else None, lambda heads: _run(self._relations, {"states": states, "heads": heads})[0]
        )

    def word_vectors(self, batch: dict[str, np.ndarray]) -> np.ndarray:
        """The mean of each word's subwords. Shape: [batch, words, size].

        Only windows of the very same length share a pass. Padding would change the order of sums in attention, and
        rounding to int8 can turn a last bit into another tree.
        """
        lengths = batch["attention_mask"].sum(axis=2)
        vectors: dict[tuple[int, int], np.ndarray] = {}
        for length in set(lengths.flat) - {0}:
            places = np.argwhere(lengths == length)
            for part in np.array_split(places, min(len(places), -(-len(places) * length // _PASS_SUBWORDS))):
                (found,) = _run(self._encoder, {"input_ids": batch["input_ids"][part[:, 0], part[:, 1], :length]})
                vectors.update(zip(map(tuple, part.tolist()), found, strict=True))
        subwords = np.concatenate([vectors[place] for place in sorted(vectors)])
        real = batch["attention_mask"].astype(bool)
        rows, words = np.nonzero(real)[0], batch["word_ids"][real]
        counted = np.flatnonzero(words)
        slots = rows[counted] * batch["word_mask"].shape[1] + words[counted] - 1
        starts = np.flatnonzero(np.diff(slots, prepend=-1))
        sizes = np.diff(starts, append=len(slots))
        sums = subwords[counted[starts]]
        for piece in range(1, sizes.max()):
            longer = np.flatnonzero(sizes > piece)
            sums[longer] += subwords[counted[starts[longer] + piece]]
        pooled = np.zeros((batch["word_mask"].size, subwords.shape[1]), dtype=np.float32)
        pooled[slots[starts]] = sums / sizes[:, None].astype(np.float32)
        return pooled.reshape(*batch["word_mask"].shape, -1)


def session(graph: Path | bytes, *, profile: Path | None = None) -> Any:
    """A session that runs on the thread that calls it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
    options.log_severity_level = 4  # errors arrive as exceptions
    if profile is not None:
        options.enable_profiling, options.profile_file_prefix = True, str(profile)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _run(graph: Any, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
    try:
        return list(graph.run(None, {wanted.name: inputs[wanted.name] for wanted in graph.get_inputs()}))
    except Exception as error:
        if "bad_alloc" in str(error) or "Failed to allocate" in str(error):
            raise MemoryError(str(error)) from error
        raise
