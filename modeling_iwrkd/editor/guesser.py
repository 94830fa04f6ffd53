"""Guesses around a person's cells, and keeps what the network made of the last sentences."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..formats.conllu.origins import OUR_CONFIDENCE
from ..formats.conllu.sentence import MISC, Sentence
from ..inference.chunks import ParseOptions, start_chunk
from ..runtime.base.arrays import padded
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.labels import ROOT, UPOS
from ..runtime.heads.head import EVERY_ROW, Rows
from ..runtime.inputs.request import needs_tags
from ..runtime.parsing.batches import Backend, Scores
from ..runtime.trees.tree import Tree
from .cells import mend
from .work import Work

_KEPT, _LIKELIEST = 32, 6
_Value = TypeVar("_Value")

Ranking = list[tuple[str, float]]


class Guess(NamedTuple):
    """A sentence with every tag and arc filled in.

    Attributes:
        relations: For each word, the likeliest relations to its head, each with its probability. So for `tags`.
        problems: The faults that the sentence has in the file.
    """

    sentence: Sentence
    tree: Tree
    relations: list[Ranking]
    tags: list[Ranking]
    problems: list[str]


class Memory(dict[Hashable, Any]):
    """Forgets what was used longest ago."""

    def recalled(self, key: Hashable, make: Callable[[], _Value]) -> _Value:
        return self.keep(key, self.pop(key) if key in self else make())

    def keep(self, key: Hashable, value: _Value) -> _Value:
        self[key] = value
        if len(self) > _KEPT:
            del self[next(iter(self))]
        return value


class _Remembering:
    """A back end that runs the encoder once for the same words, and the rest of the network once for the same tags.

    Arcs are no input to the network, so after a change to one only the decoder runs.
    """

    def __init__(self, parser: Backend) -> None:
        self._parser, self._vectors, self._scores = parser, Memory(), Memory()
        self.given_out: list[Scores] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def score(self, batch: dict[str, np.ndarray]) -> Scores:
        self.given_out.append(self._scores.recalled(_key(batch.values()), lambda: self._scored(batch)))
        return self.given_out[-1]

    def _scored(self, batch: dict[str, np.ndarray]) -> Scores:
        subwords = _key([batch["input_ids"], batch["word_ids"]])
        vectors = self._vectors.recalled(subwords, lambda: self._parser.word_vectors(batch))
        scores, known = self._parser.score(batch | {"word_vectors": vectors}), Memory()

        def relations_for(heads: np.ndarray, rows: Rows = EVERY_ROW) -> np.ndarray:
            return known.recalled(heads.tobytes(), lambda: scores.relations_for(heads, rows))  # there is one row

        return Scores(scores.named, relations_for)


class Guesser:
    """A parser with its flags, for one sentence at a time and one thread at a time."""

    def __init__(self, parser: Backend, options: ParseOptions, name: str) -> None:
        if needs_tags(parser.config):
            raise IWRKDError(f"{name}: this model has no tagger, and the editor needs one; use iwrkd-multi")
        self.parser, self.options, self.name = parser, options, name
        self._backend: Any = _Remembering(parser)

    def guess(self, sentence: Sentence) -> Guess:
        """Cells that no tree can have are guessed too, and named in `problems`."""
        try:
            return self._guess(sentence, [])
        except InputError:
            problems = mend(work := Work.of(sentence))
            return self._guess(work.finished(), problems)

    def _guess(self, sentence: Sentence, problems: list[str]) -> Guess:
        options = replace(self.options, confidence=has_confidences(sentence))
        readings = self._backend.given_out = []  # of the forms, and perhaps of the glosses
        [(draft, tree)] = start_chunk(self._backend, [sentence], options)()
        config, heads = self.parser.config, padded([tree.heads])
        scores = np.mean([one.relations_for(heads)[0] for one in readings], axis=0) / config.relation_temperature
        scores[:, config.relations.index(ROOT)] = -np.inf
        pairs = zip(tree.heads, _ranked(scores, config.relations), strict=True)
        relations = [found if head else [(ROOT, 1.0)] for head, found in pairs]
        tags: list[Ranking] = [[] for _ in tree.words]
        if "tags" in config.heads:
            tags = _ranked(np.mean([one.named["upos_scores"][0] for one in readings], axis=0), UPOS)
        return Guess(draft, tree, relations, tags, problems)


def has_confidences(sentence: Sentence) -> bool:
    """Whether a draft has ours, which are then kept up to date."""
    return not sentence.is_settled and any(OUR_CONFIDENCE.search(row[MISC]) for row in sentence.rows)


def _key(arrays: Iterable[np.ndarray]) -> Hashable:
    return tuple((array.shape, array.tobytes()) for array in arrays)


def _ranked(scores: np.ndarray, names: Sequence[str]) -> list[Ranking]:
    """From logits of shape [words, names]."""
    weights = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    best = np.argsort(-weights, axis=1)[:, :_LIKELIEST]
    chances = (np.take_along_axis(weights, best, axis=1) / weights.sum(axis=1, keepdims=True)).round(2)
    rows = zip(best.tolist(), chances.tolist(), strict=True)
    return [[(names[number], chance) for number, chance in zip(*row, strict=True)] for row in rows]
