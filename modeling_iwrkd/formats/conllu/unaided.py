"""What a model guesses without a person's help, which is what a score must be of.

`parse --retag` keeps corrections like any parse. So it parses such a sentence a second time from its bare words, and
notes that tree in a comment, in the form of the record.
"""

from __future__ import annotations

from dataclasses import replace

from .drafts import Draft
from .origins import CHECKED, origins, records, verdict, without_record
from .record import ALL_GUESSED, COLUMNS, KEY, Origin, entries_in, record_of
from .sentence import HEAD, Sentence

_KEY = f"{KEY}_unaided"


def is_corrected(sentence: Sentence) -> bool:
    """Whether a person has changed or checked a cell of this draft."""
    if not records(sentence):
        return bool(verdict(sentence))
    return any(Origin.CORRECTED in word.values() for word in origins(sentence))


def is_aided(draft: Draft) -> bool:
    """Whether the model is given an arc or a correction."""
    words = zip(draft.origins, draft.wanted, strict=True)
    return any(HEAD not in wanted or Origin.CORRECTED in word.values() for word, wanted in words)


def bare(sentence: Sentence) -> Sentence:
    """The words alone, with their glosses."""
    made = without_record(sentence)
    for row in made.word_rows:
        for column in COLUMNS:
            row[column] = "_"
    return replace(made, comments=[comment for comment in made.comments if not CHECKED.match(comment)], from_text=True)


def with_unaided(sentence: Sentence, unaided: Sentence) -> Sentence:
    record = record_of(unaided.word_rows, [ALL_GUESSED] * len(unaided.words))
    return replace(sentence, comments=[*sentence.comments, f"# {_KEY} = {record}"])


def as_unaided(sentence: Sentence) -> Sentence:
    """The sentence with the model's own guesses in its cells, if it has a note of them. Else as it is."""
    record = sentence.comment(_KEY)
    entries = entries_in(record) if record else []
    is_sound = all(entry.cells and entry.cells[HEAD][0] is Origin.GUESSED for entry in entries)
    if not entries or not is_sound or len(entries) != len(sentence.words):
        return sentence
    made = bare(sentence)
    for row, entry in zip(made.word_rows, entries, strict=True):
        for column, (_, value) in entry.cells.items():
            row[column] = value or "_"
    return made
