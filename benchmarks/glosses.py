"""LAS from glosses and translations in three languages that the encoder never saw, by what the user has.

The input is gold words. The pool is a language's `study` file in glossed/ of IWRKD_DATA, and its `score` file is
scored. `features` counts the features that labels gave where the treebank's word has that feature, and
`features_right` those with its value. With `--tuning`, the pool's last third is scored, and nothing is written.

Writes `model_cards/results/glosses.csv`, and goes on from what that file has.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from languages import SUFFIXES, add_result, measured, parsed, read_results
from unseen_languages import adapted, random_trees

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import Tree, load_parser
from modeling_iwrkd.training.adaptation.glossing import GLOSS_COLUMNS
from modeling_iwrkd.training.corpus import gloss_cells, read_trees
from modeling_iwrkd.training.prediction import untagged, with_translation_trees
from modeling_iwrkd.training.sampling import Row
from modeling_iwrkd.training.vector_cache import VectorCache

CODES = ("ctn", "ruc", "yo")


def glossed_file(code: str, split: str) -> Path:
    return next(Path(os.environ["IWRKD_DATA"], "glossed").glob(f"*/{code}_*-{split}.conllu*"))


def glossed_rows(model: Parser, code: str, split: str) -> list[Row]:
    corpus = read_trees(glossed_file(code, split), wanted=[], morphology=True)
    cache = VectorCache(model, precision=torch.int8)
    pairs = zip(corpus.encoded(cache).rows, corpus.sentences, strict=True)
    return cache.with_gloss_vectors([row | gloss_cells(sentence) for row, sentence in pairs])


def runs(model: Parser, pool: Sequence[Row], test: Sequence[Row]) -> dict[str, Callable[[], list[Tree]]]:
    """Each run with glosses and translations, and its controls without the translations and without both."""
    cache = VectorCache(model, precision=torch.int8)

    def read(parser: Parser, rows: Sequence[Row]) -> list[Tree]:
        return parsed(parser, with_translation_trees(parser, rows, cache))

    def with_trees(pool: Sequence[Row], test: Sequence[Row]) -> list[Tree]:
        return read(adapted(model, pool, None, random_trees(pool, 600)), untagged(test))

    def on_new_text(pool: Sequence[Row]) -> list[Tree]:
        """Whatever glosses the model finds for these words, it finds by itself."""
        return parsed(adapted(model, pool), [{"words": row["words"], "glosses": None} for row in test])

    found: dict[str, Callable[[], list[Tree]]] = {}
    for name, hidden in (("glosses", ()), ("untranslated glosses", ("translations",)), ("forms", GLOSS_COLUMNS)):
        own_pool, own_test = ([{k: row[k] for k in row.keys() - hidden} for row in rows] for rows in (pool, test))
        found[name] = partial(read, model, untagged(own_test))
        found[f"{name} and tags"] = partial(read, model, own_test)
        found[f"{name} and trees"] = partial(with_trees, own_pool, own_test)
        found[f"{name} of the pool"] = partial(on_new_text, own_pool)
    return found


def feature_counts(gold: Sequence[Row], trees: Sequence[Tree]) -> dict[str, int]:
    marks = []
    for row, tree in zip(gold, trees, strict=True):
        for cells in zip(row["features"], tree.features or (), strict=False):
            wanted, own = (dict(pair.split("=") for pair in (cell or "").split("|") if "=" in pair) for cell in cells)
            marks += [own[name] == wanted[name] for name in own.keys() & wanted.keys()]
    return {"features": len(marks), "features_right": sum(marks)}


def main(name: str, *, tuning: bool, only: Sequence[str]) -> None:
    model, results = load_parser(name), f"glosses{SUFFIXES.get(name, '')}.csv"
    done = set() if tuning else {(row["language"], row["given"]) for row in read_results(results)}
    for code in CODES:
        pool = glossed_rows(model, code, "dev")
        cut = 2 * len(pool) // 3
        pool, test = (pool[:cut], pool[cut:]) if tuning else (pool, glossed_rows(model, code, "test"))
        for given, run in runs(model, pool, test).items():
            if (code, given) not in done and (not only or given in only):
                trees = run()
                row = {"language": code, "given": given} | measured(test, trees) | feature_counts(test, trees)
                print(row, flush=True) if tuning else add_result(results, row)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("runs", nargs="*", help="such as glosses (default: all)")
    arguments.add_argument("--model", default="iwrkd-multi")
    arguments.add_argument("--tuning", action="store_true")
    options = arguments.parse_args()
    main(options.model, tuning=options.tuning, only=options.runs)
