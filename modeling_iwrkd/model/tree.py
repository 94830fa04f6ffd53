"""A parsed sentence, and its ways into other libraries."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .drawing import draw_svg


@dataclass
class Tree:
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

    @property
    def tokens(self) -> list[str]:
        """The surface tokens: "au" where `words` has "à" and "le"."""
        tokens = list(self.words)
        for first, last, form in reversed(self.multiword_tokens):
            tokens[first - 1 : last] = [form]
        return tokens

    @classmethod
    def from_dict(cls, sentence: Mapping[str, Any]) -> Tree:
        """The tree of one sentence of the pipeline's output."""
        return cls(**{part.name: sentence[part.name] for part in fields(cls) if part.name in sentence})

    def to_conllu(self) -> Any:
        """A `conllu.TokenList`. Its `serialize()` gives CoNLL-U."""
        try:
            import conllu
        except ImportError as error:
            raise ImportError("to_conllu needs the conllu package: pip install conllu") from error
        columns = zip(self.words, self.upos, self.heads, self.relations, self._spaces(), strict=True)
        tokens = [
            conllu.Token(
                id=number, form=word, lemma="_", upos=tag, xpos=None, feats=None, head=head, deprel=relation,
                deps=None, misc=None if space else {"SpaceAfter": "No"},
            )
            for number, (word, tag, head, relation, space) in enumerate(columns, 1)
        ]  # fmt: skip
        text = "".join(word + " " * space for word, space in zip(self.words, self._spaces(), strict=True))
        return conllu.TokenList(tokens, metadata=conllu.Metadata(text=" ".join(text.split())))

    def to_spacy(self, vocab: Any = None) -> Any:
        """A spaCy `Doc`. As usual in spaCy, the root is its own head and has the relation `ROOT`."""
        try:
            from spacy.tokens import Doc
            from spacy.vocab import Vocab
        except ImportError as error:
            raise ImportError("to_spacy needs spaCy: pip install spacy") from error
        return Doc(
            Vocab() if vocab is None else vocab,
            words=self.words,
            spaces=[space and place < len(self.words) for place, space in enumerate(self._spaces(), 1)],
            pos=["" if tag == "_" else tag for tag in self.upos],
            heads=[head - 1 if head else place for place, head in enumerate(self.heads)],
            deps=[relation if head else "ROOT" for head, relation in zip(self.heads, self.relations, strict=True)],
        )

    def to_svg(self) -> str:
        """The tree as an SVG image, with doubtful arcs dashed."""
        return draw_svg(self.words, self.upos, self.heads, self.relations, confidences=self.confidences)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _spaces(self) -> list[bool]:
        if not self.offsets:
            return [True] * len(self.words)
        return [left[1] < right[0] for left, right in zip(self.offsets, self.offsets[1:], strict=False)] + [True]
