"""The one way from words to trees, for any back end. It needs numpy alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from .decoding import best_relations, best_tree, tree_fault, with_twins_shuffled
from .encoding import MAX_WORDS, SubwordSplitter, Window, length_batches, padded
from .errors import IWRKDError, excerpt
from .labels import ROOT, UPOS, UPOS_IDS, canonical_upos
from .tree import Tree

BATCH_SUBWORDS = 1536

Tags = Sequence[Sequence[str | None] | None] | None
Heads = Sequence[Sequence[int | None] | None] | None


class Scores(NamedTuple):
    """What a back end makes of a batch.

    Attributes:
        arcs: [batch, words + 1, words + 1].
        tags: [batch, words, 17], or None for a model without a tagger.
        relations_for: Takes heads [batch, words] and scores the relations of those arcs: [batch, words, relations].
    """

    arcs: np.ndarray
    tags: np.ndarray | None
    relations_for: Callable[[np.ndarray], np.ndarray]


class Backend(Protocol):
    """Whatever can score batches: the PyTorch model, or its export."""

    config: Any

    @property
    def splitter(self) -> SubwordSplitter: ...

    @property
    def batch_subwords(self) -> int: ...

    def score(self, batch: dict[str, np.ndarray]) -> Scores: ...


@dataclass
class Request:
    """A checked sentence to parse. None stands for a tag, head or relation that is left to the model."""

    words: list[str]
    upos: list[str | None]
    heads: list[int | None]
    relations: list[str | None]


def start_parsing(
    backend: Backend,
    sentences: Sequence[Sequence[str]],
    *,
    upos: Tags = None,
    heads: Heads = None,
    relations: Tags = None,
    batch_size: int | None = None,
    mapper: Callable[..., Iterable[list[Tree]]] = map,
) -> Callable[[], list[Tree]]:
    """Checks and splits the sentences, and gives a function that gives one tree for each, in input order.

    With an executor's `map` as `mapper`, the batches are scored while the caller goes on.
    """
    if batch_size is not None and batch_size < 1:
        raise IWRKDError(f"batch_size must be at least 1, not {batch_size}")
    requests = checked_requests(backend.config, sentences, upos=upos, heads=heads, relations=relations)
    filled = [index for index, request in enumerate(requests) if request.words]
    windows = backend.splitter.split([requests[index].words for index in filled])
    batches = list(length_batches(subword_counts(windows), budget=backend.batch_subwords, most=batch_size))

    def parsed(places: list[int]) -> list[Tree]:
        batch = [requests[filled[place]] for place in places]
        inputs = backend.splitter.pad([windows[place] for place in places]) | word_inputs(batch)
        try:
            return list(decode_batch(backend.config, backend.score(inputs), batch))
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


def word_inputs(batch: Sequence[Request]) -> dict[str, np.ndarray]:
    """`upos_ids` and `word_mask`, each of shape [batch, words]."""
    return {
        "upos_ids": padded([[UPOS_IDS[tag] for tag in request.upos] for request in batch]),
        "word_mask": padded([[True] * len(request.words) for request in batch], dtype=np.bool_),
    }


def decode_batch(config: Any, scores: Scores, batch: Sequence[Request]) -> Iterator[Tree]:
    """The tree of each sentence of a scored batch."""
    tables = [scores.arcs[row, : len(r.words) + 1, : len(r.words) + 1] for row, r in enumerate(batch)]
    heads = padded([decoded_heads(config, table, request) for table, request in zip(tables, batch, strict=True)])
    relation_scores = scores.relations_for(heads)
    relation_ids = best_relations(relation_scores, heads, root_id=config.relations.index(ROOT))
    relation_odds = np.where(heads == 0, 1.0, _chances(relation_scores / config.relation_temperature, relation_ids))
    tag_ids = None if scores.tags is None else scores.tags.argmax(axis=-1).tolist()
    for row, request in enumerate(batch):
        size = len(request.words)
        head_odds = _chances(tables[row][1:] / config.arc_temperature, heads[row, :size])
        confidences = np.where([head is None for head in request.heads], head_odds, 1.0)
        confidences *= np.where([name is None for name in request.relations], relation_odds[row, :size], 1.0)
        names = [config.relations[number] for number in relation_ids[row, :size].tolist()]
        yield Tree(
            words=request.words,
            upos=[tag or (UPOS[tag_ids[row][place]] if tag_ids else "_") for place, tag in enumerate(request.upos)],
            heads=heads[row, :size].tolist(),
            relations=[kept or name for kept, name in zip(request.relations, names, strict=True)],
            confidences=confidences.astype(np.float64).round(4).tolist(),
        )


def decoded_heads(config: Any, scores: np.ndarray, request: Request | None = None) -> list[int]:
    """The best tree for one sentence's arc scores, around whatever `request` keeps."""
    heads, relations = (request.heads, request.relations) if request else ([], [])
    best = best_tree(scores, heads=heads, relations=relations)
    is_blind = config.positions == "zeroed" and not config.lstm_layers and not config.attention_layers
    if is_blind and all(kept is None for kept in (*heads, *relations)):
        return with_twins_shuffled(best, scores)
    return best


