"""What was learned about one language, and how it corrects the rules."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import compress, groupby, pairwise

import numpy as np

from .clitics import enclitic_words
from .features import WORD, Paragraph
from .hashing import Characters, Table
from .rules import Draft, Split, sentence_edges, token_spans
from .unicode import ACUTE, without_acute

LONGEST_ENDING = 5


@dataclass(frozen=True)
class Habits:
    """One language's departures from the rules.

    Attributes:
        weights: Of the features of every question in `Paragraph`.
        vocabulary: Its words, and the prefixes and suffixes that are words of their own.
        profile: How typical of it its commonest words and their edges are, by which it is recognised.
        fit: The mean of `profile` on new text in this language.
        coverage: The share of short words in new text that `profile` has.
        fused: The words of each multiword token that cannot be cut into them, such as "au".
        endings: How a word's ending is restored when a clitic is cut off: "ê-" is "er" in "fazê-lo". The entry
            `ACUTE` says that the word loses its accent, as in "dándo|le".
    """

    weights: Table = field(default_factory=Table)
    vocabulary: Table = field(default_factory=Table)
    profile: Table = field(default_factory=Table)
    fit: float = 0.0
    coverage: float = 0.0
    fused: dict[str, list[str]] = field(default_factory=dict)
    endings: dict[str, str] = field(default_factory=dict)

    def split(self, text: str, rules: Draft, language: str | None, *, one_sentence: bool) -> Split:
        """The tokens and sentences of `text`, of which the rules made `rules`."""
        paragraph = Paragraph(rules)
        cuts, inner = set(rules.cuts), []
        for questions in paragraph.cut_questions(self.vocabulary):
            cuts.difference_update(questions.at.tolist())
            if len(found := questions.at[questions.answers(self.weights)]):
                within = paragraph.inner_questions(found).answers(self.weights)
                cuts.update(found[~within].tolist())
                inner += found[within].tolist()
        starts, ends = token_spans(text, cuts)
        forms = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        distinct, several = set(forms), dict[int, tuple[str, ...]]()
        if language in ("es", "it"):
            enclitic = {form: words for form in distinct if (words := enclitic_words(form, language, self._knows))}
            several |= {place: enclitic[form] for place, form in enumerate(forms) if form in enclitic}
        for place, own in groupby(sorted(inner), lambda cut: int(starts.searchsorted(cut, "right")) - 1):
            several[place] = self._cut_words(forms[place], [cut - starts[place] for cut in own])
        fused = {form for form in distinct if fused_key(form) in self.fused} if self.fused else ()
        if places := [place for place, form in enumerate(forms) if form in fused]:
            answers = paragraph.fused_questions(starts, ends, np.array(places)).answers(self.weights)
            several |= {place: self._fused_words(forms[place]) for place in compress(places, answers)}
        first: set[int] = set()
        for questions in () if one_sentence else paragraph.end_questions(starts, ends):
            first.update(questions.at[questions.answers(self.weights)].tolist())
        return Split(starts, ends, several, sentence_edges(starts, first, rules))

    def restored(self, piece: str) -> str:
        """The word that `piece` stands for before a clitic."""
        for length in range(min(len(piece) - 1, LONGEST_ENDING), 0, -1):
            if (ending := self.endings.get(piece[-length:].lower())) is not None:
                return piece[:-length] + (ending.upper() if piece.isupper() else ending)
        return without_acute(piece) if ACUTE in self.endings else piece

    def _knows(self, word: str) -> bool:
        return bool(self.vocabulary.get(Characters(word).keys(np.array([0]), np.array([len(word)]), WORD))[0])

    def _cut_words(self, form: str, cuts: list[int]) -> tuple[str, ...]:
        return *(self.restored(form[low:high]) for low, high in pairwise([0, *cuts])), form[cuts[-1] :]

    def _fused_words(self, form: str) -> tuple[str, ...]:
        first, *others = self.fused[fused_key(form)]
        if len(form) > 1 and form.isupper():
            return tuple(word.upper() for word in (first, *others))
        return (first[0].upper() + first[1:] if form[0].isupper() else first, *others)


def fused_key(form: str) -> str:
    return form.lower().replace("’", "'")
