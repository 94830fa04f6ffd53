"""Lemmas."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import padded
from ..base.labels import IGNORED
from .head import Column, Head, ScoredBatch
from .language import is_taught

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..layers.network import ParserNetwork
    from ..lexicons.dictionary import Dictionary

_MOST_RULES = 3072
_TRIED_RULES = 12
_KNOWN_BONUS = 4.0
"""In logits: what a rule gains by giving a lemma that the training trees have."""


class LemmaHead(Head):
    """A word's lemma from the lexicon, else from the training trees' dictionary, else by an edit rule or a list.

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
        return {"lemmas_scores": network.get_submodule("lemmas_output")(hidden)}

    def decode(self, batch: ScoredBatch) -> None:
        dictionary, scores = batch.companions.dictionary, batch.scores["lemmas_scores"]
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            guesses, language = is_taught(self, batch, row), batch.languages[row] if batch.languages else None
            seen, tree.lemmas = dictionary.of(language), []
            for place, (form, tag) in enumerate(zip(tree.words, tree.upos, strict=True)):
                lemma = request.lemmas[place] or request.listed[place].get(tag)
                if lemma is None and guesses:
                    reading = seen.get(form.lower(), {}).get(tag)
                    lemma = reading and reading.lemma
                    if not lemma:
                        lemma = self._unseen(form, tag, scores[row, place], dictionary, language)
                    elif lemma.lower() == form.lower() and not form.lower() == form == lemma:
                        ruled = self._ruled(form, tag, scores[row, place], ())  # it knows the letter case better
                        lemma = ruled if ruled.lower() == lemma.lower() else lemma
                tree.lemmas.append(lemma or "_")

    def _unseen(self, form: str, tag: str, scores: np.ndarray, dictionary: Dictionary, language: str | None) -> str:
        """The lists know no tags, so a rule that gives a lemma which the trees have with this tag comes first."""
        known = dictionary.lemmas_of(language)
        ruled = self._ruled(form, tag, scores, known)
        if (ruled.lower(), tag) in known:
            return ruled
        listed = dictionary.lists_of(language).lemma(_cased(form, "lower" if ruled.islower() else "kept"), tag)
        if not listed or listed.lower() == ruled.lower():
            return ruled
        return listed.lower() if ruled.islower() else listed

    def _ruled(self, form: str, tag: str, scores: np.ndarray, known: Container[tuple[str, str]]) -> str:
        """By the likeliest rule that fits, or by one nearly as likely that gives a `known` lemma with this tag."""
        scores, first, least = scores.copy(), None, -np.inf
        for _ in range(_TRIED_RULES):
            best = int(scores.argmax())
            if scores[best] <= least:
                break
            if lemma := edited(form, self.inventory[best]):
                if (lemma.lower(), tag) in known:
                    return lemma
                if first is None:
                    first, least = lemma, scores[best] - _KNOWN_BONUS
            scores[best] = -np.inf
        return first or form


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
    case, front, prefix, back, suffix = rule.split("\t")
    form = _cased(_composed(form), case)
    if int(front) + int(back) >= len(form):
        return None
    return _composed(" ".join((prefix + form[int(front) : len(form) - int(back)] + suffix).split()))


def _cased(form: str, case: str) -> str:
    return form.lower() if case == "lower" else form.capitalize() if case == "title" else form


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
