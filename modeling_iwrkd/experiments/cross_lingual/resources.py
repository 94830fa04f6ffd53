"""What the cells of one process share: the encoder, the data with its vectors, and the source parsers."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from ...formats.outputs import whole_file
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing
from ...training.corpus import Corpus, read_target, read_target_trees, read_trees, relations_in
from ...training.fitting import Fitting
from ...training.initial import new_parser
from ...training.loop.plateau import dev_scores
from ...training.sampling import Row
from ...training.settings import Settings
from ...training.trainer import training_precision
from ...training.vector_cache import VectorCache
from ..grid import lock
from ..results import digest_of
from .records import recorded
from .subgrids import Subgrid

_READERS: dict[str, Callable[[str], Corpus]] = {
    "trees": partial(read_trees, wanted=[]),
    "text": partial(read_target, can_tag=False),
    "target trees": read_target_trees,
}


def reads_vectors(settings: Settings) -> bool:
    """Whether a parser with these settings can train and parse from the pretrained encoder's cached vectors."""
    return settings.model["encoder_training"] == "frozen" and bool(settings.model.get("pooled_layers", 1))


class Resources:
    """For one part of the grid. Source parsers are kept in `work`, for other processes and later runs."""

    def __init__(self, part: Subgrid, work: Path) -> None:
        self.part, self.work = part, work
        self.corpus, self._encoded, self._sources = cache(self._read), cache(self._with_vectors), cache(self._source)
        self._plain, self._cache = cache(self._plain_parser), cache(self._vector_cache)

    def rows(self, selection: str, kind: str, *, vectors: bool) -> list[Row]:
        """`kind` is `trees`; `text`, whose trees are never read; or `target trees`."""
        return (self._encoded if vectors else self.corpus)(selection, kind).rows

    def source(self, settings: Settings) -> Corpus:
        return self._sources(reads_vectors(settings), settings.subtypes)

    def new_parser(self, settings: Settings, seed: int) -> IWRKDForDependencyParsing:
        return new_parser(settings, relations_in([self.source(settings)]), seed, beside=self._plain())

    def fitting(self, source: Corpus, settings: Settings, *, seed: int, scratch: Path) -> Fitting:
        dev = self.rows(self.part.dev, "trees", vectors=reads_vectors(settings)) if self.part.dev else []
        return Fitting([source], dev, settings, seed=seed, scratch=scratch, work=bool(dev), cache=self._cache())

    def source_tensors(self, settings: Settings, seed: int) -> dict[str, Tensor]:
        """The trained tensors of a source parser."""
        return load_file(self._source_file(settings, seed))

    def source_curve(self, settings: Settings, seed: int) -> dict[str, float]:
        """Its dev LAS by training step, which is empty for a part without dev trees."""
        with safe_open(self._source_file(settings, seed), "pt") as file:
            return dict(json.loads((file.metadata() or {}).get("dev_las", "{}")))

    def _source_file(self, settings: Settings, seed: int) -> Path:
        """The first process to want it trains the parser, and the others wait."""
        identity = digest_of([recorded(settings), self.corpus(self.part.source, "trees").record["sha256"]])
        path = self.work / "sources" / f"{settings.recipe}-{seed}-{identity}.safetensors"
        with lock(path):
            if not path.exists():
                model, scratch = self.new_parser(settings, seed), path.with_suffix("")
                fitting = self.fitting(self.source(settings), settings, seed=seed, scratch=scratch)
                curve = dev_scores(fitting.fit_source(model))
                trained = {name: w.detach().cpu().clone() for name, w in model.named_parameters() if w.requires_grad}
                with whole_file(path) as file:
                    file.write(save(trained, {"dev_las": json.dumps(curve)}))
                shutil.rmtree(scratch, ignore_errors=True)
        return path

    def _source(self, vectors: bool, subtypes: bool) -> Corpus:
        corpus = (self._encoded if vectors else self.corpus)(self.part.source, "trees")
        return corpus if subtypes else corpus.without_subtypes()

    def _read(self, selection: str, kind: str) -> Corpus:
        corpus = _READERS[kind](selection)
        return replace(corpus, record=corpus.record | {"sha256": corpus.digest()[:12]})

    def _with_vectors(self, selection: str, kind: str) -> Corpus:
        return self.corpus(selection, kind).encoded(self._cache())

    def _plain_parser(self) -> IWRKDForDependencyParsing:
        settings = self.part.settings_of("direct")
        frozen = replace(settings, model=settings.model | {"encoder_training": "frozen"})
        return new_parser(frozen, ["dep", "root"], 0)

    def _vector_cache(self) -> VectorCache:
        return VectorCache(self._plain(), precision=training_precision(self.part.settings_of("direct")))
