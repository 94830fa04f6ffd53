"""Trains and runs SuPar's biaffine parser on XLM-R base, in the peers' environment."""

from __future__ import annotations

import os
from collections.abc import Callable

os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # SuPar pickles its models, and this one is our own

from supar import BiaffineDependencyParser
from supar.config import Config

# The layer sizes of its released XLM-R parser.
MODEL = {
    "encoder": "bert", "bert": "FacebookAI/xlm-roberta-base", "feat": [], "n_bert_layers": 4, "bert_pooling": "mean",
    "mix_dropout": 0.0, "encoder_dropout": 0.1, "n_arc_mlp": 500, "n_rel_mlp": 100, "mlp_dropout": 0.33, "scale": 0,
}  # fmt: skip
TRAINING = {
    "lr": 2e-4, "lr_rate": 10, "warmup": 0.1, "clip": 5.0, "epochs": 1, "batch_size": 200, "buckets": 8, "punct": True,
    "checkpoint": False, "wandb": False, "seed": 1, "verbose": False,
}  # fmt: skip


def train(trees: str, dev: str, path: str) -> None:
    """Only the top four layers learn, which is enough to give the decoder ordinary scores."""
    options = Config(**MODEL, **TRAINING, train=trees, dev=dev, test=None, path=path, build=True)
    parser = BiaffineDependencyParser.build(**options)
    encoder = parser.model.encoder.model.requires_grad_(False)
    encoder.encoder.layer[-4:].requires_grad_(True)
    parser.train(**options)


def load(path: str) -> Callable[[str, str, int], None]:
    parser = BiaffineDependencyParser.load(path)

    def parse(source: str, output: str, batch_size: int) -> None:
        parser.predict(source, pred=output, batch_size=batch_size, buckets=32, tree=True, verbose=False)

    return parse
