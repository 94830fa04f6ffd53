"""Gives a trained parser the counts of the trees that it learned from: python model_cards/count_trees.py FOLDER

`iwrkd train` makes the same file. This makes it anew without training, from the treebanks in IWRKD_DATA that the
model's record names.
"""

from __future__ import annotations

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from modeling_iwrkd.runtime.inputs.companions import Companions
from modeling_iwrkd.runtime.lexicons.tree_counts import TreeCounts
from modeling_iwrkd.training.corpus import read_trees
from modeling_iwrkd.training.sampling import Row


def main(folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for record in config["provenance"]["sources"]:
        if record["language"] in config["inventories"]["language"]:
            rows[record["language"]] += read_trees(record["selection"], wanted=[]).rows
    with tempfile.TemporaryDirectory() as scratch:
        for file, digest in Companions(counts=TreeCounts.of_rows(rows)).save(Path(scratch)).items():
            (folder / file).write_bytes(Path(scratch, file).read_bytes())
            config["companions"][file] = digest
    config["count_weight"] = 1.0
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
