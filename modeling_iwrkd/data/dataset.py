"""Treebanks as `datasets` objects."""

from __future__ import annotations

import os
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from ..formats.conllu.sentence import Sentence
from .morphology import morphology_cells
from .treebanks import find_treebank

FEATURES = Features(
    sent_id=Value("string"),
    text=Value("string"),
    words=List(Value("string")),
    upos=List(Value("string")),
    heads=List(Value("int32")),
    relations=List(Value("string")),
    conllu=Value("string"),
    lemmas=List(Value("string")),
    features=List(Value("string")),
)


def load_treebank(source: str | os.PathLike[str], name: str | None = None, *, trees: bool = True) -> DatasetDict:
    """A treebank with the splits that it has, out of `train`, `dev` and `test`.

    Each row has `sent_id`, `text`, the lists `words`, `upos`, `heads`, `relations`, `lemmas` and `features`, with None
    where a cell is unknown, and in `conllu` the sentence's own lines, multiword tokens, empty nodes and all. Heads that
    no tree can have raise an error with the file and the line.

    Args:
        source: A CoNLL-U file, plain or `.gz`; a folder; or a name such as `en_ewt`, which is looked up in the folder
            `IWRKD_DATA` and then on the Hub. A file that names no split is `train`.
        name: The treebank to take if `source` holds many: a UD release, or a data set in the Hub's Parquet layout.
        trees: With False, HEAD and DEPREL are not read, as befits text that is yet to be parsed.
    """
    treebank = find_treebank(source, name=name)
    splits = {}
    for split in treebank.parts:
        sentences = treebank.read(split)
        rows = [_row(s, trees=trees) | cells for s, cells in zip(sentences, morphology_cells(sentences), strict=True)]
        splits[split] = Dataset.from_dict({key: [row[key] for row in rows] for key in FEATURES}, features=FEATURES)
    return DatasetDict(splits)


def _row(sentence: Sentence, *, trees: bool) -> dict[str, Any]:
    if trees:
        row = sentence.tree_row(partial=None in sentence.heads() or None in sentence.relations())
    else:
        row = sentence.text_row() | {key: [None] * len(sentence.words) for key in ("heads", "relations")}
    return row | {key: sentence.comment(key) for key in ("sent_id", "text")} | {"conllu": sentence.to_conllu()}
