"""The five tasks, each fine-tuned with its positions kept and zeroed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean

from ...analysis.richness import line_tokens, richness
from ...evaluation.attachment import attachment_scores
from ...training.corpus import Corpus, relations_in
from ...training.fitting import Fitting
from ...training.initial import new_parser
from ...training.prediction import score_rows
from ...training.settings import Settings, settings_for
from ..grid import WORK, Choice, Job
from ..results import Record, Table, digest_of
from . import RATIOS, SCORES
from .classifiers import trained_classifier, trained_tagger
from .english_first import after_english
from .metrics import label_score, majority, tag_f1
from .setups import GRID, IMPLIED, LANGUAGES, TASKS, Setup, entries, setup_of
from .sources import TaskData
from .speedups import only_seen_subwords, stop_dropout
from .task_data import flores_lines, task_data

Found = Iterator[Mapping[Table, list[Record]]]
Scored = dict[str, tuple[float, float]]
"""For each metric, the score and its baseline."""


def jobs(choice: Choice) -> Iterator[Job]:
    """First the type-token ratios; then seed by seed, so that a grid that is cut short has whole tables."""
    choice.check(profile=GRID["profiles"] | GRID["parts"], languages=LANGUAGES, tasks=["ttr", *TASKS])
    found = []
    for task in (task for task in TASKS if task in (choice.tasks or TASKS)):
        for part, values in entries(choice, task):
            languages = [code for code in values["languages"].split() if code in (choice.languages or LANGUAGES)]
            found += [
                (seed, part, task, code, setup_of(values, code)) for seed in values["seeds"] for code in languages
            ]
    used = list(dict.fromkeys(code for *_, code, _ in found))
    if "ttr" in choice.tasks or (found and not choice.tasks and choice.profile != "smoke"):
        used = list(choice.languages or LANGUAGES)
    if used:
        yield Job("type-token ratios", RATIOS, [{"language": code} for code in used], {"text": "FLORES-200"}, _ratios)
    for seed, part, task, code, setup in sorted(found, key=lambda cell: cell[0]):
        for positions in ("kept", "zeroed"):
            cell = {"profile": part, "task": task, "language": code, "positions": positions, "seed": seed}
            cells = [cell | {"metric": metric} for metric in TASKS[task]]
            name = f"{part} {task} {code} {positions} seed {seed}"
            yield Job(name, SCORES, cells, asdict(setup), partial(_run, setup, choice.output / WORK), IMPLIED)


def parser_settings(setup: Setup, positions: str) -> Settings:
    """The paper's parser: biaffine scorers on the mean of each word's subwords. A BiLSTM would give positions back."""
    absent = ("projection_size", "tag_size", "tagger_size", "lstm_layers", "arc_size", "vector_dropout", "word_dropout")
    values: Record = dict.fromkeys(absent, 0) | {
        "encoder_training": "full", "pooled_layers": 1, "positions": positions, "dropout": 0.1, "weight_decay": 0,
        "learning_rate": setup.head_learning_rate or setup.learning_rate, "encoder_learning_rate": setup.learning_rate,
        "schedule": "linear" if setup.warmup_share else "constant", "mixed_precision": setup.mixed_precision,
    }  # fmt: skip
    values |= {
        key: getattr(setup, key) for key in ("encoder", "encoder_layers", "epochs", "batch_size", "relation_size")
    }
    return settings_for("direct", "cpu", values)


def _ratios(cells: list[Record], _scratch: Path) -> Found:
    for cell in cells:
        lines = flores_lines(cell["language"])
        found = richness(line_tokens(lines, language=cell["language"]))
        counts = {"types": found.types, "tokens": found.tokens, "ttr": f"{found.ttr:.4f}", "mattr": found.mattr}
        yield {RATIOS: [cell | counts | {"text_sha256": digest_of(lines)}]}


def _run(setup: Setup, work: Path, cells: list[Record], scratch: Path) -> Found:
    task, language, positions, seed = (cells[0][key] for key in ("task", "language", "positions", "seed"))
    data = task_data(task, language, from_hub=setup.from_hub).cut(setup.train_examples, setup.test_examples)
    if task == "parsing":
        data = data.of_lengths(setup.shortest, setup.longest) if setup.longest else data
        scored = _parsing(data, setup, positions=positions, seed=seed, scratch=scratch)
    elif task in ("pos", "ner"):
        tags = trained_tagger(data.train, setup, positions=positions, seed=seed, scratch=scratch)(data.test)
        gold, commonest = [row["tags"] for row in data.test], majority(t for row in data.train for t in row["tags"])
        scored = {"f1": (tag_f1(task, gold, tags), tag_f1(task, gold, [[commonest] * len(row) for row in gold]))}
    else:
        start = setup
        if task == "pawsx":
            start = after_english(setup, positions=positions, seed=seed, work=work, scratch=scratch)
        labels = trained_classifier(data.train, start, positions=positions, seed=seed, scratch=scratch)(data.test)
        gold = [row["label"] for row in data.test]
        guesses = [majority(gold)] * len(gold)
        scored = {"accuracy": (label_score("accuracy", gold, labels), label_score("accuracy", gold, guesses))}
    rows = [cell | dict(zip(("score", "baseline"), scored[cell["metric"]], strict=True)) for cell in cells]
    about = provenance(data, setup) | ({"mean_words": mean_words(data, setup)} if task == "parsing" else {})
    yield {SCORES: [row | about for row in rows]}


def mean_words(data: TaskData, setup: Setup) -> float:
    """The length of a scored sentence."""
    return fmean(fmean(len(row["words"]) for row in rows) for rows in _scored_groups(data, setup))


def _scored_groups(data: TaskData, setup: Setup) -> list[list[Record]]:
    """A score is the mean over these. With one for each length, languages do not differ in how common it is."""
    if not setup.longest:
        return [data.test]
    return [data.of_lengths(length, length).test for length in range(setup.shortest, setup.longest + 1)]


def provenance(data: TaskData, setup: Setup) -> Record:
    """The columns that say what a score was trained and measured on."""
    sizes = {"examples": len(data.test), "train_examples": len(data.train), "encoder": setup.encoder, "data": data.note}
    return sizes | {"train_sha256": digest_of(data.train), "test_sha256": digest_of(data.test)}


def _parsing(data: TaskData, setup: Setup, *, positions: str, seed: int, scratch: Path) -> Scored:
    """The baseline hangs each word on its neighbour, on the better side, by the commonest relation of such arcs."""
    source, settings = Corpus(data.train, {}), parser_settings(setup, positions)
    model = new_parser(settings, relations_in([source]), seed)
    if not setup.encoder_dropout:
        stop_dropout(model.encoder)
    windows = chain(*model.splitter.split([row["words"] for row in data.train]))
    with only_seen_subwords(model.encoder, chain([model.tokenizer.pad_token_id], *(ids for ids, _ in windows))):
        Fitting([source], [], settings, seed=seed, scratch=scratch, work=False, cache=None).fit_source(model)
    groups = _scored_groups(data, setup)
    scores = [score_rows(model, rows) for rows in groups]
    chains = [[_chain_scores(data.train, rows, step) for rows in groups] for step in (-1, 1)]
    return {
        metric: (fmean(s[metric] for s in scores), max(fmean(s[metric] for s in side) for side in chains))
        for metric in TASKS["parsing"]
    }


def _chain_scores(train: list[Record], test: list[Record], step: int) -> dict[str, float]:
    arcs = (arc for row in train for arc in enumerate(zip(row["heads"], row["relations"], strict=True), 1))
    relation = majority([name for word, (head, name) in arcs if head - word == step] or ["dep"])
    heads = [[(w + step) % (len(row["words"]) + 1) for w in range(1, len(row["words"]) + 1)] for row in test]
    trees = [{"heads": row, "relations": [relation if head else "root" for head in row]} for row in heads]
    return attachment_scores(test, trees)
