"""`iwrkd adapt`: a trained parser learns one language's word order from its text, and from a few trees if given."""

from __future__ import annotations

import logging
import math
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.outputs import check_is_new
from ..inference.bundled import load_model
from ..model.errors import InputError, IWRKDError
from ..model.modeling_teacher import PosOrderTeacher
from ..model.publishing import write_folder
from .corpus import Corpus, Selection, check_has_arcs, read_target, read_trees, relations_in
from .initial import merged_records
from .reordering.findings import Finding, findings, findings_table
from .reordering.student import next_lesson
from .sampling import Pool
from .settings import TABLE, Settings, settings_for
from .sources import source_sample
from .trainer import Stage, process_state, run_stage, training_precision
from .vector_cache import VectorCache

LEAST_SENTENCES, ADVISED_SENTENCES, ADVISED_TREES = 20, 200, 10

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Adaptation:
    """What `adapt` made. Printing it shows the table of `findings`."""

    model: Any
    teacher: PosOrderTeacher
    findings: list[Finding]
    new_relations: list[str]

    def __str__(self) -> str:
        added = f"\nNew relations: {', '.join(self.new_relations)}" if self.new_relations else ""
        return findings_table(self.findings) + added


def adapt(
    target: Selection,
    output: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] | None = None,
    gold: Selection | None = None,
    source: Selection | Sequence[Selection] | None = None,
    format: str = "auto",
    language: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> Adaptation:
    """Adapts a parser to the word order of `target`, and writes it, with teacher and card, to the new folder `output`.

    Args:
        target: Text of the language: CoNLL-U with or without tags, tokens or raw text. Its trees are never read.
        model: The parser to start from: a bundled name, a folder or a Hub id. It is left as it is.
        gold: Trees of the language. `_` as a head or a relation means unknown.
        source: Treebanks to reorder. By default, those that the model was trained on.
        format: Of `target`: `auto`, `conllu`, `tokens` or `text`.
        language: The target's code, for splitting raw text and for the card.
        settings: Overrides, as `--set` takes them.
    """
    check_is_new(Path(output))
    parser = load_model(model).to(process_state().device)
    config = parser.config
    chosen = _settings(config.provenance, settings or {}, has_gold=gold is not None)
    text = read_target(target, can_tag=bool(config.tagger_size), format=format, language=language)
    trees = [] if gold is None else [_gold_trees(gold)]
    _check_size(text, target)
    seen = {record["language"] for record in config.provenance.get("sources", [])}
    if gold is None and text.record["language"] in seen - {None}:
        logger.warning(
            "the model has learned from trees of %s, so text alone will hardly help it", text.record["language"]
        )
    sources = source_sample(source, config.provenance, sentences=chosen.source_sentences)
    sources = [c if set(relations_in([c])) <= set(config.relations) else c.without_subtypes() for c in sources]
    new_relations = parser.add_relations(relations_in([*sources, *trees]))

    # The encoder stays as it is, however it was trained, so its vectors are computed once.
    cache = VectorCache(parser, precision=training_precision(chosen), state=process_state())
    encoded = [corpus.encoded(cache) for corpus in sources]
    gold_rows = [row for corpus in trees for row in corpus.encoded(cache).rows]
    annotated = {tuple(row["words"]) for row in gold_rows}
    target_rows = [row for row in text.encoded(cache).rows if tuple(row["words"]) not in annotated]
    held = [w for part in (parser.encoder, parser.low_rank) for w in part.parameters() if w.requires_grad]
    if parser.network.order is not None:
        held += parser.network.order.parameters()
    for weight in held:
        weight.requires_grad_(False)
    with tempfile.TemporaryDirectory() as scratch:
        if gold_rows and chosen.gold_steps:  # first, so that the parser's own trees follow their conventions
            stage = Stage("gold trees", [Pool(gold_rows)], chosen.gold_steps, chosen.student_learning_rate)
            run_stage(parser, stage, chosen, seed=seed, scratch=Path(scratch))
        for number in range(1, chosen.rounds + 1):
            lesson = next_lesson(parser, encoded, target_rows, gold_rows, chosen, seed=seed + number)
            steps = math.ceil(chosen.student_steps / chosen.rounds)
            stage = Stage(f"round {number} of {chosen.rounds}", lesson.pools, steps, chosen.student_learning_rate)
            run_stage(parser, stage, chosen, seed=seed + number, scratch=Path(scratch))
    for weight in held:
        weight.requires_grad_(True)

    learned = findings(lesson.teacher, lesson.parsed, [row for corpus in sources for row in corpus.rows])
    before = config.provenance
    config.provenance = before | {
        "adapted_from": before.get("name") or Path(parser.name_or_path).name,
        "name": None,
        "sources": merged_records(before.get("sources", []), [corpus.record for corpus in sources]),
        "targets": [*before.get("targets", []), text.record],
        "gold": [*before.get("gold", []), *(corpus.record for corpus in trees)],
        "results": [],
        "notes": [f"## Word order that it learned\n\n```\n{findings_table(learned)}\n```"],
    }
    if process_state().is_main_process:
        write_folder(parser, output, teacher=lesson.teacher)
    return Adaptation(parser, lesson.teacher, learned, new_relations)


def _settings(provenance: Mapping[str, Any], overrides: Mapping[str, Any], *, has_gold: bool) -> Settings:
    if provenance.get("profile") == "smoke":
        chosen = settings_for("guided", "smoke", overrides)
    else:
        chosen = settings_for(
            "guided", "cpu", TABLE["adapt"] | (TABLE["adapt-gold"] if has_gold else {}) | dict(overrides)
        )
    if has_gold and chosen.silver_share + chosen.gold_share > 1:
        raise IWRKDError(
            f"silver_share ({chosen.silver_share}) and gold_share ({chosen.gold_share}) add up to more than 1"
        )
    if fixed := [key for key in overrides if key not in TABLE["adaptable"]]:
        raise IWRKDError(f"adapt cannot change {fixed[0]}; it takes {', '.join(TABLE['adaptable'])}")
    return chosen


def _check_size(text: Corpus, selection: Selection) -> None:
    size = sum(len(row["words"]) > 1 for row in text.rows)
    if size < LEAST_SENTENCES:
        cause = f"{size} sentences of two words or more are too few to learn a word order from"
        raise InputError(str(selection), None, f"{cause}; give at least {LEAST_SENTENCES}, and better a few hundred")
    if size < ADVISED_SENTENCES:
        logger.warning("%s: only %d sentences; a few hundred give a surer word order", selection, size)


def _gold_trees(selection: Selection) -> Corpus:
    corpus = read_trees(selection, wanted=("train", "dev"), partial=True)
    check_has_arcs(corpus, selection)
    rows = [row for row in corpus.rows if any(head is not None for head in row["heads"])]
    if len(rows) < len(corpus.rows):
        logger.warning(
            "%s: %d sentences have no head at all, and teach nothing", selection, len(corpus.rows) - len(rows)
        )
    if len(rows) < ADVISED_TREES:
        logger.warning("%s: only %d trees; %d or more are advised", selection, len(rows), ADVISED_TREES)
    return Corpus(rows, corpus.record | {"sentences": len(rows)})
