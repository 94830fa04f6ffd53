"""The one way from words to trees, for any back end. It needs numpy alone."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..base.arrays import length_batches, padded, stacked
from ..base.errors import IWRKDError
from ..base.labels import UPOS, UPOS_IDS
from ..base.languages import language_code
from ..guidelines.keeping import conforming_morphology
from ..heads.head import RelationScorer, ScoredBatch
from ..heads.registry import heads_of
from ..inputs.companions import Companions
from ..inputs.hints import spelling_ids, word_hints
from ..inputs.request import Heads, Request, Tags, checked_requests
from ..inputs.subwords import SubwordSplitter, Window
from ..lexicons.lexicon import Lexicon
from ..lexicons.lexicon_table import read_lexicon
from ..trees.tree import Tree

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

BATCH_SUBWORDS = 1536
_BATCH_VECTORS = 2048

LexiconSource = Lexicon | str | os.PathLike[str] | None
Mapper = Callable[..., Iterable[list[Tree]]]


class Scores(NamedTuple):
    """What a back end makes of a batch.

    Attributes:
        named: Each head's scores, such as `arc_scores` [batch, words + 1, words + 1].
    """

    named: dict[str, np.ndarray]
    relations_for: RelationScorer

    @property
    def arcs(self) -> np.ndarray:
        return self.named["arc_scores"]

    @property
    def tags(self) -> np.ndarray | None:
        return self.named.get("upos_scores")


class Backend(Protocol):
    """Whatever can score batches: the PyTorch model, or its export."""

    config: IWRKDConfig
    companions: Companions

    @property
    def splitter(self) -> SubwordSplitter: ...

    @property
    def batch_subwords(self) -> int: ...

    def score(self, batch: dict[str, np.ndarray]) -> Scores: ...


def start_parsing(
    backend: Backend,
    sentences: Sequence[Sequence[str]],
    *,
    upos: Tags = None,
    heads: Heads = None,
    relations: Tags = None,
    lemmas: Tags = None,
    features: Tags = None,
    glosses: Tags = None,
    lexicon: LexiconSource = None,
    language: str | None = None,
    batch_size: int | None = None,
    mapper: Mapper = map,
) -> Callable[[], list[Tree]]:
    """Checks and splits the sentences, and gives a function that gives one tree for each, in input order.

    With an executor's `map` as `mapper`, the batches are scored while the caller goes on.
    """
    if batch_size is not None and batch_size < 1:
        raise IWRKDError(f"batch_size must be at least 1, not {batch_size}")
    listed = backend.companions.lexicon
    if lexicon is not None:
        listed |= read_lexicon(lexicon) if isinstance(lexicon, str | os.PathLike) else lexicon
    given = {"upos": upos, "heads": heads, "relations": relations, "lemmas": lemmas, "features": features}
    requests = checked_requests(backend.config, sentences, given, listed, language_code(language))
    return start_requests(backend, requests, batch_size=batch_size, mapper=mapper)


def start_requests(
    backend: Backend, requests: Sequence[Request], *, batch_size: int | None = None, mapper: Mapper = map
) -> Callable[[], list[Tree]]:
    """`start_parsing` for requests. If they all bring their vectors, the encoder does not run."""
    filled = [index for index, request in enumerate(requests) if request.words]
    vectors = [table for index in filled if (table := requests[index].vectors) is not None]
    if has_vectors := len(vectors) == len(filled):
        batches = list(length_batches(list(map(len, vectors)), budget=_BATCH_VECTORS, most=batch_size))
    else:
        windows = backend.splitter.split([requests[index].words for index in filled])
        batches = list(length_batches(subword_counts(windows), budget=backend.batch_subwords, most=batch_size))

    def parsed(places: list[int]) -> list[Tree]:
        batch = [requests[filled[place]] for place in places]
        inputs = word_inputs(backend.config, batch, backend.companions)
        if has_vectors:
            inputs["word_vectors"] = stacked([vectors[place] for place in places], dtype=np.float32)
        else:
            inputs |= backend.splitter.pad([windows[place] for place in places])
        try:
            return decoded(backend, backend.score(inputs), batch).trees
        except MemoryError:
            if len(places) == 1:
                raise
        # Outside the handler, so that the failed attempt's tensors are freed first.
        return parsed(places[: len(places) // 2]) + parsed(places[len(places) // 2 :])

    results = mapper(parsed, batches)

    def trees() -> list[Tree]:
        found = dict(zip((filled[place] for places in batches for place in places), chain(*results), strict=True))
        return [found.get(index) or Tree([], [], [], [], []) for index in range(len(requests))]

    return trees


def subword_counts(sentences: Sequence[Sequence[Window]]) -> list[int]:
    """How many subwords the encoder reads for each sentence."""
    return [sum(len(window.input_ids) for window in windows) for windows in sentences]


def word_inputs(config: IWRKDConfig, batch: Sequence[Request], companions: Companions) -> dict[str, np.ndarray]:
    """`upos_ids` and `word_mask` [batch, words] and, if the model reads them, its hints, priors and spelling."""
    inputs = {
        "upos_ids": padded([[UPOS_IDS[tag] for tag in request.upos] for request in batch]),
        "word_mask": padded([[True] * len(request.words) for request in batch], dtype=np.bool_),
    }
    if config.context_size:
        hints = [hints_of(r.words, r.listed, companions) if r.hints is None else r.hints for r in batch]
        inputs["word_hints"] = stacked(hints, dtype=np.float32)
        priors = [np.zeros((len(r.words), len(UPOS))) if r.tag_priors is None else r.tag_priors for r in batch]
        inputs["tag_priors"] = stacked(priors, dtype=np.float32)
    if config.spelling_rows or config.morphology_size:
        inputs["spelling_ids"] = stacked([np.array(list(map(spelling_ids, r.words))) for r in batch], dtype=np.int64)
    return inputs


def hints_of(words: Sequence[str], listed: Sequence[Collection[str]], companions: Companions) -> np.ndarray:
    """Shape: [words, HINT_SIZE]. A form that no list has gets the tags that it had in the user's trees."""
    tags = [own or companions.attested.readings(word) for word, own in zip(words, listed, strict=True)]
    return word_hints(words, tags, companions.statistics)


def decoded(
    backend: Backend, scores: Scores, requests: Sequence[Request], *, only: Collection[str] | None = None
) -> ScoredBatch:
    """The one decoder. Each of the model's heads, or each in `only`, writes its column into the batch's trees."""
    trees = [Tree(request.words, [tag or "_" for tag in request.upos], [], [], []) for request in requests]
    batch = ScoredBatch(requests, trees, dict(scores.named), scores.relations_for, backend.companions)
    for head in heads_of(backend.config):
        if head.is_decoded and (only is None or head.name in only):
            head.decode(batch)
    if backend.config.keeps_guidelines:
        for request, tree in zip(requests, trees, strict=True):
            if tree.lemmas is not None or tree.features is not None:
                _conform_morphology(request, tree)
    return batch


def _conform_morphology(request: Request, tree: Tree) -> None:
    conforming_morphology(
        tree.upos,
        tree.heads,
        tree.relations,
        tree.lemmas or ["_"] * len(tree.words),
        tree.features or ["_"] * len(tree.words),
        given_lemmas=[cell is not None for cell in request.lemmas],
        given_features=[cell is not None for cell in request.features],
    )
