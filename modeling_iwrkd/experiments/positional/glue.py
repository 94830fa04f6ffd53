"""The paper's Table 5: English GLUE without positions, and with positions but permuted words."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from ..grid import Choice, Job
from ..results import Record
from . import GLUE, PERMUTATIONS
from .classifiers import trained_classifier
from .glue_data import GLUE_TASKS, glue_data, scored_splits
from .jobs import Found, provenance
from .metrics import label_score, majority
from .setups import GRID, IMPLIED, Setup, entries, setup_of


def permuted(words: Sequence[str], size: int, rng: random.Random) -> list[str]:
    """`words` cut into consecutive chunks of `size`, which are shuffled. Each stays whole; the last may be short."""
    chunks = [words[start : start + size] for start in range(0, len(words), size)]
    rng.shuffle(chunks)
    return [word for chunk in chunks for word in chunk]


def jobs(choice: Choice) -> Iterator[Job]:
    """A task that is named runs even if the profile leaves it out for want of local data."""
    choice.check(profile=GRID["profiles"], tasks=GLUE_TASKS)
    for part, values in entries(choice, "glue"):
        for seed in values["seeds"]:
            for task in choice.tasks or values["tasks"].split():
                setup = setup_of(dict(entries(choice, "glue", task))[part], "en")
                for positions, permutations in (("kept", PERMUTATIONS), ("zeroed", ["none"])):
                    cells = [
                        {"profile": part, "task": row, "positions": positions, "permutation": permutation}
                        | {"seed": seed, "metric": GLUE_TASKS[task].metric}
                        for row in scored_splits(task)
                        for permutation in permutations
                    ]
                    name = f"{part} {task} {positions} seed {seed}"
                    yield Job(name, GLUE, cells, asdict(setup), partial(_run, task, setup), IMPLIED)


def _run(task: str, setup: Setup, cells: list[Record], scratch: Path) -> Found:
    """The model trains on natural text, and only the scored text is permuted: each sentence on its own."""
    positions, seed, metric = (cells[0][key] for key in ("positions", "seed", "metric"))
    whole = glue_data(task, from_hub=setup.from_hub)
    splits = {row: data.cut(setup.train_examples, setup.test_examples) for row, data in whole.items()}
    classify = trained_classifier(splits[task].train, setup, positions=positions, seed=seed, scratch=scratch)
    rows = []
    for cell in cells:
        data, size, rng = splits[cell["task"]], PERMUTATIONS[cell["permutation"]], random.Random(seed)
        shown = [
            {"texts": [" ".join(permuted(text.split(), size, rng)) if size else text for text in example["texts"]]}
            for example in data.test
        ]
        gold = [example["label"] for example in data.test]
        guesses = [1 if metric == "f1" else majority(gold)] * len(gold)
        scores = {"score": label_score(metric, gold, classify(shown)), "baseline": label_score(metric, gold, guesses)}
        rows.append(cell | scores | provenance(data, setup))
    yield {GLUE: rows}
