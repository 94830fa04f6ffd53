"""What a multilingual parser's counts add: python model_cards/weigh_counts.py iwrkd-multi

Prints LAS from gold words, with own tags, on the ends of the training files in IWRKD_DATA. Neither the network nor the
counts have learned from those. A mean is over the files in languages that have counts.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from statistics import mean

import torch

from modeling_iwrkd import load_parser
from modeling_iwrkd.data.manifests import MANIFEST
from modeling_iwrkd.experiments.markdown import table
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
    cache = VectorCache(model, precision=torch.int8)
    counted = [end.encoded(cache).rows for end in ends if model.companions.counts.of(end.record["language"])]
    lines = []
    for weight in WEIGHTS:
        model.config.count_weight = weight
        scores = [score_rows(model, own, own_tags=True) for own in counted]
        lines.append([weight, *(f"{mean(s[key] for s in scores):.2f}" for key in ("upos", "las"))])
    print(f"{len(counted)} files", table(["count_weight", "UPOS", "LAS"], lines), sep="\n\n")


if __name__ == "__main__":
    main(sys.argv[1])
