"""`parse` and `annotate`, which both back ends have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import cast, overload

from ..base.errors import IWRKDError
from ..inputs.request import Heads, Tags
from ..segmentation.protocol import Segmenter
from ..segmentation.rules import RuleSegmenter
from ..trees.document import Document
from ..trees.tree import Tree
from .batches import Backend, LexiconSource, Mapper, start_parsing
from .guessing import GuessWatch


class ParserMethods:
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
        language: str | None = None,
        glosses: Tags = None,
    ) -> list[Tree]:
        """One tree with one root for each sentence, which is a list of words.

        Args:
            upos: Tags for each sentence. Those that are left out, None or `_` come from the model's tagger.
            heads: Heads to keep, with None where the parser decides. It finds the best tree around them.
            relations: Relations to keep, in the same way. So for `lemmas`, and for `features`, where `_` means none.
            batch_size: The most sentences in one batch. Batches are bounded in subwords as well.
            lexicon: The path of a word list. A listed form gets one of its listed tags, and its listed lemma.
            language: A code or an English name. It changes no tree; it tells the model whether it knows the language.
            glosses: A gloss for each word, such as `go-3SG.PST`, or None. They are read in an unknown language.
        """
        with self._mapper() as mapper:
            trees = start_parsing(
                cast(Backend, self), sentences, upos=upos, heads=heads, relations=relations, lemmas=lemmas,
                features=features, lexicon=lexicon, language=language, batch_size=batch_size, mapper=mapper,
                glosses=glosses,
            )()  # fmt: skip
        vars(self).setdefault("_watch", GuessWatch()).add(trees)
        return trees

    @overload
    def annotate(self, text: str, *, language: str | None = ..., lexicon: LexiconSource = ..., letters: str = ...,
                 segmenter: str = ..., batch_size: int | None = ...) -> Document: ...  # fmt: skip

    @overload
    def annotate(self, text: list[str], *, language: str | None = ..., lexicon: LexiconSource = ..., letters: str = ...,
                 segmenter: str = ..., batch_size: int | None = ...) -> list[Document]: ...  # fmt: skip

    def annotate(
        self,
        text: str | list[str],
        *,
        language: str | None = None,
        lexicon: LexiconSource = None,
        letters: str = "",
        segmenter: str = "model",
        batch_size: int | None = None,
    ) -> Document | list[Document]:
        """Raw text as a `Document`, with every column that the model has. A list of texts gives a list of documents.

        Args:
            language: A code or an English name. It is optional, and helps to split the text.
            lexicon: The path of a word list, as for `parse`.
            letters: Marks that are letters in this orthography, such as `"'!|"`.
            segmenter: `model` for the checkpoint's own, if it has one, or `rules`.
        """
        is_table = hasattr(text, "keys") or hasattr(text, "column_names") or not isinstance(text, Iterable)
        texts = [text] if isinstance(text, str) or is_table else list(text)
        if not all(isinstance(item, str) for item in texts):
            raise IWRKDError("annotate takes a string or a list of strings; for lists of words, use parse")
        split = self.segmenter(segmenter).segment
        tokens = [split(cast(str, item), language=language, letters=letters) for item in texts]
        words = [[word for token in sentence for word in token.words] for sentences in tokens for sentence in sentences]
        trees = iter(self.parse(words, lexicon=lexicon, language=language, batch_size=batch_size))
        documents = [Document.of(cast(str, item), own, trees) for item, own in zip(texts, tokens, strict=True)]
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
