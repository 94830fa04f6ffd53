"""What was learned about one language, and how it corrects the rules."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .clitics import enclitic_words
from .features import WORD, Paragraph
from .hashing import Characters, Table
from .protocol import Token
from .rules import Draft, grouped, token_spans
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

    def sentences(self, text: str, rules: Draft, language: str | None, *, one_sentence: bool) -> list[list[Token]]:
        """The sentences of `text`, of which the rules made `rules`."""
        paragraph = Paragraph(rules)
        cuts, inner = set(rules.cuts), []
        for questions in paragraph.cut_questions(self.vocabulary):
            cuts.difference_update(questions.at.tolist())
            if len(found := questions.at[questions.answers(self.weights)]):
                within = paragraph.inner_questions(found).answers(self.weights)
                cuts.update(found[~within].tolist())
                inner += found[within].tolist()
        spans = token_spans(text, cuts)
        starts, ends = np.array(spans).T
        tokens = [Token(start, end, (text[start:end],)) for start, end in spans]
        self._cut_words(tokens, sorted(inner), starts.tolist())
        forms = [text[start:end] for start, end in spans] if self.fused else []
        fused = {form for form in set(forms) if fused_key(form) in self.fused}
        if places := [place for place, form in enumerate(forms) if form in fused]:
            several = paragraph.fused_questions(starts, ends, np.array(places)).answers(self.weights)
            for place in np.array(places)[several].tolist():
                start, end = spans[place]
                tokens[place] = Token(start, end, self._fused_words(text[start:end]))
        for place, (start, end, words) in enumerate(tokens) if language in ("es", "it") else ():
            if len(words) == 1 and (found_words := enclitic_words(words[0], language, self._knows)):
                tokens[place] = Token(start, end, found_words)
        first: set[int] = set()
        for questions in () if one_sentence else paragraph.end_questions(starts, ends):
            first.update(questions.at[questions.answers(self.weights)].tolist())
        return grouped(tokens, first, rules)

    def restored(self, piece: str) -> str:
        """The word that `piece` stands for before a clitic."""
        for length in range(min(len(piece) - 1, LONGEST_ENDING), 0, -1):
            if (ending := self.endings.get(piece[-length:].lower())) is not None:
                return piece[:-length] + (ending.upper() if piece.isupper() else ending)
        return without_acute(piece) if ACUTE in self.endings else piece

    def _knows(self, word: str) -> bool:
        return bool(self.vocabulary.get(Characters(word).keys(np.array([0]), np.array([len(word)]), WORD))[0])

    def _cut_words(self, tokens: list[Token], inner: list[int], starts: list[int]) -> None:
        offsets: dict[int, list[int]] = {}
        for cut in inner:
            place = bisect_right(starts, cut) - 1
            offsets.setdefault(place, []).append(cut - starts[place])
        for place, cuts in offsets.items():
            start, end, (form,) = tokens[place]
            hosts = (self.restored(form[low:high]) for low, high in pairwise([0, *cuts]))
            tokens[place] = Token(start, end, (*hosts, form[cuts[-1] :]))

    def _fused_words(self, form: str) -> tuple[str, ...]:
        first, *others = self.fused[fused_key(form)]
        if len(form) > 1 and form.isupper():
            return tuple(word.upper() for word in (first, *others))
        return (first[0].upper() + first[1:] if form[0].isupper() else first, *others)


def fused_key(form: str) -> str:
    return form.lower().replace("’", "'")
