"""Compares parsers on small samples without a `score` file, so that the figures may choose between them.

    PYTHONPATH=benchmarks python model_cards/compare.py iwrkd-small runs/small

Prints each sample's LAS from gold words, and the mean of each group.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

import torch
from glosses import CODES, glossed_file
from languages import TWELVE, dev_split, measured, parsed
from unseen_languages import random_trees, unseen

from modeling_iwrkd import load_parser
from modeling_iwrkd.data.manifests import MANIFEST
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.training.corpus import Corpus, Selection, gloss_cells, read_trees
from modeling_iwrkd.training.prediction import untagged
from modeling_iwrkd.training.sampling import Row
from modeling_iwrkd.training.settings import settings_for
from modeling_iwrkd.training.sources import read_sources
from modeling_iwrkd.training.vector_cache import VectorCache

Samples = Mapping[str, Sequence[Row]]

ENCODER_ONLY = ("bg", "ca", "et", "eu")
"""The other two such languages have no dev trees in UD v2."""


def sample(selection: Selection, words: int, *, glosses: bool = False) -> list[Row]:
    corpus = read_trees(selection, wanted=[])
    pairs = zip(corpus.rows, corpus.sentences, strict=True)
    return random_trees([row | (gloss_cells(sentence) if glosses else {}) for row, sentence in pairs], words)


def groups() -> dict[str, Samples]:
    manifest = Path(os.environ["IWRKD_DATA"], "ud", MANIFEST)
    held_out = read_sources([manifest], [], settings_for("multilingual", "cpu")).dev
    ends = {corpus.record["name"]: corpus.rows for corpus in held_out}
    return {
        "held-out ends of all training files": {"all": [row for rows in ends.values() for row in rows[:4]]},
        "those of the twelve": {name: ends[name] for name in TWELVE},
        "dev files of languages that only the encoder knows": {c: sample(dev_split(c), 1200) for c in ENCODER_ONLY},
        "pools of the ten unseen languages": {code: sample(own["pool"], 600) for code, own in unseen().items()},
        "three of those, with glosses": {code: sample(glossed_file(code, "dev"), 1500, glosses=True) for code in CODES},
    }


def scores(name: str, found: Mapping[str, Samples]) -> dict[str, float]:
    model, means = load_parser(name), {}
    cache = VectorCache(model, precision=torch.int8)
    for group, samples in found.items():
        own = {}
        for label, rows in samples.items():
            encoded = cache.with_gloss_vectors(Corpus(list(rows), {"name": label}).encoded(cache).rows)
            own[label] = measured(encoded, parsed(model, untagged(encoded)))["las"]
        print(f"{name}, {group}:", *(f"{label} {las:.1f}" for label, las in own.items()), flush=True)
        means[group] = mean(own.values())
    return means


def main(names: Sequence[str]) -> None:
    found = groups()
    means = [scores(name, found) for name in names]
    rows = [
        [group, f"{sum(len(row['words']) for rows in samples.values() for row in rows):,}"]
        + [f"{own[group]:.1f}" for own in means]
        for group, samples in found.items()
    ]
    print(table(["sample", "words", *names], rows))


if __name__ == "__main__":
    main(sys.argv[1:])
