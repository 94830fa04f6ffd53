"""Learning a segmenter from treebanks: for each language, logistic regression with the rules' answer as its prior."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..conllu.sentence import Sentence
from ..model.languages import language_code
from ..model.segment_features import WORD, Paragraph, Questions
from ..model.segment_hashing import Table
from ..model.segment_language import ACUTE, LONGEST_ENDING, Habits, fused_key, without_acute
from ..model.segment_recognition import profile
from ..model.segment_rules import draft
from ..model.segment_trained import UNNAMED, TrainedSegmenter
from .segmenter_text import GoldText, gold_texts, inner_cuts, pieces

MAX_SENTENCES = 15_000
"""Of one treebank. More cost time and memory, and teach little."""

_FOLDS = 10
_RUN = 50
_L2 = 0.5
_LEAST_WEIGHT = 0.03
_STEPS = 60

_Answered = tuple[Questions, np.ndarray]


def trained_segmenter(
    treebanks: Sequence[tuple[str | None, Sequence[Sentence]]], *, start: TrainedSegmenter | None = None, seed: int = 0
) -> TrainedSegmenter | None:
    """A segmenter for `treebanks`, each a language and its sentences. Without any words, it is `start`.

    If they are all of one language, that language becomes the default for text that comes without one.

    Args:
        start: A segmenter to go on from. It keeps its other languages.
        seed: Chooses the sentences of a treebank that has more than `MAX_SENTENCES`.
    """
    by_language: dict[str, list[list[GoldText]]] = defaultdict(list)
    for language, sentences in treebanks:
        folds = gold_texts(_sample(sentences, seed), min(_FOLDS, 1 + len(sentences) // 20))
        if text := " ".join(fold.text for fold in folds).strip():
            by_language[language_code(language) or (start and start.recognised(text)) or UNNAMED].append(folds)
    if not by_language:
        return start
    known = start.languages if start else {}
    learned = {code: _habits(code, texts, known.get(code, Habits())) for code, texts in by_language.items()}
    return TrainedSegmenter(known | learned, next(iter(learned)) if len(learned) == 1 else None)


def _sample(sentences: Sequence[Sentence], seed: int) -> Sequence[Sentence]:
    if len(sentences) <= MAX_SENTENCES:
        return sentences
    firsts = sorted(random.Random(seed).sample(range(0, len(sentences), _RUN), MAX_SENTENCES // _RUN))
    return [sentence for first in firsts for sentence in sentences[first : first + _RUN]]


class _Fold:
    """A part of a treebank, with the right answers."""

    def __init__(self, gold: GoldText, number: int, code: str) -> None:
        self.gold, self.number = gold, number
        self.paragraph = Paragraph(draft(gold.text, None if code == UNNAMED else code))
        self.starts, self.ends = np.array([token[:2] for token in gold.tokens]).T
        self.fused: dict[int, tuple[str, ...]] = {}
        self.hosts: list[tuple[str, str]] = []
        inner = []
        for start, end, words in gold.tokens:
            if len(words) > 1 and (cut := pieces(gold.text[start:end], words)):
                inner += inner_cuts(start, cut)
                self.hosts += zip(map(str.lower, cut[:-1]), map(str.lower, words), strict=False)
            elif len(words) > 1:
                self.fused[start] = words
        self.inner = np.array(inner, int)
        self.cuts = np.unique(np.concatenate([self.starts, self.ends, self.inner]))
        self.forms = [fused_key(gold.text[start:end]) for start, end, _ in gold.tokens]
        self.words = self.paragraph.text.keys(self.cuts[:-1], self.cuts[1:], WORD)
        self.affixes = self.paragraph.affixes(self.cuts[(self.cuts > 0) & (self.cuts < len(gold.text))])

    def answered(self, vocabulary: Table, fused: dict[str, list[str]]) -> Iterator[_Answered]:
        for questions in self.paragraph.cut_questions(vocabulary):
            answers = np.isin(questions.at, self.cuts)
            yield questions, answers
            yield self.paragraph.inner_questions(questions.at[answers]), np.isin(questions.at[answers], self.inner)
        places = np.flatnonzero([form in fused for form in self.forms])
        yield (
            self.paragraph.fused_questions(self.starts, self.ends, places),
            np.isin(self.starts[places], [*self.fused]),
        )
        for questions in self.paragraph.end_questions(self.starts, self.ends):
            kept = np.isfinite(questions.priors) & ~np.isin(questions.at, [*self.gold.paragraphs])
            yield Questions(*(column[kept] for column in questions)), np.isin(questions.at[kept], [*self.gold.starts])


def _habits(code: str, treebanks: list[list[GoldText]], start: Habits) -> Habits:
    """A fold's features see only the other folds' words. Else every word is known, as it never is in new text."""
    folds = [_Fold(gold, number, code) for golds in treebanks for number, gold in enumerate(golds) if gold.tokens]
    fused = start.fused | _fused_forms(folds)
    always = [start.vocabulary.keys, *(fold.affixes for fold in folds)]
    answered: list[_Answered] = []
    for fold in folds:
        others = [other.words for other in folds if other.number != fold.number]
        answered += fold.answered(Table.of_keys(always + others), fused)
    typical, fit = profile(" ".join(fold.gold.text for fold in folds))
    return Habits(
        weights=Table.summed([start.weights, _fitted(answered, start.weights)]),
        vocabulary=Table.of_keys(always + [fold.words for fold in folds]),
        profile=start.profile if start.fit else typical,
        fit=start.fit or fit,
        fused=fused,
        endings=start.endings | _endings([host for fold in folds for host in fold.hosts]),
    )


def _fused_forms(folds: Iterable[_Fold]) -> dict[str, list[str]]:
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


def _fitted(answered: Sequence[_Answered], start: Table) -> Table:
    """What to add to the weights `start`. The L2 penalty keeps a few trees from moving them far."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array
    from scipy.special import expit

    signs = np.concatenate([np.where(answers, 1.0, -1.0) for _, answers in answered])
    margins = signs * np.concatenate([questions.logits(start) for questions, _ in answered])
    if not (margins < 0).any():
        return Table()
    keys, columns = np.unique(
        np.concatenate([questions.keys.ravel() for questions, _ in answered]), return_inverse=True
    )
    widths = np.concatenate([np.full(len(questions.at), questions.keys.shape[1]) for questions, _ in answered])
    # Scaling frequent features down makes the problem well conditioned, so that few steps solve it.
    scales = 1 / np.sqrt(_L2 + 0.02 * np.bincount(columns))
    entries = np.repeat(signs, widths) * scales[columns]
    features = csr_array((entries, columns, np.concatenate([[0], widths.cumsum()])))

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        right, weights = margins + features @ scaled, scaled * scales
        gradient = _L2 * weights * scales - features.T @ expit(-right)
        return np.logaddexp(0, -right).sum() + _L2 / 2 * weights @ weights, gradient

    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-4}
    weights = scales * minimize(loss, np.zeros(len(keys)), jac=True, method="L-BFGS-B", options=options).x
    kept = np.abs(weights) >= _LEAST_WEIGHT
    return Table(keys[kept], weights[kept].astype(np.float16))
