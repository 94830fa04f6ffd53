"""The peers' own environment and their briefly trained parsers, made once and kept in the cache."""

from __future__ import annotations

import os
import random
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from modeling_iwrkd.conllu.sentence import Sentence
from modeling_iwrkd.data.outputs import cache_folder
from modeling_iwrkd.data.treebanks import read_split

PEERS = ("supar", "stanza")

_PACKAGES = (["torch==2.13.0"], ["transformers<5", "supar-bauwenst==1.2.1", "stanza==1.15.1", "peft"])
_TRAINING_SENTENCES = 1500


def peer_command(name: str, job: str, *arguments: object) -> list[str]:
    folder = cache_folder("peers")
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    script = Path(__file__).parent / "peers" / "run_peer.py"
    return [str(part) for part in (python, script, name, job, folder / f"{name}.pt", *arguments)]


def prepare(name: str) -> None:
    """Installs and trains whatever is still missing."""
    folder = cache_folder("peers")
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        for packages in _PACKAGES:
            install = [peer_command(name, "")[0], "-m", "pip", "install", "--quiet", *packages]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    if not (folder / f"{name}.trained").exists():
        trees = random.Random(0).sample(read_split("en_ewt:train", wanted=[]).sentences, _TRAINING_SENTENCES)
        files = write_plain(folder / "train.conllu", trees), write_plain(folder / "dev.conllu", trees[:20])
        subprocess.run(peer_command(name, "train", *files), check=True, stdout=sys.stderr)
        (folder / f"{name}.trained").touch()


def write_plain(path: Path, sentences: Iterable[Sentence]) -> Path:
    """The words' rows alone, which every parser reads alike."""
    blocks = ("".join("\t".join([*row[:8], "_", "_"]) + "\n" for row in s.word_rows) + "\n" for s in sentences)
    path.write_text("".join(blocks), encoding="utf-8")
    return path
