"""A Unigram tokenizer that loads only the pieces which a text could need.

With XLM-R's 250,000 pieces, `tokenizers` takes over half a second and 280 MB to build its trie. Here the pieces wait in
a compact trie, and the library splits each batch of words with those that occur in it, which gives the same result.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import marisa_trie
import numpy as np
from tokenizers import AddedToken, Tokenizer
from tokenizers.models import Unigram

_LEADING = 8
"""The first pieces are always loaded, so that the special tokens among them keep their ids."""


class Encoded(NamedTuple):
    ids: list[int]
    special_tokens_mask: list[int]


def write_pieces(tokenizer: Tokenizer, path: Path) -> None:
    """Writes nothing for a tokenizer of another kind."""
    whole = json.loads(tokenizer.to_str()) | {"padding": None, "truncation": None}
    model = whole["model"]
    if model["type"] != "Unigram" or model["byte_fallback"] or model["unk_id"] not in range(_LEADING):
        return
    pieces, scores = zip(*model["vocab"], strict=True)
    trie, added = marisa_trie.Trie(pieces), {token["id"]: token["content"] for token in whole["added_tokens"]}
    is_plain = len(trie) == len(pieces) and all(pieces[number : number + 1] == (added[number],) for number in added)
    if not is_plain or max(tokenizer.encode("").ids, default=0) >= _LEADING or tokenizer.pre_tokenizer is None:
        return
    # An unknown character's score is taken from the lowest one.
    always = sorted({*range(min(_LEADING, len(pieces))), *added, int(np.argmin(scores))})
    model["vocab"] = [model["vocab"][number] for number in always]
    for token in whole["added_tokens"]:
        token["id"] = always.index(token["id"])
    ids = np.argsort([trie[piece] for piece in pieces]).astype(np.int32)
    with path.open("wb") as file:
        trie_bytes, frame = (np.frombuffer(data, np.uint8) for data in (trie.tobytes(), json.dumps(whole).encode()))
        np.savez(file, trie=trie_bytes, frame=frame, ids=ids, scores=np.array(scores), always=always)


class PartialUnigram:
    """What `SubwordSplitter` needs of a `Tokenizer`, from the file of `write_pieces`."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._trie, frame = marisa_trie.Trie().frombytes(stored["trie"].tobytes()), stored["frame"].tobytes()
            self._ids, self._scores, always = stored["ids"], stored["scores"], stored["always"].tolist()
        self._tokenizer, self._lock = Tokenizer.from_buffer(frame), threading.Lock()
        model = json.loads(frame)["model"]
        self._unknown = model["unk_id"]
        self._always = dict(zip(always, (piece for piece, _ in model["vocab"]), strict=True))
        self._added = {always[own]: token for own, token in self._tokenizer.get_added_tokens_decoder().items()}

    def encode_batch(self, texts: Sequence[str], *, add_special_tokens: bool) -> list[Encoded]:
        with self._lock:
            pieces = self._always | self._pieces_in(texts)
            ids = list(pieces)
            vocabulary = list(zip(pieces.values(), self._scores[ids].tolist(), strict=True))
            self._tokenizer.model = Unigram(vocabulary, self._unknown, False)
            found = self._tokenizer.encode_batch_fast(texts, add_special_tokens=add_special_tokens)
        return [Encoded([ids[own] for own in one.ids], one.special_tokens_mask) for one in found]

    def token_to_id(self, piece: str) -> int | None:
        return int(self._ids[self._trie[piece]]) if piece in self._trie else None

    def get_added_tokens_decoder(self) -> dict[int, AddedToken]:
        return self._added

    def no_padding(self) -> None:
        """It never pads."""

    def no_truncation(self) -> None:
        """It never truncates."""

    def _pieces_in(self, texts: Iterable[str]) -> dict[int, str]:
        normalizer, pre_tokenizer = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        parts = self._with_parts(texts)
        parts = self._with_parts(map(normalizer.normalize_str, parts)) if normalizer else parts
        words = {word for part in parts for word, _ in pre_tokenizer.pre_tokenize_str(part)}
        tails = {word[start:] for word in words for start in range(len(word))}
        found = list({piece for tail in tails for piece in self._trie.prefixes(tail)})
        return dict(zip(self._ids[[self._trie[piece] for piece in found]].tolist(), found, strict=True))

    def _with_parts(self, texts: Iterable[str]) -> list[str]:
        """The library cuts a text at an added token, such as `<s>`, and what follows then starts a word."""
        found = list(texts)
        for token in self._added.values():
            found += [part for text in found if token.content in text for part in text.split(token.content)]
        return found
