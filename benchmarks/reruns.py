"""Runs one cell of the cross-lingual grid again, changing one thing about the arithmetic each time.

    python benchmarks/reruns.py

The cell is `direct` with seed 0, scored on Japanese. The CPU must have AVX-512 BF16, so that there is something to
switch off. The runs of one precision share the encoder's cached vectors, and so differ in the parser's training and
scoring alone. Writes `model_cards/results/reruns.csv`, and goes on from what that file has.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from languages import add_result, read_results
from safetensors.numpy import load_file

from modeling_iwrkd.experiments.cross_lingual import SCORES

CELL = "experiment cross-lingual --recipes direct --languages ja --seeds 0".split()
FLOAT32 = ["--set", "mixed_precision=false"]
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
RUNS: dict[str, tuple[list[str], dict[str, str]]] = {
    "float32, AVX-512, one thread": (FLOAT32, {}),
    "the same again": (FLOAT32, {}),
    "with two threads": (FLOAT32, {"OMP_NUM_THREADS": "2"}),
    "with AVX2 only": (FLOAT32, AVX2),
    "in bfloat16": ([], {}),
}


def rerun(flags: list[str], variables: dict[str, str]) -> dict[str, object]:
    """The cell's LAS, and a digest of its source parser's weights."""
    with tempfile.TemporaryDirectory() as folder:
        # The profile `cpu` would go on to fine-tune, so only its first part is run.
        only = "from modeling_iwrkd.experiments.cross_lingual.subgrids import GRID; GRID['profiles']['cpu'] = ['cpu']"
        command = [sys.executable, "-c", f"{only}; from modeling_iwrkd.cli.main import run; run()"]
        environment = os.environ | {"OMP_NUM_THREADS": "1"} | variables
        subprocess.run([*command, *CELL, *flags, "--output", folder], env=environment, check=True)
        (row,), (source,) = SCORES.read(Path(folder)), Path(folder).glob("work/sources/*.safetensors")
        digest = hashlib.sha256(b"".join(weight.tobytes() for _, weight in sorted(load_file(source).items())))
    return {"precision": row["precision"], "las": float(row["las"]), "weights_sha256": digest.hexdigest()[:12]}


def main() -> None:
    if not torch.cpu.get_capabilities().get("avx512_bf16"):
        sys.exit("this benchmark needs a CPU with AVX-512 BF16")
    done = {row["run"] for row in read_results("reruns.csv")}
    for name in (name for name in RUNS if name not in done):
        add_result("reruns.csv", {"run": name} | rerun(*RUNS[name]))


if __name__ == "__main__":
    main()
