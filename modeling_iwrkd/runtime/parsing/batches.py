"""The one way from words to trees, for any back end. It needs numpy alone."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from ..base.arrays import length_batches, stacked
from ..base.labels import universal
from ..glosses.belonging import glosses_belong
from ..guidelines.keeping import conforming_morphology
from ..guidelines.rules import OUTER_SUBJECTS
from ..heads.head import ScoredBatch, Scores
from ..heads.language import is_known, languages_of
from ..heads.registry import heads_of
from ..inputs.companions import Companions
from ..inputs.glosses import gloss_line
from ..inputs.registry import word_inputs
from ..inputs.request import Request
from ..inputs.subwords import SubwordSplitter, Window
from ..segmentation.marks import spelled
from ..trees.tree import Tree
from .documents import add_statistics
from .glossed import blended, fill_from_glosses, gloss_weights
from .projection import with_projections

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

BATCH_SUBWORDS = 3072
_PADDED_SHARE = 0.065
"""Of a batch's subwords: so many words of padding cost the network what one more part would."""

Mapper = Callable[..., Iterable[list[Tree]]]


class Backend(Protocol):
    """Whatever can score batches: the PyTorch model, or its export."""

    config: IWRKDConfig
    companions: Companions

    @property
    def splitter(self) -> SubwordSplitter: ...

    @property
    def batch_subwords(self) -> int: ...

    def word_vectors(self, batch: dict[str, np.ndarray]) -> np.ndarray:
        """The encoder's part of `score`, which skips it for a batch that has `word_vectors`."""

    def score(self, batch: dict[str, np.ndarray]) -> Scores: ...


def start_requests(
    backend: Backend, requests: Sequence[Request], *, batch_size: int | None = None, mapper: Mapper = map
) -> Callable[[], list[Tree]]:
    """A function that gives one tree for each request. If they all bring their vectors, the encoder does not run.

    The model reads each word as it is spelled, without stress marks or vowel points, and the tree has it as it came.
    """
    if not glosses_belong((request.words, request.glosses) for request in requests if request.glosses):
        requests = [replace(request, glosses=None) for request in requests]
    written = [request.words for request in requests]
    languages = languages_of(backend.config, backend.companions, written, [request.language for request in requests])
    requests = [
        replace(request, words=[spelled(word, code) for word in request.words], language=code)
        for request, code in zip(requests, languages, strict=True)
    ]
    add_statistics(backend.config, backend.companions, requests)
    filled = [index for index, request in enumerate(requests) if request.words]
    if all(requests[index].vectors is not None for index in filled):
        windows, lengths = [], [len(requests[index].words) for index in filled]
    else:
        windows = backend.splitter.split([requests[index].words for index in filled])
        lengths = subword_counts(windows)
    batches = list(length_batches(lengths, budget=backend.batch_subwords, most=batch_size))

    def parsed(places: list[int]) -> list[Tree]:
        return _in_memory(backend, [requests[filled[at]] for at in places], windows and [windows[at] for at in places])

    results = mapper(parsed, batches)

    def trees() -> list[Tree]:
        found = dict(zip((filled[place] for places in batches for place in places), chain(*results), strict=True))
        for number, tree in found.items():
            tree.words = written[number]
        return [found[number] if words else Tree([], [], [], [], []) for number, words in enumerate(written)]

    return trees


