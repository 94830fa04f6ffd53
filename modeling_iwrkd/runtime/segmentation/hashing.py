"""Features as 32-bit hashes of stretches of text, made for many offsets at once, and tables that hold their weights.

Stored segmenters depend on every constant here.
"""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import distinct_keys
from .unicode import UNSPACED, CharacterMap

MARGIN = 12
"""How far beyond either end of a text a stretch may reach. There it holds spaces."""

_CACHED = 512
"""So many offsets' features fit in the processor's cache."""

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_FACTORS = np.array([0xA0761D6478BD642F, 0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x589965CC75374CC3], np.uint64)
_STRETCH = re.compile(r"(text|shape)\((\S+),(\S+)\)")
_UNSPACED_SHAPES = (
    ("H", "\u3400", "\u9fff"),
    ("H", "々", "々"),
    ("h", "\u3040", "\u309f"),
    ("k", "ァ", "ヺ"),
    ("k", "ー", "ー"),
)


def _folded(character: str) -> str:
    return "0" if character.isdecimal() else "'" if character == "’" else character.lower()[0]


def _shape(character: str) -> str:
    """A class for a letter, digit or combining mark. Other characters stand for themselves."""
    category = unicodedata.category(character)
    if shape := next((shape for shape, first, last in _UNSPACED_SHAPES if first <= character <= last), None):
        return shape
    if category[0] == "M" or category == "Cf":
        return "m"
    if category[0] == "L":
        return "t" if re.match(f"[{UNSPACED}]", character) else "A" if character.istitle() else "a"
    return _folded(character)


_FOLDED, _SHAPES = CharacterMap(_folded), CharacterMap(_shape)


def shaped(shapes: np.ndarray, letters: str) -> np.ndarray:
    """Which of `shapes` are among `letters`."""
    return _among(letters).take(shapes, mode="clip")


@cache
def _among(letters: str) -> np.ndarray:
    table = np.zeros(ord(max(letters)) + 2, bool)
    table[list(map(ord, letters))] = True
    return table


def _mixed(hashes: np.ndarray) -> np.ndarray:
    return ((hashes ^ (hashes >> np.uint64(29))) * _MIXER >> np.uint64(32)).astype(np.uint32)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class RollingHash:
    """Gives the 64-bit hash of any stretch of `codes` in one step."""

    def __init__(self, codes: np.ndarray) -> None:
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(codes * np.full(len(codes), _BASE, np.uint64).cumprod(), out=self._sums[1:])
        self._inverses = np.full(len(codes) + 1, _INVERSE, np.uint64).cumprod()

    def of(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return (self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts)


class Characters:
    """A text without its case and digits, and its shape, with the hashes of their stretches."""

    def __init__(self, text: str) -> None:
        margin = " " * MARGIN
        codes = code_points(margin + text.translate(_FOLDED) + 2 * margin + text.translate(_SHAPES) + margin)
        self.length, self.layer = len(text), len(text) + 2 * MARGIN
        self.codes, self.shapes = codes[MARGIN:][: len(text)], codes[self.layer + MARGIN :][: len(text)]
        self._hash = RollingHash(codes)

    def hashes(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Of the text's stretches, or of their shapes where `layer` is added to both offsets."""
        return self._hash.of(starts + MARGIN, ends + MARGIN)

    def keys(self, starts: np.ndarray, ends: np.ndarray, kind: int = 0) -> np.ndarray:
        """The stretches as keys of a `Table`. One stretch has a different key for each `kind`."""
        return _mixed(self.hashes(starts, ends) + np.uint64(kind << 40))


class Templates:
    """Feature templates, parted by white space, such as `text(-1,0)&shape(0,right)&rule`.

    A stretch runs between two places, each a distance from the offset in question or a named column of offsets.
    A bare name is a column of small numbers. `&` joins up to four of these into one feature.
    """

    def __init__(self, task: str, templates: str) -> None:
        parts = [template.split("&") for template in templates.split()]
        atoms = sorted({atom for template in parts for atom in template})
        stretches = [found for atom in atoms if (found := _STRETCH.fullmatch(atom))]
        self._values = [atom for atom in atoms if "(" not in atom]
        places = sorted({place for stretch in stretches for place in stretch.groups()[1:]})
        self._named = [place for place in places if place[0].isalpha()]
        self._distances = np.array([int(place) for place in places if place not in self._named], np.int64)
        places = [place for place in places if place not in self._named] + self._named
        self._starts, self._ends = ([places.index(stretch[side]) for stretch in stretches] for side in (2, 3))
        self._layers = np.array([stretch[1] == "shape" for stretch in stretches], np.int64)
        columns = [stretch[0] for stretch in stretches] + self._values
        self._atoms = np.array([[columns.index(atom) for atom in (template * 4)[:4]] for template in parts]).T
        self._salts = np.array(
            [zlib.crc32("&".join([task, *template]).encode()) << 20 for template in parts], np.uint64
        )

    def keys(self, text: Characters, at: np.ndarray, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """The features of each offset in `at`. Shape: [offsets, templates]."""
        places = np.array([*(at + self._distances[:, None]), *(columns[name] for name in self._named)])
        shift = self._layers[:, None] * text.layer
        stretches = text.hashes(places[self._starts] + shift, places[self._ends] + shift)
        values = np.array([columns[name] for name in self._values], np.uint64).reshape(len(self._values), len(at))
        atoms = np.concatenate([stretches, values])
        keys = np.empty((len(self._salts), len(at)), np.uint32)
        for first in range(0, len(at), _CACHED):
            block = atoms[:, first : first + _CACHED]
            sums = sum(block[own] * factor for own, factor in zip(self._atoms, _FACTORS, strict=True))
            keys[:, first : first + _CACHED] = _mixed(sums + self._salts[:, None])
        return keys.T


class Table(NamedTuple):
    """Numbers by key, and zero for any other key. `keys` is sorted."""

    keys: np.ndarray = np.zeros(0, np.uint32)
    values: np.ndarray = np.zeros(0, np.float16)

    @classmethod
    def summed(cls, tables: Sequence[Table]) -> Table:
        keys, places = np.unique(np.concatenate([table.keys for table in tables]), return_inverse=True)
        sums = np.bincount(places, np.concatenate([table.values for table in tables]), len(keys))
        return cls(keys, sums.astype(np.float16))

    @classmethod
    def of_keys(cls, keys: Sequence[np.ndarray]) -> Table:
        """A set: 1 for each of `keys`."""
        unique = distinct_keys(np.concatenate(keys))[0]
        return cls(unique, np.ones(len(unique), np.float16))

    def get(self, keys: np.ndarray) -> np.ndarray:
        if not len(self.keys):
            return np.zeros(keys.shape, np.float32)
        distinct, back = distinct_keys(keys)  # in order, each search starts where the last one ended
        places = np.minimum(self.keys.searchsorted(distinct), len(self.keys) - 1)
        return np.where(self.keys[places] == distinct, self.values[places], np.float32(0)).take(back)
