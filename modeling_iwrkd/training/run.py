"""`iwrkd train`: a source parser and, for a recipe with a target, teacher and student."""

from __future__ import annotations

import json
import logging
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import broadcast_object_list

from ..formats.outputs import check_is_new, whole_file
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.labels import RELATIONS, universal
from ..runtime.checkpoint.privacy import settings_without_paths
from ..runtime.model.publishing import write_folder
from .baselines.silver_tags import cross_tagged
from .columns import companions_from, training_corpora, with_columns
from .corpus import Corpus, Selection, read_target, read_target_trees, relations_in
from .distillation.student import Distillation
from .fitting import Fitted, Fitting, vector_cache
from .guards import held_folder
from .initial import new_parser, with_ancestry
from .loop.budget import stage_record
from .prediction import calibrate, score_rows
from .settings import TABLE, Settings, settings_for
from .sources import read_sources
from .trainer import has_accelerator, process_state, training_precision
from .vector_cache import VectorCache

_WORK, _RUN = "unfinished", "run.json"

logger = logging.getLogger(__name__)


def train(
    *,
    train: Sequence[Selection],
    dev: Sequence[Selection] = (),
    output: str | os.PathLike[str],
    target: Selection | None = None,
    recipe: str | None = None,
    profile: str | None = None,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    licence: str | None = None,
) -> list[dict[str, Any]]:
    """Trains a parser into the folder `output`, and gives its scores on each of `dev`."""
    recipe = recipe or ("shuffled" if target is None else "guided")
    if has_accelerator():
        overrides = {**TABLE["on-gpu"].get(recipe, {}), **(overrides or {})}
    settings = settings_for(recipe, profile or ("paper" if has_accelerator() else "cpu"), overrides)
    if (before := _stored_run(Path(output, _RUN))) and resume and "morphology" not in before:
        settings = replace(settings, morphology=False, segmenter=False, guidelines=False)  # begun in format 1
    if settings.needs_target and target is None:
        raise IWRKDError(f"the recipe {recipe} learns a target language's word order; give its text with --target")
    reads_target = settings.needs_target or bool(settings.distil_from)
    if target is not None and not reads_target:
        logger.warning("the recipe %s uses no target text, so --target is not read", recipe)

    sources, glossed, devs = read_sources(train, dev, settings)
    distillation = Distillation(settings, overrides or ()) if settings.distil_from else None
    can_tag = bool((distillation.settings if distillation else settings).model["tagger_size"])
    read = read_target_trees if settings.reordering == "gold" else partial(read_target, can_tag=can_tag)
    targets = [read(target)] if target is not None and reads_target else []

    folder, state = Path(output), process_state()
    data = {"train": sources, "dev": devs, "target": targets, "glossed": glossed}
    run = settings_without_paths(asdict(settings)) | {"seed": seed, "processes": state.num_processes}
    run |= {f"{role} data": [corpus.digest() for corpus in corpora] for role, corpora in data.items()}
    with ExitStack() as held:
        if _claim(folder, run, held, resume=resume):
            logger.info("%s: this run has already finished", folder)
            return list(json.loads((folder / "config.json").read_text(encoding="utf-8"))["provenance"]["results"])

        if distillation:
            fitted = distillation.fitted([*sources, *glossed], devs, targets, seed=seed, work=folder / _WORK)
        else:
            settings = with_columns(settings, sources)
            drawn = training_corpora([*sources, *glossed], settings)
            fitted = fitted_parser(drawn, devs, targets, settings, seed=seed, work=folder / _WORK)
        model, devs = fitted.model, _with_final_vectors(fitted, settings)
        if not state.is_main_process:
            return []
        if not distillation:
            model.companions = companions_from(sources, settings, seed=seed)
        calibrate(model, [row for corpus in devs for row in corpus.rows])
        results = [result_of(corpus, score_rows(model, corpus.rows)) for corpus in devs]
        provenance = {
            "recipe": recipe,
            "profile": settings.profile,
            "seed": seed,
            "settings": {
                key: value for key, value in asdict(settings).items() if key not in ("recipe", "profile", "model")
            },
            "sources": _one_record_a_file([corpus.record for corpus in (*sources, *glossed)]),
            "targets": [corpus.record for corpus in targets],
            "results": results,
            "measured": model.trained_fingerprint(),
        }
        if settings.minutes:
            provenance["stages"] = [stage_record(fitted.state, batch_size=settings.batch_size)]
        model.config.provenance = with_ancestry(provenance, settings) | ({"licence": licence} if licence else {})
        write_folder(model, folder, teacher=fitted.teacher)
        shutil.rmtree(folder / _WORK, ignore_errors=True)
    return results


