"""What int8 costs the default model in LAS, in each of the 31 languages. Writes `quantisation.csv`, and resumes."""

from __future__ import annotations

import argparse

from languages import read_results, write_results

from modeling_iwrkd import load_parser
from modeling_iwrkd.evaluation.attachment import attachment_scores
from modeling_iwrkd.experiments.languages import LANGUAGES
from modeling_iwrkd.training.corpus import read_trees

RESULTS = "quantisation.csv"
ALONE = 20
"""So many sentences of each language are parsed again, one at a time."""


def main(sentences: int | None) -> None:
    plain, fast, results = load_parser(), load_parser(backend="onnx"), read_results(RESULTS)
    for code in (code for code in LANGUAGES if code not in {row["language"] for row in results}):
        rows = read_trees(LANGUAGES[code].test, wanted=[]).rows
        rows = rows[:: max(1, len(rows) // (sentences or len(rows)))][:sentences]
        words, upos = [row["words"] for row in rows], [row["upos"] for row in rows]
        trees = {"fp32": plain.parse(words, upos), "int8": fast.parse(words, upos)}
        alone = fast.parse(words[:ALONE], upos[:ALONE], batch_size=1)
        changed = sum(
            (a.heads, a.relations) != (b.heads, b.relations) for a, b in zip(alone, trees["int8"], strict=False)
        )
        scores = {
            f"{kind}_las": attachment_scores(rows, list(map(vars, found)))["las"] for kind, found in trees.items()
        }
        row = {"language": code, "sentences": len(rows), "words": sum(map(len, words))} | scores
        results.append(row | {"parsed_alone": len(alone), "changed_alone": changed})  # type: ignore[arg-type]
        write_results(RESULTS, results)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--sentences", type=int, help="so many from each test split, evenly spaced (default: all)")
    main(arguments.parse_args().sentences)
