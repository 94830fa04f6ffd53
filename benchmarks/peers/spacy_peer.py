"""Runs spaCy's small English model without named entities. The package `en_core_web_sm` must be installed."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import en_core_web_sm


def train(_: Path) -> None:
    """It comes trained."""


def load(_: Path) -> Callable[[str], str]:
    pipeline = en_core_web_sm.load(exclude=["ner"])
    return lambda text: "".join(
        f"{word.i}\t{word.text}\t{word.lemma_}\t{word.pos_}\t{word.morph}\t{word.head.i}\t{word.dep_}\n"
        for document in pipeline.pipe(text.split("\n\n"), batch_size=64)
        for word in document
    )
