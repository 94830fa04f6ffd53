"""Reads and sets whose each cell of a sentence is, and whether the sentence was checked. No function changes one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .changes import origins_by
from .record import COLUMNS, KEY, NO_GUESSES, Origin, Origins, record_of
from .sentence import DEPREL, HEAD, MISC, Sentence

__all__ = ["COLUMNS", "Origin", "Origins", "is_checked", "origins", "with_cells", "with_checked", "with_origins"]

RECORD = re.compile(rf"#\s*{KEY}\s*=(.*)", re.DOTALL)
OUR_COMMENT = re.compile(rf"#\s*{KEY}\w*\s*=")
CHECKED = re.compile(r"#\s*checked\s*[=:]\s*(?:(yes|y|true)|no|n|false)\b", re.IGNORECASE)
OUR_CONFIDENCE = re.compile(r"Confidence=[01]\.\d{3}")


def records(sentence: Sentence) -> list[str]:
    """The values of the comments that say what was guessed. Plain CoNLL-U has none."""
    return [found[1].strip() for found in map(RECORD.match, sentence.comments) if found]


def verdict(sentence: Sentence) -> bool | None:
    """What `# checked =` says, or None without that comment. A `yes` that was added beside a `no` counts."""
    found = [bool(match[1]) for match in map(CHECKED.match, sentence.comments) if match]
    return any(found) if found else None


def is_checked(sentence: Sentence) -> bool:
    return bool(verdict(sentence))


def origins(sentence: Sentence) -> list[Origins]:
    """For each word, whose its cells are. All are `GIVEN` in plain CoNLL-U, and `CORRECTED` in a checked sentence."""
    if is_checked(sentence):
        return [dict.fromkeys(COLUMNS, Origin.CORRECTED) for _ in sentence.word_rows]
    return _recorded(sentence)


def with_origins(sentence: Sentence, whose: Sequence[Mapping[int, Origin]]) -> Sentence:
    """A copy whose record says this of its words."""
    made = without_record(sentence)
    made.comments.append(f"# {KEY} = {record_of(made.word_rows, whose)}")
    return made


def with_cells(sentence: Sentence, cells: Mapping[tuple[int, int], str]) -> Sentence:
    """A copy in which these cells, by 1-based word and column, are a person's, even with the value that was guessed."""
    whose, made = _recorded(sentence), without_record(sentence).with_columns(column for _, column in cells)
    for (word, column), value in cells.items():
        row = made.word_rows[word - 1]
        row[column] = value
        if column in COLUMNS:
            whose[word - 1][column] = Origin.CORRECTED
        if column in (HEAD, DEPREL):
            row[MISC] = without_confidence(row[MISC])
    return with_origins(made, whose)


def with_checked(sentence: Sentence, checked: bool) -> Sentence:
    """A copy with or without `# checked = yes`. The record stays, so unchecking brings the old origins back."""
    made = with_origins(sentence, _recorded(sentence))
    made.comments = [comment for comment in made.comments if not CHECKED.match(comment)]
    if checked:
        made.comments.insert(-1, "# checked = yes")
        for row in made.word_rows:
            row[MISC] = without_confidence(row[MISC])
    return made


def without_record(sentence: Sentence) -> Sentence:
    """A copy that shares no row with the sentence."""
    comments = [comment for comment in sentence.comments if not OUR_COMMENT.match(comment)]
    return replace(sentence, comments=comments, rows=[row.copy() for row in sentence.rows], is_settled=False)


def for_reading(conllu: str) -> str:
    """For a terminal: `# checked = no` in place of each record, so that a copy cannot pass for a person's work."""
    blocks = []
    for lines in (block.split("\n") for block in conllu.split("\n\n")):
        is_said = any(map(CHECKED.match, lines)) or f"# {KEY} = {NO_GUESSES}" in lines
        shown = ("# checked = no" if RECORD.match(line) and not is_said else line for line in lines)
        blocks.append("\n".join(line for line in shown if not OUR_COMMENT.match(line)))
    return "\n\n".join(blocks)


def without_confidence(misc: str) -> str:
    return "|".join(entry for entry in misc.split("|") if not OUR_CONFIDENCE.fullmatch(entry)) or "_"


def _recorded(sentence: Sentence) -> list[Origins]:
    found = records(sentence)
    if set(found) == {NO_GUESSES} or (not found and verdict(sentence) is not False):
        return [dict.fromkeys(COLUMNS, Origin.GIVEN) for _ in sentence.word_rows]
    return origins_by([record for record in found if record != NO_GUESSES], sentence)
