"""The rounds in which a parser finds the target's arcs, a teacher learns their order, and the parser learns that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from accelerate.utils import broadcast_object_list

from ...runtime.base.labels import CONTENT_RELATIONS, universal
from ...runtime.model.modeling_teacher import PosOrderTeacher
from ...runtime.trees.tree import Tree
from ..baselines.guessed_arcs import guessed_arcs
from ..corpus import Corpus
from ..prediction import parse_rows
from ..sampling import Pool, Row, Transform
from ..settings import Settings
from ..trainer import process_state
from .subtrees import Reordering
from .teacher import trained_teacher
from .thinning import Thinning
from .transforms import own_order


@dataclass(frozen=True)
class Lesson:
    """One round's teacher, the parsed target text that it learned from, and the data that the parser is to get."""

    teacher: PosOrderTeacher
    parsed: list[Row]
    pools: list[Pool]


def source_only_pools(
    sources: Sequence[Corpus], settings: Settings, *, reordering: Transform | None = None
) -> list[Pool]:
    """The data of a parser without a teacher. Where one is to choose the order later, chance does so until then."""
    if settings.order_labels == "source":
        sources = [_with_column(corpus, "order_labels", list(map(own_order, corpus.rows))) for corpus in sources]
    if settings.reordering in ("random", "teacher"):
        reordering = Reordering(settings.reorder_share)
    return _source_pools(sources, settings, weight=1.0, reordering=reordering)


def next_lesson(
    model: Any, sources: Sequence[Corpus], target: Sequence[Row], gold: Sequence[Row], settings: Settings, *, seed: int
) -> Lesson:
    """Parses the target with `model` as it is now, trains a new teacher on that, and lets it label the source."""
    trees, completed = parse_rows(model, target), parse_rows(model, gold, keep_arcs=True)
    silver = [_silver_row(row, tree, settings.silver_confidence) for row, tree in zip(target, trees, strict=True)]
    tagged = [row | {"upos": tree.upos} for row, tree in zip([*silver, *gold], [*trees, *completed], strict=True)]
    gold_share = settings.gold_share if gold else 0.0
    teacher = teacher_of(tagged[: len(silver)], tagged[len(silver) :] if gold_share else [], settings, seed=seed)
    if process_state().num_processes > 1:  # rounding may differ between machines, and all must learn the same
        silver, state = _from_main_process(silver, teacher.state_dict())
        teacher.load_state_dict(state)

    uses = {"order_labels": settings.order_labels, "right_probabilities": settings.reordering}
    for column in (column for column, origin in uses.items() if origin == "teacher"):
        labels = [teacher.right_probabilities(corpus.rows) for corpus in sources]
        if settings.hard_labels:
            labels = [[[float(round(chance)) for chance in row] for row in rows] for rows in labels]
        sources = [_with_column(corpus, column, rows) for corpus, rows in zip(sources, labels, strict=True)]
    share = settings.guided_share if settings.reordering == "teacher" else settings.reorder_share
    reordering = Reordering(share, settings.teacher_sharpness)
    pools = _source_pools(sources, settings, weight=1 - settings.silver_share - gold_share, reordering=reordering)
    if settings.thinning:
        pools = [replace(pool, transforms=[*pool.transforms, Thinning.between(pool.rows, tagged)]) for pool in pools]
    own_trees = silver if gold else list(map(_without_content_relations, silver))
    pools += [Pool(own_trees, settings.silver_share), Pool(gold, gold_share)]
    return Lesson(teacher, [vars(tree) for tree in (*trees, *completed)], pools)


def teacher_of(parsed: Sequence[Row], gold: Sequence[Row], settings: Settings, *, seed: int) -> PosOrderTeacher:
    """The teacher that learns from a parser's arcs in target text, or from guessed ones, and from any gold trees."""
    if settings.teacher_arcs != "parser":
        parsed = guessed_arcs(parsed, kind=settings.teacher_arcs, seed=seed)
    return trained_teacher(
        [Pool(parsed), Pool(gold)],
        sees_relations=settings.reordering == "teacher",
        steps=settings.teacher_steps,
        learning_rate=settings.teacher_learning_rate,
        seed=seed,
    )


def _source_pools(
    corpora: Sequence[Corpus], settings: Settings, *, weight: float, reordering: Transform | None
) -> list[Pool]:
    """One pool a treebank. A `size_exponent` below 1 gives small treebanks more than their share."""
    sizes = [len(corpus.rows) ** settings.size_exponent for corpus in corpora]
    transforms = [] if reordering is None or settings.reordering == "none" else [reordering]
    return [
        Pool(c.rows, weight * size / sum(sizes), [*c.transforms, *transforms])
        for c, size in zip(corpora, sizes, strict=True)
    ]


def _silver_row(row: Row, tree: Tree, least_confidence: float) -> Row:
    """The parser's own tree, less the arcs that it doubts. Its own tags stay out, lest it learn their errors."""
    heads = [
        head if odds >= least_confidence else None for head, odds in zip(tree.heads, tree.confidences, strict=True)
    ]
    return row | {"heads": heads, "relations": tree.relations}


def _without_content_relations(row: Row) -> Row:
    """Without gold trees, its own guesses at these would only confirm the parser in the source's habits."""
    return row | {"relations": [None if universal(name) in CONTENT_RELATIONS else name for name in row["relations"]]}


def _with_column(corpus: Corpus, name: str, values: Sequence[Any]) -> Corpus:
    return replace(corpus, rows=[row | {name: value} for row, value in zip(corpus.rows, values, strict=True)])


def _from_main_process(silver: list[Row], teacher_state: Any) -> tuple[list[Row], Any]:
    arcs = [{key: row[key] for key in ("heads", "relations")} for row in silver]
    arcs, teacher_state = broadcast_object_list([arcs, teacher_state])
    return [row | own for row, own in zip(silver, arcs, strict=True)], teacher_state
