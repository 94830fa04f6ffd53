"""Writes the docs' tables and the report from the files in `model_cards/results`: python benchmarks/tables.py"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from languages import PAPER_TREEBANKS, RESULTS, TEXT_ONLY, read_results
from speed_tables import speed_table, targets_table

from modeling_iwrkd.experiments.cross_lingual import paper
from modeling_iwrkd.experiments.cross_lingual.outcomes import Outcomes
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.experiments.report import sections, write_report

PAGES = [RESULTS.parent.parent / "README.md", *sorted((RESULTS.parent.parent / "docs").glob("*.md"))]
MODELS = ("iwrkd-en", "iwrkd-multi")
UNSEEN = ("ar", "hi", "he", "eu", "uk", "bg", "et", "it", "pl")

Rows = dict[str, dict[str, str]]


def by_language(model: str) -> Rows:
    return {row["language"]: row for row in read_results(f"{model}.csv")}


def average(rows: Rows, column: str, languages: Iterable[str]) -> float:
    return mean(float(rows[language][column]) for language in languages)


def accuracy() -> str:
    english, multi = map(by_language, MODELS)
    groups = {"**the paper's 31 languages**": [name.partition("_")[0] for name in PAPER_TREEBANKS]}
    groups[f"**never seen by either: {', '.join(UNSEEN)}**"] = list(UNSEEN)
    groups |= {row["treebank"] + " †" * int(row["seen"]): [language] for language, row in multi.items()}
    columns = [(english, "las"), (english, "own_las"), (multi, "las"), (multi, "own_las"), (multi, "own_upos")]
    header = ["", "`iwrkd-en`", "with own tags", "`iwrkd-multi`", "with own tags", "its UPOS"]
    return table(header, ([name, *(average(*column, group) for column in columns)] for name, group in groups.items()))


def confidence() -> str:
    lines = []
    for model in MODELS:
        for seen, name in (("1", "seen"), ("0", "unseen")):
            rows = [row for row in by_language(model).values() if row["seen"] == seen]
            words, sure, right = (sum(int(row[key]) for row in rows) for key in ("words", "sure", "sure_right"))
            lines.append([f"`{model}`", f"{len(rows)} {name}", 100 * sure / words, 100 * right / sure])
    return table(["model", "languages", "% of arcs above 0.9", "% of those that are right"], lines)


def adaptation() -> str:
    scores = {"`iwrkd-en`": {language: float(row["las"]) for language, row in by_language("iwrkd-en").items()}}
    for row in sorted(read_results("adaptation.csv"), key=lambda row: (int(row["trees"]), row["method"])):
        scores.setdefault(f"{row['method']}, {row['trees']} trees", {})[row["language"]] = float(row["las"])
    languages = list(scores["adapt, 0 trees"])
    groups = [languages, [language for language in languages if language not in TEXT_ONLY]]
    lines = [
        [name, *(found.get(language, "") for language in languages)]
        + [mean(found[language] for language in group) if set(group) <= set(found) else "" for group in groups]
        for name, found in scores.items()
    ]
    return table(["", *languages, "mean", "mean without hi"], lines)


def recipes() -> str:
    rows = read_results("recipes.csv")
    lines = []
    for recipe, source in (("iwr-kd", "direct"), ("guided", "shuffled")):
        for name, column in ((f"its source parser (`{source}`)", "source_parser_las"), (f"`{recipe}`", "las")):
            scores = [float(row[column]) for row in rows if row["recipe"] == recipe]
            lines.append([name, *scores, mean(scores)])
    lines = [lines[1], lines[0], lines[3], lines[2]]
    return table(["", *dict.fromkeys(row["language"] for row in rows), "mean"], lines)


def speed_run() -> dict[str, Any]:
    return json.loads((RESULTS / "speed.json").read_text(encoding="utf-8"))


def speed() -> str:
    return speed_table(speed_run())


def targets() -> str:
    return targets_table(speed_run())


def profile() -> str:
    return table(["", "% of the time"], ([row["part"], float(row["percent"])] for row in read_results("profile.csv")))


def quantisation() -> str:
    rows = {row["language"]: row for row in read_results("quantisation.csv")}
    changes = {code: float(row["int8_las"]) - float(row["fp32_las"]) for code, row in rows.items()}
    worst, best = min(changes, key=changes.__getitem__), max(changes, key=changes.__getitem__)
    words, changed, alone = (
        sum(int(r[key]) for r in rows.values()) for key in ("words", "changed_alone", "parsed_alone")
    )
    line = [len(rows), f"{words:,}", *(f"{average(rows, key, rows):.2f}" for key in ("fp32_las", "int8_las"))]
    line += [f"{changes[worst]:+.2f} ({worst}) to {changes[best]:+.2f} ({best})", f"{changed} of {alone}"]
    return table(
        ["languages", "words", "LAS, float32", "LAS, int8", "change by language", "trees changed alone"], [line]
    )


def headline() -> str:
    study, lines = Outcomes(RESULTS, "cpu"), []
    languages = study.languages("iwr-kd")
    for model, name in zip(MODELS, ("trained on English alone", "the default, trained on 22 languages"), strict=True):
        lines.append([f"`{model}`, {name}", "XLM-R", average(by_language(model), "las", languages)])
    recipes = {"guided": "our recipe", "iwr-kd": "the paper's recipe", "direct": "its baseline"}
    for recipe, name in recipes.items():
        score = mean(study.means(recipe, languages, study.seeds([recipe], languages)))
        lines.append([f"`{recipe}`, {name}, in our reproduction", "mBERT, frozen", score])
    lines.append(["The paper's own figure for IWR-KD", "mBERT, fine-tuned", paper.score("iwr-kd", languages, "las")])
    return table(["", "encoder", f"LAS, mean of {len(languages)} languages"], lines)


TABLES: dict[str, Callable[[], str]] = {
    make.__name__: make
    for make in (accuracy, confidence, adaptation, recipes, speed, targets, profile, quantisation, headline)
}


@cache
def reported() -> dict[str, str]:
    """The tables of `iwrkd report`, by name."""
    return {section.name: section.text for section in sections(RESULTS)}


def filled(page: Path) -> str:
    """The page, with each table between its two marks made anew."""

    def made(found: re.Match[str]) -> str:
        text = TABLES[found[1]]() if found[1] in TABLES else reported()[found[1]]
        return f"<!-- table {found[1]} -->\n\n{text}\n<!-- end -->"

    return re.sub(r"(?s)<!-- table ([\w-]+) -->\n.*?<!-- end -->", made, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page), encoding="utf-8")
    write_report(RESULTS, RESULTS / "report")
