"""The right answers to a segmenter's questions, and the weights that give them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from ...runtime.segmentation.features import WORD, Paragraph, Questions
from ...runtime.segmentation.habits import fused_key
from ...runtime.segmentation.hashing import Table
from ...runtime.segmentation.rules import draft
from ...runtime.segmentation.trained import UNNAMED
from .text import GoldText, inner_cuts, pieces

Answered = tuple[Questions, np.ndarray]

_L2 = 0.4
_STEPS = 40
_LEAST_WEIGHT = 0.07
_GRID = 32  # weights on a grid compress well
_PLAIN_END = re.compile(r"(\w{5})\. (?=(\w))")
_MOST_INNER_ENDS, _LEAST_MARKED_ENDS = 0.1, 0.8


class Fold:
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

    def cut_answers(self, vocabulary: Table) -> Iterator[Answered]:
        for questions in self.paragraph.cut_questions(vocabulary):
            answers = np.isin(questions.at, self.cuts)
            yield questions, answers
            yield self.paragraph.inner_questions(questions.at[answers]), np.isin(questions.at[answers], self.inner)

    def fused_answers(self, fused: Container[str]) -> Answered:
        places = np.flatnonzero([form in fused for form in self.forms])
        questions = self.paragraph.fused_questions(self.starts, self.ends, places)
        return questions, np.isin(questions.at, [*self.fused])


def end_answers(treebank: Sequence[Fold]) -> Iterator[Answered]:
    """The questions about sentence ends, as far as a treebank's units are sentences of running text.

    Units that often hold several sentences, as tweets do, would teach that a full stop ends none. Units that often
    lack an end mark while others have one, as a grammar's examples do, would teach that any capital starts one.
    """
    plain, marked = [], []
    for fold in treebank:
        gold, stops = fold.gold, _PLAIN_END.finditer(fold.gold.text)
        plain += [stop.end() in gold.starts for stop in stops if stop[1].islower() and stop[2].isupper()]
        marked += [start in fold.paragraph.rules.verdicts for start in gold.starts - gold.paragraphs - {0}]
    if plain.count(False) > _MOST_INNER_ENDS * len(plain) + 2:
        return
    fragments = sum(marked) < _LEAST_MARKED_ENDS * len(marked)
    for fold in treebank:
        for questions in fold.paragraph.end_questions(fold.starts, fold.ends):
            at, priors, keys, thresholds = questions
            kept = np.isfinite(priors) & ~np.isin(at, [*fold.gold.paragraphs]) & (fragments * thresholds == 0)
            yield Questions(at[kept], priors[kept], keys[kept]), np.isin(at[kept], [*fold.gold.starts])


def fitted_weights(answered: Sequence[Answered], start: Table) -> Table:
    """What to add to the weights `start`. The L2 penalty keeps a few trees from moving them far."""
    signs = np.concatenate([np.where(answers, 1.0, -1.0) for _, answers in answered])
    margins = signs * np.concatenate([questions.logits(start) for questions, _ in answered])
    if not (margins < 0).any():
        return Table()
    every = np.concatenate([questions.keys.ravel() for questions, _ in answered])
    keys, columns = np.unique(every, return_inverse=True)
    widths = np.concatenate([np.full(len(questions.at), questions.keys.shape[1]) for questions, _ in answered])
    # Scaling frequent features down makes the problem well conditioned, so that few steps solve it.
    scales = 1 / np.sqrt(_L2 + 0.02 * np.bincount(columns))
    features = csr_array((np.repeat(signs, widths) * scales[columns], columns, np.concatenate([[0], widths.cumsum()])))
    weights = _solved(features, margins, scales, np.zeros(len(keys)), _STEPS)
    # Most features matter little. The others are fitted again, to make up for them.
    kept = np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT)
    if len(kept):
        weights[kept] = _solved(features[:, kept], margins, scales[kept], weights[kept], _STEPS // 3)
    return Table(keys[kept], (np.round(weights[kept] * _GRID) / _GRID).astype(np.float16))


def _solved(features: csr_array, margins: np.ndarray, scales: np.ndarray, first: np.ndarray, steps: int) -> np.ndarray:
    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        right, weights = margins + features @ scaled, scaled * scales
        gradient = _L2 * weights * scales - features.T @ expit(-right)
        return np.logaddexp(0, -right).sum() + _L2 / 2 * weights @ weights, gradient

    options = {"maxiter": steps, "maxcor": 5, "ftol": 1e-4}
    return scales * minimize(loss, first / scales, jac=True, method="L-BFGS-B", options=options).x
