"""The forms of one tag in one language's trees, in columns that are ready for use as they are stored."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

NO_LEMMA = -1


class Reading(NamedTuple):
    """What a form with one tag was in the trees: its commonest lemma, and every set of features."""

    lemma: str | None
    features: Sequence[str] = ()


@dataclass(frozen=True)
class Attested:
    """Forms in lower case, sorted from their ends, so that those with one ending are one slice of each column.

    Attributes:
        backwards: Each form, reversed.
        changes: How many letters to cut from a form's end, and what to put there, for its lemma in lower case.
        change_ids: For each form its change, or `NO_LEMMA`.
        cased: The lemmas that are not in lower case, by their form.
        cells: The sets of features, as CoNLL-U writes them.
        cell_ids: Those of the first form, then those of the second, and so on. `cell_counts` says how many each has.
    """

    backwards: Sequence[str]
    changes: Sequence[tuple[int, str]]
    change_ids: Sequence[int]
    cased: Mapping[str, str]
    cells: Sequence[str]
    cell_ids: Sequence[int]
    cell_counts: Sequence[int]

    @classmethod
    def of(cls, readings: Mapping[str, Reading]) -> Attested:
        forms = sorted(readings, key=lambda form: form[::-1])
        lemmas = {form: lemma for form in forms if (lemma := readings[form].lemma)}
        own_changes = {form: change_between(form, lemma.lower()) for form, lemma in lemmas.items()}
        changes = {change: number for number, change in enumerate(sorted(set(own_changes.values())))}
        sets = [readings[form].features for form in forms]
        cells = {cell: number for number, cell in enumerate(sorted({cell for own in sets for cell in own}))}
        return cls(
            backwards=[form[::-1] for form in forms],
            changes=list(changes),
            change_ids=[changes[own_changes[form]] if form in lemmas else NO_LEMMA for form in forms],
            cased={form: lemma for form, lemma in lemmas.items() if lemma != lemma.lower()},
            cells=list(cells),
            cell_ids=[cells[cell] for own in sets for cell in own],
            cell_counts=list(map(len, sets)),
        )

    @cached_property
    def lemmas(self) -> dict[str, str]:
        """By the form."""
        changes, pairs = self.changes, zip(self.backwards, self.change_ids, strict=True)
        found = {form[::-1]: form[changes[n][0] :][::-1] + changes[n][1] for form, n in pairs if n != NO_LEMMA}
        return found | dict(self.cased)

    def readings(self) -> dict[str, Reading]:
        forms = [form[::-1] for form in self.backwards]
        return {form: Reading(self.lemmas.get(form), [self.cells[n] for n in self.cells_of(form)]) for form in forms}

    def ending_in(self, ending: str) -> slice:
        """The places of the forms with that ending."""
        start = ending[::-1]
        return slice(bisect_left(self.backwards, start), bisect_left(self.backwards, start + "\U0010ffff"))

    def cells_of(self, form: str) -> Sequence[int]:
        """The ids of the sets of features that `form` had."""
        place = bisect_left(self.backwards, backwards := form[::-1])
        is_there = place < len(self.backwards) and self.backwards[place] == backwards
        return self.cells_in(slice(place, place + is_there))

    def cells_in(self, places: slice) -> Sequence[int]:
        return self.cell_ids[self._cell_starts[places.start] : self._cell_starts[places.stop]]

    @cached_property
    def _cell_starts(self) -> list[int]:
        return list(accumulate(self.cell_counts, initial=0))


NOTHING = Attested.of({})


def change_between(form: str, lemma: str) -> tuple[int, str]:
    kept = sum(1 for _ in takewhile(bool, map(eq, form, lemma)))
    return len(form) - kept, lemma[kept:]
