"""The spaCy component `iwrkd`: `nlp.add_pipe("iwrkd")`.

Annotations are not postponed here: spaCy 3.8.0 cannot validate a factory whose annotations are strings.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token

from ..runtime.base.labels import UPOS
from ..runtime.base.languages import language_code
from ..runtime.inputs.subwords import MAX_WORDS
from ..runtime.segmentation.protocol import language_of
from ..runtime.trees.noun_chunks import noun_chunks
from ..runtime.trees.tree import Tree
from .loading import load_parser

_DEFAULTS = {
    "model": None,
    "language": None,
    "lexicon": None,
    "letters": "",
    "backend": "auto",
    "device": None,
    "subtypes": True,
}
_FROM_TEXT = "iwrkd_tokens"
"""In `user_data`, the number of tokens that the pipeline's own tokenizer made."""


class Component:
    """Plain text gets a new `Doc` with our tokens. A `Doc` made from words, or with annotation, keeps its own."""

    def __init__(
        self,
        model: str | None,
        language: str | None,
        lexicon: str | None,
        letters: str,
        backend: str,
        device: str | None,
        subtypes: bool,
    ) -> None:
        self.parser = load_parser(model, backend=backend, device=device)
        self.letters, self.options = (
            letters,
            {"language": language_code(language), "lexicon": lexicon, "subtypes": subtypes},
        )

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        docs = iter(docs)
        while batch := [(doc, _is_plain_text(doc)) for doc in islice(docs, batch_size)]:
            self._parse_in_place([doc for doc, is_plain in batch if not is_plain])
            texts = [doc.text for doc, is_plain in batch if is_plain]
            documents = iter(self.parser.annotate(texts, letters=self.letters, **self.options))
            for old, is_plain in batch:
                new: Any = next(documents).to_spacy(old.vocab) if is_plain else old
                new.cats, new._context, new.noun_chunks_iterator = old.cats, old._context, noun_chunks
                new.user_data.update(old.user_data)
                yield new

    def _parse_in_place(self, docs: list[Doc]) -> None:
        """Given tags, lemmas and features stand."""
        language, segment = self.options["language"], self.parser.segmenter().segment
        grouped, languages = [], []
        for doc in docs:
            found = segment(doc.text, language=language, letters=self.letters)
            grouped.append(list(_sentences(doc, {tokens[0].start for tokens in found})))
            languages += [language or language_of(max(found, key=len, default=[]))] * len(grouped[-1])
        sentences = [tokens for own in grouped for tokens in own]
        trees = iter(
            self.parser.parse(
                [[token.text for token in tokens] for tokens in sentences],
                [[token.pos_ if token.pos_ in UPOS else None for token in tokens] for tokens in sentences],
                lemmas=[[token.lemma_ or None for token in tokens] for tokens in sentences],
                features=[[str(token.morph) or None for token in tokens] for tokens in sentences],
                lexicon=self.options["lexicon"],
                language=languages,
                documents=[number for number, own in enumerate(grouped) for _ in own],
                subtypes=self.options["subtypes"],
            )
        )
        for doc, own in zip(docs, grouped, strict=True):
            if own:
                _write(doc, zip(own, trees, strict=False))


def _sentences(doc: Doc, starts: set[int]) -> Iterator[list[Token]]:
    """The words of the doc's own sentences or, if it has none, of those that begin at the offsets `starts`."""
    if doc.has_annotation("SENT_START"):
        starts = {token.idx for token in doc if token.is_sent_start}
    words: list[Token] = []
    for token in doc:
        if words and (token.idx in starts or len(words) == MAX_WORDS):
            yield words
            words = []
        words += [token] * (not token.is_space)
    if words:
        yield words


def _write(doc: Doc, parsed: Iterable[tuple[list[Token], Tree]]) -> None:
    arcs: dict[int, tuple[int, str]] = {}
    for tokens, tree in parsed:
        blank = ["_"] * len(tokens)
        columns = tree.upos, tree.lemmas or blank, tree.features or blank, tree.heads, tree.relations
        for token, tag, lemma, features, head, relation in zip(tokens, *columns, strict=True):
            token.pos_, token.lemma_ = "" if tag == "_" else tag, token.lemma_ or ("" if lemma == "_" else lemma)
            token.set_morph("" if features == "_" else features)
            arcs[token.i] = (tokens[head - 1].i, relation) if head else (token.i, "ROOT")
    before = min(arcs)
    for token in doc:
        if token.i in arcs:
            before = token.i
        else:  # white space hangs on the word before it, as in `Document.to_spacy`
            token.pos_, arcs[token.i] = "SPACE", (before, "dep")
    rows = [((head - at) % 2**64, doc.vocab.strings.add(name)) for at, (head, name) in sorted(arcs.items())]
    doc.from_array(["HEAD", "DEP"], np.array(rows, dtype=np.uint64))  # type: ignore[arg-type]


def _is_plain_text(doc: Doc) -> bool:
    """Whether nobody has chosen the doc's tokens, or attached anything to them."""
    is_tokenizers = doc.user_data.pop(_FROM_TEXT, None) == len(doc)
    has_extensions = any(isinstance(key, tuple) and key[2:3] != (None,) for key in doc.user_data)
    has_columns = any(map(doc.has_annotation, ("TAG", "POS", "LEMMA", "MORPH", "DEP")))
    has_sentences = len(doc) > 1 and doc.has_annotation("SENT_START")
    return is_tokenizers and not (doc.ents or any(doc.spans.values()) or has_extensions or has_columns or has_sentences)


def _marked_doc(make_doc: Callable[[str], Doc], text: str) -> Doc:
    doc = make_doc(text)
    doc.user_data[_FROM_TEXT] = len(doc)
    return doc


@Language.factory("iwrkd", default_config=_DEFAULTS, retokenizes=True)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    language: str | None,
    lexicon: str | None,
    letters: str,
    backend: str,
    device: str | None,
    subtypes: bool,
) -> Component:
    """The language is the pipeline's own, unless that is `xx` or the config names another."""
    # A `Doc` does not know where its tokens came from, so those that the pipeline makes from text are marked.
    nlp.make_doc = partial(_marked_doc, nlp.make_doc)  # type: ignore[method-assign]
    # For docs that are read back, as from other processes.
    nlp.vocab.get_noun_chunks = noun_chunks  # type: ignore[assignment]
    own = None if nlp.lang in ("xx", "mul") else nlp.lang
    return Component(model, language or own, lexicon, letters, backend, device, subtypes)
