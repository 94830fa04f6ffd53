"""`parse` and `annotate`, which both back ends have."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, cast, overload

from ..base.errors import IWRKDError
from ..base.languages import language_code
from ..glosses.translation import Translation
from ..inputs.request import Heads, Tags
from ..segmentation.protocol import Segmenter, language_of
from ..segmentation.rules import RuleSegmenter
from ..trees.document import Document
from ..trees.tree import Tree
from .batches import Backend, Mapper
from .guessing import GuessWatch
from .pickling import Picklable
from .starting import LexiconSource, start_parsing

Languages = str | Iterable[str | None] | None


class ParserMethods(Picklable):
    """The methods of a `Backend` that users call."""

    def parse(
        self,
        sentences: Sequence[Sequence[str]],
        upos: Tags = None,
        *,
        heads: Heads = None,
        relations: Tags = None,
        batch_size: int | None = None,
        lemmas: Tags = None,
        features: Tags = None,
        lexicon: LexiconSource = None,
        language: str | list[str | None] | None = None,
        glosses: Tags = None,
        subtypes: bool = True,
        documents: Sequence[Hashable] | None = None,
        translations: Iterable[str | None] | None = None,
    ) -> list[Tree]:
        """One tree with one root for each sentence, which is a list of words.

        Args:
            upos: Tags for each sentence. Those that are left out, None or `_` come from the model's tagger.
            heads: Heads to keep, with None where the parser decides. It finds the best tree around them.
            relations: Relations to keep, in the same way. So for `lemmas`, and for `features`, where `_` means none.
            batch_size: The most sentences in one batch. Batches are bounded in subwords as well.
            lexicon: The path of a word list. A listed form gets one of its listed tags, and its listed lemma.
            language: A code or an English name, or one for each sentence. Without it, the sentences are judged
                together, as one document.
            glosses: A gloss for each word, such as `go-3SG.PST`, or None. They are read in an unknown language.
            subtypes: With False, a guessed relation is universal, such as `nsubj` for `nsubj:pass`.
            documents: A label for each sentence, if they come from several texts. In an unknown language, the model
                takes hints from how a form behaves in the rest of its text.
            translations: Each glossed sentence's free translation, in the language of its glosses, or None.
        """
        with self._mapper() as mapper:
            trees = start_parsing(
                cast(Backend, self), sentences, upos=upos, heads=heads, relations=relations, lemmas=lemmas,
                features=features, lexicon=lexicon, language=language, batch_size=batch_size, mapper=mapper,
                glosses=glosses, subtypes=subtypes, documents=documents,
                translations=None if translations is None else _translations(translations),
            )()  # fmt: skip
        vars(self).setdefault("_watch", GuessWatch()).add(trees)
        return trees

    @overload
    def annotate(self, text: str, *, language: str | None = ..., lexicon: LexiconSource = ..., letters: str = ...,  # type: ignore[overload-overlap]
                 segmenter: str = ..., batch_size: int | None = ..., subtypes: bool = ...) -> Document: ...  # fmt: skip

    @overload
    def annotate(self, text: Iterable[str], *, language: Languages = ..., lexicon: LexiconSource = ...,
                 letters: str = ..., segmenter: str = ..., batch_size: int | None = ...,
                 subtypes: bool = ...) -> list[Document]: ...  # fmt: skip

    def annotate(
        self,
        text: str | Iterable[str],
        *,
        language: Languages = None,
        lexicon: LexiconSource = None,
        letters: str = "",
        segmenter: str = "model",
        batch_size: int | None = None,
        subtypes: bool = True,
    ) -> Document | list[Document]:
        """Raw text as a `Document`, with every column that the model has. Several texts give a list of documents.

        Args:
            text: A string, or any iterable of strings, such as a pandas `Series` or a dataset's column.
            language: A code or an English name, or one for each text. It is optional, and helps to split the text.
            lexicon: The path of a word list, as for `parse`. So for `subtypes`.
            letters: Marks that are letters in this orthography, such as `"'!|"`.
            segmenter: `model` for the checkpoint's own, if it has one, or `rules`.
        """
        rows = _rows(text)
        texts, codes = [item for _, item in rows], _codes(language, [label for label, _ in rows])
        split = self.segmenter(segmenter).segment
        tokens = [split(item, language=code, letters=letters) for item, code in zip(texts, codes, strict=True)]
        words = [[word for token in sentence for word in token.words] for sentences in tokens for sentence in sentences]
        languages = [language_of(sentence) or code for own, code in zip(tokens, codes, strict=True) for sentence in own]
        numbers = [number for number, own in enumerate(tokens) for _ in own]
        trees = iter(
            self.parse(
                words, lexicon=lexicon, language=languages, documents=numbers, batch_size=batch_size, subtypes=subtypes
            )
        )
        documents = [Document.of(item, own, trees) for item, own in zip(texts, tokens, strict=True)]
        return documents[0] if isinstance(text, str) else documents

    def segmenter(self, kind: str = "model") -> Segmenter:
        """The checkpoint's segmenter, or the rules if it has none or `kind` is `rules`."""
        if kind not in ("model", "rules"):
            raise IWRKDError(f"segmenter must be model or rules, not {kind!r}")
        trained = cast(Backend, self).companions.segmenter
        return RuleSegmenter() if trained is None or kind == "rules" else trained

    @contextmanager
    def _mapper(self) -> Iterator[Mapper]:
        """What runs the batches."""
        yield map


