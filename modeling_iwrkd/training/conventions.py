"""Keeps a language's dictionary and counts to the conventions of its favoured treebank."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from .corpus import Corpus

_LEAST_AGREEMENT = 0.95
"""Treebanks of one convention agree on 98% of their lemmas or more, and those of two on 93% or less."""

logger = logging.getLogger(__name__)


def like_the_favoured(sources: Sequence[Corpus], favours: Mapping[str, float]) -> list[Corpus]:
    """`sources` without the treebanks whose lemmas differ from those of their language's most favoured one."""
    languages = {corpus.record["name"]: corpus.record["language"] for corpus in sources}
    favoured = {languages[name]: name for name in sorted(favours, key=favours.__getitem__) if favours[name] > 1}
    lemmas = {
        name: _usual_lemmas(corpus for corpus in sources if corpus.record["name"] == name)
        for name, language in languages.items()
        if language in favoured
    }
    unlike = set()
    for name, own in lemmas.items():
        wanted = lemmas[leader := favoured[languages[name]]]
        shared = own.keys() & wanted.keys()
        if sum(own[word] == wanted[word] for word in shared) < _LEAST_AGREEMENT * len(shared):
            logger.info("%s has other lemmas than %s, so it joins neither the dictionary nor the counts", name, leader)
            unlike.add(name)
    return [corpus for corpus in sources if corpus.record["name"] not in unlike]


def _usual_lemmas(corpora: Iterable[Corpus]) -> dict[tuple[str, str], str]:
    """By the form and its tag."""
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in (row for corpus in corpora for row in corpus.rows):
        for form, tag, lemma in zip(row["words"], row["upos"], row.get("lemmas") or (), strict=False):
            if lemma:
                counts[form.lower(), tag][lemma] += 1
    return {word: own.most_common(1)[0][0] for word, own in counts.items()}
