"""Changes to a word's cells. Whatever a person's cells are afterwards, some tree has them all."""

from __future__ import annotations

import re
import unicodedata

from ..formats.conllu.sentence import DEPREL, FEATS, FORM, HEAD, ID, LEMMA, STANDARD, TAG
from ..runtime.base.errors import IWRKDError, excerpt
from ..runtime.base.labels import RELATIONS, ROOT, UPOS, canonical_upos, universal
from ..runtime.trees.spanning import find_cycle, tree_fault
from .breaches import quoted
from .work import ARC, Row, Work, misc_of, set_misc

_LONGEST_CELL = 2000
_FEATURE = re.compile(r"([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=([A-Z0-9][A-Za-z0-9]*(?:,[A-Z0-9][A-Za-z0-9]*)*)")


def set_head(work: Work, word: int, head: object) -> str | None:
    """The newest arc always stands. Gives a note if an older one had to give way."""
    words = work.words
    if not isinstance(head, int) or not 0 <= head <= len(words) or head == word:
        raise IWRKDError("A word’s head is another word of its sentence.")
    row, note = words[word - 1], None
    former = {column: row[column] for column in ARC if work.is_own(row, column)}
    work.set(row, HEAD, f"{head:d}")
    if head == 0:
        work.set(row, DEPREL, ROOT)
        for other in words:
            if other is not row and (other[HEAD] == "0" or other[DEPREL].lower() == ROOT):
                work.release(other, *ARC)
                note = f"A tree has one root, so the parser has attached {quoted(other[FORM])} anew."
        return note
    if row[DEPREL].lower() == ROOT:
        work.release(row, DEPREL)
    if find_cycle(_own_arcs(work)[0]):
        # The head hung below the word: it moves up into the word's place, and takes its own dependents along.
        work.release(words[head - 1], *ARC)
        for column, value in former.items():
            work.set(words[head - 1], column, value)
        note = f"{quoted(words[head - 1][FORM])} depended on {quoted(row[FORM])}, so it has moved above it."
    return _leave_a_root(work, row) or note


def set_relation(work: Work, word: int, value: object) -> str | None:
    """Whoever names an arc has accepted its head."""
    name, row = typed(value), work.words[word - 1]
    if name == ROOT:
        return set_head(work, word, 0)
    is_spelled = all(part.isalpha() and part.islower() for part in name.split(":"))
    if not is_spelled or universal(name) not in RELATIONS or universal(name) == ROOT:
        raise IWRKDError(f"{excerpt(name)} is not one of UD’s relations, or a subtype such as obl:tmod.")
    if row[HEAD] == "0":
        if len(work.words) == 1:
            raise IWRKDError("The only word of a sentence is its root.")
        work.release(row, HEAD)
        work.set(row, DEPREL, name)
        return _leave_a_root(work, row) or f"{quoted(row[FORM])} is no longer the root."
    work.set(row, DEPREL, name)
    return set_head(work, word, int(row[HEAD]))


def set_tag(work: Work, word: int, value: object) -> None:
    if value not in UPOS:
        raise IWRKDError(f"{excerpt(str(value))} is not one of UD’s tags.")
    work.set(work.words[word - 1], TAG, str(value))


def set_lemma(work: Work, word: int, value: object) -> None:
    """An empty one is left to the parser."""
    if lemma := typed(value):
        work.set(work.words[word - 1], LEMMA, lemma)
    else:
        work.release(work.words[word - 1], LEMMA)


def set_features(work: Work, word: int, value: object) -> None:
    """They may be typed with spaces between them, and in any order."""
    found: dict[str, set[str]] = {}
    for feature in typed(value).replace("|", " ").split():
        if match := _FEATURE.fullmatch(feature):
            found.setdefault(match[1], set()).update(match[2].split(","))
        elif feature != "_":
            raise IWRKDError(f"Write {excerpt(feature)} as Name=Value, each with a capital, such as Number=Plur.")
    features = (f"{name}={','.join(sorted(values, key=str.lower))}" for name, values in found.items())
    work.set(work.words[word - 1], FEATS, "|".join(sorted(features, key=str.lower)) or "_")


def set_gloss(work: Work, word: int, value: object) -> None:
    """`MGloss` follows where it said the same, or stood for `Gloss`."""
    row, gloss = work.words[word - 1], typed(value).replace("|", r"\p")
    if misc_of(row, "MGloss") and misc_of(row, "Gloss") in (None, misc_of(row, "MGloss")):
        set_misc(row, "MGloss", gloss)
    set_misc(row, "Gloss", gloss)


def set_morphemes(work: Work, word: int, value: object) -> None:
    set_misc(work.words[word - 1], "MSeg", typed(value).replace("|", r"\p"))


def accept(work: Work, word: int, _: object) -> None:
    row = work.words[word - 1]
    for column in ARC:
        work.set(row, column, row[column])


def release(work: Work, word: int, _: object) -> None:
    work.release(work.words[word - 1], TAG, *ARC)


def release_arcs(work: Work, *_: object) -> str:
    for row in work.words:
        work.release(row, *ARC)
    return "Every arc is a guess now. Undo brings yours back."


def typed(value: object) -> str:
    """What a person typed, with single spaces for tabs and line breaks."""
    if not isinstance(value, str) or len(value) > _LONGEST_CELL:
        raise IWRKDError(f"A cell holds text of at most {_LONGEST_CELL:,} characters.")
    text = re.sub(r"[ \t\r\n]+", " ", value).strip(" ")
    if odd := [character for character in text if unicodedata.category(character) in ("Cc", "Cs")]:
        raise IWRKDError(f"A cell cannot hold the control character U+{ord(odd[0]):04X}.")
    return text


def mend(work: Work) -> list[str]:
    """Leaves to the parser the cells of a file that no tree can have, and says which. MISC keeps what they were."""
    problems = []

    def give_up(row: Row, cause: str, *columns: int) -> None:
        for column in (column for column in columns if row[column] != "_"):
            set_misc(row, f"Former{STANDARD[column].capitalize()}", row[column].replace("|", r"\p"))
        work.release(row, *columns)
        problems.append(f"In the file, word {row[ID]} has a fault: {cause}. The parser’s guess is shown instead.")

    for row in work.words:
        try:
            canonical_upos(row[TAG])
        except KeyError:
            give_up(row, f"{excerpt(row[TAG])} is not a UD tag", TAG)
        if not re.fullmatch("_|[0-9]{1,9}", row[HEAD]):
            give_up(row, f"{excerpt(row[HEAD])} is not a word’s number", HEAD)
    while fault := tree_fault(*_own_arcs(work)):
        give_up(work.words[fault[0] - 1], fault[1], *ARC)
    return problems


def _leave_a_root(work: Work, changed: Row) -> str | None:
    """If a person's relations leave no word free to be the root, one gives way: the first that has a guessed head."""
    if not tree_fault(*_own_arcs(work)):
        return None
    others = [row for row in work.words if row is not changed]
    loose = [row for row in others if not work.is_own(row, HEAD)]
    below = [row for row in others if row[HEAD] == changed[ID]]
    work.release(chosen := (loose or below)[0], *ARC)
    return f"A tree needs a root, so the parser has attached {quoted(chosen[FORM])} anew."


def _own_arcs(work: Work) -> tuple[list[int | None], list[str | None]]:
    words = work.words
    heads = [int(row[HEAD]) if work.is_own(row, HEAD) else None for row in words]
    return heads, [row[DEPREL].lower() if work.is_own(row, DEPREL) else None for row in words]
