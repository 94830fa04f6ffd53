"""Makes guessed lemmas and features well formed, and true to their tree."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ..base.labels import universal
from .rules import EXTERNAL_TAGS, TAGS_OF

_NAME = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?")
_VALUE = re.compile(r"[A-Z0-9][A-Za-z0-9]*")
_RETIRED: dict[tuple[str | None, str], str] = {("cs", "NOUN"): "Polarity", ("cs", "PROPN"): "Polarity"}
"""Features that the training trees have, and that their language's guidelines have since dropped."""


def conforming_morphology(
    upos: Sequence[str],
    heads: Sequence[int],
    relations: Sequence[str],
    lemmas: list[str] | None,
    features: list[str] | None,
    *,
    given_lemmas: Sequence[bool] | None,
    given_features: Sequence[bool] | None,
    language: str | None = None,
) -> None:
    """Mends in place the lemmas and features that no person gave.

    A word that a stray space has split has them on its first part, with `Typo=Yes`. A fixed expression has the ExtPos
    that its relation calls for if its tag needs it. If not, it gets one only beside other features, and not in a
    `language` that the model has trees of: each language allows its own values, and those trees have shown which.
    """
    relations = [universal(relation) for relation in relations]
    for place, lemma in enumerate(lemmas or ()):
        if lemmas and not (given_lemmas and given_lemmas[place]):
            lemma = " ".join(unicodedata.normalize("NFC", lemma).split())
            lemmas[place] = lemma if lemma and relations[place] != "goeswith" else "_"
    if not features:
        return
    phrases, typos = ({h for h, r in zip(heads, relations, strict=True) if r == name} for name in ("fixed", "goeswith"))
    has_features = language is None and any(cell != "_" for cell in features)
    for place, (tag, relation, cell) in enumerate(zip(upos, relations, features, strict=True)):
        if given_features and given_features[place]:
            continue
        if (retired := _RETIRED.get((language, tag))) and retired in cell:
            cell = _written({name: value for name, value in _parsed(cell).items() if name != retired})
        if place + 1 in phrases or place + 1 in typos or "ExtPos" in cell:
            found = _parsed(cell) | ({"Typo": "Yes"} if place + 1 in typos else {})
            fitting = set(TAGS_OF.get(relation, TAGS_OF["dep"])) - ({"PROPN"} if place + 1 in phrases else set())
            if found.get("ExtPos") not in fitting:
                found.pop("ExtPos", None)
                if place + 1 in phrases and relation in EXTERNAL_TAGS and (has_features or tag not in fitting):
                    found["ExtPos"] = EXTERNAL_TAGS[relation]
            cell = _written(found)
        features[place] = "_" if relation == "goeswith" else _well_formed(cell)


@lru_cache(maxsize=8192)
def _well_formed(cell: str) -> str:
    return _written(_parsed(cell))


def _parsed(cell: str) -> dict[str, str]:
    """The features of a cell. What CoNLL-U cannot spell is left out."""
    return dict(filter(None, map(_feature, cell.split("|"))))


@lru_cache(maxsize=2048)
def _feature(pair: str) -> tuple[str, str] | None:
    """Its name, and its values in order."""
    name, _, values = pair.partition("=")
    kept = sorted(set(filter(_VALUE.fullmatch, values.split(","))))
    return (name, ",".join(sorted(kept, key=str.lower))) if kept and _NAME.fullmatch(name) else None


def _written(features: dict[str, str]) -> str:
    return "|".join(sorted((f"{name}={values}" for name, values in features.items()), key=str.lower)) or "_"
