"""A sentence while it is being changed: its rows, and whose each cell is."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..formats.conllu.origins import (
    CHECKED,
    COLUMNS,
    Origin,
    Origins,
    is_checked,
    origins,
    records,
    with_origins,
    without_record,
)
from ..formats.conllu.sentence import DEPREL, DEPS, FORM, HEAD, ID, MISC, TAG, Sentence

ARC = (HEAD, DEPREL)
Row = list[str]


@dataclass
class Work:
    """Changed in place, and made a sentence again by `finished`.

    Attributes:
        whose: By the ID of each word. Until `renumber`, a new row may have any ID that no other has.
    """

    original: Sentence
    comments: list[str]
    rows: list[Row]
    whose: dict[str, Origins]

    @classmethod
    def of(cls, sentence: Sentence, known: Sequence[Origins] = ()) -> Work:
        """`known` are its origins, if they have been read already."""
        copy = without_record(sentence)
        whose = {row[ID]: dict(word) for row, word in zip(copy.word_rows, known or origins(sentence), strict=True)}
        return cls(sentence, copy.comments, copy.rows, whose)

    @property
    def words(self) -> list[Row]:
        return [row for row in self.rows if row[ID] in self.whose]

    def is_own(self, row: Row, column: int) -> bool:
        return self.whose[row[ID]][column] is not Origin.GUESSED and row[column] != "_"

    def set(self, row: Row, column: int, value: str) -> None:
        row[column], self.whose[row[ID]][column] = value, Origin.CORRECTED

    def release(self, row: Row, *columns: int) -> None:
        """Leaves cells to the parser."""
        for column in columns:
            row[column], self.whose[row[ID]][column] = "_", Origin.GUESSED

    def new_word(self, name: str, form: str, *, like: Row) -> Row:
        """A row that is not yet among `rows`. The parser fills the columns that it fills for the word `like`."""
        guessed = {TAG, *ARC, *(column for column in COLUMNS if self.whose[like[ID]][column] is Origin.GUESSED)}
        self.whose[name] = {column: Origin.GUESSED if column in guessed else Origin.GIVEN for column in COLUMNS}
        return [name, form, *"_" * (len(like) - 2)]

    def token_of(self, word: int) -> Row | None:
        """The multiword token that the word is part of."""
        return next((row for row in self.rows if "-" in row[ID] and span(row)[0] <= word <= span(row)[1]), None)

    def renumber(self, same: Mapping[str, str] | None = None) -> None:
        """Numbers the rows in order, and their heads with them. An arc to a word that is gone is left to the parser.

        `same` has the IDs of words that were merged into others.
        """
        new, words, empty = {"0": "0"}, 0, 0
        for row in self.rows:
            if row[ID] in self.whose:
                words, empty = words + 1, 0
                new[row[ID]] = str(words)
            elif "." in row[ID]:
                empty += 1
                new[row[ID]] = f"{words}.{empty}"
        new |= {gone: new[kept] for gone, kept in (same or {}).items()}
        self.rename(new)

    def rename(self, new: Mapping[str, str]) -> None:
        for row in self.words:
            if row[HEAD] != "_" and row[HEAD] not in new:
                self.release(row, *ARC)
        self.whose = {new[row[ID]]: self.whose[row[ID]] for row in self.words}
        for row in self.rows:
            row[ID] = "-".join(new[part] for part in row[ID].split("-"))
            row[HEAD] = new.get(row[HEAD], "_")
            if ":" in row[DEPS]:
                edges = (edge.partition(":") for edge in row[DEPS].split("|"))
                kept = [f"{new[head]}:{name}" for head, _, name in edges if new.get(head, row[ID]) != row[ID]]
                row[DEPS] = "|".join(dict.fromkeys(kept)) or "_"

    def comment(self, key: str) -> str | None:
        return replace(self.original, comments=self.comments).comment(key)

    def replace_comment(self, key: str, value: str) -> None:
        """Changes nothing if the sentence lacks the comment."""
        place = next((at for at, line in enumerate(self.comments) if key_of(line) == key), None)
        if place is not None and self.comment(key) != value:
            self.comments[place] = f"# {key} = {value}"

    def spell_text(self) -> None:
        """Makes `# text` say what the tokens do."""
        text, last = "", 0
        for row in self.rows:
            if "." not in row[ID] and span(row)[0] > last:
                text, last = text + row[FORM] + " " * has_space(row), span(row)[1]
        self.replace_comment("text", text.rstrip(" "))

    def finished(self) -> Sentence:
        """While it has a guessed tag or arc, it says `# checked = no`, so that `adapt` does not learn from those.

        Plain CoNLL-U stays plain, and a checked sentence checked, until a change calls for a guess.
        """
        made = replace(self.original, comments=list(self.comments), rows=self.rows, lines=[0] * len(self.rows))
        has_guesses = not all(self.is_own(row, column) for row in self.words for column in (TAG, *ARC))
        if not has_guesses and not records(self.original):
            return replace(made, is_settled=True)
        if has_guesses or not is_checked(made):
            made.comments = [*(line for line in made.comments if not CHECKED.match(line)), "# checked = no"]
        return with_origins(made, [self.whose[row[ID]] for row in self.words])


def span(row: Row) -> tuple[int, int]:
    """The first and the last word of a word or a multiword token."""
    return int(row[ID].partition("-")[0]), int(row[ID].rpartition("-")[2])


def key_of(comment: str) -> str:
    return comment[1:].partition("=")[0].strip()


def misc_of(row: Row, key: str) -> str | None:
    found = re.search(rf"(?:^|\|){key}=([^|]*)", row[MISC])
    return found[1] if found else None


def set_misc(row: Row, key: str, value: str | None) -> None:
    """The other entries stay in their order. None removes the entry."""
    entries = [] if row[MISC] == "_" else row[MISC].split("|")
    place = next((at for at, entry in enumerate(entries) if entry.partition("=")[0] == key), len(entries))
    entries[place : place + 1] = [f"{key}={value}"] if value else []
    row[MISC] = "|".join(entries) or "_"


def has_space(row: Row) -> bool:
    return misc_of(row, "SpaceAfter") != "No"
