"""The spaCy component `iwrkd`: `nlp.add_pipe("iwrkd")`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from spacy.language import Language
from spacy.tokens import Doc

from .loading import load_parser

_DEFAULTS = {"model": None, "language": None, "lexicon": None, "letters": "", "backend": "auto", "device": None}


class Component:
    """Gives a new `Doc` of the same text, with our tokens, sentences and columns. So it comes first in a pipeline."""

    def __init__(
        self,
        model: str | None,
        language: str | None,
        lexicon: str | None,
        letters: str,
        backend: str,
        device: str | None,
    ) -> None:
        self.parser = load_parser(model, backend=backend, device=device)
        self.options = {"language": language, "lexicon": lexicon, "letters": letters}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            for old, document in zip(
                batch, self.parser.annotate([doc.text for doc in batch], **self.options), strict=True
            ):
                new = document.to_spacy(old.vocab)
                new.cats, new._context = old.cats, old._context
                new.user_data.update(old.user_data)
                yield new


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
) -> Component:
    """The language is the pipeline's own, unless that is `xx` or the config names another."""
    own = None if nlp.lang in ("xx", "mul") else nlp.lang
    return Component(model, language or own, lexicon, letters, backend, device)
