"""A line of glosses as the model reads it: stems as words for the encoder, and labels as marks beside them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import stacked
from ..glosses.gloss import CLASS, OTHER, PERSONS, Gloss
from ..glosses.leipzig import LABELS
from .companions import Companions
from .request import Request
from .word_input import WordInput

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork

_MOST_WORDS = 3
_PRONOUNS = {"1": "I we me us my our", "2": "you you you you your your", "3": "he they him them his their"}

MARKS = ("glossed", "stem", "bare", "clitic", "prefixed", "suffixed", "two persons", CLASS, OTHER, *PERSONS,
         *dict.fromkeys(label.name for label in LABELS.values()))  # fmt: skip
"""Those that a new model gets. A trained one has its own list in its config."""


class GlossInput(WordInput):
    """`gloss_marks` [batch, words, marks], in a batch in which some sentence is read through its glosses."""

    def arrays(self, requests: Sequence[Request], companions: Companions) -> dict[str, np.ndarray]:
        if not self.config.gloss_size or not any(request.glosses for request in requests):
            return {}
        marks = self.config.inventories["glosses"]
        tables = [_marked(request.glosses or [None] * len(request.words), marks) for request in requests]
        return {"gloss_marks": stacked(tables, dtype=np.float32)}

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from ..layers.gloss_reader import GlossReader

        if not self.config.gloss_size:
            return {}
        return {
            "glosses": GlossReader(sizes["vectors"], len(self.config.inventories["glosses"]), self.config.gloss_size)
        }

    def vectors(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> Tensor:
        if "gloss_marks" not in found:
            return found["vectors"]
        return network.get_submodule("glosses")(found["vectors"], found["gloss_marks"], found["word_mask"])


def gloss_line(forms: Sequence[str], glosses: Sequence[Gloss | None] | None) -> list[str]:
    """What the encoder reads for each word: `go` for `go-3SG.PST`, `we` for `1PL`, and a form without a gloss."""
    if not glosses:
        return list(forms)
    return [(gloss and _reading(gloss)) or form for form, gloss in zip(forms, glosses, strict=True)]


def _marked(glosses: Sequence[Gloss | None], marks: Sequence[str]) -> np.ndarray:
    """1 for each of `marks` that a word has. Shape: [words, marks]."""
    ids, table = _ids(tuple(marks)), np.zeros((len(glosses), len(marks)), dtype=np.float32)
    for row, gloss in zip(table, glosses, strict=True):
        if gloss:
            row[[ids[mark] for mark in _marks(gloss) if mark in ids]] = 1.0
    return table


@lru_cache(maxsize=1 << 16)
def _reading(gloss: Gloss) -> str:
    if words := gloss.words:
        return " ".join(words[:_MOST_WORDS])
    labels = gloss.labels
    stand_ins = [LABELS[label.lower()].stand_in for label in labels if label.lower() in LABELS and label != CLASS]
    if "COP" in labels:
        return "is"
    if person := next((label for label in labels if label in PERSONS), None):
        case = 2 if {"POSS", "GEN"} & set(labels) else bool({"OBJ", "ACC", "DAT"} & set(labels))
        return _PRONOUNS[person].split()[2 * case + bool({"PL", "DU", "NSG"} & set(labels))]
    spelled = [morpheme.spelled for morpheme in gloss.morphemes]
    return next(filter(None, (*stand_ins, *spelled, *(label for label in labels if label.isupper()))), "").lower()


@lru_cache(maxsize=1 << 16)
def _marks(gloss: Gloss) -> set[str]:
    labels, stems = gloss.labels, [place for place, morpheme in enumerate(gloss.morphemes) if morpheme.words]
    shape = {
        "glossed": True,
        "stem": stems,
        "bare": not labels,
        "clitic": gloss.is_clitic,
        "prefixed": stems and stems[0] > 0,
        "suffixed": stems and stems[-1] < len(gloss.morphemes) - 1,
        "two persons": sum(label in PERSONS for label in labels) > 1,
    }
    return {*labels, *(name for name, holds in shape.items() if holds)}


@lru_cache(maxsize=8)
def _ids(marks: tuple[str, ...]) -> dict[str, int]:
    return {mark: number for number, mark in enumerate(marks)}
