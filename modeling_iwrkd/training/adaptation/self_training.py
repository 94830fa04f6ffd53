"""The parser's own annotation of the user's text, made more consistent than the parser is, for it to learn from."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from ...runtime.base.labels import UPOS
from ...runtime.inputs.companions import Companions
from ...runtime.inputs.hints import word_hints
from ...runtime.lexicons.affixes import AffixEvidence
from ...runtime.lexicons.lexicon import folded
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ..prediction import parse_rows, tag_chances
from ..sampling import Row

_LEAST_TAG_CHANCE = 0.5
_LONGEST_BARE_FORM = 3
"""In letters. Such a form is mostly a particle, which has no affixes, though longer words begin or end like it."""
_HIDDEN_HINTS = 0.2


def silver_rows(parser: Parser, text: Sequence[Row], *, kept_share: float) -> list[Row]:
    """`text` with the parser's surer tags, and with the surest `kept_share` of its arcs.

    A form mostly has one tag, so each use of it is tagged with the help of all its other uses, and of the
    forms that begin or end like it.
    """
    chances = tag_chances(parser, text)
    sums: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(UPOS)))
    for row, table in zip(text, chances, strict=True):
        for word, own in zip(row["words"], table, strict=True):
            sums[folded(word)] += own
    shares = {form: total / total.sum() for form, total in sums.items()}
    affixes = AffixEvidence(shares)
    shares |= {f: own * softmax(affixes.logits(f)) for f, own in shares.items() if len(f) > _LONGEST_BARE_FORM}
    sure = []
    for row, table in zip(text, chances, strict=True):
        usual = np.array([shares[folded(word)] for word in row["words"]])
        usual /= usual.sum(axis=1, keepdims=True)
        agreed = np.sqrt(table) * usual
        agreed /= agreed.sum(axis=1, keepdims=True)
        pairs = zip(agreed.argmax(axis=1), agreed.max(axis=1), strict=True)
        sure.append([UPOS[tag] if chance >= _LEAST_TAG_CHANCE else None for tag, chance in pairs])
    tagged = [row | {"upos": tags} for row, tags in zip(text, sure, strict=True)]
    trees = parse_rows(parser, tagged)
    least = np.quantile([confidence for tree in trees for confidence in tree.confidences], 1 - kept_share)
    return [
        row
        | {"heads": [head if odds >= least else None for head, odds in zip(tree.heads, tree.confidences, strict=True)]}
        | {"relations": tree.relations}
        for row, tree in zip(tagged, trees, strict=True)
    ]


class FairHints:
    """Gives a row the hints that a new sentence would get: a tree does not hint at its own tags.

    Some hints are hidden as well, so that the parser learns to tag such words by their spelling and their neighbours.
    """

    def __init__(self, companions: Companions, trees: Sequence[Row]) -> None:
        self.companions = companions
        self.sentences = Counter(form for row in trees for form in set(map(folded, row["words"])))
        self.trees = {tuple(row["words"]) for row in trees}

    def __call__(self, row: Row, rng: random.Random) -> Row:
        known, is_tree = self.companions, tuple(row["words"]) in self.trees
        tags = [
            known.lexicon.readings(word)
            or ({} if is_tree and self.sentences[folded(word)] == 1 else known.attested.readings(word))
            for word in row["words"]
        ]
        tags = [{} if rng.random() < _HIDDEN_HINTS else own for own in tags]
        return row | {"word_hints": word_hints(row["words"], tags, known.statistics)}
