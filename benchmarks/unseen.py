"""LAS on ten languages that the encoder never saw, by what the user gives.

The input is gold words. The list, the text and the trees come from a language's pool, and the score is on its test
file. `udpipe` is UDPipe 1 with its default settings, trained on the same trees and tagging for itself. `sure` counts
the arcs with a confidence of 0.9 or more, and `sure_right` those of them that are right.

Writes `model_cards/results/unseen.csv`, and goes on from what that file has. `iwrkd-small` gets three of the runs, in
`unseen-small.csv`.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from functools import partial

from languages import SUFFIXES, add_result, encoded_trees, measured, parsed, read_results
from peers.udpipe_baseline import udpipe_trees
from unseen_languages import adapted, random_trees, twin, unseen, word_list

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import Tree, load_parser
from modeling_iwrkd.training.prediction import untagged
from modeling_iwrkd.training.sampling import Row

TREE_WORDS = (600, 200, 2000, 5000)
SMALL_RUNS = (("nothing", 0), ("list", 0), ("list and text", 600))

Run = Callable[[], list[Tree]]


def runs(model: Parser, pool: Sequence[Row], test: Sequence[Row]) -> dict[tuple[str, int], Run]:
    """By what is given, and the words of trees."""
    listed, words = word_list(pool), untagged(test)

    def with_trees(size: int) -> list[Tree]:
        return parsed(adapted(model, pool, listed, random_trees(pool, size)), words)

    found: dict[tuple[str, int], Run] = {
        ("gold tags", 0): lambda: parsed(model, test),
        ("nothing", 0): lambda: parsed(model, words),
        ("list", 0): lambda: parsed(twin(model, listed), words),
        ("text", 0): lambda: parsed(adapted(model, pool), words),
        ("list and text", 0): partial(with_trees, 0),
    }
    for size in TREE_WORDS:
        found["list and text", size] = partial(with_trees, size)
        found["udpipe", size] = partial(udpipe_trees, random_trees(pool, size), test)
    return found


def main(name: str, codes: Sequence[str]) -> None:
    model, languages, results = load_parser(name), unseen(), f"unseen{SUFFIXES[name]}.csv"
    data = {code: [encoded_trees(model, languages[code][part]).rows for part in ("pool", "test")] for code in codes}
    jobs = {code: runs(model, *data[code]) for code in codes}
    for given, size in SMALL_RUNS if name == "iwrkd-small" else jobs[codes[0]]:
        done = {(row["language"], row["given"], row["tree_words"]) for row in read_results(results)}
        for code in (code for code in codes if (code, given, str(size)) not in done):
            scores = measured(data[code][1], jobs[code][given, size]())
            add_result(results, {"language": code, "given": given, "tree_words": size} | scores)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("codes", nargs="*")
    arguments.add_argument("--model", choices=SUFFIXES, default="iwrkd-multi")
    options = arguments.parse_args()
    main(options.model, options.codes or list(unseen()))