def _rows(texts: Any) -> list[tuple[object, str]]:
    """The texts, each with its label in a `Series` or else its place."""
    if isinstance(texts, str):
        return [(0, texts)]
    if _is_missing(texts):
        raise IWRKDError(f"the text is missing ({texts}); drop its row, or make it an empty string")
    is_table = isinstance(texts, Mapping) or hasattr(texts, "columns") or hasattr(texts, "column_names")
    if is_table or isinstance(texts, bytes) or not (isinstance(texts, Iterable) or hasattr(texts, "__getitem__")):
        raise IWRKDError('annotate takes a string or several strings; of a table, give one column, as in table["text"]')
    texts = texts.to_pylist() if hasattr(texts, "to_pylist") else texts
    rows = list(texts.items() if hasattr(texts, "items") else enumerate(texts))
    for label, text in rows:
        if _is_missing(text):
            raise IWRKDError(f'row {label}: the text is missing ({text}); drop the row, or use fillna("")')
        if not isinstance(text, str):
            advice = "; for lists of words, use parse" * isinstance(text, Iterable)
            raise IWRKDError(f"row {label}: annotate takes strings, not {type(text).__name__}{advice}")
    return rows


def _codes(language: Any, labels: Sequence[object]) -> list[str | None]:
    """A language's code for each row, and None where it is missing."""
    if isinstance(language, str) or not isinstance(language, Iterable):
        return [language_code(None if _is_missing(language) else language)] * len(labels)
    names, codes = list(language.to_pylist() if hasattr(language, "to_pylist") else language), []
    if len(names) != len(labels):
        raise IWRKDError(f"language has {len(names)} entries for {len(labels)} texts")
    for label, name in zip(labels, names, strict=True):
        try:
            codes.append(language_code(None if _is_missing(name) else name))
        except IWRKDError as error:
            raise IWRKDError(f"row {label}: {error}") from None
    return codes


def _translations(texts: Iterable[object]) -> list[list[Translation]]:
    found = ["" if _is_missing(text) else text for text in texts]
    if isinstance(texts, str) or not all(isinstance(text, str) for text in found):
        raise IWRKDError('translations takes a string or None for each sentence, as in ["I crossed the road."]')
    return [[Translation("", str(text))] for text in found]


def _is_missing(value: object) -> bool:
    """None, NaN or pandas' `NA`."""
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)
