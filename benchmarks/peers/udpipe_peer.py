"""Trains and runs UDPipe 1, from raw text to every column. It needs `pip install ufal.udpipe`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from ufal import udpipe


def train(folder: Path) -> None:
    """With the default sizes, and one pass over the trees."""
    reader, error, trees = udpipe.InputFormat.newConlluInputFormat(), udpipe.ProcessingError(), udpipe.Sentences()
    reader.setText((folder / "train.conllu").read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        trees.append(sentence)
    options = "epochs=4", "iterations=1", "iterations=1;structured_interval=0"
    model = udpipe.Trainer.train("morphodita_parsito", trees, udpipe.Sentences(), *options, error)
    if error.occurred():
        raise RuntimeError(error.message)
    (folder / "model.udpipe").write_bytes(model)


def load(folder: Path) -> Callable[[str], str]:
    model = udpipe.Model.load(str(folder / "model.udpipe"))
    return lambda text: udpipe.Pipeline(model, "tokenize", *[udpipe.Pipeline.DEFAULT] * 2, "conllu").process(text)
