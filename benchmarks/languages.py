"""The treebanks that the accuracy benchmarks use, and the ways they share to score a model and to store figures."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from filelock import FileLock

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import Tree
from modeling_iwrkd.evaluation.attachment import attachment_scores, running_words
from modeling_iwrkd.experiments.languages import LANGUAGES
from modeling_iwrkd.formats.outputs import whole_file
from modeling_iwrkd.runtime.base.cache import cache_folder
from modeling_iwrkd.training.corpus import Corpus, read_trees
from modeling_iwrkd.training.prediction import parse_rows
from modeling_iwrkd.training.sampling import Row
from modeling_iwrkd.training.vector_cache import VectorCache

RESULTS = Path(__file__).parent.parent / "model_cards" / "results"

PAPER_TREEBANKS = [language.test.partition(":")[0] for language in LANGUAGES.values()]

TREEBANKS = {name.partition("_")[0]: name for name in (*PAPER_TREEBANKS, "tr_penn", "eu_bdt")}

TWELVE = [TREEBANKS[code] for code in "en fr de es pt ru fi cs id ko zh ja".split()]
"""The trained languages that are scored from raw text."""

SUFFIXES = {"iwrkd-multi": "", "iwrkd-small": "-small"}
"""Of a model's result files."""


def dev_split(language: str) -> str:
    return LANGUAGES[language].text if language in LANGUAGES else f"{TREEBANKS[language]}:dev"


def test_split(model: Parser, language: str) -> Corpus:
    return encoded_trees(model, TREEBANKS[language])


def encoded_trees(model: Parser, selection: str) -> Corpus:
    """Gold trees, by default of the test split, with the int8 vectors that `iwrkd parse` would compute."""
    return read_trees(selection, wanted=["test"], morphology=True).encoded(VectorCache(model, precision=torch.int8))


def parsed(model: Parser, rows: Sequence[Row]) -> list[Tree]:
    """As one call of `parse` would, but from the rows' vectors."""
    return parse_rows(model, rows, document="one")


def read_results(name: str) -> list[dict[str, str]]:
    """The rows so far, so that a benchmark goes on where it stopped."""
    if not (RESULTS / name).exists():
        return []
    with (RESULTS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def add_result(name: str, row: Mapping[str, object]) -> None:
    """Prints a row and adds it to a result file, which several processes may be writing."""
    print(dict(row), flush=True)
    with FileLock(cache_folder("locks") / name):
        write_results(name, [*read_results(name), row])


def measured(gold: Sequence[Row], trees: Sequence[Tree]) -> dict[str, float]:
    """`upos`, `uas` and `las`; the number of `words`; and how many arcs are `sure`, at 0.9, and `sure_right`."""
    found = [vars(tree) for tree in trees]
    scores = attachment_scores(gold, found)
    confidences = [confidence for tree in trees for confidence in tree.confidences]
    triples = zip(running_words(gold), running_words(found), confidences, strict=True)
    sure = [(wanted.head, wanted.relation) == (own.head, own.relation) for wanted, own, odds in triples if odds >= 0.9]
    return {key: scores[key] for key in ("words", "upos", "uas", "las")} | {"sure": len(sure), "sure_right": sum(sure)}


def write_results(name: str, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: f"{v:.2f}" if isinstance(v, float) else str(v) for key, v in row.items()} for row in rows)
    with whole_file(RESULTS / name) as file:
        file.write(text.getvalue().encode())