def _chances(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The softmax of `scores` [..., options] at `chosen` [...]."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.take_along_axis(weights, chosen[..., None], axis=-1)[..., 0] / weights.sum(axis=-1)


def needs_tags(config: Any) -> bool:
    """Whether the model reads tags and cannot predict them."""
    return bool(config.tag_size) and not config.tagger_size


def checked_requests(
    config: Any, sentences: Sequence[Sequence[str]], *, upos: Tags = None, heads: Heads = None, relations: Tags = None
) -> list[Request]:
    """The arguments of `parse` as requests, or an error that names the sentence at fault."""
    if isinstance(sentences, str):
        raise IWRKDError("parse takes a list of sentences, each a list of words; for raw text, use the pipeline")
    sentences = list(sentences)
    columns: list[list[Any]] = []
    for name, column in (("upos", upos), ("heads", heads), ("relations", relations)):
        columns.append([None] * len(sentences) if column is None else list(column))
        if len(columns[-1]) != len(sentences):
            raise IWRKDError(f"{name} has {len(columns[-1])} entries for {len(sentences)} sentences")
    requests = []
    for number, row in enumerate(zip(sentences, *columns, strict=True), 1):
        try:
            requests.append(_request(config, *row))
        except IWRKDError as error:
            raise IWRKDError(f"sentence {number}: {error}") from None
    return requests


def _request(config: Any, words: Any, *columns: Any) -> Request:
    if isinstance(words, str) or not hasattr(words, "__len__") or not all(isinstance(word, str) for word in words):
        raise IWRKDError('a sentence is a list of strings, as in parse([["It", "works", "."]])')
    if len(words) > MAX_WORDS:
        raise IWRKDError(f"{len(words)} words are more than the limit of {MAX_WORDS}; split the sentence")
    unknown: list[Any] = [None] * len(words)
    tags, heads, relations = (list(unknown if column is None else column) for column in columns)
    for name, column in (("tags", tags), ("heads", heads), ("relations", relations)):
        if len(column) != len(words):
            raise IWRKDError(f"{len(column)} {name} for {len(words)} words; give None for one that is unknown")
    for place, tag in enumerate(tags):
        try:
            tags[place] = canonical_upos(tag)
        except (KeyError, AttributeError):
            raise IWRKDError(f"word {place + 1}: {excerpt(str(tag))} is not a UPOS tag ({' '.join(UPOS)})") from None
    if None in tags and needs_tags(config):
        raise IWRKDError(f"word {tags.index(None) + 1} has no tag, and this model has no tagger; give upos")
    if not all(head is None or isinstance(head, int | np.integer) for head in heads):
        raise IWRKDError("a head is a whole number, or None if it is unknown")
    relations = [None if relation == "_" else relation for relation in relations]
    if fault := tree_fault(heads, relations):
        raise IWRKDError(f"word {fault[0]}: {fault[1]}")
    return Request(list(words), tags, heads, relations)
