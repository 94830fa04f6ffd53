"""Lemmas."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import IGNORED
from ..lexicons.lemma_choice import Guess
from ..segmentation.marks import lowered
from .head import Column, Head, ScoredBatch
from .language import is_taught

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork

_MOST_RULES = 3072
_LEAST_CHANCE = 0.01
_NEGLIGIBLE = 9.0
"""A rule whose logit is so far below the best one's is left out of the softmax."""


class LemmaHead(Head):
    """A word's lemma from the lexicon, else as `LemmaChoice` has it. The network scores edit rules.

    A rule has five fields with tabs between them: the letter case, how many characters to cut from the start, what to
    put there, and the same two for the end.
    """

    name = "lemmas"
    reads_morphology = True

    @staticmethod
    def inventory_for(rows: Iterable[Mapping[str, Sequence[str | None]]]) -> list[str]:
        """The rules that make the lemmas of the most distinct forms in `rows`."""
        pairs = {pair: None for row in rows for pair in zip(row["words"], row.get("lemmas") or (), strict=False)}
        counts = Counter(edit_rule(form, lemma) for form, lemma in pairs if lemma)
        return [rule for rule, _ in counts.most_common(_MOST_RULES)]

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        from torch import nn

        size = sizes["morphology"]
        return {"lemmas_hidden": nn.Linear(size, size // 2), "lemmas_output": nn.Linear(size // 2, len(self.inventory))}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        ids = {rule: number for number, rule in enumerate(self.inventory)}
        rows = [
            [ids.get(edit_rule(form, lemma), IGNORED) if lemma else IGNORED for form, lemma in zip(*row, strict=True)]
            for row in zip(column("words"), column("lemmas"), strict=True)
        ]
        return {"lemmas_labels": padded(rows, fill=IGNORED)}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        hidden = network.get_submodule("lemmas_hidden")(found["morphology"])
        return {"lemmas_states": hidden, "lemmas_scores": network.get_submodule("lemmas_output")(hidden)}

    def decode(self, batch: ScoredBatch) -> None:
        """The network is asked only about the words that nothing else settles."""
        choices = list(map(batch.companions.dictionary.choice_of, batch.languages or [None] * len(batch.trees)))
        columns, asked = [], list[tuple[int, int]]()
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            cells = zip(request.lemmas, request.listed, tree.upos, strict=True)
            lemmas = [given or listed.get(tag) for given, listed, tag in cells]
            if is_taught(self, batch, row):
                settled, words = choices[row].settled, zip(lemmas, tree.words, tree.upos, strict=True)
                lemmas = [lemma or (form and settled(form, tag, request.language)) for lemma, form, tag in words]
                asked += [(row, place) for place, lemma in enumerate(lemmas) if lemma is None]
            columns.append(lemmas)
        scores = batch.scores["lemmas_scores"][tuple(np.array(asked, dtype=int).reshape(-1, 2).T)]
        for (row, place), rules in zip(asked, self._likely_rules(scores), strict=True):
            tree, language = batch.trees[row], batch.requests[row].language
            guess = _guess(tree.words[place], language, rules)
            columns[row][place] = choices[row].likeliest(tree.words[place], tree.upos[place], language, guess)
        for tree, lemmas in zip(batch.trees, columns, strict=True):
            tree.lemmas = [lemma or "_" for lemma in lemmas]

    def _likely_rules(self, scores: np.ndarray) -> list[dict[str, float]]:
        """For each row of `scores` [words, rules], the likeliest rules with their chances."""
        best, rules = scores.max(axis=1, keepdims=True), self.inventory
        words, numbers = np.divmod(np.flatnonzero(scores > best - _NEGLIGIBLE), scores.shape[1])
        chances = np.exp(scores[words, numbers] - best[words, 0])
        chances /= np.bincount(words, chances)[words]
        found: list[dict[str, float]] = [{} for _ in scores]
        likely = (column[chances > _LEAST_CHANCE].tolist() for column in (words, numbers, chances))
        for word, number, chance in zip(*likely, strict=True):
            found[word][rules[number]] = chance
        return found


def _guess(form: str, language: str | None, rules: Mapping[str, float]) -> Guess:
    """The rules were learned with Python's lower case, in which `İ` becomes two characters."""
    form = form.replace("I", lowered("I", language))
    lemmas: defaultdict[str, float] = defaultdict(float)
    for rule, chance in rules.items():
        if lemma := edited(form, rule):
            lemmas[lowered(lemma, None)] += chance
    return Guess(lemmas, sum([chance for rule, chance in rules.items() if rule.startswith("lower")]))


@lru_cache(maxsize=1 << 19)
def edit_rule(form: str, lemma: str) -> str:
    """The rule that keeps the longest part which `form` and `lemma` have in common."""
    form, lemma = _composed(form), _composed(lemma)
    is_title = form[:1] != lemma[:1] or (lemma == lemma.capitalize() and form != form.capitalize())
    case = "lower" if lemma == lemma.lower() else "title" if is_title else "kept"
    form = _cased(form, case)
    in_form, in_lemma, size = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
    return f"{case}\t{in_form}\t{lemma[:in_lemma]}\t{len(form) - in_form - size}\t{lemma[in_lemma + size :]}"


def edited(form: str, rule: str) -> str | None:
    """What `rule` makes of `form`, or None if it would leave nothing of it."""
    case, front, prefix, back, suffix = _fields(rule)
    form = _cased(_composed(form), case)
    if front + back >= len(form):
        return None
    return _composed(" ".join((prefix + form[front : len(form) - back] + suffix).split()))


@lru_cache(maxsize=2 * _MOST_RULES)
def _fields(rule: str) -> tuple[str, int, str, int, str]:
    case, front, prefix, back, suffix = rule.split("\t")
    return case, int(front), prefix, int(back), suffix


def _cased(form: str, case: str) -> str:
    return form.lower() if case == "lower" else form.capitalize() if case == "title" else form


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
