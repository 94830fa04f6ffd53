"""How often each treebank is drawn in each disguise, for an encoder that trains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...runtime.base.errors import IWRKDError
from ..corpus import Corpus
from ..reordering.subtrees import Reordering
from ..sampling import Pool, Row, Transform
from ..settings import Settings
from .ciphers import Letters
from .disguises import Disguises, Transcript
from .made_glosses import Metalanguage
from .marks import has_own_habit, with_usual_marks

_METALANGUAGES = {"en": 82, "fr": 6, "es": 5, "ru": 4, "pt": 3}
_LONGEST = 80
"""Longer sentences, which are under 1% of UD's, would cost a quarter of the network's time in padding."""


class _Kind(NamedTuple):
    """A language's part of `share` grows with its number of words, to the power of `exponent`."""

    share: float
    exponent: float
    transcript: Transcript
    disguise: Callable[[Disguises], Transform] | None


def mixture_pools(sources: Sequence[Corpus], settings: Settings) -> list[Pool]:
    """A corpus whose rows have `glosses` gives the real lines of glosses, and every other one all else."""
    trees, glossed = ([c for c in sources if ("glosses" in c.rows[0]) == has] for has in (False, True))
    if absent := settings.favours.keys() - {corpus.record["name"] for corpus in trees}:
        raise IWRKDError(f"the setting favoured names {min(absent)}, which is not among the training treebanks")
    metalanguages = _metalanguages(trees) if settings.made_gloss_share else {}
    made_share, real_share = settings.made_gloss_share * bool(metalanguages), settings.real_gloss_share * bool(glossed)
    own_share = 1 - settings.relative_share - settings.cipher_share - made_share - real_share
    of_trees = [
        _Kind(own_share, settings.size_exponent, Transcript(0.03, 0.02), None),
        _Kind(settings.relative_share, 0.45, Transcript(0.05, 0.03), lambda own: own.as_relative),
        _Kind(settings.cipher_share, 0.35, Transcript(0.1, 0.1), lambda own: own.as_cipher),
        _Kind(made_share, 0.35, Transcript(0.35, 0.0), lambda own: own.with_made_glosses),
    ]
    of_glossed = [_Kind(real_share, 0.5, Transcript(0.35, 0.0), lambda own: own.with_own_glosses)]
    reordering = [Reordering(settings.reorder_share)] * (settings.reordering != "none")

    pools = []
    for corpora, kinds in ((trees, of_trees), (glossed, of_glossed)):
        kept = [[row for row in corpus.rows if len(row["words"]) <= _LONGEST] for corpus in corpora]
        disguises = [Disguises(Letters([row["words"] for row in rows]), metalanguages) for rows in kept]
        mends = [[with_usual_marks] * has_own_habit(rows) for rows in kept]
        for kind in kinds:
            parts = _parts(kept, corpora, kind.exponent, {} if kind.disguise else settings.favours)
            for corpus, rows, own, mend, part in zip(corpora, kept, disguises, mends, parts, strict=True):
                disguise = [*mend, kind.disguise(own)] if kind.disguise else []
                pools.append(
                    Pool(rows, kind.share * part, [kind.transcript, *corpus.transforms, *disguise, *reordering])
                )
    return pools


def _parts(
    files: Sequence[Sequence[Row]], corpora: Sequence[Corpus], exponent: float, favours: Mapping[str, float]
) -> list[float]:
    """Each file's part of the draws. But for `favours`, each sentence of a language is as likely as the next."""
    words: Counter[str | None] = Counter()
    for rows, corpus in zip(files, corpora, strict=True):
        words[corpus.record["language"]] += sum(len(row["words"]) for row in rows)
    weights = [
        len(rows) * favours.get(corpus.record["name"], 1) * max(1, words[corpus.record["language"]]) ** (exponent - 1)
        for rows, corpus in zip(files, corpora, strict=True)
    ]
    return [weight / (sum(weights) or 1) for weight in weights]


def _metalanguages(corpora: Sequence[Corpus]) -> dict[Metalanguage, float]:
    """The languages that glosses are mostly written in, each from its largest treebank."""
    by_size = sorted((corpus for corpus in corpora if "lemmas" in corpus.rows[0]), key=lambda corpus: len(corpus.rows))
    largest = {corpus.record["language"]: corpus for corpus in by_size}
    return {Metalanguage(largest[code].rows): weight for code, weight in _METALANGUAGES.items() if code in largest}
