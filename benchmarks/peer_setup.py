"""The peers' own environment and their briefly trained parsers, made once and kept in the cache."""

from __future__ import annotations

import os
import random
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from running_text import running_text

from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.runtime.base.cache import cache_folder

PEERS = ("supar", "stanza")

_PACKAGES = (["torch==2.13.0"], ["transformers<5", "supar-bauwenst==1.2.1", "stanza==1.15.1", "peft"])
_TRAINING_SENTENCES = 1500
_EVERY = {"udpipe": 2, "stanza-default": 8, "spacy": 1000}
"""A peer that reads raw text learns from every so many sentences of English-EWT."""


def peer_command(name: str, job: str, *arguments: object) -> list[str]:
    folder = cache_folder("peers")
    python = folder / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    script = Path(__file__).parent / "peers" / "run_peer.py"
    return [str(part) for part in (python, script, name, job, folder / f"{name}.pt", *arguments)]


def raw_peer_command(name: str, job: str, *arguments: object) -> list[str]:
    """Only Stanza needs the peers' environment."""
    python = peer_command(name, job)[0] if name == "stanza-default" else sys.executable
    script = Path(__file__).parent / "peers" / "run_raw_peer.py"
    return [str(part) for part in (python, script, name, job, cache_folder("peers") / name, *arguments)]


def prepare_raw(name: str) -> None:
    """Trains a peer that reads raw text on English sentences, unless that has been done."""
    folder = cache_folder("peers") / name
    if not (folder / "trained").exists():
        if name == "stanza-default":
            _install()
        folder.mkdir(parents=True, exist_ok=True)
        trees = read_split("en_ewt:train", wanted=[]).sentences[:: _EVERY[name]]
        for split, part in (("train", trees), ("dev", trees[:20])):
            (folder / f"{split}.conllu").write_text("".join(tree.to_conllu() for tree in part), encoding="utf-8")
            (folder / f"{split}.txt").write_text(running_text("en", part).strip() + "\n\n", encoding="utf-8")
        subprocess.run(raw_peer_command(name, "train"), check=True, stdout=sys.stderr)
        (folder / "trained").touch()


def _install() -> None:
    folder = cache_folder("peers")
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        for packages in _PACKAGES:
            install = [peer_command("", "")[0], "-m", "pip", "install", "--quiet", *packages]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / "installed").touch()


def prepare(name: str) -> None:
    """Installs and trains whatever a peer with a transformer still lacks."""
    _install()
    folder = cache_folder("peers")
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
