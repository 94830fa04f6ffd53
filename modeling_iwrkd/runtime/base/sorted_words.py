"""Sorted strings that are searched as they are stored. Making an object of each would take longer than most parses."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

NEWLINE, NO_TEXT = b"\n", b"\xff"
"""What can stand between words. UTF-8 never has the second."""

_BLOCK = 12


class SortedWords:
    """Words in UTF-8 in `text`. `edges` has where each starts, and where another would after the last."""

    def __init__(self, text: bytes, edges: np.ndarray, separator: bytes) -> None:
        self._text, self._edges, self._separator = text, edges, separator

    @classmethod
    def of(cls, words: Iterable[str]) -> SortedWords:
        """`words` are sorted already."""
        own = [_encoded(word) for word in words]
        return cls.several(NO_TEXT.join(own), NO_TEXT, [len(own)])[0]

    @classmethod
    def several(cls, text: bytes, separator: bytes, sizes: Sequence[int]) -> list[SortedWords]:
        """Lists of these `sizes`, from what `joined` gave."""
        edges = np.flatnonzero(np.frombuffer(separator + text + separator, np.uint8) == ord(separator))
        return [cls(text, edges[low : high + 1], separator) for low, high in pairwise(accumulate(sizes, initial=0))]

    @staticmethod
    def joined(lists: Iterable[SortedWords]) -> tuple[bytes, bytes]:
        """All their words as one text, and its separator, which is a line break unless a word has one."""
        words = [_encoded(word) for own in lists for word in own]
        separator = NO_TEXT if any(NEWLINE in word for word in words) else NEWLINE
        return separator.join(words), separator

    def __len__(self) -> int:
        return len(self._edges) - 1

    def __iter__(self) -> Iterator[str]:
        return iter(self.every(1))

    def every(self, step: int, first: int = 0) -> list[str]:
        return [word.decode("utf-8", "surrogatepass") for word in self._every(step, first)]

    def place(self, word: str) -> int | None:
        first, words = self._block(key := _encoded(word))
        return first + words.index(key) if key in words else None

    def starting_with(self, start: str) -> slice:
        """The places of those words."""
        first, words = self._block(key := _encoded(start))
        low, key = first + bisect_left(words, key), key + NO_TEXT
        if words and words[-1] > key:
            return slice(low, first + bisect_left(words, key))
        first, words = self._block(key)
        return slice(low, first + bisect_left(words, key))

    def _block(self, key: bytes) -> tuple[int, list[bytes]]:
        """The few words among which `key` belongs, after the place of the first."""
        heads, starts = self._index
        if not (number := bisect_right(heads, key)):
            return 0, []
        return (number - 1) * _BLOCK, self._text[starts[number - 1] : starts[number] - 1].split(self._separator)

    @cached_property
    def _index(self) -> tuple[list[bytes], list[int]]:
        """Each block's first word, and the edges of the blocks."""
        return self._every(_BLOCK), [*self._edges[:-1:_BLOCK].tolist(), int(self._edges[-1])]

    def _every(self, step: int, first: int = 0) -> list[bytes]:
        spans = zip(self._edges[first:-1:step].tolist(), self._edges[first + 1 :: step].tolist(), strict=True)
        return [self._text[start : end - 1] for start, end in spans]


def _encoded(word: str) -> bytes:
    """Its bytes sort as its characters do."""
    return word.encode("utf-8", "surrogatepass")
