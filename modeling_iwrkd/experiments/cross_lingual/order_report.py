"""What the results say of word order: the paper's Table 3 and Figures 4 and 5, and what predicts a gain."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from statistics import fmean

import numpy as np
from scipy import stats

from ...analysis.plots import COLOURS, Figure, new_figure
from ...analysis.word_order import common_triples
from ..markdown import Section, correlation, p_value, table, with_spread
from . import FIGURE_5_LANGUAGES, paper
from .outcomes import Outcomes

_PREDICTORS = {
    "source": "English as it is",
    "random teacher": "random teacher",
    "heuristic teacher": "heuristic teacher",
    "teacher": "the paper's teacher",
    "student": "its student",
}


def order_sections(found: Outcomes) -> Iterator[Section]:
    name = found.profile
    if text := _table_3(found):
        yield Section(f"{name}-table-3", f"Table 3, case study ({name})", text)
    distances = {code: found.distance_from_english(code) for code in found.languages("iwr-kd", "direct")}
    known = {code: value for code, value in distances.items() if value is not None and found.distances("student", code)}
    if known:
        title = f"Figure 4, distance and transfer ({name})"
        yield Section(f"{name}-figure-4", title, _correlations(found, known), partial(_figure_4, found, known))
    if languages := [code for code in FIGURE_5_LANGUAGES if all(found.distances(p, code) for p in _PREDICTORS)]:
        rows = [
            [label, *(with_spread(found.distances(p, c), ".3f") for c in languages)] for p, label in _PREDICTORS.items()
        ]
        text = "The distance from each language's gold order of the order predicted for English arcs.\n\n"
        title, draw = f"Figure 5, teachers ({name})", partial(_figure_5, found, languages)
        yield Section(f"{name}-figure-5", title, text + table(["", *languages], rows), draw)
    if text := _predictors_of_gain(found):
        yield Section(f"{name}-gains", f"What predicts the gain from reordering ({name})", text)


def _table_3(found: Outcomes) -> str:
    rows = []
    for (code, triple), theirs in paper.CASES.items():
        shares = [found.shares(predictor, code) for predictor in ("source", "teacher", "student", "gold")]
        if all(shares):
            place = common_triples().index(triple)
            english, teacher, student, target = (fmean(seed[place] for seed in seeds) for seeds in shares)
            pairs = zip((english, student, target), theirs, strict=True)
            cells = [f"{ours:.2f} ({other:.2f})" for ours, other in pairs]
            arc = f"{triple.dependent} {triple.relation} of {triple.head}"
            rows.append([arc, code, cells[0], f"{teacher:.2f}", *cells[1:]])
    note = "The share of dependents before their head. The paper's figures are in brackets.\n\n"
    return note + table(["arc", "target", "in English", "teacher", "student", "in the target"], rows) if rows else ""


def _reductions(found: Outcomes, languages: list[str]) -> list[float]:
    """How much nearer to each language the student's order is than that of the same English sentences."""
    return [fmean(found.distances("source", code)) - fmean(found.distances("student", code)) for code in languages]


def _correlations(found: Outcomes, distances: dict[str, float]) -> str:
    targets = [code for code in distances if code != "en"]
    listed = [code for code in distances if code in paper.DISTANCES]
    pairs: dict[str, tuple[list[float], list[float], str | None]] = {
        "our distance from English, and the paper's": (
            [distances[code] for code in listed], [paper.DISTANCES[code] for code in listed], None,
        ),
        "distance, and the LAS of `iwr-kd`": (
            [distances[code] for code in targets], [found.score("iwr-kd", code) or 0.0 for code in targets],
            paper.CORRELATIONS["transfer"],
        ),
        "the student's reduction of distance, and its gain over `direct`": (
            _reductions(found, targets), [found.gain("iwr-kd", "direct", code) for code in targets],
            paper.CORRELATIONS["reduction"],
        ),
    }  # fmt: skip
    rows = [[name, len(x), *correlation("pearson", x, y), theirs] for name, (x, y, theirs) in pairs.items()]
    return table(["", "languages", "Pearson's r", "p", "paper"], rows)


def _figure_4(found: Outcomes, distances: dict[str, float]) -> Figure:
    languages = sorted(distances, key=distances.__getitem__)
    figure, (upper, lower) = new_figure(10, 6, rows=2)
    scores = [found.score("iwr-kd", code) or 0.0 for code in languages]
    gains = [found.gain("iwr-kd", "direct", code) for code in languages]
    panels = (
        (upper, [distances[code] for code in languages], "distance from English", scores, "LAS of iwr-kd"),
        (lower, _reductions(found, languages), "reduction of distance", gains, "LAS gained over direct"),
    )
    for axes, bars, bar_name, line, line_name in panels:
        axes.bar(languages, bars, color=COLOURS[0], alpha=0.6)
        axes.set_ylabel(f"{bar_name} (bars)", color=COLOURS[0])
        twin = axes.twinx()
        twin.plot(languages, line, "o-", color=COLOURS[1], markersize=4)
        twin.set_ylabel(f"{line_name} (line)", color=COLOURS[1])
        twin.spines["top"].set_visible(False)
        axes.margins(x=0.01)
    return figure


def _figure_5(found: Outcomes, languages: list[str]) -> Figure:
    figure, (axes,) = new_figure(8, 3.6)
    colours = (COLOURS[2], COLOURS[5], COLOURS[4], COLOURS[0], COLOURS[3])
    for number, (predictor, label) in enumerate(_PREDICTORS.items()):
        heights = [fmean(found.distances(predictor, code)) for code in languages]
        axes.bar(np.arange(len(languages)) + 0.16 * (number - 2), heights, 0.16, label=label, color=colours[number])
    axes.set_xticks(range(len(languages)), languages)
    axes.set_ylabel("distance from the language's order")
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=9)
    return figure


def _predictors_of_gain(found: Outcomes) -> str:
    """Spearman's correlation of each predictor with the gain: plain, and with the other predictor held fixed."""
    rows = []
    for recipe, control in (("shuffled", "direct"), ("guided", "direct"), ("guided", "shuffled")):
        languages = found.languages(recipe, control)
        points = [
            (found.gain(recipe, control, c), found.distance_from_english(c), found.richness(c)) for c in languages
        ]
        values = np.array([point for point in points if None not in point], dtype=float)
        if len(values) < 6:
            continue
        inverse = np.linalg.pinv(np.corrcoef(stats.rankdata(values, axis=0).T))
        for column, name in ((1, "distance from English"), (2, "moving-average TTR")):
            partial_rho = -inverse[0, column] / np.sqrt(inverse[0, 0] * inverse[column, column])
            statistic = partial_rho * np.sqrt((len(values) - 3) / max(1 - partial_rho**2, 1e-12))
            held = f"{partial_rho:+.3f}", p_value(2 * stats.t.sf(abs(statistic), len(values) - 3))
            plain = correlation("spearman", values[:, 0].tolist(), values[:, column].tolist())
            rows.append([f"`{recipe}` − `{control}`", name, len(values), *plain, *held])
    return (
        table(["gain", "predictor", "languages", "Spearman's ρ", "p", "ρ, the other held fixed", "p"], rows)
        if rows
        else ""
    )
