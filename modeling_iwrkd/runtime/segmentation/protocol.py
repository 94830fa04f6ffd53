"""What a segmenter is: a way from text to sentences of tokens, with their words and offsets."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol


class Token(NamedTuple):
    """A surface token at `text[start:end]`, and its syntactic words: one, or several for the French "au"."""

    start: int
    end: int
    words: tuple[str, ...]


class Segment(list[Token]):
    """A sentence's tokens, with the language that they were split as, if one was given or recognised."""

    def __init__(self, tokens: Iterable[Token], language: str | None) -> None:
        super().__init__(tokens)
        self.language = language


def language_of(tokens: Sequence[Token]) -> str | None:
    """What the parser is to take a sentence's language for. With None, it judges that itself."""
    return getattr(tokens, "language", None)


class Segmenter(Protocol):
    """The rules are one segmenter. A trained one is stored in its checkpoint's folder."""

    def segment(
        self, text: str, *, language: str | None = None, letters: str = "", one_sentence: bool = False
    ) -> list[list[Token]]:
        """The sentences of the document `text`. Their tokens cover all but white space and control characters.

        Args:
            language: The text's language, if it is known.
            letters: Marks that are letters in this orthography, such as an apostrophe for a glottal stop.
            one_sentence: Whether `text` is known to be one sentence.
        """
        ...
