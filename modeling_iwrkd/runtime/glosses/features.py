"""The features that a gloss's labels name."""

from __future__ import annotations

from functools import lru_cache

from .gloss import PERSONS, Gloss, Morpheme
from .leipzig import LABELS

_VERBAL = ("Aspect", "Mood", "Tense", "VerbForm", "Voice")
_NUMBERS = frozenset({"SG", "PL", "DU", "NSG"})
_OF_A_PERSON = ("Clusivity", "Gender", "Number", "Person")


@lru_cache(maxsize=1 << 16)
def features_of(gloss: Gloss, tag: str) -> str:
    """FEATS for a word with this gloss and tag, or `_`. Of two values of a feature the later, outer one counts.

    A possessor's and an object's person and number go to the layers `[psor]` and `[obj]`.
    """
    found: dict[str, str] = {}
    for morpheme in gloss.morphemes:
        layer = _layer(morpheme, is_affix=len(gloss.morphemes) > 1, tag=tag)
        pairs = [
            pair for label in morpheme.labels if (known := LABELS.get(label.lower())) for pair in known.features.items()
        ]
        persons = [label for label in morpheme.labels if label in PERSONS]
        if len(persons) > 1:  # as in 3>2SG: which number is whose is not written
            pairs = [pair for pair in pairs if pair[0] not in _OF_A_PERSON]
        elif persons and (_NUMBERS.intersection(morpheme.labels) or (tag == "PRON" and gloss.labels == persons)):
            pairs.append(("Person", persons[0]))  # without a number, the digit may be a noun class
        if layer:
            pairs = [(name + layer, value) for name, value in pairs if name in _OF_A_PERSON]
        elif tag in ("VERB", "AUX") and persons:  # in 1SG.ERG, the case is the argument's
            pairs = [pair for pair in pairs if pair[0] != "Case"]
        found |= dict(pairs)
    if tag in ("PRON", "DET") and not gloss.words:
        found |= {"PronType": "Prs"} if "Person" in found else {"PronType": "Dem"} if "Deixis" in found else {}
        found |= {"Poss": "Yes"} if "POSS" in gloss.labels and len(gloss.morphemes) == 1 else {}
    if tag in ("PRON", "DET", "ADP", "NUM", "PROPN"):
        found = {name: value for name, value in found.items() if name not in _VERBAL}
    return "|".join(f"{name}={found[name]}" for name in sorted(found, key=str.lower)) or "_"


def _layer(morpheme: Morpheme, *, is_affix: bool, tag: str) -> str:
    labels = set(morpheme.labels)
    if labels.isdisjoint(PERSONS) or not (is_affix or morpheme.words):
        return ""
    if "POSS" in labels or (tag in ("NOUN", "PROPN") and "GEN" in labels):
        return "[psor]"
    return "[obj]" if tag in ("VERB", "AUX") and labels & {"OBJ", "ACC", "DAT"} else ""
