"""Teaches the bundled small model subtypes: python model_cards/train_subtypes.py iwrkd-small runs/iwrkd-small

Only the new head trains, so the model's trees stay as they were. It learns from every fifth sentence of the `ship`
files in IWRKD_DATA, in the languages that the model knows. The multilingual recipes need none of this.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import load_parser
from modeling_iwrkd.data.manifests import MANIFEST
from modeling_iwrkd.runtime.heads.language import is_known
from modeling_iwrkd.runtime.heads.subtypes import SubtypeHead
from modeling_iwrkd.runtime.layers.blocks import initialise
from modeling_iwrkd.training.columns import shared_subtypes, training_corpora
from modeling_iwrkd.training.corpus import Corpus
from modeling_iwrkd.training.sampling import Pool
from modeling_iwrkd.training.settings import settings_for
from modeling_iwrkd.training.sources import read_sources
from modeling_iwrkd.training.trainer import Stage, run_stage
from modeling_iwrkd.training.vector_cache import VectorCache

STEPS, LEARNING_RATE = 2500, 3e-3
SETTINGS = settings_for("multilingual", "cpu", {"segmenter": False, "morphology": False})


def add_head(model: Parser, trees: Sequence[Corpus]) -> None:
    """Leaves the head as the only part that trains."""
    config = model.config
    config.inventories = config.inventories | shared_subtypes(trees, config.inventories["language"], SETTINGS)
    config.heads = [*config.heads, SubtypeHead.name]
    model.requires_grad_(False)
    for layer in model.network.add_layers([SubtypeHead(config)]):
        layer.apply(initialise)


def main(name: str, output: str) -> None:
    torch.manual_seed(0)
    model = load_parser(name)
    config, cache = model.config, VectorCache(model, precision=torch.int8)
    trees = read_sources([Path(os.environ["IWRKD_DATA"], "ud", MANIFEST)], [], SETTINGS).trees
    trees = [corpus for corpus in trees if is_known(config, corpus.record["language"])]
    add_head(model, trees)
    drawn = training_corpora([replace(corpus, rows=corpus.rows[4::5]).encoded(cache) for corpus in trees], SETTINGS)
    pools = [Pool(corpus.rows, len(corpus.rows) ** 0.7) for corpus in drawn if corpus.rows]

    heads, config.heads = config.heads, ["tags", "arcs", SubtypeHead.name]
    plain = replace(SETTINGS, replays=0)
    run_stage(model, Stage("subtypes", pools, STEPS, LEARNING_RATE), plain, seed=0, scratch=Path(output))
    config.heads = heads
    config.provenance["sources"] += [corpus.record for corpus in trees]
    config.provenance["measured"] = model.trained_fingerprint()
    model.save_pretrained(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
