"""What a segmenter is: a way from text to sentences of tokens, with their words and offsets."""

from __future__ import annotations

from typing import NamedTuple, Protocol


class Token(NamedTuple):
    """A surface token at `text[start:end]`, and its syntactic words: one, or several for the French "au"."""

    start: int
    end: int
    words: tuple[str, ...]


class Segmenter(Protocol):
    """The rules are one segmenter. A trained one is stored in its checkpoint's folder."""

    def segment(
        self, text: str, *, language: str | None = None, letters: str = "", one_sentence: bool = False
    ) -> list[list[Token]]:
        """The sentences of `text`. Their tokens cover every character but white space and control characters.

        Args:
            language: The text's language, if it is known.
            letters: Marks that are letters in this orthography, such as an apostrophe for a glottal stop.
            one_sentence: Whether `text` is known to be one sentence.
        """
        ...
