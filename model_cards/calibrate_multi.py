"""Sets how far iwrkd-multi or its student trusts itself: python model_cards/calibrate_multi.py runs/iwrkd-multi

The known languages are the sentences that its training held out, and the unknown ones are the pools of ud/UNSEEN.tsv
in IWRKD_DATA. Only `doubt_factors` in config.json changes, so no weight and no tree does.
"""

from __future__ import annotations

import csv
import json
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd import load_parser
from modeling_iwrkd.training.corpus import read_trees
from modeling_iwrkd.training.prediction import calibrate, untagged
from modeling_iwrkd.training.sampling import Row
from modeling_iwrkd.training.vector_cache import VectorCache

POOL_SENTENCES = 100


def unseen_pools() -> list[Path]:
    folder = Path(os.environ["IWRKD_DATA"], "ud")
    with (folder / "UNSEEN.tsv").open(encoding="utf-8", newline="") as file:
        return [folder / row["pool file"] for row in csv.DictReader(file, delimiter="\t")]


def doubt_factor(model: Parser, rows: Sequence[Row]) -> float:
    """The geometric mean of what the two temperatures would have to be multiplied by to fit `rows`."""
    config = model.config
    own = config.arc_temperature, config.relation_temperature
    calibrate(model, rows)
    factor = math.sqrt(config.arc_temperature * config.relation_temperature / math.prod(own))
    config.arc_temperature, config.relation_temperature = own
    return round(factor, 2)


def main(folder: Path) -> None:
    model = load_parser(folder)
    cache = VectorCache(model, precision=torch.int8)

    def rows_of(selection: str | Path) -> list[Row]:
        return read_trees(selection, wanted=[]).encoded(cache).rows

    held_out = [f"{r['name']}:{r['split']}[-{r['sentences']}:]" for r in model.config.provenance["results"]]
    known = [row for selection in held_out for row in rows_of(selection)]
    unknown = [row for pool in unseen_pools() for row in rows_of(pool)[-POOL_SENTENCES:]]
    groups = {"known_untagged": untagged(known), "unknown_tagged": unknown, "unknown_untagged": untagged(unknown)}
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    config["doubt_factors"] = {kind: doubt_factor(model, rows) for kind, rows in groups.items()}
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    print(config["doubt_factors"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
