"""Gloss lines made up for ordinary trees: other words in the same roles, and labels such as a grammar would give."""

from __future__ import annotations

import random
import string
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ...runtime.base.labels import universal
from ...runtime.glosses.leipzig import LABELS
from ..sampling import Row

_OF_FEATURE = {
    pair: label.name for label in LABELS.values() if len(label.features) == 1 for pair in label.features.items()
} | {("VerbForm", "Vnoun"): "NMLZ", ("Tense", "Imp"): "IPFV", ("PronType", "Rel"): "REL", ("Poss", "Yes"): "POSS"}
_CASES = {
    "nsubj": "NOM ABS TOP", "agent": "ERG ERG NOM", "obj": "ACC ACC OBJ ABS", "iobj": "DAT DAT BEN",
    "nmod": "GEN GEN GEN POSS ASSOC", "obl": "LOC LOC LOC DAT INS ABL ALL COM BEN OBL PERL", "vocative": "VOC",
}  # fmt: skip
_OF_CLAUSE = {"advcl": "CVB CVB SEQ COND PURP", "acl": "PTCP REL NMLZ", "xcomp": "INF INF NMLZ", "csubj": "NMLZ INF"}
_OF_FINITE = "PST PST PRS FUT NPST PFV IPFV PROG PRF IND.PST IND.NPST HAB SBJV IMP DECL AOR"
_OF_FUNCTION = {
    "cop": "COP", "clf": "CLF", "AUX": "AUX PST FUT PFV IPFV PROG IRR PRF HAB", "CCONJ": "CONJ", "INTJ": "INTJ ? ?",
    "DET": "DEF INDF DEM ART PROX DIST", "PART": "FOC FOC TOP TOP Q EMPH ADD PTCL EVID ? ? ?",
    "SCONJ": "COMP COMPL SUB COND PURP QUOT REL SEQ",
}  # fmt: skip
_CONTENT, _NOMINAL = ("NOUN", "VERB", "ADJ", "ADV"), ("NOUN", "PROPN", "PRON")


class _Role(NamedTuple):
    tag: str
    relation: str
    frame: str
    """The complements that it has."""
    above: str
    """For an adposition or a subordinator, the relation of its head."""


def _roles(row: Row) -> list[_Role]:
    relations = [universal(name) for name in row["relations"]]
    frames: list[set[str]] = [set() for _ in range(len(relations) + 1)]
    for head, name in zip(row["heads"], relations, strict=True):
        frames[head] |= {name} & {"obj", "ccomp", "xcomp"}
    return [
        _Role(tag, name, " ".join(sorted(frame)), relations[head - 1] if head and name in ("case", "mark") else "")
        for tag, name, head, frame in zip(row["upos"], relations, row["heads"], frames[1:], strict=True)
    ]


