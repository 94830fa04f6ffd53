"""The `dependency-parsing` pipeline."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import accumulate, islice
from typing import Any, NamedTuple

from transformers import Pipeline

from ..base.errors import IWRKDError
from ..lexicons.lexicon_table import read_lexicon
from ..segmentation.protocol import Token, language_of
from ..trees.document import Document

_INPUTS_AT_ONCE = 512
_OPTIONS = ("language", "is_split_into_words", "upos", "lexicon", "letters", "segmenter", "subtypes")
_INPUTS = "a text, or a list or a dataset's column in which each entry is a text or a list of words"


class _Input(NamedTuple):
    text: str
    sentences: list[list[Token]]
    upos: Sequence[str | None] | None = None


class DependencyParsingPipeline(Pipeline):
    """Raw text or lists of words in, trees out.

    One input gives a list with a dict for each of its sentences, and several inputs give a list of such lists. A dict
    has the sentence's `text`, `start`, `end` and `tokens`, and the fields of a `Tree`. Offsets count characters in the
    input; a list of words counts as joined by spaces.

    Options:
        is_split_into_words: Whether a flat list of strings is one sentence's words. Else each is a text.
        upos: Tags to keep, in the shape of the input, which must be words.
        language, lexicon, letters, segmenter, subtypes: As for `annotate`.
    """

    # The model brings its own tokenizer.
    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_video_processor = False  # type: ignore[assignment]

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **options: Any) -> Any:  # type: ignore[override]
        """Parses a text, or a list or `datasets` column of texts or lists of words. An iterator gives an iterator."""
        options.pop("num_workers", None)
        options = self._preprocess_params | self._sanitize_parameters(**options)[0]
        as_words, tags = options.pop("is_split_into_words", None), options.pop("upos", None)
        is_table = isinstance(inputs, Mapping) or hasattr(inputs, "columns")
        if is_table or not (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")):
            raise IWRKDError(f"the pipeline takes {_INPUTS}")
        flat = isinstance(inputs, list | tuple) and bool(inputs) and all(isinstance(item, str) for item in inputs)
        if isinstance(options.get("lexicon"), str | os.PathLike):
            options["lexicon"] = read_lexicon(options["lexicon"])
        single = isinstance(inputs, str) or (flat and as_words)
        items, tags = ([inputs], None if tags is None else [tags]) if single else (inputs, tags)
        if tags is not None and len(items := list(items)) != len(tags):
            raise IWRKDError(f"upos has {len(tags)} entries for {len(items)} inputs")
        pairs = ((item, None) for item in items) if tags is None else zip(items, tags, strict=True)
        results = self._run(iter(pairs), batch_size or self._batch_size, options)
        if single:
            return next(results)
        return list(results) if hasattr(inputs, "__len__") else results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        """Saves the model, whose checkpoint holds this pipeline's code."""
        self.model.save_pretrained(save_directory, **options)

    def _run(self, pairs: Iterator[tuple[Any, Any]], batch_size: int | None, options: dict[str, Any]) -> Iterator[Any]:
        # The model batches sentences by length across inputs, which the base class's loop cannot do.
        splitting = {key: value for key, value in options.items() if key not in ("lexicon", "subtypes")}
        parsing = {key: options[key] for key in ("language", "lexicon", "subtypes") if key in options}
        while inputs := [
            self.preprocess(item, upos=tags, **splitting) for item, tags in islice(pairs, _INPUTS_AT_ONCE)
        ]:
            yield from map(self.postprocess, self._forward(inputs, batch_size=batch_size, **parsing))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(set(options) - set(_OPTIONS)):
            raise IWRKDError(f"the pipeline has no option {unknown[0]!r}")
        return options, {}, {}

    def preprocess(  # type: ignore[override]
        self,
        item: object,
        language: str | None = None,
        *,
        upos: Sequence[str | None] | None = None,
        letters: str = "",
        segmenter: str = "model",
    ) -> _Input:
        if isinstance(item, str):
            if upos is not None:
                raise IWRKDError(
                    "upos needs words: give is_split_into_words=True with a list of them, or a list of lists"
                )
            return _Input(item, self.model.segmenter(segmenter).segment(item, language=language, letters=letters))  # type: ignore[operator]
        if not isinstance(item, list | tuple) or not all(isinstance(word, str) for word in item):
            raise IWRKDError(f"an input is a string or a list of words, not {type(item).__name__}; give {_INPUTS}")
        ends = accumulate(len(word) + 1 for word in item)
        tokens = [Token(end - len(word) - 1, end - 1, (word,)) for word, end in zip(item, ends, strict=True)]
        return _Input(" ".join(item), [tokens] if tokens else [], upos)

    def _forward(self, inputs: list[_Input], language: str | None = None, **options: Any) -> list[Document]:  # type: ignore[override]
        words = [[word for token in tokens for word in token.words] for item in inputs for tokens in item.sentences]
        tags = [item.upos for item in inputs for _ in item.sentences]
        languages = [language_of(tokens) or language for item in inputs for tokens in item.sentences]
        numbers = [number for number, item in enumerate(inputs) for _ in item.sentences]
        trees = iter(self.model.parse(words, tags, language=languages, documents=numbers, **options))  # type: ignore[operator]
        return [Document.of(item.text, item.sentences, trees) for item in inputs]

    def postprocess(self, document: Document) -> list[dict[str, Any]]:  # type: ignore[override]
        found = []
        for tree in document.sentences:
            offsets = tree.offsets or []
            start, end = offsets[0][0], offsets[-1][1]
            found.append(
                {"text": document.text[start:end], "start": start, "end": end, "tokens": tree.tokens} | asdict(tree)
            )
        return found
