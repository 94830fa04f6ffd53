"""Makes a trained parser a bundled checkpoint, and keeps its card true.

python model_cards/bundle.py iwrkd-en runs/iwrkd-en    # takes new weights, and drops the old results
python benchmarks/accuracy.py iwrkd-en
python model_cards/bundle.py iwrkd-en                  # puts results/NAME.csv and notes/NAME.md into the card
"""

from __future__ import annotations

import csv
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from modeling_iwrkd import IWRKDConfig, load_parser
from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd.data.manifests import MANIFEST, shipped_files
from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.runtime.checkpoint.card import model_card
from modeling_iwrkd.runtime.inputs.companions import COMPANION_FILES, SHARED_FOLDER
from modeling_iwrkd.runtime.segmentation.trained import SEGMENTER_FILE, TrainedSegmenter

CARDS = Path(__file__).parent
CHECKPOINTS = CARDS.parent / "modeling_iwrkd" / "checkpoints"
SHARED = CHECKPOINTS / SHARED_FOLDER


def test_results(name: str) -> list[dict[str, object]]:
    with (CARDS / "results" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [
            {"name": row["treebank"], "language": row["language"], "split": "test", "sentences": int(row["sentences"])}
            | {key: float(row[key]) for key in ("uas", "las", "own_las")}
            for row in csv.DictReader(file)
        ]


def take_weights(model: Parser, folder: Path) -> None:
    """The model gets the segmenter of `train_segmenter.py`."""
    if model.config.morphology_size:
        model.companions.segmenter = TrainedSegmenter.load(SHARED / SEGMENTER_FILE)
    save_in_float16(model, folder)
    store_shared_files_once()


def save_in_float16(model: Parser, folder: Path) -> None:
    for part in (model.network, model.low_rank):
        part.half().float()
    model.config.provenance |= {"measured": model.trained_fingerprint()}
    state = {key: value.half() for key, value in model.state_dict().items()}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as saved:
        model.save_pretrained(saved, state_dict=state)
        # The code is the package's, and the tokenizer the encoder's.
        for file in ("config.json", "model.safetensors", *model.config.companions):
            shutil.copyfile(Path(saved, file), folder / file)


def store_shared_files_once() -> None:
    """A model's own copy of a file wins over the shared one, which stays for as long as another model lists it."""
    configs = {path.parent: json.loads(path.read_bytes()) for path in CHECKPOINTS.glob("*/config.json")}
    for file in COMPANION_FILES:
        digests = {folder: config.get("companions", {}).get(file) for folder, config in configs.items()}
        owners = [folder for folder, digest in digests.items() if digest]
        if len(owners) > 1 and len({digests[folder] for folder in owners}) == 1:
            for folder in (folder for folder in owners if (folder / file).exists()):
                (folder / file).replace(SHARED / file)


def one_record_a_file(records: list[dict[str, object]]) -> list[dict[str, object]]:
    """A model that started from another has two records of a file that both learned from. The first is its own."""
    kept = {(record["name"], record["split"]): record for record in reversed(records)}
    return sorted(kept.values(), key=records.index)


def segmenter_records(sources: list[dict[str, object]]) -> list[dict[str, object]]:
    """Of the files in IWRKD_DATA that the segmenter has learned from, and the parser has not."""
    known = {f"{record['name']}-ud-{record['split']}" for record in sources}
    paths = shipped_files(Path(os.environ["IWRKD_DATA"], "ud", MANIFEST))
    names = (path.name.partition(".")[0] for path in paths)
    return [read_split(name.replace("-ud-", ":"), wanted=[]).record for name in names if name not in known]


def main(name: str, trained: str | None = None) -> None:
    folder = CHECKPOINTS / name
    if trained is not None:
        take_weights(load_parser(trained), folder)
        (CARDS / "results" / f"{name}.csv").unlink(missing_ok=True)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    config["provenance"] |= {"name": name, "sources": one_record_a_file(config["provenance"]["sources"])}
    if SEGMENTER_FILE in config.get("companions", ()) and "IWRKD_DATA" in os.environ:
        config["provenance"]["segmented"] = segmenter_records(config["provenance"]["sources"])
    if trained is None:
        notes = (CARDS / "notes" / f"{name}.md").read_text(encoding="utf-8").strip()
        config["provenance"] |= {"results": test_results(name), "notes": [notes]}
    (folder / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    (CARDS / f"{name}.md").write_text(model_card(IWRKDConfig.from_pretrained(folder), name=name), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
