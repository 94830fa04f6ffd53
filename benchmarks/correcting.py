"""The round of correcting, with each pool's gold trees as the corrections: python benchmarks/correcting.py [CODE ...]

The user has the 200-word list. They correct the sentences that `suggest` chooses, or random ones, 300 words at a time,
and adapt after each lot. The score is LAS on the test file, from gold words. To keep it short, `adapt` runs without
self-training and holds out no trees. Writes `model_cards/results/correcting.csv`, and goes on from what that file has.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, stdev

from accuracy_tables import average, given
from languages import add_result, encoded_trees, measured, read_results
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from unseen_languages import adapted, random_trees, twin, unseen, word_list

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import load_parser
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.inference.suggestions import most_instructive
from modeling_iwrkd.training.prediction import parse_rows, untagged
from modeling_iwrkd.training.sampling import Row

SEEDS, WORDS = (0, 1, 2), (300, 600)
METHODS = {"suggest": "iwrkd suggest", "random": "random sentences"}


def rounds(model: Parser, pool: Sequence[Row], method: str, seed: int) -> Iterator[tuple[int, Parser]]:
    """The model after each of `WORDS`."""
    listed = word_list(pool)
    current, done, left = twin(model, listed), list[Row](), list(pool)
    for words in WORDS:
        if method == "random":
            done = random_trees(pool, words, seed)
        else:
            wanted, known = words - sum(len(row["words"]) for row in done), parse_rows(current, done, keep_arcs=True)
            chosen = most_instructive(parse_rows(current, untagged(left)), known, words=wanted, seed=seed)
            done += [left[place] for place in chosen]
            left = [row for place, row in enumerate(left) if place not in chosen]
        current = adapted(model, [], listed, done, seed=seed, settings={"held_out_share": 0})
        yield words, current


def main(codes: Sequence[str]) -> None:
    model, languages = load_parser(), unseen()
    for seed, code, method in ((s, c, m) for s in SEEDS for c in codes for m in ("random", "suggest")):
        key = {"language": code, "method": method, "seed": str(seed)}
        done = {int(row["tree_words"]) for row in read_results("correcting.csv") if key.items() <= row.items()}
        if not done >= set(WORDS):
            pool, test = (encoded_trees(model, languages[code][part]).rows for part in ("pool", "test"))
            for words, current in rounds(model, pool, method, seed):
                if words not in done:
                    las = measured(test, parse_rows(current, untagged(test)))["las"]
                    add_result("correcting.csv", key | {"tree_words": words, "las": las})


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


if __name__ == "__main__":
    main(sys.argv[1:] or list(unseen()))