def _in_memory(backend: Backend, batch: Sequence[Request], windows: Sequence[Sequence[Window]]) -> list[Tree]:
    """`_trees`, of each half if the whole is too much."""
    try:
        return _trees(backend, batch, windows)
    except MemoryError:
        if not (half := len(batch) // 2):
            raise
    # Outside the handler, so that the failed attempt's tensors are freed first.
    return _in_memory(backend, batch[:half], windows[:half]) + _in_memory(backend, batch[half:], windows[half:])


def _trees(backend: Backend, batch: Sequence[Request], windows: Sequence[Sequence[Window]]) -> list[Tree]:
    """The encoder wants like numbers of subwords, and the network like numbers of words. So that gets it in parts."""
    sizes, budget = [len(request.words) for request in batch], backend.batch_subwords
    vectors = _encoded(backend, windows, sizes) if windows else [cast(np.ndarray, r.vectors) for r in batch]
    trees: dict[int, Tree] = {}
    for places in length_batches(sizes, budget=budget // 3, padding=budget * _PADDED_SHARE):
        part = [batch[place] for place in places]
        plain = [replace(request, glosses=None) if request.glosses else request for request in part]
        inputs = word_inputs(backend.config, plain, backend.companions)
        inputs["word_vectors"] = stacked([vectors[place] for place in places], dtype=np.float32)
        scores = _with_glosses(backend, backend.score(inputs), part)
        trees.update(zip(places, decoded(backend, scores, part).trees, strict=True))
    return [trees[place] for place in range(len(batch))]


def _encoded(backend: Backend, windows: Sequence[Sequence[Window]], sizes: Sequence[int]) -> list[np.ndarray]:
    """For each sentence, [words, size]."""
    word_mask = np.arange(max(sizes)) < np.array(sizes)[:, None]
    vectors = backend.word_vectors(backend.splitter.pad(windows) | {"word_mask": word_mask})
    return [table[:size] for table, size in zip(vectors, sizes, strict=True)]


def _with_glosses(backend: Backend, by_forms: Scores, batch: Sequence[Request]) -> Scores:
    if not backend.config.gloss_size:
        return by_forms
    weights = gloss_weights(by_forms, batch, backend.config)
    scores = blended(by_forms, _by_glosses(backend, batch), weights, backend.config) if weights.any() else by_forms
    return with_projections(scores, batch, weights, backend.config)


def _by_glosses(backend: Backend, batch: Sequence[Request]) -> Scores:
    inputs = word_inputs(backend.config, batch, backend.companions)
    tables = [table for r in batch if (table := r.gloss_vectors if r.glosses else r.vectors) is not None]
    if len(tables) < len(batch):
        lines = [gloss_line(request.words, request.glosses) for request in batch]
        tables = _encoded(backend, backend.splitter.split(lines), list(map(len, lines)))
    inputs["word_vectors"] = stacked(tables, dtype=np.float32)
    return backend.score(inputs)


def subword_counts(sentences: Sequence[Sequence[Window]]) -> list[int]:
    """How many subwords the encoder reads for each sentence."""
    return [sum(len(window.input_ids) for window in windows) for windows in sentences]


def decoded(
    backend: Backend, scores: Scores, requests: Sequence[Request], *, only: Collection[str] | None = None
) -> ScoredBatch:
    """The one decoder. Each of the model's heads, or each in `only`, writes its column into the batch's trees."""
    trees = [Tree(request.words, [tag or "_" for tag in request.upos], [], [], []) for request in requests]
    batch = ScoredBatch(requests, trees, dict(scores.named), scores.relations_for, backend.companions)
    if "language" in backend.config.heads:
        batch.languages = [r.language if is_known(backend.config, r.language) else None for r in requests]
    for head in heads_of(backend.config):
        if head.is_decoded and (only is None or head.name in only):
            head.decode(batch)
    for request, tree in zip(requests, trees, strict=True):
        if not request.subtypes:  # without its `:outer`, a second subject would break the guidelines
            pairs = zip(request.relations, tree.relations, strict=True)
            tree.relations = [name if given or name in OUTER_SUBJECTS else universal(name) for given, name in pairs]
        fill_from_glosses(request, tree)
        if backend.config.keeps_guidelines and (tree.lemmas is not None or tree.features is not None):
            _conform_morphology(request, tree, request.language if is_known(backend.config, request.language) else None)
    return batch


def _conform_morphology(request: Request, tree: Tree, language: str | None) -> None:
    conforming_morphology(
        tree.upos,
        tree.heads,
        tree.relations,
        tree.lemmas or ["_"] * len(tree.words),
        tree.features or ["_"] * len(tree.words),
        given_lemmas=[cell is not None for cell in request.lemmas],
        given_features=[cell is not None for cell in request.features],
        language=language,
    )
