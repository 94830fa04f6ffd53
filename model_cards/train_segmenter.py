"""Trains the bundled segmenter on every `ship` file of ud/MANIFEST.tsv: python model_cards/train_segmenter.py

IWRKD_DATA names the data folder. It takes about three minutes on one core.
"""

from __future__ import annotations

import csv
import os
import sys
from collections import defaultdict
from pathlib import Path

from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.runtime.segmentation.habits import Habits
from modeling_iwrkd.runtime.segmentation.trained import SEGMENTER_FILE, TrainedSegmenter
from modeling_iwrkd.training.segmenter.learning import trained_segmenter

BUNDLED = Path(__file__).parents[1] / "modeling_iwrkd" / "checkpoints" / "iwrkd-multi" / SEGMENTER_FILE


def shipped_files(ud: Path) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = defaultdict(list)
    with (ud / "MANIFEST.tsv").open(encoding="utf-8") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            if row["use"] == "ship":
                files[row["language_code"]] += (ud / row["treebank"]).glob(f"*-{row['split']}.conllu.gz")
    return files


def main(output: Path) -> None:
    languages: dict[str, Habits] = {}
    for code, paths in shipped_files(Path(os.environ["IWRKD_DATA"]) / "ud").items():  # one language in memory at a time
        if segmenter := trained_segmenter([(code, read_conllu(path)) for path in paths]):
            languages |= segmenter.languages
    TrainedSegmenter(languages).save(output)
    print(f"{output}: {len(languages)} languages, {output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else BUNDLED)
