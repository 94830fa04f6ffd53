"""The forms of one tag in one language's trees, in columns that are ready for use as they are stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from ..base.sorted_words import SortedWords

NO_LEMMA = -1
_MANY, _NEARLY_ALL = 100, 0.98


class Reading(NamedTuple):
    """What a form with one tag was in the trees: its commonest lemma, and every set of features."""

    lemma: str | None
    features: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Attested:
    """Forms in lower case, sorted from their ends, so that those with one ending are one slice of each column.

    Attributes:
        backwards: Each form, reversed.
        changes: How many letters to cut from a form's end, and what to put there, for its lemma in lower case.
        change_ids: For each form its change, or `NO_LEMMA`.
        lemmas: All of them in lower case, sorted.
        capital_share: Of the lemmas in a script with capitals, those that start with one.
        cased: The lemmas that are not in lower case, by their form.
        cells: The sets of features, as CoNLL-U writes them.
        cell_ids: Those of the first form, then those of the second, and so on. `cell_counts` says how many each has.
    """

    backwards: SortedWords
    changes: Sequence[tuple[int, str]]
    change_ids: np.ndarray
    lemmas: SortedWords
    capital_share: float
    cased: Mapping[str, str]
    cells: Sequence[str]
    cell_ids: np.ndarray
    cell_counts: np.ndarray

    @classmethod
    def of(cls, readings: Mapping[str, Reading]) -> Attested:
        forms = sorted(readings, key=lambda form: form[::-1])
        lemmas = {form: lemma for form in forms if (lemma := readings[form].lemma)}
        own_changes = {form: change_between(form, lemma.lower()) for form, lemma in lemmas.items()}
        changes = {change: number for number, change in enumerate(sorted(set(own_changes.values())))}
        sets = [readings[form].features for form in forms]
        cells = {cell: number for number, cell in enumerate(sorted({cell for own in sets for cell in own}))}
        firsts = [lemma[0] for lemma in set(lemmas.values()) if lemma[0].lower() != lemma[0].upper()]
        return cls(
            backwards=SortedWords.of(form[::-1] for form in forms),
            changes=list(changes),
            change_ids=np.array([changes[own_changes[f]] if f in lemmas else NO_LEMMA for f in forms], np.int32),
            lemmas=SortedWords.of(sorted({lemma.lower() for lemma in lemmas.values()})),
            capital_share=(sum(map(str.isupper, firsts)) + 1) / (len(firsts) + 2),
            cased={form: lemma for form, lemma in lemmas.items() if lemma != lemma.lower()},
            cells=list(cells),
            cell_ids=np.array([cells[cell] for own in sets for cell in own], np.int32),
            cell_counts=np.array(list(map(len, sets)), np.int32),
        )

    def lemma_of(self, form: str) -> str | None:
        place = self.backwards.place(form[::-1])
        return None if place is None else self.lemma_at(place, form)

    def lemma_at(self, place: int, form: str) -> str | None:
        if (change := self.change_ids.item(place)) == NO_LEMMA:
            return None
        cut, ending = self.changes[change]
        return self.cased.get(form) or form[: len(form) - cut] + ending

    def is_lemma(self, lemma: str) -> bool:
        """Whether some form has it, in any case."""
        return self.lemmas.place(lemma) is not None

    def sample(self, step: int, first: int) -> Iterator[tuple[int, str]]:
        """Every so many forms, each after its place."""
        return zip(count(first, step), [form[::-1] for form in self.backwards.every(step, first)])

    def readings(self) -> dict[str, Reading]:
        forms = [form[::-1] for form in self.backwards]
        return {form: Reading(self.lemma_of(form), [self.cells[n] for n in self.cells_of(form)]) for form in forms}

    def ending_in(self, ending: str) -> slice:
        """The places of the forms with that ending."""
        return self.backwards.starting_with(ending[::-1])

    def change_counts(self, ending: str) -> Iterable[tuple[int, int]]:
        """The id of each change that the forms with that ending have, and how many have it."""
        counts = np.bincount(self.change_ids[self.ending_in(ending)] - NO_LEMMA)[1:]
        (met,) = counts.nonzero()
        return zip(met.tolist(), counts[met].tolist(), strict=True)

    def cells_of(self, form: str) -> Sequence[int]:
        """The ids of the sets of features that `form` had."""
        place = self.backwards.place(form[::-1])
        return [] if place is None else self.cells_in(slice(place, place + 1)).tolist()

    def cells_in(self, places: slice) -> np.ndarray:
        return self.cell_ids[self._cell_starts.item(places.start) : self._cell_starts.item(places.stop)]

    @cached_property
    def is_uninflected(self) -> bool:
        """Whether there are many forms, and next to all of them are their own lemma."""
        ids = self.change_ids[self.change_ids != NO_LEMMA]
        return len(ids) >= _MANY and tuple(self.changes[0]) == (0, "") and bool((ids == 0).mean() >= _NEARLY_ALL)

    @cached_property
    def _cell_starts(self) -> np.ndarray:
        return np.concatenate([[0], self.cell_counts.cumsum()])


NOTHING = Attested.of({})


def change_between(form: str, lemma: str) -> tuple[int, str]:
    kept = sum(1 for _ in takewhile(bool, map(eq, form, lemma)))
    return len(form) - kept, lemma[kept:]
