"""Scores a bundled model on the test split of every language, from gold words, with gold tags and with its own.

    python benchmarks/accuracy.py iwrkd-multi

Writes `model_cards/results/NAME.csv`, and goes on from what that file has. `seen` says whether the model's own record
has trees of the language. `sure` counts the arcs with a confidence of 0.9 or more, with gold tags, and `sure_right`
those of them that are right.
"""

from __future__ import annotations

import sys

from languages import TREEBANKS, add_result, measured, parsed, read_results, test_split

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import load_parser
from modeling_iwrkd.training.prediction import untagged


def measure(model: Parser, language: str) -> dict[str, object]:
    gold = test_split(model, language).rows
    tagged, own = (measured(gold, parsed(model, rows)) for rows in (gold, untagged(gold)))
    seen = any(source["language"] == language for source in model.config.provenance["sources"])
    return (
        {"language": language, "treebank": TREEBANKS[language], "seen": int(seen), "sentences": len(gold)}
        | {key: tagged[key] for key in ("words", "uas", "las", "sure", "sure_right")}
        | {"own_upos": own["upos"], "own_las": own["las"]}
    )


def main(name: str) -> None:
    model = load_parser(name)
    model.config.heads = [head for head in model.config.heads if head not in ("features", "lemmas")]  # not scored here
    for language in TREEBANKS:
        if language not in {row["language"] for row in read_results(f"{name}.csv")}:
            add_result(f"{name}.csv", measure(model, language))


if __name__ == "__main__":
    main(sys.argv[1])
