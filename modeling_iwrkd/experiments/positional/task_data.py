"""The examples of the five tasks, and the parallel text behind the type-token ratios."""

from __future__ import annotations

from pathlib import Path

from ...data.treebanks import find_treebank
from ...runtime.base.errors import InputError
from ...training.corpus import read_trees
from ..results import Record
from .setups import LANGUAGES
from .sources import TaskData, hub_split, hub_texts, labelled_texts, lines_of, local_file, parted

_NLI = ("entailment", "neutral", "contradiction")


def task_data(task: str, language: str, *, from_hub: bool) -> TaskData:
    """With `from_hub`, the paper's splits. Else files under `IWRKD_DATA` come first, and dev stands in for train."""
    if task in ("parsing", "pos"):
        return _trees(LANGUAGES[language].treebank, needs_train=from_hub)
    return {"ner": _entities, "xnli": _inferences, "pawsx": _paraphrases}[task](language, from_hub)


def flores_lines(language: str) -> list[str]:
    """FLORES-200 dev and devtest."""
    code, lines = LANGUAGES[language].flores, []
    for split in ("dev", "devtest"):
        path = local_file(f"flores/{split}/{code}.{split}")
        lines += [line for _, line in lines_of(path)] if path else list(hub_split("mteb/flores", None, split)[code])
    return lines


def _trees(name: str, *, needs_train: bool) -> TaskData:
    split = "train" if needs_train or "train" in find_treebank(name).parts else "dev"
    train, test = (read_trees(name, wanted=[part]).without_subtypes().rows for part in (split, "test"))
    train, test = ([row | {"tags": [tag or "X" for tag in row["upos"]]} for row in rows] for rows in (train, test))
    return TaskData(train, test, f"{name}: {split}, test")


def _entities(language: str, from_hub: bool) -> TaskData:
    split = "test" if local_file(f"wikiann/test-{language}.tsv") else "dev"
    paths = [local_file(f"wikiann/{name}-{language}.tsv") for name in ("train", split)]
    if from_hub or None in paths:
        splits = [hub_split("unimelb-nlp/wikiann", language, name) for name in ("train", "test")]
        names = splits[0].features["ner_tags"].feature.names
        train, test = ([{"words": r["tokens"], "tags": [names[n] for n in r["ner_tags"]]} for r in s] for s in splits)
        return TaskData(train, test, "WikiANN: train, test")
    train, test = (_tagged_sentences(path) for path in paths if path)
    seen = {tuple(example["words"]) for example in train}
    unseen = [example for example in test if tuple(example["words"]) not in seen]
    return TaskData(train, unseen, f"WikiANN: train, {split} without the sentences of train")


def _tagged_sentences(path: Path) -> list[Record]:
    sentences: list[Record] = [{"words": [], "tags": []}]
    for number, line in lines_of(path):
        word, tab, tag = line.rpartition("\t")
        if not line.strip():
            sentences.append({"words": [], "tags": []})
        elif not tab or not (tag == "O" or tag.startswith(("B-", "I-"))):
            raise InputError(str(path), number, "a line is a token, a tab and a tag such as O, B-PER or I-PER")
        else:
            sentences[-1]["words"].append(word)
            sentences[-1]["tags"].append(tag)
    return [sentence for sentence in sentences if sentence["words"]]


def _inferences(language: str, from_hub: bool) -> TaskData:
    split = "train" if local_file(f"xnli/train-{language}.tsv") else "dev"
    paths = [local_file(f"xnli/{name}-{language}.tsv") for name in (split, "test")]
    if from_hub or None in paths:
        train, test = (hub_texts("facebook/xnli", language, s, ("premise", "hypothesis")) for s in ("train", "test"))
        return TaskData(train, test, "XNLI: train, test")
    train, test = (labelled_texts(path, columns=(0, 1, 2), labels=_NLI, quoted=True) for path in paths if path)
    return TaskData(train, test, f"XNLI: {split}, test")


def _paraphrases(language: str, from_hub: bool) -> TaskData:
    columns, labels = ("sentence1", "sentence2", "label"), ("0", "1")
    dev, english = (local_file(f"pawsx/dev-{code}.tsv") for code in (language, "en"))
    if from_hub or dev is None:
        repository, note = "google-research-datasets/paws-x", "train, test"
        train, test = (hub_texts(repository, language, split, columns[:2]) for split in ("train", "test"))
    else:
        train = labelled_texts(dev, columns=(0, 1, 2), labels=labels, quoted=True)
        if path := local_file(f"pawsx/{language}/test_2k.tsv"):
            seen = {text.strip() for pair in train for text in pair["texts"]}
            pairs = labelled_texts(path, columns=columns, labels=labels, quoted=False)
            test = [pair for pair in pairs if seen.isdisjoint(map(str.strip, pair["texts"]))]
            note = "dev, test without the pairs that share a sentence with dev"
        else:
            pairs = labelled_texts(english, columns=(0, 1, 2), labels=labels, quoted=True) if english else []
            if len(pairs) != len(train):
                raise InputError(str(dev), None, "has no test split, and no dev-en.tsv of the same rows to part it by")
            (train, test), note = parted(train, [pair["texts"] for pair in pairs]), "dev, parted by English source pair"
    train, test = ([row for row in rows if "NS" not in map(str.strip, row["texts"])] for rows in (train, test))
    return TaskData(train, test, f"PAWS-X: {note}")
