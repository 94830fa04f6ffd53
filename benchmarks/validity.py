"""Validates the default model's output in every language that has a test file: python benchmarks/validity.py

The input is the start of each treebank's test file, as running text. Writes `model_cards/results/validity.csv`, with
the errors that the official validator finds up to level 3.
"""

from __future__ import annotations

import csv
import os
import re
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path

from languages import write_results
from raw_text import validator_errors
from running_text import running_text

from modeling_iwrkd import load_parser
from modeling_iwrkd.formats.conllu.reader import read_conllu

WORDS = 300


def test_files() -> list[Path]:
    """Those that `ud/MANIFEST.tsv` in `IWRKD_DATA` keeps for scoring."""
    folder = Path(os.environ["IWRKD_DATA"], "ud")
    with (folder / "MANIFEST.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["use"] == "score"]
    return [next((folder / row["treebank"]).glob("*-ud-test.conllu*")) for row in rows]


def main() -> None:
    parser, words, blocks = load_parser(backend="auto"), {}, []
    for path in test_files():
        name, sentences = path.name.partition("-ud-")[0], read_conllu(path)
        count = 1 + sum(total < WORDS for total in accumulate(len(sentence.words) for sentence in sentences))
        document = parser.annotate(running_text(name, sentences[:count]))
        words[name] = sum(len(tree.words) for tree in document.sentences)
        blocks.append(document.to_conllu().replace("# sent_id = ", f"# sent_id = {name}-"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.conllu").write_text("".join(blocks), encoding="utf-8")
        lines = validator_errors(Path(folder, "all.conllu"))
    print(*lines, sep="\n")
    errors = Counter(found[1] if (found := re.search(r"Sent (\w+)-", line)) else "other" for line in lines)
    rows = [{"treebank": name, "words": words.get(name, 0), "errors": errors[name]} for name in words | errors]
    write_results("validity.csv", rows)


if __name__ == "__main__":
    main()
