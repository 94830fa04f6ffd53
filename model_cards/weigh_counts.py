"""What a multilingual parser's counts add: python model_cards/weigh_counts.py iwrkd-multi

Prints LAS from gold words, with own tags, on the ends of the training files in IWRKD_DATA. Neither the network nor the
counts have learned from those. A mean is over the files in languages that have counts.
"""

from __future__ import annotations

import os
import sys
from itertools import islice
from pathlib import Path
from statistics import mean

import torch

from modeling_iwrkd import load_parser
from modeling_iwrkd.data.manifests import MANIFEST
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.training.corpus import Corpus
from modeling_iwrkd.training.prediction import score_rows
from modeling_iwrkd.training.settings import settings_for
from modeling_iwrkd.training.sources import read_sources
from modeling_iwrkd.training.vector_cache import VectorCache

WEIGHTS = (0.0, 0.5, 1.0)


def main(name: str) -> None:
    model = load_parser(name)
    model.config.heads = [head for head in model.config.heads if head not in ("features", "lemmas")]  # not scored here
    manifest = Path(os.environ["IWRKD_DATA"], "ud", MANIFEST)
    ends = read_sources([manifest], [], settings_for("multilingual", "cpu")).dev
    whole = Corpus([row for corpus in ends for row in corpus.rows], {"name": "the held-out ends"})
    rows = iter(whole.encoded(VectorCache(model, precision=torch.int8)).rows)
    files = [(corpus.record["language"], list(islice(rows, len(corpus.rows)))) for corpus in ends]
    counted = [own for language, own in files if model.companions.counts.of(language)]
    lines = []
    for model.config.count_weight in WEIGHTS:
        scores = [score_rows(model, own, own_tags=True) for own in counted]
        lines.append([model.config.count_weight, *(f"{mean(s[key] for s in scores):.2f}" for key in ("upos", "las"))])
    print(f"{len(counted)} files", table(["count_weight", "UPOS", "LAS"], lines), sep="\n\n")


if __name__ == "__main__":
    main(sys.argv[1])
