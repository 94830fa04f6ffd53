"""The segmenter of a model that is known by its name."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ..runtime.segmentation.protocol import Segmenter, Token
from ..runtime.segmentation.rules import RuleSegmenter


@dataclass
class ModelSegmenter:
    """The checkpoint's own, or the rules if it has none. It is loaded only if there is raw text to split."""

    model: str | None = None

    @cached_property
    def _loaded(self) -> Segmenter:
        from .companions import load_segmenter

        return load_segmenter(self.model) or RuleSegmenter()

    def segment(
        self, text: str, *, language: str | None = None, letters: str = "", one_sentence: bool = False
    ) -> list[list[Token]]:
        return self._loaded.segment(text, language=language, letters=letters, one_sentence=one_sentence)
