"""Stanza's environment and the peers' briefly trained parsers, made once and kept in the cache."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from running_text import running_text

from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.runtime.base.cache import cache_folder

_STANZA_PACKAGES = (["torch==2.13.0"], ["transformers<5", "stanza==1.15.1", "peft"])
_EVERY = {"udpipe": 2, "stanza": 8, "spacy": 1000}
"""A peer learns from every so many sentences of English-EWT."""


def peer_command(name: str, job: str) -> list[str]:
    """Only Stanza needs an environment of its own."""
    folder = cache_folder("peers")
    python = folder / "env" / "bin" / "python" if name == "stanza" else sys.executable
    return [str(part) for part in (python, Path(__file__).with_name("run_peer.py"), name, job, folder / name)]


def prepare(name: str) -> None:
    """Trains a peer on English sentences, unless that has been done."""
    folder = cache_folder("peers") / name
    if not (folder / "trained").exists():
        if name == "stanza":
            _install_stanza()
        folder.mkdir(parents=True, exist_ok=True)
        trees = read_split("en_ewt:train", wanted=[]).sentences[:: _EVERY[name]]
        for split, part in (("train", trees), ("dev", trees[:20])):
            (folder / f"{split}.conllu").write_text("".join(tree.to_conllu() for tree in part), encoding="utf-8")
            (folder / f"{split}.txt").write_text(running_text("en", part).strip() + "\n\n", encoding="utf-8")
        subprocess.run(peer_command(name, "train"), check=True, stdout=sys.stderr)
        (folder / "trained").touch()


def _install_stanza() -> None:
    folder = cache_folder("peers")
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        for packages in _STANZA_PACKAGES:
            install = [str(folder / "env" / "bin" / "python"), "-m", "pip", "install", "--quiet", *packages]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / "installed").touch()
