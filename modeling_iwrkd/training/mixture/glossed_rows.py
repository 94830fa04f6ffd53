"""Trees with lines of glosses, real or made up, as a user's text might have them: in part, or without punctuation."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence

from ...runtime.base.labels import universal
from ...runtime.glosses.gloss import analysed
from ..sampling import Row
from .ciphers import enciphered, romanised
from .made_glosses import Metalanguage, made_glosses

_WITHOUT_PUNCTUATION, _IN_PART, _IN_SMALL_LETTERS = 0.35, 0.15, 0.1
_LONGEST = 32
_COLUMNS = ("words", "plain_words", "upos", "heads", "relations", "glosses")


def real_rows(rows: Sequence[Row], *, sentences: int, rng: random.Random) -> list[Row]:
    """Up to `sentences` of `rows`, which have `glosses`. A treebank with fewer gives each twice."""
    short = [row for row in rows if len(row["words"]) <= 2 * _LONGEST]
    return _glossed([_varied(row, rng) for row in (2 * rng.sample(short, len(short)))[:sentences]])


def made_rows(
    rows: Sequence[Row], metalanguages: Mapping[Metalanguage, float], *, sentences: int, rng: random.Random
) -> list[Row]:
    """Up to `sentences` of `rows` with made-up glosses, in metalanguages by their weights. The forms are enciphered."""
    short = [row for row in rows if 1 < len(row["words"]) <= _LONGEST]
    if not (chosen := rng.sample(short, min(sentences, len(short)))):
        return []
    forms, words = [row["words"] for row in chosen], _LONGEST * len(chosen)
    hidden = romanised(forms, words=words) or enciphered(forms, words=words)
    found = []
    for place, row in enumerate(chosen):
        (metalanguage,) = rng.choices(list(metalanguages), list(metalanguages.values()))
        changes = {"glosses": made_glosses(row, metalanguage, rng), "words": hidden[place], "plain_words": row["words"]}
        found.append(_varied(row | changes, rng))
    return _glossed(found)


def _glossed(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if any(analysed(row["words"], row["glosses"]))]


def _varied(row: Row, rng: random.Random) -> Row:
    row = {name: row[name] for name in _COLUMNS if name in row} | {"relations": list(map(universal, row["relations"]))}
    if rng.random() < _WITHOUT_PUNCTUATION:
        heads = row["heads"]
        kept = [at for at, tag in enumerate(row["upos"]) if tag != "PUNCT" or at + 1 in heads or not heads[at]]
        ids = {0: 0} | {old + 1: new for new, old in enumerate(kept, 1)}
        row = {name: [cells[at] for at in kept] for name, cells in row.items()} | {
            "heads": [ids[heads[at]] for at in kept]
        }
    if rng.random() < _IN_PART:
        share = rng.uniform(0.3, 0.9)
        row["glosses"] = [gloss if rng.random() < share else None for gloss in row["glosses"]]
    if rng.random() < _IN_SMALL_LETTERS:
        row["glosses"] = [gloss and gloss.lower() for gloss in row["glosses"]]
    return row
