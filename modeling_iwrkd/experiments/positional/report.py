"""The tables and figures of the paper on positional encodings. Figures marked as the paper's are Ghosh et al.'s."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ...analysis.plots import COLOURS, Figure, new_figure
from ..markdown import Section, correlation, table, with_spread
from ..results import Record
from . import GLUE, PERMUTATIONS, RATIOS, SCORES
from .setups import LANGUAGES

# For each task and metric: its name, the paper's figure for it, and the paper's correlation.
_PAPER = {
    ("ner", "f1"): ("NER, F1", 2, -0.742),
    ("pos", "f1"): ("POS, F1", 3, -0.693),
    ("parsing", "uas"): ("Parsing, UAS", 4, -0.882),
    ("parsing", "las"): ("Parsing, LAS", 7, -0.873),
    ("xnli", "accuracy"): ("XNLI, accuracy", 5, -0.773),
    ("pawsx", "accuracy"): ("PAWS-X, accuracy", 6, -0.486),
}
# Unigram, bigram, trigram and no permutation; no positions; relative decrease.
_PAPER_GLUE = {
    "cola": (4.4, 12.3, 16.8, 59.1, 23.8, 59.7),
    "sst2": (81.6, 86.0, 85.1, 91.8, 86.5, 5.8),
    "mrpc": (83.5, 84.2, 85.4, 89.8, 84.6, 5.8),
    "qqp": (75.6, 79.1, 80.8, 87.1, 85.8, 1.5),
    "stsb": (85.2, 87.1, 86.6, 89.0, 86.6, 2.7),
    "mnli": (68.3, 74.8, 76.5, 83.6, 79.7, 4.7),
    "mnli-mm": (68.7, 74.4, 76.6, 84.0, 79.8, 5.0),
    "qnli": (81.3, 85.0, 86.5, 91.0, 87.2, 4.2),
    "rte": (58.1, 61.5, 61.8, 64.5, 62.8, 2.6),
}
_NO_CONCLUSION = "no conclusion"
_CONSTANT = (
    "\nEvery model without positions scores what one answer to all pairs would. So a decrease shows how well the model "
    "with positions has learned, and not how much the language needs them, and no trend is given.\n"
)


class Pair(NamedTuple):
    """The scores with and without positions, for the seeds that have both.

    Attributes:
        decrease: (m − n) / m in percent. None unless m, with positions, is two standard errors above the baseline.
    """

    kept: list[float]
    zeroed: list[float]
    baseline: float
    decrease: float | None


def paired(rows: Sequence[Record]) -> Pair | None:
    kept, zeroed = ({r["seed"]: float(r["score"]) for r in rows if r["positions"] == p} for p in ("kept", "zeroed"))
    if not (seeds := sorted(set(kept) & set(zeroed))):
        return None
    with_positions, without = [kept[seed] for seed in seeds], [zeroed[seed] for seed in seeds]
    baseline, mean = float(rows[0]["baseline"]), fmean(with_positions)
    error = (100 if rows[0]["metric"] in ("matthews", "spearman") else 50) / math.sqrt(float(rows[0]["examples"]))
    clears = mean > baseline + 2 * error
    return Pair(with_positions, without, baseline, 100 * (mean - fmean(without)) / mean if clears else None)


def sections(folder: Path) -> Iterator[Section]:
    counts = {row["language"]: row for row in RATIOS.read(folder) if row["language"] in LANGUAGES}
    ratios = {code: float(row["ttr"]) for code, row in counts.items()}
    if ratios:
        rows = [
            [code, row["types"], row["tokens"], f"{ratios[code]:.3f}", f"{LANGUAGES[code].paper_ttr:.3f}"]
            for code, row in sorted(counts.items(), key=lambda item: ratios[item[0]])
        ]
        yield Section("ttr-table-3", "Table 3, type-token ratios", table(["", "types", "tokens", "TTR", "paper"], rows))
    for (profile,), own in _grouped(SCORES.read(folder), "profile").items():
        yield from _task_sections(profile, own, ratios)
    for (profile,), own in _grouped(GLUE.read(folder), "profile").items():
        yield Section(f"{profile}-glue-table-5", f"Table 5, GLUE ({profile})", _table_5(own))


def _grouped(rows: Sequence[Record], *columns: str) -> dict[tuple[str, ...], list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def _task_sections(profile: str, rows: Sequence[Record], ratios: dict[str, float]) -> Iterator[Section]:
    groups, summary, details = _grouped(rows, "task", "metric"), [], []
    for key, (name, number, theirs) in _PAPER.items():
        found = {code: paired(own) for (code,), own in _grouped(groups.get(key, []), "language").items()}
        pairs = {code: pair for code in sorted(found, key=lambda c: ratios.get(c, 1)) if (pair := found[code])}
        if not pairs:
            continue
        points = {c: (ratios[c], p.decrease) for c, p in pairs.items() if p.decrease is not None and c in ratios}
        rho, p = correlation("spearman", [x for x, _ in points.values()], [y for _, y in points.values()])
        is_constant = key[0] == "pawsx" and bool(points) and all(_is_constant(pairs[code]) for code in points)
        rho, p = ("", "") if is_constant else (rho, p)
        seeds = "–".join(map(str, sorted({len(pair.kept) for pair in pairs.values()})))
        summary.append([name, f"{len(points)} of {len(pairs)}", seeds, rho or _NO_CONCLUSION, p, f"{theirs:+.3f}"])
        lines = [
            [
                code,
                f"{ratios[code]:.3f}" if code in ratios else None,
                pair.baseline,
                with_spread(pair.kept),
                with_spread(pair.zeroed),
                _NO_CONCLUSION if pair.decrease is None else pair.decrease,
            ]
            for code, pair in pairs.items()
        ]
        text = table(["", "TTR", "baseline", "kept", "zeroed", "decrease, %"], lines)
        text += _lengths(groups[key], ratios) + _CONSTANT * is_constant
        text += (
            "\nData, as training and scored split: "
            + "; ".join(sorted({r.get("data", "") for r in groups[key]}))
            + ".\n"
        )
        draw = partial(_figure, name, points) if points and not is_constant else None
        details.append(
            Section(f"{profile}-positions-figure-{number}", f"Figure {number}, {name} ({profile})", text, draw)
        )
    if summary:
        header = ["", "languages that clear the baseline", "seeds", "Spearman's ρ", "p", "paper"]
        title = f"Table 1, type-token ratio against relative decrease ({profile})"
        yield Section(f"{profile}-positions-table-1", title, table(header, summary))
        yield from sorted(details)


def _is_constant(pair: Pair) -> bool:
    """Whether, in a task of two labels, each accuracy without positions is the share of one label."""
    return all(min(abs(score - pair.baseline), abs(score + pair.baseline - 100)) < 0.005 for score in pair.zeroed)


def _lengths(rows: Sequence[Record], ratios: dict[str, float]) -> str:
    """Sentence length, which may pass for morphology where the two go together."""
    lengths = {r["language"]: float(r["mean_words"]) for r in rows if r.get("mean_words") and r["language"] in ratios}
    if len(set(lengths.values())) < 2:
        return ""
    codes = sorted(lengths, key=ratios.__getitem__)
    rho, _ = correlation("spearman", [ratios[code] for code in codes], [lengths[code] for code in codes])
    listed = ", ".join(f"{code} {lengths[code]:.0f}" for code in codes)
    return f"\nWords in a scored sentence: {listed}." + f" Their Spearman's ρ with the TTR is {rho}." * bool(rho) + "\n"


def _figure(name: str, points: dict[str, tuple[float, float]]) -> Figure:
    figure, (axes,) = new_figure(6, 3.8)
    axes.scatter(*zip(*points.values(), strict=True), color=COLOURS[0])
    for number, (code, point) in enumerate(points.items()):
        axes.annotate(code, point, xytext=(4 if number % 2 else -14, 3), textcoords="offset points")
    axes.set(title=name, xlabel="type-token ratio", ylabel="relative decrease without positions, %")
    axes.margins(0.12)
    return figure


def _table_5(rows: Sequence[Record]) -> str:
    groups, lines = _grouped(rows, "task"), []
    for task, theirs in _PAPER_GLUE.items():
        if not (own := groups.get((task,))):
            continue
        columns = _grouped(own, "positions", "permutation")
        keys = [*(("kept", name) for name in PERMUTATIONS), ("zeroed", "none")]
        ours = [with_spread([float(row["score"]) for row in columns[key]]) if key in columns else "" for key in keys]
        pair = paired([row for row in own if row["permutation"] == "none"])
        ours.append("" if pair is None else _NO_CONCLUSION if pair.decrease is None else f"{pair.decrease:.1f}")
        cells = [f"{cell} ({figure})".strip() for cell, figure in zip(ours, theirs, strict=True)]
        lines.append([task, own[0]["metric"], float(own[0]["baseline"]), *cells])
    header = ["", "metric", "baseline", "unigram", "bigram", "trigram", "not permuted", "zeroed", "decrease, %"]
    data = "; ".join(sorted({row.get("data", "") for row in rows}))
    return (
        f"The paper's figures are in brackets.\n\n{table(header, lines)}\nData, as training and scored split: {data}.\n"
    )
