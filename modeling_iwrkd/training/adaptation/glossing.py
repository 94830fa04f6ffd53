"""What the glosses of the user's texts teach about the forms, so that the model can parse text that has none."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import torch

from ...runtime.glosses.belonging import glosses_belong
from ...runtime.glosses.gloss import analysed
from ...runtime.lexicons.lexicon import Entry, Lexicon, folded
from ..sampling import Row

GLOSS_COLUMNS = ("glosses", "stems", "gloss_vectors", "translations", "translation")

_BY_FORMS, _AS_FROM_A_LIST = 0.5, 0.3
_LEAST_GLOSSED = 0.25


def with_belonging_glosses(rows: Sequence[Row]) -> list[Row]:
    """`rows`, without their glosses if those do not belong to their words."""
    lines = ((row["words"], analysed(row["words"], row["glosses"])) for row in rows if row.get("glosses"))
    return list(rows if glosses_belong(lines) else map(by_forms, rows))


def usual_glosses(rows: Iterable[Row], known: Lexicon) -> Lexicon:
    """Each glossed form that has no `known` gloss, with its commonest one."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if glosses := row.get("glosses"):
            for word, gloss, read in zip(row["words"], glosses, analysed(row["words"], glosses), strict=True):
                counts[folded(word)].update([gloss] if read and not known.gloss(word) else [])
    return Lexicon(Entry(form, None, None, own.most_common(1)[0][0]) for form, own in sorted(counts.items()) if own)


def with_listed_glosses(row: Row, lexicon: Lexicon) -> Row:
    """The row with the lexicon's gloss for each word that has none, and without any if few words have one."""
    blank = [None] * len(row["words"])
    glosses = lexicon.with_glosses(row["words"], row.get("stems") or blank, row.get("glosses") or blank)
    if sum(map(bool, analysed(row["words"], glosses))) < _LEAST_GLOSSED * len(glosses):
        return by_forms(row)
    return row | {"glosses": glosses}


def by_forms(row: Row) -> Row:
    """The row without its glosses."""
    return {name: cells for name, cells in row.items() if name not in GLOSS_COLUMNS}


class SomeGlosses:
    """Shows a glossed row by its forms, by its glosses, or as a new sentence would be: with those of known forms."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.uses = Counter(folded(word) for row in rows for word in row["words"])

    def __call__(self, row: Row, rng: random.Random) -> Row:
        if "glosses" not in row:
            return row
        if (draw := rng.random()) < _BY_FORMS:
            return by_forms(row)
        if draw > _BY_FORMS + _AS_FROM_A_LIST:
            return row
        is_known = [self.uses[folded(word)] > 1 for word in row["words"]]
        vectors = torch.where(torch.tensor(is_known)[:, None], row["gloss_vectors"], row["word_vectors"])
        glosses = [gloss if known else None for gloss, known in zip(row["glosses"], is_known, strict=True)]
        return row | {"glosses": glosses, "gloss_vectors": vectors}
