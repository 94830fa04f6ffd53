"""Guesses around a person's cells, and keeps what the network made of the last sentences."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..formats.conllu.origins import OUR_CONFIDENCE, Origins, origins
from ..formats.conllu.sentence import FORM, MISC, TAG, Sentence
from ..inference.chunks import ParseOptions, start_chunk
from ..runtime.base.arrays import padded
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.labels import ROOT, UPOS, universal
from ..runtime.heads.head import EVERY_ROW, Rows
from ..runtime.heads.language import is_known, languages_of
from ..runtime.inputs.request import needs_tags
from ..runtime.lexicons.lexicon import Entry, Lexicon
from ..runtime.parsing.batches import Backend, Scores
from ..runtime.parsing.documents import WholeText
from ..runtime.parsing.glossed import blended
from ..runtime.trees.tree import Tree
from .cells import mend
from .work import Work

_KEPT, _LIKELIEST = 32, 6
_GLOSS_WEIGHT = 0.7
"""For the order of the labels that were not chosen. The decoder weighs each sentence's glosses by itself."""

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
    whose: list[Origins]
    relations: list[Ranking]
    tags: list[Ranking]
    problems: list[str]

    def work(self) -> Work:
        return Work.of(self.sentence, self.whose)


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
        self.companions = parser.companions
        self.last: dict[bool, Scores] = {}
        """By whether they are of the glosses."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._parser, name)

    def word_vectors(self, batch: dict[str, np.ndarray]) -> np.ndarray:
        return self._vectors.recalled(_key(batch.values()), lambda: self._parser.word_vectors(batch))

    def score(self, batch: dict[str, np.ndarray]) -> Scores:
        scores = self._scores.recalled(_key(batch.values()), lambda: self._scored(batch))
        self.last["gloss_marks" in batch] = scores
        return scores

    def _scored(self, batch: dict[str, np.ndarray]) -> Scores:
        scores, known = self._parser.score(batch), Memory()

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
        self._text, self._attested = WholeText([]), parser.companions.attested

    def survey(self, text: Iterable[Sentence]) -> None:
        """Lets a sentence that is guessed alone have the hints that `parse` takes from the rest of its text."""
        self._text = WholeText((one.words, one.language) for one in text)

    def attest(self, checked: Iterable[Sentence]) -> None:
        """Makes the tags that forms have in these sentences hints to the tagger, as `adapt` does, but at once.

        Not in a language that the model knows, where it tags better without them.
        """
        pairs = {(row[FORM], row[TAG]) for sentence in checked for row in sentence.word_rows if row[TAG] in UPOS}
        self._attested = self.parser.companions.attested | Lexicon(Entry(*pair) for pair in sorted(pairs))

    def language_among(self, sentences: Sequence[Sentence], place: int) -> str | None:
        """That of the sentence at `place`, which is too short to tell it alone."""
        words, given = [one.words for one in sentences], [one.language or self.options.language for one in sentences]
        return languages_of(self.parser.config, self.parser.companions, words, given)[place]

    def guess(self, sentence: Sentence) -> Guess:
        """Cells that no tree can have are guessed too, and named in `problems`."""
        try:
            return self._guess(sentence, [])
        except InputError:
            problems = mend(work := Work.of(sentence))
            return self._guess(work.finished(), problems)

    def _guess(self, sentence: Sentence, problems: list[str]) -> Guess:
        options = replace(self.options, confidence=has_confidences(sentence))
        config, known, language = self.parser.config, self.parser.companions, sentence.language or options.language
        if not is_known(config, language):
            known = replace(known, statistics=self._text.statistics(config, known, language), attested=self._attested)
        self._backend.companions = known
        readings = self._backend.last = dict[bool, Scores]()
        [(draft, tree)] = start_chunk(self._backend, [sentence], options)()
        scores = readings[False]
        if True in readings:
            scores = blended(scores, readings[True], np.array([_GLOSS_WEIGHT]), config)
        labels = scores.relations_for(padded([tree.heads]))[0] / config.relation_temperature
        labels[:, config.relations.index(ROOT)] = -np.inf
        pairs = zip(tree.heads, _ranked(labels, config.relations, tree.relations), strict=True)
        relations = [found if head else [(ROOT, 1.0)] for head, found in pairs]
        tags: list[Ranking] = [[] for _ in tree.words]
        if "tags" in config.heads:
            tags = _ranked(scores.named["upos_scores"][0], UPOS, tree.upos)
        return Guess(draft, tree, origins(draft), relations, tags, problems)


def has_confidences(sentence: Sentence) -> bool:
    """Whether a draft has ours, which are then kept up to date."""
    return not sentence.is_settled and any(OUR_CONFIDENCE.search(row[MISC]) for row in sentence.rows)


def _key(arrays: Iterable[np.ndarray]) -> Hashable:
    return tuple((array.shape, array.tobytes()) for array in arrays)


def _ranked(scores: np.ndarray, names: Sequence[str], chosen: Sequence[str]) -> list[Ranking]:
    """From logits of shape [words, names]. What a word has is first, so that Enter alone never changes it."""
    weights = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    chances = (weights / weights.sum(axis=1, keepdims=True)).round(2)
    rankings = []
    for row, best, own in zip(chances, np.argsort(-weights, axis=1)[:, :_LIKELIEST].tolist(), chosen, strict=True):
        scored = own if own in names else universal(own)
        first = (own, float(row[names.index(scored)]) if scored in names else 0.0)
        rankings.append([first, *((names[number], float(row[number])) for number in best if names[number] != own)])
    return rankings
