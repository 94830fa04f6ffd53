"""The stages of a recipe: the source parser, and the students that follow it."""

from __future__ import annotations

import logging
import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from transformers import TrainerState

from .baselines.gold_order import GoldOrder
from .corpus import Corpus
from .mixture.pools import mixture_pools
from .reordering.student import next_lesson, source_only_pools
from .reordering.subtrees import with_words_moved
from .sampling import Pool, Row
from .settings import Settings
from .trainer import Stage, process_state, run_stage, vector_precision
from .vector_cache import VectorCache

_WATCHED_SENTENCES = 300
"""Under a time budget, the dev score chooses nothing, so a sample is enough to follow the run."""

logger = logging.getLogger(__name__)


def vector_cache(model: Any, settings: Settings) -> VectorCache | None:
    """The cache for an encoder that does not train. Looking up input embeddings needs none."""
    is_still = model.config.encoder_training == "frozen" or settings.hold_encoder
    if is_still and model.config.pooled_layers:
        return VectorCache(model, precision=vector_precision(settings), state=process_state())
    return None


class Fitted(NamedTuple):
    """A trained parser, its last teacher if it has one, its dev sets, and the end of its first stage."""

    model: Any
    teacher: Any
    devs: list[Corpus]
    state: TrainerState


class Fitting:
    """Trains on `sources`. With `work`, each stage writes checkpoints to `scratch` and goes on from the last."""

    def __init__(
        self,
        sources: Sequence[Corpus],
        dev: Sequence[Row],
        settings: Settings,
        *,
        seed: int,
        scratch: Path,
        work: bool,
        cache: VectorCache | None,
    ) -> None:
        self.sources, self.dev, self.settings, self.seed = sources, dev, settings, seed
        self.scratch, self.work, self.cache = scratch, work, cache

    def fit_source(self, model: Any) -> TrainerState:
        """Trains `model` on the source alone."""
        pools = (mixture_pools if self.settings.disguised_share else source_only_pools)(self.sources, self.settings)
        return self._run(model, self._whole_stage("source parser", pools, "source"), self.seed)

    def fit_student(self, model: Any, target: Sequence[Row] | None, fresh: Callable[[], Any]) -> tuple[Any, Any]:
        """The student of the source parser `model`, and its last teacher if it has one.

        `fresh` makes the parser for a student that starts from scratch. Without a target, the source parser goes on for
        as many steps as a student would, which makes it a fair control.
        """
        settings, teacher = self.settings, None
        rounds = settings.rounds if settings.has_teacher and target is not None else 1
        for number in range(1, rounds + 1):
            if target is None:
                pools = source_only_pools(self.sources, settings)
            elif settings.has_teacher:
                logger.info("teacher %d of %d: learning the target's order", number, rounds)
                lesson = next_lesson(model, self.sources, target, [], settings, seed=self.seed + number)
                teacher, pools = lesson.teacher, lesson.pools
            else:
                pools = source_only_pools(self.sources, settings, reordering=GoldOrder(target))
            stage = self._whole_stage(f"student {number}", pools, f"student-{number}")
            # A student that trains in the target's order is not to be chosen by how well it keeps the source's.
            stage = replace(stage, keeps_best=settings.reordering not in ("teacher", "gold"))
            if settings.student_start == "scratch" and number == 1:
                model = fresh()
            else:
                steps = self._capped(math.ceil(settings.student_steps / rounds))
                stage = replace(stage, steps=steps, learning_rate=settings.student_learning_rate)
            self._run(model, stage, self.seed + number)
        return model, teacher

    def _whole_stage(self, name: str, pools: Sequence[Pool], folder: str) -> Stage:
        settings = self.settings
        epoch = math.ceil(sum(len(corpus.rows) for corpus in self.sources) / settings.batch_size)
        return Stage(
            name,
            pools,
            steps=self._capped(settings.epochs * epoch),
            learning_rate=settings.learning_rate,
            folder=self.scratch / folder if self.work else None,
            dev=self.dev[:: math.ceil(len(self.dev) / _WATCHED_SENTENCES) or 1] if settings.minutes else self.dev,
            keeps_best=True,
            save_steps=max(epoch, settings.epochs * epoch // 100),
        )

    def _run(self, model: Any, stage: Stage, seed: int) -> TrainerState:
        if self.settings.moves == "words":
            stage = replace(stage, pools=[part for pool in stage.pools for part in self._explicit(pool, seed)])
        return run_stage(model, stage, self.settings, seed=seed, scratch=self.scratch)

    def _explicit(self, pool: Pool, seed: int) -> list[Pool]:
        """The natural sentences, and one copy of each whose words have moved, which the encoder reads as it stands."""
        if not pool.transforms:
            return [pool]
        rng, rows = random.Random(f"{seed}/words"), list(pool.rows)
        for transform in pool.transforms:
            rows = [transform(row, rng) for row in rows]
        moved = Corpus(list(map(with_words_moved, rows)), {"name": "reordered sentences"})
        moved = moved.encoded(self.cache if "word_vectors" in pool.rows[0] else None)
        return [Pool(pool.rows, pool.weight / 2), Pool(moved.rows, pool.weight / 2)]

    def _capped(self, steps: int) -> int:
        return min(steps, self.settings.max_steps or steps)