def result_of(corpus: Corpus, scores: Mapping[str, float]) -> dict[str, Any]:
    """One line of a card's results."""
    named = {key: corpus.record[key] for key in ("name", "language", "split", "sentences")}
    return named | {key: round(scores[key], 2) for key in ("uas", "las")}


def fitted_parser(
    sources: list[Corpus], devs: list[Corpus], targets: list[Corpus], settings: Settings, *, seed: int, work: Path
) -> Fitted:
    """A new parser that has gone through all the stages of its recipe."""
    relations = relations_in(sources)
    if settings.knows_languages and settings.shared_subtypes:
        relations = sorted(set(map(universal, relations)) & set(RELATIONS))
    fresh = partial(new_parser, settings, relations, seed)
    model = fresh()
    cache = vector_cache(model, settings)
    sources, devs, targets = ([corpus.encoded(cache) for corpus in group] for group in (sources, devs, targets))
    if targets and settings.silver_tags:
        encoded = (
            targets[0] if cache else targets[0].encoded(VectorCache(model, precision=training_precision(settings)))
        )
        targets = [targets[0].with_tags_of(cross_tagged(encoded.rows, seed=seed))]

    dev = [row for corpus in devs for row in corpus.rows]
    fitting = Fitting(sources, dev, settings, seed=seed, scratch=work, work=True, cache=cache)
    state = fitting.fit_source(model)
    model, teacher = fitting.fit_student(model, targets[0].rows, fresh) if targets else (model, None)
    return Fitted(model, teacher, devs, state)


def _with_final_vectors(fitted: Fitted, settings: Settings) -> list[Corpus]:
    """The dev sets, which are read twice more. With `int8_vectors`, every process encodes a part of them."""
    if not settings.int8_vectors or has_accelerator():
        return fitted.devs
    cache = VectorCache(fitted.model, precision=torch.int8, state=process_state())
    whole = Corpus([row for corpus in fitted.devs for row in corpus.rows], {"name": "the dev sets"})
    rows = iter(whole.encoded(cache).rows)
    return [replace(corpus, rows=list(islice(rows, len(corpus.rows)))) for corpus in fitted.devs]


def _one_record_a_file(records: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """A glossed copy needs no record of its own."""
    files = [(record["name"], record["split"] or record["words_sha256"]) for record in records]
    return [record for place, record in enumerate(records) if files[place] not in files[:place]]


def _claim(folder: Path, run: dict[str, Any], held: ExitStack, *, resume: bool) -> bool:
    """Locks `folder` until `held` ends, makes sure that it is new or this very run's, and tells if it finished."""
    state = process_state()
    outcome: list[Any] = [None]
    if state.is_main_process:
        try:
            held.enter_context(held_folder(folder))
            outcome = [_claimed_alone(folder, run, resume=resume)]
        except IWRKDError as error:
            outcome = [error]
    if isinstance(verdict := broadcast_object_list(outcome)[0], Exception):
        raise verdict
    return bool(verdict)


def _stored_run(record: Path) -> dict[str, Any] | None:
    """What an earlier run wrote to `record`. None if there is no such file, or if it is somebody else's."""
    try:
        stored = json.loads(record.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    is_ours = isinstance(stored, dict) and {"recipe", "model", "train data"} <= set(stored)
    return settings_without_paths(stored) if is_ours else None


def _claimed_alone(folder: Path, run: dict[str, Any], *, resume: bool) -> bool:
    record = folder / _RUN
    before = _stored_run(record)
    if before and not (folder / "config.json").exists() and not any(folder.glob(f"{_WORK}/*/checkpoint-*")):
        shutil.rmtree(folder / _WORK, ignore_errors=True)  # that run failed before it had learned anything
        record.unlink()
    elif before:
        if not resume:
            raise InputError(str(folder), None, "holds a run; add --resume to go on with it, or choose another folder")
        before, now = (values | values["model"] | {"model": None} for values in (before, run))
        if changed := [key for key in before if key in now and before[key] != now[key]]:
            cause = f"was started with another {changed[0]}; resume with the same arguments, or choose another folder"
            raise InputError(str(folder), None, cause)
        if (folder / "config.json").exists():
            shutil.rmtree(folder / _WORK, ignore_errors=True)
            return True
        return False
    check_is_new(folder)
    with whole_file(record) as file:
        file.write(json.dumps(run, indent=2).encode() + b"\n")
    return False
