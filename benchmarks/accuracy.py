"""Scores a bundled model on the test split of every language, with gold tags and with its own.

    python benchmarks/accuracy.py iwrkd-en

Writes `model_cards/results/NAME.csv`. `sure` counts the arcs with a confidence above 0.9, with gold tags, and
`sure_right` those of them whose head and relation are right.
"""

from __future__ import annotations

import sys
from typing import Any

from languages import TREEBANKS, test_split, write_results

from modeling_iwrkd import load_parser
from modeling_iwrkd.evaluation.attachment import attachment_scores, running_words
from modeling_iwrkd.training.prediction import parse_rows


def measure(model: Any, language: str) -> dict[str, Any]:
    gold = test_split(model, language).rows
    trees = [vars(tree) for tree in parse_rows(model, gold)]
    scores = attachment_scores(gold, trees)
    untagged = parse_rows(model, [row | {"upos": [None] * len(row["words"])} for row in gold])
    own = attachment_scores(gold, [vars(tree) for tree in untagged])
    confidences = [confidence for tree in trees for confidence in tree["confidences"]]
    pairs = zip(running_words(gold), running_words(trees), confidences, strict=True)
    sure = [wanted == found for wanted, found, confidence in pairs if confidence > 0.9]
    seen = any(source["language"] == language for source in model.config.provenance["sources"])
    return (
        {"language": language, "treebank": TREEBANKS[language], "seen": int(seen), "sentences": len(gold)}
        | {key: scores[key] for key in ("words", "uas", "las", "las_no_punct")}
        | {"own_upos": own["upos"], "own_las": own["las"], "sure": len(sure), "sure_right": sum(sure)}
    )


def main(name: str) -> None:
    model, rows = load_parser(name), []
    for language in TREEBANKS:
        rows.append(measure(model, language))
        print(rows[-1], flush=True)
    write_results(f"{name}.csv", rows)


if __name__ == "__main__":
    main(sys.argv[1])
