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
_LEAST_CHANCE = 0.003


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
        return {"lemmas_scores": network.get_submodule("lemmas_output")(hidden)}

    def decode(self, batch: ScoredBatch) -> None:
        for row, (request, tree) in enumerate(zip(batch.requests, batch.trees, strict=True)):
            guesses, scores = is_taught(self, batch, row), batch.scores["lemmas_scores"][row]
            choice = batch.companions.dictionary.choice_of(batch.languages[row] if batch.languages else None)
            tree.lemmas, language = [], request.language
            for place, (form, tag) in enumerate(zip(tree.words, tree.upos, strict=True)):
                lemma = request.lemmas[place] or request.listed[place].get(tag)
                if lemma is None and guesses and form and (lemma := choice.settled(form, tag, language)) is None:
                    lemma = choice.likeliest(form, tag, language, self._guess(form, language, scores[place]))
                tree.lemmas.append(lemma or "_")

    def _guess(self, form: str, language: str | None, scores: np.ndarray) -> Guess:
        """By the likeliest rules. They were learned with Python's lower case, in which `İ` becomes two characters."""
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        likely = np.flatnonzero(chances > _LEAST_CHANCE)
        form = form.replace("I", lowered("I", language))
        lemmas: defaultdict[str, float] = defaultdict(float)
        lowers, rules = 0.0, self.inventory
        for number, chance in zip(likely.tolist(), chances[likely].tolist(), strict=True):
            lowers += chance * rules[number].startswith("lower")
            if lemma := edited(form, rules[number]):
                lemmas[lowered(lemma, None)] += chance
        return Guess(lemmas, lowers)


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
