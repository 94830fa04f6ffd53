"""The `dependency-parsing` pipeline."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import accumulate, islice
from typing import Any, NamedTuple

from transformers import Pipeline

from .errors import IWRKDError
from .segment_rules import segment

_INPUTS_AT_ONCE = 512
_SIGN_OF_TEXT = re.compile(r"\S\s+\S|\w[。！？，、]")


class _Document(NamedTuple):
    text: str
    sentences: list[list[tuple[int, int]]]


class DependencyParsingPipeline(Pipeline):
    """Raw text or lists of words in, trees out.

    One input gives a list with a dict for each of its sentences, and several inputs give a list of such lists. A dict
    has the sentence's `text`, `start` and `end`, and for each word its `words`, `upos`, `heads`, `relations`,
    `confidences` and `offsets`. Offsets count characters in the input; a list of words counts as joined by spaces.

    Options:
        language: A code such as `de`, for abbreviations and clitics in raw text.
        is_split_into_words: Whether a flat list of strings is one sentence's words, or several texts. Left out, it is
            taken as words unless one of them has a space or CJK punctuation inside.
    """

    # The model brings its own tokenizer.
    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_video_processor = False  # type: ignore[assignment]

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **options: Any) -> Any:  # type: ignore[override]
        """Parses a string, a list of words, a list of either, or a `datasets` column. An iterator gives an iterator."""
        options.pop("num_workers", None)
        options = self._preprocess_params | self._sanitize_parameters(**options)[0]
        as_words = options.pop("is_split_into_words", None)
        if isinstance(inputs, Mapping) or not (isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")):
            raise IWRKDError("the pipeline takes a string, a list of words, a list of either, or a dataset's column")
        flat = isinstance(inputs, list | tuple) and bool(inputs) and all(isinstance(item, str) for item in inputs)
        if flat and as_words is None:
            as_words = not any(_SIGN_OF_TEXT.search(item) for item in inputs)
        single = isinstance(inputs, str) or (flat and as_words)
        results = self._run(iter([inputs] if single else inputs), batch_size or self._batch_size, options)
        if single:
            return next(results)
        return list(results) if hasattr(inputs, "__len__") else results

    def _run(self, inputs: Iterator[Any], batch_size: int | None, options: dict[str, Any]) -> Iterator[Any]:
        # The model batches sentences by length across inputs, which the base class's loop cannot do.
        while documents := [self.preprocess(item, **options) for item in islice(inputs, _INPUTS_AT_ONCE)]:
            yield from map(self.postprocess, self._forward(documents, batch_size=batch_size))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(set(options) - {"language", "is_split_into_words"}):
            raise IWRKDError(f"the pipeline has no option {unknown[0]!r}")
        return options, {}, {}

    def preprocess(self, item: Any, language: str | None = None) -> _Document:  # type: ignore[override]
        if isinstance(item, str):
            return _Document(item, segment(item, language=language))
        if not isinstance(item, list | tuple) or not all(isinstance(word, str) for word in item):
            raise IWRKDError(f"an input is a string or a list of words, not {type(item).__name__}")
        ends = accumulate(len(word) + 1 for word in item)
        spans = [(end - len(word) - 1, end - 1) for word, end in zip(item, ends, strict=True)]
        return _Document(" ".join(item), [spans] if spans else [])

    def _forward(self, documents: list[_Document], batch_size: int | None = None) -> Any:  # type: ignore[override]
        words = [[text[start:end] for start, end in spans] for text, sentences in documents for spans in sentences]
        trees = iter(self.model.parse(words, batch_size=batch_size))  # type: ignore[operator]
        return [(document, list(islice(trees, len(document.sentences)))) for document in documents]

    def postprocess(self, parsed: Any) -> list[dict[str, Any]]:  # type: ignore[override]
        (text, sentences), trees = parsed
        return [
            {"text": text[spans[0][0] : spans[-1][1]], "start": spans[0][0], "end": spans[-1][1]}
            | asdict(tree)
            | {"offsets": spans}
            for spans, tree in zip(sentences, trees, strict=True)
        ]
