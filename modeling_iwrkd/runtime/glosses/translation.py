"""Which of a sentence's free translations is in the language of its glosses."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from .gloss import Gloss

_WORD = re.compile(r"(\w{1,4})\w*")
_LONGEST = 1000
"""In characters. A longer one is of more than the sentence."""


class Translation(NamedTuple):
    """`label` is what the input says of it: a language's code, a kind such as `literal`, or nothing."""

    label: str
    text: str


def closest_translation(glosses: Sequence[Gloss | None], translations: Sequence[Translation]) -> Translation | None:
    """The first of those in which most stems recur, by their first four letters. None if no stem does."""
    stems = _beginnings(" ".join(word for gloss in glosses if gloss for word in gloss.words))
    shared = {one: len(stems & _beginnings(one.text)) for one in translations if len(one.text) <= _LONGEST}
    return max(filter(shared.get, shared), key=shared.__getitem__, default=None)


def _beginnings(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
