"""Learning a segmenter from treebanks: for each language, logistic regression with the rules' answer as its prior."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...formats.conllu.sentence import Sentence
from ...runtime.base.languages import language_code
from ...runtime.segmentation.habits import LONGEST_ENDING, Habits
from ...runtime.segmentation.hashing import Table
from ...runtime.segmentation.profiles import profile
from ...runtime.segmentation.recognition import UNKNOWN
from ...runtime.segmentation.trained import UNNAMED, TrainedSegmenter
from ...runtime.segmentation.unicode import ACUTE, without_acute
from .clitics import Clitics
from .fitting import Answered, Fold, end_answers, fitted_weights
from .text import GoldText, gold_texts

MAX_SENTENCES = 15_000
"""Of one treebank. More cost time and memory, and teach little."""

_FOLDS = 10
_RUN = 50


class _Treebank(NamedTuple):
    sentences: Sequence[Sentence]
    folds: list[GoldText]


def trained_segmenter(
    treebanks: Sequence[tuple[str | None, Sequence[Sentence]]], *, start: TrainedSegmenter | None = None, seed: int = 0
) -> TrainedSegmenter | None:
    """A segmenter for `treebanks`, each a language and its sentences. Without any words, it is `start`.

    If they are all of one language, that language becomes the default for text that comes without one.

    Args:
        start: A segmenter to go on from. It keeps its other languages.
        seed: Chooses the sentences of a treebank past `MAX_SENTENCES`, and which clitics are swapped.
    """
    by_language: dict[str, list[_Treebank]] = defaultdict(list)
    for language, sentences in treebanks:
        sample = _sample(sentences, seed)
        code = language_code(language) or _recognised(sample, start)
        folds = gold_texts(sample, min(_FOLDS, 1 + len(sentences) // 20), code)
        if any(fold.tokens for fold in folds):
            by_language[code].append(_Treebank(sample, folds))
    if not by_language:
        return start
    known = start.languages if start else {}
    learned = {code: _habits(code, texts, known.get(code, Habits()), seed) for code, texts in by_language.items()}
    return TrainedSegmenter(known | learned, next(iter(learned)) if len(learned) == 1 else None)


def _recognised(sentences: Sequence[Sentence], start: TrainedSegmenter | None) -> str:
    codes = start.recogniser.languages([" ".join(sentence.words) for sentence in sentences]) if start else []
    code = max(codes, key=Counter(codes).__getitem__, default=UNKNOWN)
    return UNNAMED if code == UNKNOWN else code


def _sample(sentences: Sequence[Sentence], seed: int) -> Sequence[Sentence]:
    if len(sentences) <= MAX_SENTENCES:
        return sentences
    firsts = sorted(random.Random(seed).sample(range(0, len(sentences), _RUN), MAX_SENTENCES // _RUN))
    return [sentence for first in firsts for sentence in sentences[first : first + _RUN]]


def _habits(code: str, treebanks: list[_Treebank], start: Habits, seed: int) -> Habits:
    """A fold's features see only the other folds' words. Else every word is known, as it never is in new text."""
    grouped = [[Fold(gold, number, code) for number, gold in enumerate(golds) if gold.tokens] for _, golds in treebanks]
    folds = [fold for treebank in grouped for fold in treebank]
    fused = start.fused | _fused_forms(folds)
    chance = random.Random(seed)
    clitics = Clitics((fold.gold for fold in folds), (tree for treebank in treebanks for tree in treebank.sentences))
    swapped = ((clitics.swapped(fold.gold, chance), fold.number) for fold in folds)
    invented = [Fold(gold, number, code) for gold, number in swapped if gold.tokens]
    always = [start.vocabulary.keys, *(fold.affixes for fold in folds + invented)]
    answered: list[Answered] = [fold.fused_answers(fused) for fold in folds]
    for number in sorted({fold.number for fold in folds}):
        vocabulary = Table.of_keys(always + [fold.words for fold in folds if fold.number != number])
        answered += (
            answers for fold in folds + invented if fold.number == number for answers in fold.cut_answers(vocabulary)
        )
    answered += (answers for treebank in grouped for answers in end_answers(treebank))
    typical, fit, coverage = profile(" ".join(fold.gold.text for fold in folds))
    return Habits(
        weights=Table.summed([start.weights, fitted_weights(answered, start.weights)]),
        vocabulary=Table.of_keys(always + [fold.words for fold in folds]),
        profile=start.profile if start.fit else typical,
        fit=start.fit or fit,
        coverage=start.coverage if start.fit else coverage,
        fused=fused,
        endings=start.endings | _endings([host for fold in folds for host in fold.hosts]),
    )


def _fused_forms(folds: Iterable[Fold]) -> dict[str, list[str]]:
    """The commonest words of each fused form."""
    seen: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for fold in folds:
        for form, start in zip(fold.forms, fold.starts.tolist(), strict=True):
            if start in fold.fused:
                seen[form][tuple(map(str.lower, fold.fused[start]))] += 1
    return {form: list(counts.most_common(1)[0][0]) for form, counts in seen.items()}


def _endings(hosts: list[tuple[str, str]]) -> dict[str, str]:
    """The shortest endings that restore most of the (piece, word) pairs that have them."""
    accented = [word == without_acute(piece) for piece, word in hosts if piece != without_acute(piece)]
    habits = Habits(endings={ACUTE: ""} if 2 * sum(accented) > len(accented) else {})
    for length in range(1, LONGEST_ENDING + 1):
        votes: dict[str, Counter[str | None]] = defaultdict(Counter)
        for piece, word in hosts:
            if len(piece) > length:
                kept = word.startswith(piece[:-length])
                ending = None if habits.restored(piece) == word or not kept else word[len(piece) - length :]
                votes[piece[-length:]][ending] += 1
        winners = {old: counts.most_common(1)[0][0] for old, counts in votes.items()}
        habits.endings.update({old: new for old, new in winners.items() if new is not None})
    return habits.endings
