"""The stages in which a parser learns from the user's material, and the checks that keep them from doing harm."""

from __future__ import annotations

import logging
import math
import random
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from transformers import set_seed

from ...runtime.heads.registry import heads_of
from ...runtime.lexicons.dictionary import ANY_LANGUAGE
from ...runtime.lexicons.lexicon import Entry, Lexicon
from ...runtime.lexicons.statistics import text_statistics
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ...runtime.model.modeling_teacher import PosOrderTeacher
from ...runtime.parsing.documents import WholeText
from ..corpus import Corpus
from ..prediction import calibrate, parse_rows, untagged
from ..reordering.student import next_lesson
from ..sampling import Pool, Row
from ..settings import Settings
from ..trainer import Stage, run_stage
from .glossing import SomeGlosses, by_forms
from .growth import add_columns, add_spelling
from .held_out import HeldOut, held_out_scores
from .material import ADVISED_TREES, Material
from .self_training import FairHints, silver_rows

_USUAL_TREE_WORDS = 600
_MOST_HELD_OUT, _WORDS_TO_CALIBRATE = 50, 100
_LEAST_KEPT, _WORDS_TO_KEEP_ALL = 0.55, 2250
"""A few trees are learned by heart, so weights between the old and the new parse better than the new."""
_KEPT_OF_TEXT = 0.5
"""Of what a bare text teaches. More of it gains no more, and does more harm where a common form is mistagged."""
_GLOSS_WEIGHT = 0.85
"""Training makes a parser sure of the forms, though the glosses still tell it more."""
_MORPHOLOGY_LAYERS = ("morphology", "features", "lemmas")
_DOUBT_AFTER = {"trees": 1.4, "list": 2.7, "text": 3.3}
"""By the best help that it had: a parser that has learned from so little, or from itself, is surer than it should be
by about this temperature."""

logger = logging.getLogger(__name__)


