"""What `adapt` does to languages that the encoder knows: python benchmarks/adaptation.py

The text is the first 400 sentences of a language's dev split, with their tags, and the trees are the first of those.
The score is on its test split, from gold words and tags. Writes `model_cards/results/adaptation.csv`, and goes on from
what that file has.
"""

from __future__ import annotations

import tempfile

from languages import add_result, dev_split, read_results, test_split

from modeling_iwrkd import adapt, load_parser
from modeling_iwrkd.training.prediction import score_rows

RUNS = [
    *(("iwrkd-multi", language, 0) for language in ("de", "fi", "ja", "eu")),
    ("iwrkd-multi", "eu", 10),
    ("iwrkd-en", "de", 10),
]


def main() -> None:
    done = {(row["model"], row["language"], int(row["trees"])) for row in read_results("adaptation.csv")}
    for name, language, trees in (run for run in RUNS if run not in done):
        start, dev = load_parser(name), dev_split(language)
        test = test_split(start, language).rows
        with tempfile.TemporaryDirectory() as folder:
            made = adapt(f"{dev}[:400]", folder, model=name, gold=f"{dev}[:{trees}]" if trees else None)
        scores = {"before": score_rows(start, test)["las"], "after": score_rows(made.model, test)["las"]}
        add_result("adaptation.csv", {"model": name, "language": language, "trees": trees} | scores)


if __name__ == "__main__":
    main()
