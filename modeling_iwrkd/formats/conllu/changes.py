"""Compares a sentence with its record, also after words were added or removed, or sentences split or joined."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from ...runtime.trees.spanning import tree_fault
from .coded_record import code_of, coded_entries
from .record import COLUMNS, Entry, Origin, Origins, comparable, entries_in
from .sentence import DEPREL, FORM, HEAD, Sentence

_ARC = (HEAD, DEPREL)


def origins_by(records: Sequence[str], sentence: Sentence) -> list[Origins]:
    """Whose each cell is now. Sentences that were joined may have brought a record each."""
    rows = sentence.word_rows
    entries, code = _entries(records, most=10 * len(rows) + 2_000)
    forms = [code(FORM, row[FORM]) for row in rows]
    old_places, doubtful = _aligned([entry.form for entry in entries], forms)
    known = {new: entries[old].cells for new, old in old_places.items() if entries[old].cells}
    doubtful |= old_places.keys() - known.keys() if known else set(range(len(rows)))

    # After words were added or removed, an editor has renumbered the heads, and someone who types may not have.
    renumbered = {"0": "0"} | {str(new + 1): str(old + 1) for new, old in old_places.items()}
    readings = [renumbered.get(row[HEAD], "") for row in rows], [row[HEAD] for row in rows]
    fits = [sum(heads[place] == cells[HEAD][1] for place, cells in known.items()) for heads in readings]
    old_heads = readings[fits[1] > fits[0] + 1]

    filled = {column for cells in known.values() for column in COLUMNS if cells[column][0] is Origin.GUESSED}
    origins, halves = [], []
    for place, row in enumerate(rows):
        if place in doubtful or place not in known:
            origin = Origin.UNSURE if place in doubtful else Origin.CORRECTED
            empty = {column: Origin.GUESSED if column in filled else Origin.GIVEN for column in COLUMNS}
            origins.append({column: empty[column] if row[column] == "_" else origin for column in COLUMNS})
            continue
        now = {column: code(column, row[column]) for column in COLUMNS} | {HEAD: old_heads[place]}
        changed = {column for column, (_, then) in known[place].items() if then not in (None, now[column])}
        origins.append({c: Origin.CORRECTED if c in changed else then for c, (then, _) in known[place].items()})
        if any(column in changed and row[column] != "_" for column in _ARC):
            halves.append(place)
    return _with_whole_arcs(origins, halves, sentence) if halves else origins


def recorded_forms(records: Sequence[str], words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The forms that the records have, and `words` in the same spelling."""
    entries, code = _entries(records, most=None)
    return [entry.form for entry in entries], [code(FORM, word) for word in words]


def _entries(records: Sequence[str], *, most: int | None) -> tuple[list[Entry], Callable[[int, str], str]]:
    """The words of all the records as those of one sentence, and what makes a cell comparable with theirs."""
    is_coded = not any("/" in record for record in records)
    entries: list[Entry] = []
    for record in dict.fromkeys(records):
        before = len(entries)
        for form, cells in coded_entries(record) if is_coded else entries_in(record):
            if not is_coded:
                form = comparable(FORM, form)
                cells = {column: (whose, then and comparable(column, then)) for column, (whose, then) in cells.items()}
            if before and cells and (head := cells[HEAD][1] or "").isdecimal() and len(head) < 9 and head != "0":
                cells[HEAD] = cells[HEAD][0], str(int(head) + before)
            entries.append(Entry(form, cells))
    return entries[:most], code_of if is_coded else comparable


def _aligned(old: list[str], new: list[str]) -> tuple[dict[int, int], set[int]]:
    """The old place of each word that is still there or was respelled, and the words that nothing can be said of.

    Those are a word that could be either of two with its form, and a run at an edge, which another sentence brought.
    """
    if old == new:
        return {place: place for place in range(len(new))}, set()
    places: dict[int, int] = {}
    doubtful: set[int] = set()
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        added, removed = range(new_start, new_end), range(start, end)
        if change == "equal" or len(added) == len(removed) == 1 < len(new):
            places.update(zip(added, removed, strict=True))
            continue
        gap = {*old[start:end], *new[new_start:new_end]}
        for side in (range(new_start - 1, -1, -1), range(new_end, len(new))):
            twins = list(takewhile(lambda place: new[place] in gap, side))  # noqa: B023
            doubtful.update(twins, (place for place in added if new[place] in {new[twin] for twin in twins}))
        if len(added) > len(removed) + 1 and (new_start == 0 or new_end == len(new)):
            is_split = "".join(old[start:end]) == "".join(new[new_start:new_end])
            doubtful.update(() if is_split else added)
    if len(places) == 1:  # one word in common may be chance
        doubtful.update(places)
    uses = Counter(old) | Counter(new)
    backwards = SequenceMatcher(None, old[::-1], new[::-1], autojunk=False).get_matching_blocks()
    others = {len(new) - 1 - b - step: len(old) - 1 - a - step for a, b, size in backwards for step in range(size)}
    doubtful |= {p for p in places.keys() | others.keys() if uses[new[p]] > 1 and places.get(p) != others.get(p)}
    return places, doubtful


def _with_whole_arcs(origins: list[Origins], halves: list[int], sentence: Sentence) -> list[Origins]:
    """Whoever changes half of an arc has accepted the other half, unless no tree can have both."""
    whole = list(origins)
    for place in halves:
        whole[place] = whole[place] | {c: Origin.CORRECTED for c in _ARC if whole[place][c] is Origin.GUESSED}
    if whole == origins:
        return origins
    heads = [None if w[HEAD] is Origin.GUESSED else head for w, head in zip(whole, sentence.heads(), strict=True)]
    names = [None if w[DEPREL] is Origin.GUESSED else name for w, name in zip(whole, sentence.relations(), strict=True)]
    return origins if tree_fault(heads, names) else whole
