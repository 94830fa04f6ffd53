"""The peers' briefly trained parsers, made once and kept in the cache."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.runtime.base.cache import cache_folder

_EVERY = {"udpipe": 2, "spacy": 1000}
"""A peer learns from every so many sentences of English-EWT."""


def peer_command(name: str, job: str) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("run_peer.py")), name, job, str(cache_folder("peers") / name)]


def prepare(name: str) -> None:
    """Trains a peer on English sentences, unless that has been done."""
    folder = cache_folder("peers") / name
    if not (folder / "trained").exists():
        folder.mkdir(parents=True, exist_ok=True)
        trees = read_split("en_ewt:train", wanted=[]).sentences[:: _EVERY[name]]
        (folder / "train.conllu").write_text("".join(tree.to_conllu() for tree in trees), encoding="utf-8")
        subprocess.run(peer_command(name, "train"), check=True, stdout=sys.stderr)
        (folder / "trained").touch()
