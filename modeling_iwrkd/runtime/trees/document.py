"""An annotated text, and its ways into other libraries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..segmentation.protocol import Token
from .records import Record
from .tree import Tree

PARAGRAPH_END = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|\u2029")
TABLE_COLUMNS = ("sentence", "id", "form", "lemma", "upos", "features", "head", "relation", "confidence", "token",
                 "start", "end", "head_form", "head_lemma", "head_upos")  # fmt: skip


@dataclass
class Document(Record):
    """What `annotate` gives: the `text` as it came, and its `sentences`, each a `Tree` with offsets into the text."""

    text: str
    sentences: list[Tree]

    @classmethod
    def of(cls, text: str, sentences: Sequence[Sequence[Token]], trees: Iterator[Tree]) -> Document:
        """From the tokens of `text`. It takes one of `trees` for each sentence, and tells it of its tokens."""
        document = cls(text, [])
        for tokens, tree in zip(sentences, trees, strict=False):
            tree.offsets = []
            for start, end, words in tokens:
                tree.offsets += [(start, end)] * len(words)
                if len(words) > 1:
                    tree.multiword_tokens.append(
                        (len(tree.offsets) - len(words) + 1, len(tree.offsets), text[start:end])
                    )
            document.sentences.append(tree)
        return document

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> Document:
        """The document that a `Dataset` has stored."""
        return cls(document["text"], [Tree.from_dict(sentence) for sentence in document["sentences"]])

    def record(self) -> dict[str, Any]:
        return {"text": self.text, "sentences": self.sentences}

    def to_conllu(self) -> str:
        """The whole text as CoNLL-U, with `sent_id`s from 1 and `# newpar` at each paragraph."""
        blocks, end = [], 0
        starts = [_offsets(tree)[0][0] for tree in self.sentences] + [-1]
        for number, tree in enumerate(self.sentences, 1):
            is_new = number == 1 or PARAGRAPH_END.search(self.text, end, starts[number - 1])
            end = _offsets(tree)[-1][1]
            lines = tree.conllu_lines(space_at_end=starts[number] != end)
            blocks.append("\n".join([*["# newpar"] * bool(is_new), f"# sent_id = {number}", *lines, "", ""]))
        return "".join(blocks)

    def to_pandas(self) -> Any:
        """A `DataFrame` with a row for each word. `token` is `text[start:end]`; `sentence` and `id` count from 1.

        `head_form`, `head_lemma` and `head_upos` are missing for a root.
        """
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install pandas") from error
        rows = []
        for number, tree in enumerate(self.sentences, 1):
            blank = ["_"] * len(tree.words)
            columns = tree.words, tree.lemmas or blank, tree.upos, tree.features or blank, tree.heads, tree.relations
            cells = zip(*columns, tree.confidences, _offsets(tree), *tree.columns.values(), strict=True)
            for word, row in enumerate(cells, 1):
                above = [column[row[4] - 1] if row[4] else None for column in columns[:3]]
                rows.append((number, word, *row[:7], self.text[slice(*row[7])], *row[7], *above, *row[8:]))
        further = self.sentences[0].columns if self.sentences else {}
        return pandas.DataFrame(rows, columns=[*TABLE_COLUMNS, *further])

    def to_spacy(self, vocab: Any = None) -> Any:
        """One spaCy `Doc` whose `text` is this text, so that `token.idx` is an offset into it.

        spaCy has no multiword tokens. If the words spell their token, as in "comprarlo", each is a token there. Else
        the token stays whole, with the annotation of the word that heads it. White space is kept as spaCy keeps it.
        """
        from .spacy_doc import spacy_doc

        return spacy_doc(self.text, self.sentences, vocab)


def _offsets(tree: Tree) -> list[tuple[int, int]]:
    return tree.offsets or []
