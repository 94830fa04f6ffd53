"""The treebanks that the accuracy benchmarks use, and the ways they share to score a model and to store figures."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modeling_iwrkd.data.outputs import whole_file
from modeling_iwrkd.experiments.languages import LANGUAGES
from modeling_iwrkd.training.corpus import Corpus, read_trees
from modeling_iwrkd.training.settings import settings_for
from modeling_iwrkd.training.trainer import training_precision
from modeling_iwrkd.training.vector_cache import VectorCache

RESULTS = Path(__file__).parent.parent / "model_cards" / "results"

PAPER_TREEBANKS = [language.test.partition(":")[0] for language in LANGUAGES.values()]

TREEBANKS = {name.partition("_")[0]: name for name in (*PAPER_TREEBANKS, "tr_penn", "eu_bdt")}

TEXT_ONLY = ("ar", "hi")
"""These languages' target text comes from another treebank than their test split, and its trees are not used."""


def dev_split(language: str) -> str:
    return LANGUAGES[language].text if language in LANGUAGES else f"{TREEBANKS[language]}:dev"


def test_split(model: Any, language: str) -> Corpus:
    """A language's test trees with their word vectors, computed once for each encoder, in bfloat16 if it is fast."""
    cache = VectorCache(model, precision=training_precision(settings_for("direct", "cpu")))
    return read_trees(TREEBANKS[language], wanted=["test"]).encoded(cache)


def read_results(name: str) -> list[dict[str, str]]:
    """The rows so far, so that a benchmark goes on where it stopped."""
    if not (RESULTS / name).exists():
        return []
    with (RESULTS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_results(name: str, rows: Sequence[dict[str, Any]]) -> None:
    lines = [list(rows[0]), *([f"{v:.2f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    with whole_file(RESULTS / name) as file:
        file.write(text.getvalue().encode())
