"""What a drawn sentence may become: a transcript, a relative's spelling, an unknown language, or a line of glosses."""

from __future__ import annotations

import random
from collections.abc import Mapping
from dataclasses import dataclass

from ..sampling import Row
from .ciphers import Letters
from .made_glosses import Metalanguage, made_glosses

_IN_LATIN = 0.7
_GLOSSED_IN_PART, _GLOSSED_IN_SMALL_LETTERS = 0.15, 0.1
_KEPT_COLUMNS = ("upos", "heads", "relations", "word_hints")


@dataclass(frozen=True)
class Transcript:
    """Takes the punctuation from the share `bare` of the rows, and the capitals from the share `lowered`."""

    bare: float
    lowered: float

    def __call__(self, row: Row, rng: random.Random) -> Row:
        if rng.random() < self.bare:
            heads = row["heads"]
            kept = [at for at, tag in enumerate(row["upos"]) if tag != "PUNCT" or at + 1 in heads or not heads[at]]
            ids = {0: 0} | {old + 1: new for new, old in enumerate(kept, 1)}
            row = {name: [cells[at] for at in kept] for name, cells in row.items()}
            row["heads"] = [ids[head] for head in row["heads"]]
        return row | {"words": [word.lower() for word in row["words"]]} if rng.random() < self.lowered else row


@dataclass(frozen=True)
class Disguises:
    """Each method gives a tree other words. It then teaches tags and arcs, and no lemmas, features or subtypes."""

    letters: Letters
    metalanguages: Mapping[Metalanguage, float]

    def as_relative(self, row: Row, rng: random.Random) -> Row:
        return _with_words(row, self.letters.respelled(row["words"], rng))

    def as_cipher(self, row: Row, rng: random.Random) -> Row:
        return _with_words(row, self.letters.enciphered(row["words"], rng, in_latin=rng.random() < _IN_LATIN))

    def with_made_glosses(self, row: Row, rng: random.Random) -> Row:
        """In a metalanguage that is drawn by its weight. The forms are enciphered."""
        (metalanguage,) = rng.choices(list(self.metalanguages), list(self.metalanguages.values()))
        hidden = _with_words(row, self.letters.enciphered(row["words"], rng, in_latin=True))
        return hidden | {"glosses": _varied(made_glosses(row, metalanguage, rng), rng)}

    def with_own_glosses(self, row: Row, rng: random.Random) -> Row:
        return _with_words(row, row["words"]) | {"glosses": _varied(row["glosses"], rng)}


def _with_words(row: Row, words: list[str]) -> Row:
    return {name: row[name] for name in _KEPT_COLUMNS if name in row} | {"words": words}


def _varied(glosses: list[str | None], rng: random.Random) -> list[str | None]:
    """As a user's text might have them."""
    if rng.random() < _GLOSSED_IN_PART:
        share = rng.uniform(0.3, 0.9)
        glosses = [gloss if rng.random() < share else None for gloss in glosses]
    return [gloss and gloss.lower() for gloss in glosses] if rng.random() < _GLOSSED_IN_SMALL_LETTERS else glosses
