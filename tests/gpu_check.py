"""What only a GPU can show: the CUDA tests, 200 steps of the profile `paper`, and the speed of parsing.

    make gpu-check

It needs mBERT, XLM-R and the treebank, from the caches and `IWRKD_DATA` or else from the Hub.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch

ROOT = Path(__file__).parent.parent
_STEPS, _BATCH = 200, 32


def check_training(treebank: str, profile: str, output: str) -> None:
    """One checkpoint is written, as the sentences make one epoch. The time includes loading and saving."""
    data = ["--train", f"{treebank}:train[:{_STEPS * _BATCH}]", "--dev", f"{treebank}:dev[:200]"]
    options = ["--recipe", "wol", "--profile", profile, "--set", f"max_steps={_STEPS}", "--output", output]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "modeling_iwrkd", "train", *data, *options], check=True)
    print(f"training with the profile {profile}: {time.perf_counter() - start:.0f} s")


def check_parsing(treebank: str, model: str, device: str) -> None:
    """Words a second after a first pass, and the share of heads that are the CPU's."""
    from modeling_iwrkd import load_parser
    from modeling_iwrkd.data.treebanks import read_split

    sentences = [sentence.words for sentence in read_split(treebank, wanted=["dev"]).sentences]
    parser = load_parser(model)
    on_cpu = [head for tree in parser.parse(sentences[:100]) for head in tree.heads]
    parser.to(device).parse(sentences[:100])
    start = time.perf_counter()
    heads = [head for tree in parser.parse(sentences) for head in tree.heads]
    speed = len(heads) / (time.perf_counter() - start)
    same = sum(first == second for first, second in zip(on_cpu, heads, strict=False)) / len(on_cpu)
    print(f"parsing with {model} on {device}: {speed:.0f} words a second; {same:.1%} of heads are the CPU's")
    if same < 0.98:
        sys.exit("the GPU's trees differ from the CPU's by more than half precision explains")


def main() -> None:
    parser = argparse.ArgumentParser(description="Checks training and parsing on a GPU.")
    parser.add_argument("--treebank", default="en_ewt", help="a name or a folder, with train and dev splits")
    parser.add_argument("--model", default="iwrkd-multi", help="the parser to time")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        print("PyTorch sees no CUDA device, so nothing was checked.")
        return
    print(f"{torch.cuda.device_count()} × {torch.cuda.get_device_name()}, torch {torch.__version__}", flush=True)
    subprocess.run([sys.executable, "-m", "pytest", "-m", "gpu", "tests/runtime/test_devices.py"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as output:
        check_training(arguments.treebank, "paper", output)
    check_parsing(arguments.treebank, arguments.model, "cuda")


if __name__ == "__main__":
    main()
