"""The table and the plot of `correcting.csv`."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from statistics import mean, stdev

from accuracy_tables import average, given
from languages import read_results
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from modeling_iwrkd.experiments.markdown import table

METHODS = {"suggest": "iwrkd suggest", "random": "random sentences"}


def seed_means() -> dict[str, dict[int, list[float]]]:
    """By method and by words corrected: each seed's mean LAS over the languages."""
    scores: defaultdict[tuple[str, int, str], list[float]] = defaultdict(list)
    for row in read_results("correcting.csv"):
        scores[row["method"], int(row["tree_words"]), row["seed"]].append(float(row["las"]))
    found: dict[str, dict[int, list[float]]] = {method: {} for method in METHODS}
    for (method, words, _), own in sorted(scores.items()):
        found[method].setdefault(words, []).append(mean(own))
    return found


def correcting() -> str:
    means = seed_means()
    rows = {METHODS[method]: list(by_words.values()) for method, by_words in means.items()}
    rows["difference"] = [[a - b for a, b in zip(*pair, strict=True)] for pair in zip(*rows.values(), strict=True)]
    lines = ([name, *(f"{mean(seeds):.1f} ± {stdev(seeds):.1f}" for seeds in cells)] for name, cells in rows.items())
    return table(["words corrected", *map(str, means["random"])], lines)


def draw_correcting(path: Path) -> None:
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes, start = figure.subplots(), average(given("list"), "las")
    for (method, by_words), marker in zip(seed_means().items(), "os", strict=True):
        scores, spread = [start, *map(mean, by_words.values())], [0, *map(stdev, by_words.values())]
        axes.errorbar([0, *by_words], scores, spread, marker=marker, capsize=3, label=METHODS[method])
    axes.set(xlabel="words of trees corrected", ylabel="LAS, mean of ten languages")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=130)
