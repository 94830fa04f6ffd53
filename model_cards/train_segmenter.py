"""Trains the bundled segmenter on every `ship` file of ud/MANIFEST.tsv: python model_cards/train_segmenter.py

IWRKD_DATA names the data folder. It takes about three minutes on one core.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from modeling_iwrkd.data.manifests import MANIFEST, shipped_files
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.runtime.segmentation.habits import Habits
from modeling_iwrkd.runtime.segmentation.trained import SEGMENTER_FILE, TrainedSegmenter
from modeling_iwrkd.training.segmenter.learning import trained_segmenter

BUNDLED = Path(__file__).parents[1] / "modeling_iwrkd" / "checkpoints" / "shared" / SEGMENTER_FILE
OTHER_CONVENTIONS = ("zh_cfl", "zh_hk", "id_csui")
"""With these, held-out sentences of their language's GSD dev split are segmented worse."""


def files_by_language() -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = defaultdict(list)
    for path in shipped_files(Path(os.environ["IWRKD_DATA"], "ud", MANIFEST)):
        files[path.name.partition("_")[0]].append(path)
    return files


def habits_of(code: str, paths: list[Path]) -> dict[str, Habits]:
    """A language is recognised by all its text, and split as the treebanks that agree."""
    treebanks = {path: (code, read_conllu(path)) for path in paths}
    agreeing = [treebank for path, treebank in treebanks.items() if not path.name.startswith(OTHER_CONVENTIONS)]
    whole = trained_segmenter(list(treebanks.values()))
    if whole is None or len(agreeing) == len(paths) or (part := trained_segmenter(agreeing)) is None:
        return whole.languages if whole else {}
    own = whole.languages[code]
    return {code: replace(part.languages[code], profile=own.profile, fit=own.fit, coverage=own.coverage)}


def main(output: Path) -> None:
    languages: dict[str, Habits] = {}
    for code, paths in files_by_language().items():  # one language in memory at a time
        languages |= habits_of(code, paths)
    TrainedSegmenter(languages).save(output)
    print(f"{output}: {len(languages)} languages, {output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else BUNDLED)
