"""The scores of the CoNLL 2018 shared task that look at features and lemmas."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ..runtime.base.labels import CONTENT_RELATIONS, RELATIONS
from .attachment import Word

SCORED_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood", "NumType",
    "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice",
})  # fmt: skip
_FUNCTION_RELATIONS = frozenset(RELATIONS) - CONTENT_RELATIONS - {"punct"}


def morphology_scores(gold: Sequence[Word], system: Sequence[Word], gold_of: Mapping[int, int]) -> dict[str, float]:
    """`features`, `lemmas`, `mlas` and `blex`, as F1 in percent. Any lemma is right where gold has none.

    BLEX is CLAS with the lemma. MLAS is CLAS with the tag and the features, of the word and of its function words.
    """
    gold_function_words, system_function_words = _function_words(gold), _function_words(system)
    right: Counter[str] = Counter()
    for index, gold_index in gold_of.items():
        found, wanted = system[index], gold[gold_index]
        has_lemma = wanted.lemma in ("_", found.lemma)
        right["features"] += _scored(found.features) == _scored(wanted.features)
        right["lemmas"] += has_lemma
        attached = (-1 if found.head == -1 else gold_of.get(found.head)) == wanted.head
        if attached and found.relation == wanted.relation and wanted.relation in CONTENT_RELATIONS:
            ours = [(gold_of.get(word), *_labels(system[word])) for word in (index, *system_function_words[index])]
            theirs = [(word, *_labels(gold[word])) for word in (gold_index, *gold_function_words[gold_index])]
            right["mlas"] += ours == theirs
            right["blex"] += has_lemma
    totals = dict.fromkeys(("features", "lemmas"), len(gold) + len(system))
    totals |= dict.fromkeys(("mlas", "blex"), sum(word.relation in CONTENT_RELATIONS for word in (*gold, *system)))
    return {key: 200 * right[key] / total if total else 0.0 for key, total in totals.items()}


def _function_words(words: Sequence[Word]) -> defaultdict[int, list[int]]:
    dependents = defaultdict(list)
    for index, word in enumerate(words):
        if word.relation in _FUNCTION_RELATIONS:
            dependents[word.head].append(index)
    return dependents


def _labels(word: Word) -> tuple[str, str | None, list[str]]:
    return word.relation, word.upos, _scored(word.features)


def _scored(features: str) -> list[str]:
    return sorted(feature for feature in features.split("|") if feature.partition("=")[0] in SCORED_FEATURES)
