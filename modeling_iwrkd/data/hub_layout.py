"""The Parquet layout of Universal Dependencies on the Hub: one config a treebank, one row a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..formats.conllu.sentence import FEATS, FORM, ID, MISC, TAG, Sentence

if TYPE_CHECKING:
    from datasets import Features

HUB_DATASET = "universal-dependencies/universal_dependencies"
HUB_TAGS = "NOUN PUNCT ADP NUM SYM SCONJ ADJ PART DET CCONJ PROPN PRON X _ ADV INTJ VERB AUX".split()
"""The order of the class labels in data sets whose tags are numbers."""

_WORD_COLUMNS = ("tokens", "lemmas", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_NODE_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_TOKEN_FIELDS = {"id": ID, "form": FORM, "feats": FEATS, "misc": MISC}
_NULLABLE = frozenset({"xpos", "feats", "deps", "misc"})
_PLACEHOLDERS = {"sent_id": "__SENT_ID__", "text": "__TEXT__"}
"""These two comments are columns of their own. The list of comments marks where they stood."""


def hub_features() -> Features:
    from datasets import Features, List, Value

    text = Value("string")
    kinds = dict.fromkeys((*_WORD_COLUMNS, *_NODE_FIELDS), text) | {"head": Value("uint16")}
    return Features(
        {"sent_id": text, "text": text, "comments": List(text)}
        | {column: List(kinds[column]) for column in _WORD_COLUMNS}
        | {"mwt": List(dict.fromkeys(_TOKEN_FIELDS, text))}
        | {"empty_nodes": List({field: kinds[field] for field in _NODE_FIELDS})}
    )


def hub_row(sentence: Sentence) -> dict[str, Any]:
    """A sentence in the Hub's layout."""

    def stored(name: str, cell: str) -> str | int | None:
        if name == "head":
            return int(cell) if cell.isdecimal() else None
        return None if cell == "_" and name in _NULLABLE else cell

    row: dict[str, Any] = {key: sentence.comment(key) for key in _PLACEHOLDERS}
    marks = {f"# {key} = {row[key]}": mark for key, mark in _PLACEHOLDERS.items()}
    row["comments"] = [marks.get(comment) or comment[1:].removeprefix(" ") for comment in sentence.comments]
    for column, name in enumerate(_WORD_COLUMNS, FORM):
        row[name] = [stored(name, cells[column]) for cells in sentence.word_rows]
    row["upos"] = [tag or "_" for tag in sentence.upos()]
    row["mwt"] = [
        {name: stored(name, cells[column]) for name, column in _TOKEN_FIELDS.items()}
        for cells in sentence.rows
        if "-" in cells[ID]
    ]
    row["empty_nodes"] = [
        {name: stored(name, cell) for name, cell in zip(_NODE_FIELDS, cells, strict=True)}
        for cells in sentence.rows
        if "." in cells[ID]
    ]
    return row


def conllu_lines(rows: Iterable[Mapping[str, Any]], *, tag_names: Sequence[str]) -> Iterator[str]:
    """Rows of the Hub's layout as CoNLL-U, for the reader to check like any file."""
    for row in rows:
        values = {mark: f"{key} = {row[key]}" for key, mark in _PLACEHOLDERS.items() if row.get(key)}
        for comment in row.get("comments") or values:
            yield f"# {values.get(comment, comment)}" if comment else "#"
        words = [[number, *cells] for number, cells in enumerate(zip(*map(row.get, _WORD_COLUMNS), strict=True), 1)]
        for cells in words:
            cells[TAG] = tag_names[cells[TAG]] if isinstance(cells[TAG], int) else cells[TAG]
        nodes = [*(row.get("mwt") or []), *(row.get("empty_nodes") or [])]
        others = [[node.get(name) for name in _NODE_FIELDS] for node in nodes]
        for cells in sorted(words + others, key=lambda cells: _place(str(cells[ID]))):
            yield "\t".join("_" if cell in (None, "") else str(cell) for cell in cells)
        yield ""


def _place(row_id: str) -> tuple[int, int]:
    """A range sorts before its first word, and an empty node after the word that it follows."""
    if "-" in row_id:
        return int(row_id.partition("-")[0]), -1
    word, _, node = row_id.partition(".")
    return int(word), int(node or 0)
