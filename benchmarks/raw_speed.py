"""Speed from raw text, beside release 0.1.0, in one run on the same cores: python benchmarks/raw_speed.py

Leave the machine idle. The release gives tags and trees, and today's code every column. Each figure is the best of a
few whole processes, which take turns. It needs a git clone, and writes `model_cards/results/raw-speed.csv`.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from languages import RESULTS, TWELVE, write_results
from raw_text import running_text

from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.inference.ranks import own_cores

ROOT, RELEASE = RESULTS.parent.parent, "c1c3e61"
REPEATS, MIX_SENTENCES = 2, 60


def seconds(code: Path, text: Path) -> float:
    """Of `iwrkd parse` with the package in the folder `code`."""
    command = [sys.executable, "-m", "modeling_iwrkd", "parse", str(text), "--backend", "onnx"]
    start = time.perf_counter()
    subprocess.run(command, cwd=code, check=True, capture_output=True, env=os.environ | {"PYTHONPATH": str(code)})
    return time.perf_counter() - start


def main(folder: Path) -> None:
    os.environ |= {"OMP_NUM_THREADS": str(own_cores()), "ORT_DISABLE_TELEMETRY": "1"}
    archive = subprocess.run(["git", "archive", RELEASE, "modeling_iwrkd"], cwd=ROOT, check=True, capture_output=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    systems = {"iwrkd-multi": ROOT, "release 0.1.0": folder}
    parts = {"one": ["en_ewt:test[:1]"], "ewt": ["en_ewt:test"], "mix": [f"{n}:test[:{MIX_SENTENCES}]" for n in TWELVE]}
    words = {}
    for text, selections in parts.items():
        splits = {selection: read_split(selection, wanted=[]).sentences for selection in selections}
        words[text] = sum(len(sentence.words) for sentences in splits.values() for sentence in sentences)
        (folder / f"{text}.txt").write_text("\n\n".join(running_text(*item) for item in splits.items()), "utf-8")
    for code in systems.values():
        seconds(code, folder / "one.txt")  # fills the caches

    best: defaultdict[tuple[str, str], float] = defaultdict(lambda: float("inf"))
    for text in [*parts] * REPEATS:
        for system, code in systems.items():
            best[system, text] = min(best[system, text], seconds(code, folder / f"{text}.txt"))
    rows = [{"system": system, "text": text, "words": words[text], "seconds": t} for (system, text), t in best.items()]
    write_results("raw-speed.csv", [row | {"cores": own_cores()} for row in rows])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
