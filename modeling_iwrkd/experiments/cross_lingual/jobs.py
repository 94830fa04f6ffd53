"""Trains and scores the cells of the grid."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...analysis.richness import richness
from ...analysis.word_order import left_shares, order_profile
from ...evaluation.attachment import attachment_scores
from ...runtime.base.labels import universal
from ...training.prediction import parse_rows, student_right_probabilities
from ...training.reordering.student import teacher_of
from ...training.sampling import Row
from ...training.settings import Settings
from ...training.trainer import training_precision
from ..grid import WORK, Choice, Job
from ..languages import LANGUAGES
from ..results import Record, Table
from . import CURVES, FIGURE_5_LANGUAGES, ORDERS, SCORES
from .records import implied, recorded
from .resources import Resources, reads_vectors
from .silver import UserTags, silver_rows
from .subgrids import GRID, Subgrid

BLOCKS = 40
"""A result keeps its counts for so many stretches of the test split, which the report's bootstrap draws from."""

_PROFILE_SENTENCES = 600
"""The source sentences on which a teacher's or a student's word order is read off."""

Found = Mapping[Table, list[Record]]


def jobs(choice: Choice) -> list[Job]:
    """The grid, cut as the user chose. Recipes without a target come first, since the others need their parsers."""
    names = GRID["profiles"].get(choice.profile, [choice.profile])
    parts = [Subgrid.named(name, choice.settings) for name in names if name in GRID["parts"]]
    recipes = dict.fromkeys(recipe for part in parts for recipe in (*part.recipes, *part.few_recipes))
    choice.check(profile=GRID["profiles"] | GRID["parts"], languages=LANGUAGES, recipes=recipes)
    tags, found = UserTags(choice.tagged), []
    for part in parts:
        resources = Resources(part, choice.output / WORK)
        chosen = [name for name in (*part.recipes, *part.few_recipes) if name in (choice.recipes or recipes)]
        for needs_target in (False, True):
            for seed in choice.seeds or part.seeds:
                for recipe in (name for name in chosen if part.settings_of(name).needs_target == needs_target):
                    offered = FIGURE_5_LANGUAGES if recipe in part.few_recipes else LANGUAGES
                    languages = [code for code in choice.languages or part.languages if code in offered]
                    is_shared = not _depends_on_target(part.settings_of(recipe))
                    for group in filter(None, [languages]) if is_shared else [[code] for code in languages]:
                        found.append(_job(resources, recipe, seed, group, tags))
    return found


def _depends_on_target(settings: Settings) -> bool:
    """With λ2 = 0 the teacher's labels move no weight, so one student serves every target."""
    is_idle = settings.model.get("order_weight") == 0 and settings.reordering == "none"
    return settings.needs_target and not (is_idle and not settings.silver_share and not settings.silver_tags)


def _job(resources: Resources, recipe: str, seed: int, languages: Sequence[str], tags: UserTags) -> Job:
    part, settings = resources.part, resources.part.settings_of(recipe)
    record = recorded(settings) | settings.model | {"source_recipe": part.source_settings_of(recipe).recipe}
    record |= {key: getattr(part, key) for key in ("source", "dev", "sources_of", "text_sentences", "test_sentences")}
    record |= {"tagger_sentences": part.tagger_sentences, "tagged": tags.digest} if settings.silver_tags else {}
    del record["model"]
    cells = [{"profile": part.name, "recipe": recipe, "language": code, "seed": seed} for code in languages]
    name = f"{part.name} {recipe} {languages[0] + ' ' if _depends_on_target(settings) else ''}seed {seed}"
    return Job(name, SCORES, cells, record, partial(_run, resources, tags), implied())


