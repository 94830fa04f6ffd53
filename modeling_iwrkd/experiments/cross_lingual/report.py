"""The IWR-KD paper's tables of scores, with its own figures beside ours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ...analysis.plots import Figure, new_figure
from ..markdown import Section, table, with_spread
from ..results import Record
from . import CURVES, FIGURE_5_LANGUAGES, SCORES, paper
from .order_report import order_sections
from .outcomes import Outcomes

_CONTROL = "no-order-loss"
_WEIGHTED = ("iwr-kd", "iwr-kd-0.1", "iwr-kd-1")
_COLUMNS = ("self-attention", "direct", "frozen-pe", "subtree-ewr", "wol", _CONTROL, *_WEIGHTED, "shuffled", "guided")
_CONTRASTS = (
    ("iwr-kd", "direct"), ("iwr-kd", "wol"), ("iwr-kd", "subtree-ewr"), ("wol", "direct"), ("frozen-pe", "direct"),
    ("subtree-ewr", "direct"), ("self-attention", "direct"), ("pseudo-labels", "iwr-kd"), ("silver-tags", "iwr-kd"),
    ("silver-tags", "direct"), ("shuffled", "direct"), ("guided", "shuffled"), ("guided", "iwr-kd"),
    (_CONTROL, "direct"),
)  # fmt: skip
_FROZEN_TWINS = {"paper": "paper-frozen"}
"""Profiles that differ only in whether the encoder trains."""


def sections(folder: Path) -> Iterator[Section]:
    profiles = {name: Outcomes(folder, name) for name in dict.fromkeys(row["profile"] for row in SCORES.read(folder))}
    for name, found in profiles.items():
        for metric in ("las", "uas"):
            title = f"Table 1, {metric.upper()} ({name})"
            yield Section(f"{name}-table-1-{metric}", title, _table_1(found, metric))
        if text := _differences(found):
            yield Section(f"{name}-differences", f"Differences in LAS ({name})", text)
        if text := _order_loss(found):
            yield Section(f"{name}-order-loss", f"The order loss against its control, in LAS ({name})", text)
        if text := _table_2(found, profiles.get(_FROZEN_TWINS.get(name, ""))):
            yield Section(f"{name}-table-2", f"Table 2, ablations ({name})", text)
        if curves := [row for row in CURVES.read(folder) if row["profile"] == name]:
            title = f"The source parser on English dev ({name})"
            yield Section(f"{name}-dev", title, _dev_table(curves), partial(_dev_figure, curves))
        yield from order_sections(found)


def _table_1(found: Outcomes, metric: str) -> str:
    recipes = [recipe for recipe in _COLUMNS if recipe in found.recipes]
    languages = [code for code in found.languages() if any(code in found.languages(recipe) for recipe in recipes)]
    has_distances = found.distance_from_english("en") is not None

    def beside(ours: str, theirs: float | None, style: str = ".1f") -> str:
        return ours if theirs is None else f"{ours} ({theirs:{style}})"

    def cell(recipe: str, group: list[str], *, spread: bool) -> str | None:
        seeds = found.seeds([recipe], group) if set(group) <= set(found.languages(recipe)) else []
        if not seeds:
            return None
        means = found.means(recipe, group, seeds, metric)
        return beside(with_spread(means if spread else [sum(means) / len(means)]), paper.score(recipe, group, metric))

    rows: list[list[object]] = []
    for code in languages:
        distance = found.distance_from_english(code)
        shown = None if distance is None else beside(f"{distance:.2f}", paper.DISTANCES.get(code), ".2f")
        rows.append([code, *[shown] * has_distances, *(cell(recipe, [code], spread=False) for recipe in recipes)])
    groups = {f"**mean of {len(languages)}**": languages}
    if set(FIGURE_5_LANGUAGES) < set(languages):
        groups[f"**mean of {', '.join(FIGURE_5_LANGUAGES)}**"] = list(FIGURE_5_LANGUAGES)
    for name, group in groups.items():
        rows.append([name, *[None] * has_distances, *(cell(recipe, group, spread=True) for recipe in recipes)])
    note = "The paper's figures are in brackets, and ± is the standard deviation over seeds.\n\n"
    return note + table(["", *["distance"] * has_distances, *(f"`{recipe}`" for recipe in recipes)], rows)


def _differences(found: Outcomes) -> str:
    rows = []
    for recipe, control in _CONTRASTS:
        if (difference := found.difference(recipe, control)) is None:
            continue
        languages, by_seed, (low, high) = difference
        first, second = (paper.score(name, languages, "las") for name in (recipe, control))
        wins = sum(found.gain(recipe, control, code) > 0 for code in languages)
        rows.append([
            f"`{recipe}` − `{control}`", with_spread(by_seed, "+.2f"), f"{low:+.2f} to {high:+.2f}",
            f"{wins} of {len(languages)}", len(by_seed),
            None if first is None or second is None else f"{first - second:+.1f}",
        ])  # fmt: skip
    header = ["", "LAS ± over seeds", "95% interval", "ahead in languages", "seeds", "paper, same languages"]
    return table(header, rows) if rows else ""


def _order_loss(found: Outcomes) -> str:
    rows = []
    for recipe in _WEIGHTED:
        if (difference := found.difference(recipe, _CONTROL)) is not None:
            languages, by_seed, _ = difference
            bounds = [
                pair and "{:+.2f} to {:+.2f}".format(*pair) for pair in (difference.seed_interval, difference.interval)
            ]
            rows.append(
                [f"`{recipe}` − `{_CONTROL}`", with_spread(by_seed, "+.2f"), *bounds, len(languages), len(by_seed)]
            )
    header = ["", "LAS ± over seeds", "95% interval over seeds", "95% interval over sentences", "languages", "seeds"]
    return table(header, rows) if rows else ""


def _table_2(found: Outcomes, frozen: Outcomes | None) -> str:
    recipes = [recipe for recipe in ("iwr-kd", "pseudo-labels", "silver-tags") if recipe in found.recipes]
    lines = [(f"`{recipe}`", found, recipe, paper.ABLATIONS[recipe]) for recipe in recipes]
    languages = found.languages(*recipes)
    if frozen is not None:
        lines.append(("`iwr-kd`, frozen encoder", frozen, "iwr-kd", paper.ABLATIONS["frozen"]))
        languages = [code for code in languages if code in frozen.languages("iwr-kd")]
    seeds = sorted(set.intersection(*(set(one.seeds([r], languages)) for _, one, r, _ in lines))) if lines else []
    if len(lines) < 2 or not seeds:
        return ""
    rows = [
        [name, *(with_spread(one.means(recipe, languages, seeds, metric)) for metric in ("uas", "las")), theirs]
        for name, one, recipe, theirs in lines
    ]
    note = f"Ours are means over {', '.join(languages)}, with {len(seeds)} seed(s).\n\n"
    return note + table(["", "UAS", "LAS", "paper, UAS/LAS over 31 languages"], rows)


def _curve(row: Record) -> dict[int, float]:
    return dict(zip(map(int, row["steps"].split()), map(float, row["dev_las"].split()), strict=False))


def _dev_table(rows: Sequence[Record]) -> str:
    lines = []
    for row in rows:
        curve = _curve(row)
        steps = min(curve), max(curve, key=curve.__getitem__), max(curve)
        lines.append([f"`{row['recipe']}`", row["seed"], len(curve), *(f"{curve[s]:.1f} (step {s:,})" for s in steps)])
    return table(["", "seed", "times scored", "first LAS", "best LAS", "last LAS"], lines)


def _dev_figure(rows: Sequence[Record]) -> Figure:
    figure, (axes,) = new_figure(6, 3.8)
    for row in rows:
        axes.plot(*zip(*_curve(row).items(), strict=True), marker=".", label=f"{row['recipe']}, seed {row['seed']}")
    axes.set(xlabel="training step", ylabel="LAS on English dev")
    axes.legend()
    return figure
