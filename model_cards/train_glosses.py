"""Teaches a bundled model to read glosses: python model_cards/train_glosses.py iwrkd-multi runs/iwrkd-multi

Only the new gloss reader trains, so the model parses forms exactly as before. It learns from the `ship` files of
glossed/ in IWRKD_DATA, and from made-up gloss lines for the trees that the model was trained on.
"""

from __future__ import annotations

import csv
import os
import random
import sys
from pathlib import Path
from typing import Any

import torch

from modeling_iwrkd import load_parser
from modeling_iwrkd.runtime.inputs.glosses import MARKS, GlossInput
from modeling_iwrkd.runtime.layers.blocks import initialise
from modeling_iwrkd.training.corpus import read_trees
from modeling_iwrkd.training.mixture.glossed_rows import made_rows, real_rows
from modeling_iwrkd.training.mixture.made_glosses import Metalanguage
from modeling_iwrkd.training.mixture.simulated_hints import SimulatedHints
from modeling_iwrkd.training.sampling import Pool
from modeling_iwrkd.training.settings import settings_for
from modeling_iwrkd.training.trainer import Stage, run_stage
from modeling_iwrkd.training.vector_cache import VectorCache

METALANGUAGES = {"en_ewt:train": 82, "fr_gsd:dev": 6, "es_gsd:dev": 5, "pt_bosque:dev": 3, "ru_gsd:dev": 4}
SIZE, STEPS, LEARNING_RATE, REAL_SHARE = 256, 2400, 2e-3, 0.3
REAL_SENTENCES, MADE_SENTENCES = 900, 30_000


def real_pools(cache: VectorCache, rng: random.Random) -> tuple[list[Pool], list[dict[str, Any]]]:
    """And the record of each file."""
    folder, pools, records = Path(os.environ["IWRKD_DATA"], "glossed"), [], []
    with (folder / "MANIFEST.tsv").open(encoding="utf-8", newline="") as file:
        shipped = [row for row in csv.DictReader(file, delimiter="\t") if row["use"] == "ship"]
    for entry in shipped:
        corpus = read_trees(next((folder / entry["treebank"]).glob(f"*-{entry['split']}.conllu*")), wanted=[])
        rows = [row | {"glosses": own.misc("Gloss")} for row, own in zip(corpus.rows, corpus.sentences, strict=True)]
        drawn = cache.with_gloss_vectors(real_rows(rows, sentences=REAL_SENTENCES, rng=rng))
        pools.append(Pool(drawn, len(drawn) ** 0.5, [SimulatedHints(rows)]))
        records.append(corpus.record)
    return pools, records


def made_pools(sources: list[dict[str, Any]], cache: VectorCache, rng: random.Random) -> list[Pool]:
    """A language's share grows with the cube root of its number of sentences."""
    weights = {Metalanguage(read_trees(name, wanted=[], morphology=True).rows): w for name, w in METALANGUAGES.items()}
    sizes = dict.fromkeys((record["language"] for record in sources), 0)
    for record in sources:
        sizes[record["language"]] += record["sentences"]
    scale, pools = MADE_SENTENCES / sum(size ** (1 / 3) for size in sizes.values()), []
    for record in sources:
        wanted = round(scale * record["sentences"] * sizes[record["language"]] ** (-2 / 3))
        selection = f"{record['name']}:{record['split']}[:{min(record['sentences'], 1000)}]"
        rows = read_trees(selection, wanted=[], morphology=True).rows
        drawn = cache.with_gloss_vectors(made_rows(rows, weights, sentences=wanted, rng=rng))
        pools.append(Pool(drawn, len(drawn), [SimulatedHints(rows)]))
    return pools


def shared_out(pools: list[Pool], share: float) -> list[Pool]:
    total = sum(pool.weight for pool in pools)
    return [Pool(pool.rows, share * pool.weight / total, pool.transforms) for pool in pools]


def main(name: str, output: str) -> None:
    model, rng = load_parser(name), random.Random(0)
    config, cache = model.config, VectorCache(model, precision=torch.int8)
    real, records = real_pools(cache, rng)
    made = made_pools(config.provenance["sources"], cache, rng)

    torch.manual_seed(0)
    model.requires_grad_(False)
    config.gloss_size, config.inventories = SIZE, config.inventories | {"glosses": list(MARKS)}
    for layer in model.network.add_layers([GlossInput(config)]):
        layer.apply(initialise)
    heads, config.heads = config.heads, ["tags", "arcs"]
    stage = Stage("glosses", shared_out(real, REAL_SHARE) + shared_out(made, 1 - REAL_SHARE), STEPS, LEARNING_RATE)
    run_stage(model, stage, settings_for("direct", "cpu", {}), seed=0, scratch=Path(output))
    config.heads = heads
    known = {(record["name"], record["split"]) for record in config.provenance["sources"]}
    new = [record for record in records if (record["name"], record["split"]) not in known]
    config.provenance |= {"sources": config.provenance["sources"] + new, "measured": model.trained_fingerprint()}
    model.save_pretrained(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
