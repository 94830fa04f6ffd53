"""The round of correcting, with each pool's gold trees as the corrections: python benchmarks/correcting.py [CODE ...]

The user has the 200-word list. They correct the sentences that `suggest` chooses, or random ones, 300 words at a time,
and adapt after each lot. The score is LAS on the test file, from gold words. To keep it short, `adapt` runs without
self-training and holds out no trees. Writes `model_cards/results/correcting.csv`, and goes on from what that file has.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from languages import add_result, encoded_trees, measured, read_results
from unseen_languages import adapted, random_trees, twin, unseen, word_list

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import load_parser
from modeling_iwrkd.inference.suggestions import most_instructive
from modeling_iwrkd.training.prediction import parse_rows, untagged
from modeling_iwrkd.training.sampling import Row

SEEDS, WORDS = (0, 1, 2), (300, 600)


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


if __name__ == "__main__":
    main(sys.argv[1:] or list(unseen()))
