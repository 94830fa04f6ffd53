"""Where the tasks' examples come from: files under `IWRKD_DATA`, or data sets on the Hub."""

from __future__ import annotations

import csv
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from datasets import Dataset, load_dataset

from ...formats.lines import read_lines, source_of
from ...runtime.base.errors import InputError, IWRKDError
from ..results import Record


class TaskData(NamedTuple):
    """Examples with `words` and `tags`, with `texts` and a `label`, or trees. `note` says which splits they are."""

    train: list[Record]
    test: list[Record]
    note: str

    def cut(self, train: int, test: int) -> TaskData:
        """A sample of each, the same in every run. 0 keeps all."""
        train_rows, test_rows = (
            random.Random(0).sample(rows, size) if 0 < size < len(rows) else rows
            for rows, size in ((self.train, train), (self.test, test))
        )
        return TaskData(train_rows, test_rows, self.note)

    def of_lengths(self, shortest: int, longest: int) -> TaskData:
        """With only the test sentences that have from `shortest` to `longest` words. Every such length must occur."""
        test = [row for row in self.test if shortest <= len(row["words"]) <= longest]
        lengths = {len(row["words"]) for row in test}
        missing = next((length for length in range(shortest, longest + 1) if length not in lengths), None)
        if missing is not None or not test:
            cause = f"shortest is {shortest}" if missing is None else f"no scored sentence has {missing} words"
            raise IWRKDError(f"{self.note}: {cause}; choose other values of shortest and longest")
        return TaskData(self.train, test, f"{self.note} sentences of {shortest} to {longest} words")


def local_file(*names: str) -> Path | None:
    """The first of `names` that the data folder has, plain or compressed."""
    folder = os.environ.get("IWRKD_DATA")
    paths = [Path(folder, name + suffix) for name in names for suffix in ("", ".gz")] if folder else []
    return next((path for path in paths if path.is_file()), None)


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    return read_lines(path, source_of(path))


def tab_rows(path: Path, *, columns: Sequence[str | int], quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and its cells in `columns`, which are places, or names in the first line."""
    places = [column for column in columns if isinstance(column, int)]
    for number, line in lines_of(path):
        if not line.strip():
            continue
        cells = next(csv.reader([line], delimiter="\t")) if quoted else line.split("\t")
        if not places:
            if missing := [column for column in columns if column not in cells]:
                raise InputError(str(path), number, f"the header has no column {missing[0]}")
            places = [cells.index(str(column)) for column in columns]
        elif len(cells) <= max(places):
            raise InputError(str(path), number, f"{len(cells)} columns, where {max(places) + 1} are needed")
        else:
            yield number, [cells[place] for place in places]


def labelled_texts(path: Path, *, columns: Sequence[str | int], labels: Sequence[str], quoted: bool) -> list[Record]:
    """The last of `columns` is the label: one of `labels`, or a number if there are none."""
    examples = []
    for number, (*texts, label) in tab_rows(path, columns=columns, quoted=quoted):
        try:
            examples.append({"texts": texts, "label": labels.index(label.strip()) if labels else float(label)})
        except ValueError:
            wanted = f"one of {', '.join(labels)}" if labels else "a number"
            raise InputError(str(path), number, f"the label {label[:40]!r} is not {wanted}") from None
    if not examples:
        raise InputError(str(path), None, "has no examples")
    return examples


def hub_split(repository: str, name: str | None, split: str) -> Dataset:
    try:
        return load_dataset(repository, name, split=split)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:160]
        cause = f"the Hub did not give its {name or 'default'} {split} split ({reason})"
        raise InputError(repository, None, f"{cause}; the profile cpu can read files instead, with --data") from error


def hub_texts(repository: str, name: str, split: str, columns: Sequence[str]) -> list[Record]:
    rows = hub_split(repository, name, split)
    return [{"texts": [row[c] for c in columns], "label": row["label"]} for row in rows if row["label"] != -1]


def parted(examples: Sequence[Record], keys: Sequence[Sequence[str]]) -> tuple[list[Record], list[Record]]:
    """Train and test, about three to one, such that examples which share any of their `keys` are on one side."""
    above: dict[str, str] = {}

    def group(key: str) -> str:
        while above.setdefault(key, key) != key:
            above[key] = key = above[above[key]]
        return key

    for own in keys:
        for key in own[1:]:
            above[group(key)] = group(own[0])
    groups = list(dict.fromkeys(group(own[0]) for own in keys))
    held = set(random.Random(0).sample(groups, len(groups) // 4))
    sides: tuple[list[Record], list[Record]] = ([], [])
    for example, own in zip(examples, keys, strict=True):
        sides[group(own[0]) in held].append(example)
    return sides
