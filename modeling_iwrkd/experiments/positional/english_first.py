"""The PAWS-X classifier that learns the task in English, and from which that of each language goes on."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path

from ..grid import lock
from ..results import Record, digest_of
from .classifiers import store_classifier
from .setups import Setup
from .swapped_pairs import swapped_pairs
from .task_data import task_data


def after_english(setup: Setup, *, positions: str, seed: int, work: Path, scratch: Path) -> Setup:
    """`setup`, with that classifier as its encoder if it asks for one. The first process to want it trains it."""
    if not (setup.short_pairs or setup.swapped_pairs or setup.english_epochs):
        return setup
    pairs = task_data("pawsx", "en", from_hub=setup.from_hub).cut(setup.train_examples, 0).train
    folder = work / "english" / f"{positions}-{seed}-{digest_of([asdict(setup), pairs])}"
    with lock(folder):
        if not folder.exists():
            stages = _stages(pairs, setup, seed)
            store_classifier(stages, replace(setup, epochs=1), folder, positions=positions, seed=seed, scratch=scratch)
    return replace(setup, encoder=str(folder))


def _stages(pairs: list[Record], setup: Setup, seed: int) -> list[list[Record]]:
    """From easy to hard. Every second epoch of the real pairs has the two texts the other way round."""
    stages = [
        swapped_pairs(pairs, setup.short_pairs, short=True, seed=seed),
        swapped_pairs(pairs, setup.swapped_pairs, short=False, seed=seed),
        [pair | {"texts": pair["texts"][:: (-1) ** epoch]} for epoch in range(setup.english_epochs) for pair in pairs],
    ]
    return [stage for stage in stages if stage]
