"""From words to the encoder's subwords, windows and batches."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import IWRKDError

try:
    from anyascii import anyascii

    HAS_ANYASCII = True
except ImportError:
    HAS_ANYASCII = False

MAX_WORDS = 2000
"""The longest sentence that is parsed. Arc scores grow with its square."""

_MAX_CHARACTERS = 256
_MAX_PIECES, _ADDRESS_PIECES = 32, 8
_ADDRESS = re.compile(r"https?://|www\.|[\w.+-]+@[\w.-]+\.(?:com|org|net|edu|gov)$", re.I)
"""Its start shows what it is. Some transcriptions have `@` for a vowel, and a full stop between syllables."""
_REMEMBERED_WORDS = 50_000


class Window(NamedTuple):
    """One pass of the encoder: subword ids, and for each the 1-based word that it counts towards, or 0."""

    input_ids: list[int]
    word_ids: list[int]


class SubwordSplitter:
    """Turns sentences into windows of subwords, such that every word has at least one subword of its own.

    `backend` is a `tokenizers.Tokenizer`. Words are split one by one, so none can run into its neighbour. The last
    four arguments are the config's fields.
    """

    def __init__(
        self,
        backend: Any,
        *,
        pad_id: int,
        unknown_id: int,
        window: int,
        pooling: str,
        transliterate: bool = False,
        space_marks: str = "all",
    ) -> None:
        self.transliterate, self.space_marks = transliterate, space_marks
        self.backend, self.pad_id, self.unknown_id, self.pooling = backend, pad_id, unknown_id, pooling
        probe = self._encode(["a"], add_special_tokens=True)[0]
        inside = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        self._prefix, self._suffix = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
        self._room = window - len(self._prefix) - len(self._suffix)
        added = backend.get_added_tokens_decoder()
        self._special_ids = {number for number, token in added.items() if token.special} - {unknown_id}
        self._blank_ids = {backend.token_to_id(mark) for mark in "▁Ġ"}
        self._pieces: dict[str, list[int]] = {}

    def split(self, sentences: Sequence[Sequence[str]]) -> list[list[Window]]:
        """The windows of each sentence: one, unless the sentence is longer than the encoder takes."""
        if len(self._pieces) > _REMEMBERED_WORDS:
            self._pieces = {}
        known = self._pieces
        new = list({word for words in sentences for word in words if word not in known})
        texts = [_for_encoder(word) for word in new]
        for word, text, encoding in zip(new, texts, self._encode([" " + text for text in texts]), strict=True):
            known[word] = self._own_pieces(text, encoding.ids)
        return [self._windows([known[word] for word in words]) for words in sentences]

    def pad(self, sentences: Sequence[Sequence[Window]]) -> dict[str, np.ndarray]:
        """`input_ids`, `attention_mask` and `word_ids`, each of shape [batch, windows, subwords]."""
        longest = max(len(window.input_ids) for windows in sentences for window in windows)
        shape = (len(sentences), max(map(len, sentences)), longest)
        input_ids = np.full(shape, self.pad_id, dtype=np.int64)
        attention_mask, word_ids = np.zeros_like(input_ids), np.zeros_like(input_ids)
        for row, windows in enumerate(sentences):
            for column, window in enumerate(windows):
                place = row, column, slice(len(window.input_ids))
                input_ids[place], attention_mask[place], word_ids[place] = window.input_ids, 1, window.word_ids
        return {"input_ids": input_ids, "attention_mask": attention_mask, "word_ids": word_ids}

    def _encode(self, texts: list[str], *, add_special_tokens: bool = False) -> list[Any]:
        # A transformers tokenizer leaves the settings of its last call in the backend.
        self.backend.no_padding()
        self.backend.no_truncation()
        return list(self.backend.encode_batch(texts, add_special_tokens=add_special_tokens))

    def _own_pieces(self, text: str, ids: list[int]) -> list[int]:
        if self.transliterate and self.unknown_id in ids:
            text = self._readable(text)
            ids = self._encode([" " + text])[0].ids
        if not self._special_ids.isdisjoint(ids):  # spelled like [SEP] or <pad>, yet an ordinary word
            spelled = self._encode([" " + " ".join(text)])[0].ids
            ids = [piece for piece in spelled if piece not in self._special_ids]
        if self._blank_ids.issuperset(ids):
            return [self.unknown_id]
        if ids[0] in self._blank_ids and self.space_marks != "all":
            is_kept = self.space_marks == "words" and any(map(str.isalnum, text))
            ids = ids if is_kept else ids[1:]
        return ids[: _ADDRESS_PIECES if len(ids) > _ADDRESS_PIECES and _ADDRESS.match(text) else _MAX_PIECES]

    def _readable(self, word: str) -> str:
        """A word that is mostly unreadable is transliterated whole, so that it stays in one script."""
        if not HAS_ANYASCII:
            raise IWRKDError("this text has characters that the encoder reads only in Latin: pip install anyascii")
        cased = self._encode([form for letter in word for form in (letter, letter.lower())])
        known = [self.unknown_id not in encoding.ids for encoding in cased]
        if 2 * sum(known[::2]) <= len(word) and 2 * sum(known[1::2]) <= len(word):
            return anyascii(word)
        return "".join(
            letter if as_it_is else letter.lower() if lowered else anyascii(letter)
            for letter, as_it_is, lowered in zip(word, known[::2], known[1::2], strict=True)
        )

    def _windows(self, words: list[list[int]]) -> list[Window]:
        ids = [piece for pieces in words for piece in pieces]
        owners: list[int] = []
        for word, pieces in enumerate(words, 1):
            if self.pooling == "mean":
                owners += [word] * len(pieces)
            else:  # a bare word-start mark says nothing about the word
                first = next(place for place, piece in enumerate(pieces) if piece not in self._blank_ids)
                owners += [word * (place == first) for place in range(len(pieces))]
        return [
            Window(
                self._prefix + ids[start:end] + self._suffix,
                [0] * (len(self._prefix) + low - start) + owners[low:high] + [0] * (end - high + len(self._suffix)),
            )
            for start, low, high, end in _spans(len(ids), self._room)
        ]


def _for_encoder(word: str) -> str:
    return unicodedata.normalize("NFC", word)[:_MAX_CHARACTERS].encode("utf-8", "replace").decode()


def _spans(length: int, room: int) -> Iterator[tuple[int, int, int, int]]:
    """Windows as (start, low, high, end). A subword counts in one window, in [low, high), with context around."""
    margin, low = room // 4, 0
    while low < length:
        start = max(0, min(low - margin, length - room))
        end = min(length, start + room)
        high = end if end == length else end - margin
        yield start, low, high, end
        low = high
