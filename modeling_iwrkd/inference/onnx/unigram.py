"""A Unigram tokenizer that opens at once.

With XLM-R's 250,000 pieces, `tokenizers` takes over half a second and 280 MB to build its trie. Here the library only
normalises and cuts the text. The pieces are a sorted table of hashes, and one Viterbi search serves all words.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import AddedToken, Tokenizer

from ...runtime.base.arrays import ranges
from ...runtime.segmentation.hashing import RollingHash, code_points

_LEADING = 8
"""So many of the first pieces keep their ids in the library's part, for the special tokens among them."""

_UNKNOWN_COST = 10.0
"""As in SentencePiece, an unknown character scores so much less than the rarest piece."""

_MIXED = "aB12жα中か한"
"""A tokenizer that cuts between digits, cases or scripts cuts this."""


class Encoded(NamedTuple):
    ids: list[int]
    special_tokens_mask: list[int]


def write_pieces(tokenizer: Tokenizer, path: Path) -> None:
    """Writes nothing for a tokenizer of another kind."""
    frame = json.loads(tokenizer.to_str()) | {"padding": None, "truncation": None}
    model = frame["model"]
    if model["type"] != "Unigram" or model["byte_fallback"] or model["unk_id"] not in range(_LEADING):
        return
    pieces, scores = zip(*model["vocab"], strict=True)
    added = {token["id"]: token["content"] for token in frame["added_tokens"]}
    hashes, ids = np.unique(_hashes(pieces), return_index=True)
    is_plain = len(ids) == len(pieces) and all(pieces[number : number + 1] == (added[number],) for number in added)
    if not is_plain or max(tokenizer.encode("").ids, default=0) >= _LEADING or tokenizer.pre_tokenizer is None:
        return
    framed = sorted({*range(min(_LEADING, len(pieces))), *added})
    model["vocab"] = [[added.get(number, f"\0{number}" * 8), 0.0] for number in framed]
    for token in frame["added_tokens"]:
        token["id"] = framed.index(token["id"])
    facts = json.dumps({"frame": frame, "framed": framed, "longest": max(map(len, pieces))})
    with path.open("wb") as file:
        np.savez(file, facts=np.bytes_(facts), hashes=hashes, ids=ids.astype(np.int32), scores=np.array(scores)[ids])


