"""GLUE's tasks, from the files of its own release or from the Hub."""

from __future__ import annotations

from typing import NamedTuple

from ..results import Record
from .sources import TaskData, hub_texts, labelled_texts, local_file, parted

_BINARY, _ENTAILMENT, _PAIR = ("0", "1"), ("entailment", "not_entailment"), ("sentence1", "sentence2")


class GlueTask(NamedTuple):
    """`columns` are the texts and then the label in the release's files; `hub_columns` are the texts on the Hub."""

    metric: str
    folder: str
    columns: tuple[str | int, ...]
    labels: tuple[str, ...]
    hub_columns: tuple[str, ...]


GLUE_TASKS = {
    "cola": GlueTask("matthews", "CoLA", (3, 1), _BINARY, ("sentence",)),
    "sst2": GlueTask("accuracy", "SST-2", ("sentence", "label"), _BINARY, ("sentence",)),
    "mrpc": GlueTask("f1", "MRPC", ("#1 String", "#2 String", "Quality"), _BINARY, _PAIR),
    "qqp": GlueTask("f1", "QQP", ("question1", "question2", "is_duplicate"), _BINARY, ("question1", "question2")),
    "stsb": GlueTask("spearman", "STS-B", (*_PAIR, "score"), (), _PAIR),
    "mnli": GlueTask(
        "accuracy",
        "MNLI",
        (*_PAIR, "gold_label"),
        ("entailment", "neutral", "contradiction"),
        ("premise", "hypothesis"),
    ),
    "qnli": GlueTask("accuracy", "QNLI", ("question", "sentence", "label"), _ENTAILMENT, ("question", "sentence")),
    "rte": GlueTask("accuracy", "RTE", (*_PAIR, "label"), _ENTAILMENT, _PAIR),
}


def scored_splits(name: str) -> dict[str, str]:
    """The rows of Table 5 that a task's model is scored in, each with the end of its validation split's name."""
    return {"mnli": "_matched", "mnli-mm": "_mismatched"} if name == "mnli" else {name: ""}


def glue_data(name: str, *, from_hub: bool) -> dict[str, TaskData]:
    """For each of `scored_splits`. GLUE's test labels are secret, so like the paper it scores on validation."""
    task, ends = GLUE_TASKS[name], scored_splits(name)
    folders = [f"glue/{task.folder}{part}" for part in ("", "-subset")]
    folder = next((place for place in folders if local_file(f"{place}/dev{ends[name]}.tsv")), None)
    if from_hub or folder is None:
        train = hub_texts("nyu-mll/glue", name, "train", task.hub_columns)
        tests = {
            row: hub_texts("nyu-mll/glue", name, f"validation{end}", task.hub_columns) for row, end in ends.items()
        }
        return {row: TaskData(train, test, f"{task.folder}: train, validation") for row, test in tests.items()}

    def read(split: str) -> list[Record]:
        path = local_file(f"{folder}/{split}.tsv")
        return labelled_texts(path, columns=task.columns, labels=task.labels, quoted=False) if path else []

    title, train, tests = folder.removeprefix("glue/"), read("train"), {row: read(f"dev{e}") for row, e in ends.items()}
    if train:
        return {row: TaskData(train, test, f"{title}: train, dev") for row, test in tests.items()}
    train, tests[name] = parted(tests[name], [example["texts"][:1] for example in tests[name]])
    return {row: TaskData(train, test, f"{title}: dev, parted by its first text") for row, test in tests.items()}