@dataclass
class Adapter:
    """Changes `parser` in place. All rows have their word vectors, since the encoder stays as it is.

    Attributes:
        sources: Trees of other languages. With any, the rounds are those of the recipe `guided`.
        teacher: That of the last such round.
    """

    parser: Parser
    material: Material
    settings: Settings
    seed: int = 0
    sources: Sequence[Corpus] = ()
    teacher: PosOrderTeacher | None = None
    _silver: Sequence[Row] = field(default=(), init=False)
    _stages: int = field(default=0, init=False)

    def run(self) -> HeldOut | None:
        """Adapts the parser, and gives its scores on trees that it had not yet learned from, if there are enough."""
        parser, material, settings = self.parser, self.material, self.settings
        set_seed(self.seed)
        trees = random.Random(self.seed).sample(material.trees, len(material.trees))
        held = trees[: min(_MOST_HELD_OUT, math.ceil(settings.held_out_share * len(trees)), len(trees) - 1)]
        held = held if len(trees) >= ADVISED_TREES else []
        text = WholeText((words, None) for words in (*material.all_words, *(row["words"] for row in trees)))
        before = held_out_scores(parser, held, text) if held else None
        parser.companions.lexicon |= material.lexicon
        strength = self._strength()
        if not strength:
            logger.warning("the model knows this language well already, so only corrected trees can improve it")
            return None
        if parser.config.context_size and material.text:
            parser.companions.statistics = text_statistics(material.all_words)
        if material.trees or material.text:  # what it learns now outranks the conventions of its first trees
            parser.config.count_weight *= 1 - strength
        if any("glosses" in row for row in (*material.text, *trees)):
            parser.config.gloss_weight = max(parser.config.gloss_weight, _GLOSS_WEIGHT * strength)
        add_spelling(parser)
        taught, start, report = add_columns(parser, trees), self._weights(), None

        with self._training_only(taught):
            first = trees[len(held) :]
            self._learn_trees(first)
            self._learn_text(first)
            is_calibrated = False
            if before is not None:
                trained = self._blend(start, strength)
                report = HeldOut(len(held), _words(held), before, held_out_scores(parser, held))
                if is_calibrated := _words(held) >= _WORDS_TO_CALIBRATE:
                    calibrate(parser, untagged(held) if "tags" in parser.config.heads else held)
                parser.network.load_state_dict(trained)
                self._learn_held_out(first, held)
            self._blend(start, strength)
        if not is_calibrated and self._stages and not self.sources:
            doubt = _DOUBT_AFTER["trees" if trees else "list" if self._has_tags() else "text"] ** strength
            parser.config.arc_temperature *= doubt
            parser.config.relation_temperature *= doubt
        if taught:
            parser.companions.dictionary = parser.companions.dictionary.with_rows({ANY_LANGUAGE: trees})
        return report

    def _has_tags(self) -> bool:
        text = self.material.text
        return self.parser.companions.lexicon.has_tags or any("glosses" in row or any(row["upos"]) for row in text)

    def _strength(self) -> float:
        """How much of the change is kept, from 0 to 1. The better the parser is already, the more it has to lose."""
        parser, material = self.parser, self.material
        if material.trees:
            error = 1 - held_out_scores(parser, list(map(by_forms, material.trees[:200])))["las"] / 100
            return float(np.clip(max(2.5 * (error - 0.1), _words(material.trees) / 4000), 0.25, 1))
        if not material.text:
            return 1.0
        if not parser.config.context_size:  # such a model's confidences do not tell an unknown language
            known = {record["language"] for record in parser.config.provenance.get("sources", [])}
            return float(material.language is None or material.language not in known)
        trees = parse_rows(parser, list(map(by_forms, material.text[:300])))
        return float(np.clip((0.7 - fmean(odds for tree in trees for odds in tree.confidences)) / 0.2, 0, 1))

    def _learn_trees(self, trees: Sequence[Row]) -> None:
        """First, so that the parser's own trees follow their conventions."""
        self._attest(trees)
        if trees and self.settings.gold_steps:
            self._train("gold trees", [self._pool(trees, trees)], self._steps_for(trees))

    def _learn_text(self, trees: Sequence[Row]) -> None:
        settings, text = self.settings, self.material.text
        steps = math.ceil(settings.student_steps / settings.rounds)
        for number in range(1, settings.rounds + 1) if text else ():
            if self.sources:
                lesson = next_lesson(self.parser, self.sources, text, trees, settings, seed=self.seed + number)
                self.teacher, pools = lesson.teacher, lesson.pools
            elif "tags" in self.parser.config.heads:
                self._silver = silver_rows(self.parser, text, kept_share=settings.silver_kept)
                pools = [self._pool(self._silver, trees, 1 - settings.gold_share if trees else 1)]
                pools.append(self._pool(trees, trees, settings.gold_share))
            else:
                return
            self._train(f"round {number} of {settings.rounds}", pools, steps)

    def _learn_held_out(self, first: Sequence[Row], held: Sequence[Row]) -> None:
        """Every corrected tree is precious, so the parser learns from these too once it has been scored on them."""
        trees = [*first, *held]
        self._attest(trees)
        pools = [self._pool(first, trees, 0.4), self._pool(held, trees, 0.35), self._pool(self._silver, trees, 0.25)]
        self._train("held-out trees", pools, math.ceil(self._steps_for(trees) * 0.4))

    def _steps_for(self, trees: Sequence[Row]) -> int:
        scale = np.clip(math.sqrt(_words(trees) / _USUAL_TREE_WORDS), 0.5, 6)
        return max(1, round(self.settings.gold_steps * scale))

    def _attest(self, trees: Sequence[Row]) -> None:
        pairs = (pair for row in trees for pair in zip(row["words"], row["upos"], strict=True))
        if self.parser.config.context_size:
            self.parser.companions.attested |= Lexicon(Entry(form, tag) for form, tag in pairs if tag)

    def _pool(self, rows: Sequence[Row], trees: Sequence[Row], weight: float = 1.0) -> Pool:
        hints = [FairHints(self.parser.companions, trees)] if self.parser.config.context_size else []
        return Pool(rows, weight, [*hints, SomeGlosses([*self.material.text, *self.material.trees])])

    def _train(self, name: str, pools: Sequence[Pool], steps: int) -> None:
        self._stages += 1
        rate = self.settings.student_learning_rate
        with tempfile.TemporaryDirectory() as scratch:
            stage, settings = Stage(name, pools, steps, rate), replace(self.settings, learning_rate=rate)
            run_stage(self.parser, stage, settings, seed=self.seed + self._stages, scratch=Path(scratch))

    def _weights(self) -> dict[str, torch.Tensor]:
        return {name: weight.detach().clone() for name, weight in self.parser.network.named_parameters()}

    def _blend(self, start: dict[str, torch.Tensor], strength: float) -> dict[str, torch.Tensor]:
        """Moves the weights back towards `start`, and gives them as they were."""
        trained, kept = self._weights(), strength
        if self.material.trees and not self.sources:
            kept = min(kept, np.interp(_words(self.material.trees), (0, _WORDS_TO_KEEP_ALL), (_LEAST_KEPT, 1)))
        elif not self.sources and not self._has_tags():
            kept = min(kept, _KEPT_OF_TEXT)
        shares = {name: strength if name.startswith(_MORPHOLOGY_LAYERS) else kept for name in trained}
        self.parser.network.load_state_dict({name: start[name].lerp(trained[name], shares[name]) for name in trained})
        return trained

    @contextmanager
    def _training_only(self, taught: Sequence[str]) -> Iterator[None]:
        """The encoder, and every head that the material has no labels for, neither trains nor runs."""
        parser = self.parser
        heads, morphology = parser.config.heads, parser.network.morphology
        idle = [head for head in heads_of(parser.config) if head.name not in ("tags", "arcs", *taught)]
        parts = [parser.encoder, parser.low_rank, *([] if taught or morphology is None else [morphology])]
        parts += [parser.network.get_submodule(name) for head in idle for name in head.layers(parser.network.sizes)]
        held = [weight for part in parts for weight in part.parameters() if weight.requires_grad]
        for weight in held:
            weight.requires_grad_(False)
        parser.config.heads = [name for name in heads if name in ("tags", "arcs", *taught)]
        try:
            yield
        finally:
            parser.config.heads = heads
            for weight in held:
                weight.requires_grad_(True)


def _words(rows: Sequence[Row]) -> int:
    return sum(len(row["words"]) for row in rows)