class HashedUnigram:
    """What `SubwordSplitter` needs of a `Tokenizer`, from the file of `write_pieces`."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self._hashes, self._ids, self._scores = stored["hashes"], stored["ids"], stored["scores"]
            facts = json.loads(stored["facts"].tobytes())
        self._frame, self._framed = Tokenizer.from_str(json.dumps(facts["frame"])), facts["framed"]
        self._unknown, self._longest = facts["frame"]["model"]["unk_id"], facts["longest"]
        self._unknown_score, self._normaliser = self._scores.min() - _UNKNOWN_COST, self._frame.normalizer
        added = (token["content"].strip() for token in facts["frame"]["added_tokens"])
        is_whole = self._frame.encode(f" {_MIXED}", add_special_tokens=False).tokens == [f"▁{_MIXED}"]
        self._keeps_words = is_whole and not any(map(str.isalnum, added))

    def encode_batch(self, texts: Sequence[str], *, add_special_tokens: bool) -> list[Encoded]:
        """The frame knows only added tokens, and so gives each word between them as one unknown token."""
        asked = [text for text in texts if add_special_tokens or not self._is_one_word(text)]
        cut = dict(zip(asked, self._frame.encode_batch(asked, add_special_tokens=add_special_tokens), strict=True))
        tokens = [cut[text].tokens if text in cut else [f"▁{text[1:]}"] for text in texts]
        words = list(set(chain(*tokens)))
        pieces = dict(zip(words, self._best_pieces(words), strict=True))
        found = [[piece for word in own for piece in pieces[word]] for own in tokens]
        if not add_special_tokens:
            return [Encoded(ids, [0] * len(ids)) for ids in found]
        marks = (zip(cut[text].tokens, cut[text].special_tokens_mask, strict=True) for text in texts)
        return list(map(Encoded, found, ([mark for word, mark in own for _ in pieces[word]] for own in marks)))

    def token_to_id(self, piece: str) -> int | None:
        found, places = self._looked_up(_hashes([piece]))
        return int(self._ids[places[0]]) if len(found) else None

    def get_added_tokens_decoder(self) -> dict[int, AddedToken]:
        return {self._framed[own]: token for own, token in self._frame.get_added_tokens_decoder().items()}

    def no_padding(self) -> None:
        """It never pads."""

    def no_truncation(self) -> None:
        """It never truncates."""

    def _is_one_word(self, text: str) -> bool:
        """Whether the frame would only mark its space. It takes ten times as long to say so."""
        is_plain = self._keeps_words and text[:1] == " " and text[1:].isalnum()
        return is_plain and (self._normaliser is None or self._normaliser.normalize_str(text) == text)

    def _best_pieces(self, words: Sequence[str]) -> list[list[int]]:
        """Among equally good ways to a character, the one with the longer last piece wins, as in the library."""
        sizes = np.fromiter(map(len, words), int, len(words))
        firsts, longest = sizes.cumsum() - sizes, self._longest
        read = np.arange(1, sizes.sum() + 1) - firsts.repeat(sizes)
        lasts, lengths = ranges(np.ones_like(read), np.minimum(read, longest) + 1)
        found, places = self._looked_up(_stretch_hashes(words, lasts + 1 - lengths, lasts + 1))
        # For each character, the pieces that end with it, from the longest to itself.
        scores, ids = np.full((len(read), longest), -np.inf), np.full((len(read), longest), self._unknown, np.int32)
        scores[:, -1], at = self._unknown_score, (lasts[found], longest - lengths[found])
        scores[at], ids[at] = self._scores[places], self._ids[places]

        totals, choices = np.zeros(longest + len(read)), np.zeros(len(read), int)
        before = np.lib.stride_tricks.sliding_window_view(totals, longest)
        for size in range(1, sizes.max(initial=0) + 1):
            going = np.flatnonzero(sizes >= size)
            options = before[own := firsts[going] + size - 1] + scores[own]
            choices[own] = options.argmax(axis=1)
            # The next word starts from its neighbour's last total, which must therefore stay 0.
            totals[longest + own] = options[np.arange(len(own)), choices[own]] * (sizes[going] > size)

        is_last, ends = np.zeros(len(read), bool), (firsts + sizes - 1)[sizes > 0]
        while len(ends):
            is_last[ends], steps = True, longest - choices[ends]
            ends = (ends - steps)[read[ends] > steps]
        ends = np.flatnonzero(is_last)
        best = ids[ends, choices[ends]]
        # Unknown characters in a row are one piece.
        kept = (best != self._unknown) | (np.roll(best, 1) != self._unknown) | (read[ends] == longest - choices[ends])
        pieces = best[kept].tolist()
        return [pieces[low:high] for low, high in pairwise([*ends[kept].searchsorted(firsts).tolist(), len(pieces)])]

    def _looked_up(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `hashes` are those of pieces, and the places of these in the table."""
        order = hashes.argsort()  # in order, each search starts where the last one ended
        places = self._hashes[:-1].searchsorted(hashes := hashes[order])
        found = np.flatnonzero(self._hashes[places] == hashes)
        return order[found], places[found]


def _hashes(pieces: Sequence[str]) -> np.ndarray:
    edges = np.cumsum([0, *map(len, pieces)])
    return _stretch_hashes(pieces, edges[:-1], edges[1:])


def _stretch_hashes(texts: Sequence[str], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """One is added to each code, or a null character would change no hash."""
    return RollingHash(code_points("".join(texts)) + 1).of(starts, ends)
