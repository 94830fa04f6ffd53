"""Makes a trained parser a bundled checkpoint, and keeps its card true.

python model_cards/bundle.py iwrkd-en runs/iwrkd-en    # takes new weights, and drops the old results
python benchmarks/accuracy.py iwrkd-en
python model_cards/bundle.py iwrkd-en                  # puts results/NAME.csv and notes/NAME.md into the card
"""

from __future__ import annotations

import csv
import json
import shutil
import sys
from pathlib import Path
from typing import Any

from modeling_iwrkd import IWRKDConfig
from modeling_iwrkd.model.card import model_card

CARDS = Path(__file__).parent
CHECKPOINTS = CARDS.parent / "modeling_iwrkd" / "checkpoints"


def test_results(name: str) -> list[dict[str, Any]]:
    with (CARDS / "results" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [
            {"name": row["treebank"], "language": row["language"], "split": "test", "sentences": int(row["sentences"])}
            | {key: float(row[key]) for key in ("uas", "las")}
            for row in csv.DictReader(file)
        ]


def main(name: str, trained: str | None = None) -> None:
    folder = CHECKPOINTS / name
    if trained is not None:
        folder.mkdir(parents=True, exist_ok=True)
        for file in ("config.json", "model.safetensors"):  # the code is the package's, and the tokenizer the encoder's
            shutil.copyfile(Path(trained) / file, folder / file)
        (CARDS / "results" / f"{name}.csv").unlink(missing_ok=True)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    config["provenance"]["name"] = name
    if trained is None:
        notes = (CARDS / "notes" / f"{name}.md").read_text(encoding="utf-8").strip()
        config["provenance"] |= {"results": test_results(name), "notes": [notes]}
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    (CARDS / f"{name}.md").write_text(model_card(IWRKDConfig.from_pretrained(folder), name=name), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
