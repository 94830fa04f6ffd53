"""Trains and runs Stanza's graph parser on XLM-R base, in the peers' environment."""

from __future__ import annotations

import os
from collections.abc import Callable

import stanza
from stanza.models import parser
from stanza.utils.conll import CoNLL


def train(trees: str, dev: str, path: str) -> None:
    """Stanza's default sizes. Its released parsers also have word vectors and character models, and so are slower."""
    options = {
        "train_file": trees, "eval_file": dev, "output_file": f"{path}.dev", "lang": "en", "shorthand": "en_ewt",
        "bert_model": "FacebookAI/xlm-roberta-base", "save_dir": os.path.dirname(path),
        "save_name": os.path.basename(path), "optim": "adam", "lr": 0.002, "beta2": 0.95, "dropout": 0.1,
        "word_dropout": 0.1, "batch_size": 200, "max_steps": 120, "eval_interval": 120,
    }  # fmt: skip
    flags = ["--no_pretrain", "--no_char", "--no_second_optim", "--no_checkpoint"]
    parser.main([*flags, *(f"--{key}={value}" for key, value in options.items())])


def load(path: str) -> Callable[[str, str, int], None]:
    pipeline = stanza.Pipeline(
        "en",
        processors="depparse",
        package=None,
        depparse_pretagged=True,
        depparse_model_path=path,
        download_method=None,
        resources_filepath=_empty_resources(path),
        allow_unknown_language=True,
        verbose=False,
    )

    def parse(source: str, output: str, batch_size: int) -> None:
        pipeline.processors["depparse"].config["batch_size"] = batch_size
        CoNLL.write_doc2conll(pipeline(CoNLL.conll2doc(source)), output)

    return parse


def _empty_resources(path: str) -> str:
    """Stanza wants an index of its downloadable models, though we use none."""
    with open(f"{path}.resources.json", "w", encoding="utf-8") as file:
        file.write("{}")
    return file.name