def _run(resources: Resources, tags: UserTags, cells: list[Record], scratch: Path) -> Iterator[Found]:
    part, (recipe, language, seed) = resources.part, (cells[0][column] for column in ("recipe", "language", "seed"))
    settings, source_settings = part.settings_of(recipe), part.source_settings_of(recipe)
    tests = {cell["language"]: resources.corpus(part.test(cell["language"]), "trees") for cell in cells}
    model, source = resources.new_parser(settings, seed), resources.source(settings)
    model.load_state_dict(resources.source_tensors(source_settings, seed), strict=False)
    goes_on = settings.student_start == "source"
    if goes_on:  # on one sample for all recipes of a seed, so that they differ in nothing else
        size = min(settings.source_sentences, len(source.rows))
        source = replace(source, rows=random.Random(seed).sample(source.rows, size))

    target, test_tags, orders = None, None, {}
    hashes = {"source_sha256": source.record["sha256"], "target_sha256": ""}
    if settings.needs_target:
        kind = "text" if settings.has_teacher else "target trees"
        # Until a student has trained, the encoder that finds the teacher's arcs is the source parser's.
        is_still = reads_vectors(settings) or (
            reads_vectors(source_settings) and settings.rounds == 1 and not settings.silver_share
        )
        target = resources.rows(part.text(language), kind, vectors=is_still and settings.has_teacher)
        hashes["target_sha256"] = resources.corpus(part.text(language), kind).record["sha256"]
        if settings.silver_tags:
            text_tags, test_tags = silver_rows(resources, language, tags, seed=seed)
            target = [row | {"upos": tagged["upos"]} for row, tagged in zip(target, text_tags, strict=True)]
    if goes_on or target is not None:
        fitting = resources.fitting(source, settings, seed=seed, scratch=scratch)
        model, teacher = fitting.fit_student(model, target, partial(resources.new_parser, settings, seed))
    if recipe == "iwr-kd" and target is not None:
        sample = source.rows[:_PROFILE_SENTENCES]
        teachers = {"teacher": teacher}
        for kind in ("random", "heuristic") if language in FIGURE_5_LANGUAGES else ():
            teachers[f"{kind} teacher"] = teacher_of(target, [], replace(settings, teacher_arcs=kind), seed=seed + 1)
        rights = {name: one.right_probabilities(sample) for name, one in teachers.items()}
        rights |= {"student": student_right_probabilities(model, sample)}
        orders = {name: _shares(sample, found) for name, found in {"source": None, **rights}.items()}

    curves = {}
    if curve := resources.source_curve(source_settings, seed):
        points = {"steps": " ".join(curve), "dev_las": " ".join(f"{las:.2f}" for las in curve.values())}
        curves[CURVES] = [{"profile": part.name, "recipe": source_settings.recipe, "seed": seed} | points]

    for cell in cells:
        gold = tests[cell["language"]]
        rows = resources.rows(part.test(cell["language"]), "trees", vectors=reads_vectors(settings))
        if test_tags is not None:
            rows = [row | {"upos": tagged["upos"]} for row, tagged in zip(rows, test_tags, strict=True)]
        scores = _scores(gold.rows, [vars(tree) for tree in parse_rows(model, rows)])
        about = hashes | {"test_sha256": gold.record["sha256"], "precision": str(training_precision(settings))[6:]}
        place = {"profile": part.name, "predictor": "gold", "language": cell["language"], "seed": ""}
        words = (word for row in gold.rows for word in row["words"])
        order_rows = [place | {"left_shares": _shares(gold.rows), "mattr": richness(words).mattr}]
        order_rows += [place | {"predictor": name, "seed": seed, "left_shares": row} for name, row in orders.items()]
        yield curves | {ORDERS: order_rows, SCORES: [cell | scores | about]}


def _scores(gold: Sequence[Row], system: Sequence[Row]) -> Record:
    scores = attachment_scores(gold, system)
    counts = np.array(
        [(len(wanted["heads"]), _right(wanted, found)) for wanted, found in zip(gold, system, strict=True)]
    )
    blocks = np.array([block.sum(axis=0) for block in np.array_split(counts, min(BLOCKS, len(counts)))])
    record: Record = {"uas": scores["uas"], "las": scores["las"], "sentences": len(gold)}
    record |= {name: scores[name] for name in ("words", "uas_no_punct", "las_no_punct", "upos")}
    return record | {"block_words": " ".join(map(str, blocks[:, 0])), "block_right": " ".join(map(str, blocks[:, 1]))}


def _right(gold: Row, system: Row) -> int:
    arcs = (zip(row["heads"], map(universal, row["relations"]), strict=True) for row in (gold, system))
    return sum(wanted == found for wanted, found in zip(*arcs, strict=True))


def _shares(rows: Sequence[Row], rights: Sequence[Sequence[float]] | None = None) -> str:
    return " ".join(f"{share:.3f}" for share in left_shares(order_profile(rows, rights=rights)))