class Metalanguage:
    """The lemmas and forms that a treebank has in each role, and under each head."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._words: defaultdict[Hashable, list[tuple[str, str]]] = defaultdict(list)
        for row in rows:
            lemmas = [lemma or word for lemma, word in zip(row["lemmas"], row["words"], strict=True)]
            for role, head, lemma, word in zip(_roles(row), row["heads"], lemmas, row["words"], strict=True):
                if word.isalpha() and lemma.isalpha():
                    pair = (lemma, word) if role.tag == "PROPN" else (lemma.lower(), word.lower())
                    for key in (role.tag, role[:2], role, (role[:2], lemmas[head - 1].lower() if head else "")):
                        self._words[key].append(pair)

    def words_for(self, row: Row, roles: Sequence[_Role], rng: random.Random) -> list[tuple[str, str]]:
        """A lemma and a form for each word, drawn from the root down, so that a word mostly suits its head."""
        drawn = {0: ("", "")}
        for word in range(1, len(roles) + 1):
            path = [word]
            while path[-1] not in drawn:
                path.append(row["heads"][path[-1] - 1])
            for child in reversed(path[:-1]):
                role, keys = roles[child - 1], list[Hashable]()
                if role.tag in _CONTENT and not role.frame and rng.random() < 0.8:
                    keys.append((role[:2], drawn[row["heads"][child - 1]][0]))
                found = (self._words.get(key, []) for key in (*keys, role, role[:2], role.tag, "ADV"))
                drawn[child] = rng.choice(next((words for words in found if len(words) > 2), [("thing", "thing")]))
        return [drawn[word] for word in range(1, len(roles) + 1)]


class _Style:
    """How one made-up grammar glosses: in how much detail, and with which categories."""

    def __init__(self, rng: random.Random) -> None:
        self.detail = 0 if rng.random() < 0.25 else rng.uniform(0.5, 1)
        self.inflects = not self.detail and rng.random() < 0.6
        self.prefixes, self.marks_case = rng.random() < 0.3, rng.random() < 0.45
        self.agrees, self.has_classes = rng.random() < 0.5, self.prefixes and rng.random() < 0.6
        self.labelled = self.detail * rng.uniform(0.6, 1)


def made_glosses(row: Row, metalanguage: Metalanguage, rng: random.Random) -> list[str | None]:
    """A gloss for each word of a whole tree, and None for punctuation."""
    style, roles = _Style(rng), _roles(row)
    with_marker = {head for head, role in zip(row["heads"], roles, strict=True) if role.above}
    glosses: list[str | None] = []
    for place, (role, (lemma, form)) in enumerate(zip(roles, metalanguage.words_for(row, roles, rng), strict=True)):
        if not any(map(str.isalpha, row["words"][place])) or role.tag in ("PUNCT", "X", "SYM"):
            glosses.append(None)
            continue
        features = dict(pair.split("=", 1) for pair in (row["features"][place] or "").split("|") if "=" in pair)
        head = row["heads"][place]
        if role.relation == "nsubj" and head and roles[head - 1].frame:
            role = role._replace(relation="agent")
        stem = _stem(role, features, form if style.inflects or role.tag == "PRON" else lemma, style, rng)
        labels = _labels(role, features, style, rng, is_marked=place + 1 in with_marker)
        labels = [label for label in labels if label not in stem and rng.random() < style.detail]
        if style.detail and style.has_classes and role.tag in ("NOUN", "ADJ", "DET", "NUM", "ADP"):
            stem = f"{rng.randint(1, 15)}{'.' if role.tag in ('NOUN', 'ADP') else '-'}{stem}"
        glosses.append("-".join([*labels[::-1], stem] if style.prefixes else [stem, *labels]))
    return glosses


def _stem(role: _Role, features: dict[str, str], word: str, style: _Style, rng: random.Random) -> str:
    if features.get("Polarity") == "Neg" and role.tag in ("PART", "ADV", "AUX"):
        return "NEG" if style.detail else "not"
    if rng.random() >= style.labelled:
        return word
    if role.tag == "PRON" and (person := _person(features, "")):
        return person + ".POSS" * (role.relation in ("nmod", "det") and rng.random() < 0.7)
    if role.tag == "ADP" and (role.above in ("obj", "nsubj") or rng.random() < 0.6):
        return _one(_CASES.get(role.above, _CASES["obl"]), rng)
    choices = _OF_FUNCTION.get(role.relation) or _OF_FUNCTION.get(role.tag)
    return _one(choices, rng) if choices and rng.random() < 0.7 else word


def _labels(role: _Role, features: dict[str, str], style: _Style, rng: random.Random, *, is_marked: bool) -> list[str]:
    """Those of the word's features, and where it has none, those that its role would have in the made-up grammar."""
    silent = {
        ("Number", "Sing"),
        ("Case", "Nom"),
        ("Case", "Abs"),
        ("Gender", "Masc"),
        ("Gender", "Fem"),
        ("Mood", "Ind"),
    }
    pairs = sorted(features.items(), key=lambda pair: pair[0] == "Case")
    labels = [_OF_FEATURE[pair] for pair in pairs if pair in _OF_FEATURE and (pair not in silent or rng.random() < 0.2)]
    if role.tag in ("VERB", "AUX"):
        if not labels or (role.relation in _OF_CLAUSE and not is_marked and rng.random() < 0.4):
            labels = [_one(_OF_FINITE if is_marked else _OF_CLAUSE.get(role.relation, _OF_FINITE), rng)]
        if person := _person(features, "") or _person(features, "[subj]"):
            labels = [*(label for label in labels if label not in ("SG", "PL")), person]
        elif style.agrees and not {"INF", "CVB", "PTCP", "NMLZ"} & set(labels):
            labels.append(_one("3SG 3SG 3SG 3PL 1SG 1PL 2SG", rng) + rng.choice(("", ".SBJ")))
        if style.agrees and "obj" in role.frame and rng.random() < 0.3:
            labels.append(_one("3SG.OBJ 3PL.OBJ 3.OBJ TR", rng))
    elif role.tag in _NOMINAL:
        labels += [f"{owner}.POSS"] if (owner := _person(features, "[psor]")) else []
        if style.marks_case and "Case" not in features and not is_marked and role.relation in _CASES:
            labels.append(_one(_CASES[role.relation], rng))
    return labels + [_one("?", rng)] * (role.tag in _CONTENT and rng.random() < 0.12)


def _person(features: dict[str, str], layer: str) -> str:
    person, number = features.get(f"Person{layer}", ""), features.get(f"Number{layer}", "")
    return person + _OF_FEATURE.get(("Number", number), "") if person in ("1", "2", "3") else ""


def _one(choices: str, rng: random.Random) -> str:
    """`?` stands for a label that only this grammar has."""
    label = rng.choice(choices.split())
    return "".join(rng.choices(string.ascii_uppercase, k=4)) if label == "?" else label
