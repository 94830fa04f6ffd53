"""A parsed sentence, and its ways into other libraries."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ..base.errors import IWRKDError, excerpt
from .noun_chunks import noun_chunks
from .records import MultiwordTokens, Record

_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


@dataclass
class Tree(Record):
    """A dependency tree. Every list has one entry for each word.

    Attributes:
        upos: The tags that were given, and the model's own where none was.
        heads: 1-based; 0 is the root.
        confidences: The probability that both the head and the relation are right.
        offsets: Start and end of each word in the text that it came from, if it came from text. The words of a
            multiword token all have that token's.
        lemmas: None from a model that has no lemmas, and `_` for a word whose lemma it cannot tell. So for `features`.
        features: As CoNLL-U writes them, such as `Number=Sing|Person=3`.
        multiword_tokens: The first and the last word of each, 1-based, and its form.
        columns: The output of any further head, by its name.
    """

    words: list[str]
    upos: list[str]
    heads: list[int]
    relations: list[str]
    confidences: list[float]
    offsets: list[tuple[int, int]] | None = None
    lemmas: list[str] | None = None
    features: list[str] | None = None
    multiword_tokens: list[tuple[int, int, str]] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.multiword_tokens = MultiwordTokens.of(self.multiword_tokens)

    def record(self) -> dict[str, Any]:
        """The fields and `tokens`. `columns` is None if there are none, as Parquet cannot hold an empty mapping."""
        own = {part.name: getattr(self, part.name) for part in fields(self)}
        return {"tokens": self.tokens} | own | {"columns": self.columns or None}

    @property
    def tokens(self) -> list[str]:
        """The surface tokens: "au" where `words` has "à" and "le"."""
        tokens = list(self.words)
        for first, last, form in reversed(self.multiword_tokens):
            tokens[first - 1 : last] = [form]
        return tokens

    @classmethod
    def from_dict(cls, sentence: Mapping[str, Any]) -> Tree:
        """The tree of one sentence of the pipeline's output, or of a sentence that a `Dataset` has stored."""
        tree = cls(**{part.name: sentence[part.name] for part in fields(cls) if sentence.get(part.name) is not None})
        tree.offsets = tree.offsets and [(start, end) for start, end in tree.offsets]
        return tree

    def to_conllu(self) -> Any:
        """A `conllu.TokenList`. Its `serialize()` gives CoNLL-U."""
        try:
            import conllu
        except ImportError as error:
            raise ImportError("to_conllu needs the conllu package: pip install conllu") from error
        comment, *rows = (line.split("\t") for line in self.conllu_lines())
        parsers = conllu.parser.DEFAULT_FIELD_PARSERS
        tokens = [
            conllu.Token(
                {name: parsers[name](row, at) if name in parsers else row[at] for at, name in enumerate(_FIELDS)}
            )
            for row in rows
        ]
        return conllu.TokenList(tokens, metadata=conllu.Metadata(text=comment[0].removeprefix("# text = ")))

    def conllu_lines(self, *, space_at_end: bool = True) -> list[str]:
        """The comment `# text` and the rows. The column of a further head goes to MISC, under the head's name."""
        for number, word in enumerate(self.words, 1):
            if not word or any(mark in word for mark in "\t\r\n"):
                raise IWRKDError(
                    f"word {number}, {excerpt(word)}, is empty or holds a tab or line break, as no CoNLL-U may"
                )
        spaces, blank = [*self._spaces()[:-1], space_at_end], ["_"] * len(self.words)
        ranges = {first: (last, form) for first, last, form in self.multiword_tokens}
        columns = self.words, self.lemmas or blank, self.upos, blank, self.features or blank, self.heads, self.relations
        lines, text, last = [], "", 0
        for number, cells in enumerate(zip(*columns, strict=True), 1):
            misc = [f"{name.capitalize()}={column[number - 1]}" for name, column in self.columns.items()]
            if number > last:
                last, form = ranges.get(number, (number, cells[0]))
                text += form + " " * spaces[last - 1]
                glue = ["SpaceAfter=No"] * (not spaces[last - 1])
                if last > number:
                    lines.append("\t".join([f"{number}-{last}", form, *"_" * 7, *(glue or "_")]))
                else:
                    misc += glue
            lines.append("\t".join([str(number), *map(str, cells), "_", "|".join(misc) or "_"]))
        return [f"# text = {' '.join(text.split())}", *lines]

    def to_spacy(self, vocab: Any = None) -> Any:
        """A spaCy `Doc`. As usual in spaCy, the root is its own head and has the relation `ROOT`."""
        try:
            from spacy.tokens import Doc
            from spacy.vocab import Vocab
        except ImportError as error:
            raise ImportError("to_spacy needs spaCy: pip install spacy") from error
        doc: Any = Doc(
            Vocab() if vocab is None else vocab,
            words=self.words,
            spaces=[space and place < len(self.words) for place, space in enumerate(self._spaces(), 1)],
            pos=["" if tag == "_" else tag for tag in self.upos],
            lemmas=self.lemmas and ["" if lemma == "_" else lemma for lemma in self.lemmas],
            morphs=self.features and ["" if cell == "_" else cell for cell in self.features],
            heads=[head - 1 if head else place for place, head in enumerate(self.heads)],
            deps=[relation if head else "ROOT" for head, relation in zip(self.heads, self.relations, strict=True)],
        )
        doc.noun_chunks_iterator = noun_chunks
        return doc

    def to_svg(self) -> str:
        """The tree as an SVG image, with doubtful arcs dashed."""
        from .drawing import draw_svg

        further = {name: getattr(self, name) for name in ("confidences", "lemmas", "features", "multiword_tokens")}
        return draw_svg(self.words, self.upos, self.heads, self.relations, **further)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _spaces(self) -> list[bool]:
        if not self.offsets:
            return [True] * len(self.words)
        return [left[1] < right[0] for left, right in zip(self.offsets, self.offsets[1:], strict=False)] + [True]
