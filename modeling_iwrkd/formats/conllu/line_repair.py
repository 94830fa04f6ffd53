"""From one line of CoNLL-U to its ten cells, undoing what terminals, spreadsheets and `cat` do to it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...runtime.base.errors import excerpt
from ...runtime.base.labels import UPOS_IDS, canonical_upos
from ..lines import Source
from .sentence import DEPREL, DEPS, FEATS, FORM, HEAD, ID, LEMMA, MISC, STANDARD, TAG

ROW_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_PADDING = " \xa0"
_NEVER_QUOTED = (ID, TAG, FEATS, HEAD, DEPREL, DEPS)
_NEXT_FILE = re.compile(
    r"\ufeff(?=#|1\t|1-[0-9]+\t)|(?=# ?(?:(?:sent_id|text|global\.columns) ?=|new(?:doc|par)\b))"
    r"|(?:(?<=\t_)|(?<=\tSpaceAfter=No))(?=#)|(?=1(?:-[0-9]+)?(?:\t[^\t]+){9})"
)


def unglued(line: str) -> Iterator[str]:
    """`line`, or its two lines if `cat` has put a file's first line behind another's unterminated last line."""
    cells = line.split("\t", MISC)
    if len(cells) > MISC and line[0] != "#" and (len(cells[MISC]) > 1) and len(line) < 10_000:
        seam = _NEXT_FILE.search(line, len(line) - len(cells[MISC]) + 1)
        if seam:
            yield from (line[: seam.start()], line[seam.end() :])
            return
    yield line


def unquoted(cell: str) -> str:
    """The content of a cell in a spreadsheet's quotes; any other cell as it is."""
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


class CellReader:
    """Splits the lines of one file, and remembers its columns and whether a spreadsheet wrote it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.columns: tuple[str, ...] = STANDARD
        self._from_spreadsheet = False

    def is_blank(self, number: int, line: str) -> bool:
        if line.replace('""', "").strip(" \t\xa0\x0c\x1a"):
            return False
        if line:
            self._from_spreadsheet |= "\t\t" in line
            self.source.note(number, "read a line of white space as blank")
        return True

    def comment(self, number: int, line: str) -> str | None:
        """The comment on the line, if it is one."""
        if not line.lstrip(" \t").startswith(("#", '"#')):
            return None
        comment = line.lstrip(" \t")
        if comment[0] == '"' or comment.endswith("\t\t"):
            self._from_spreadsheet = True
            comment = "\t".join(map(unquoted, comment.split("\t"))).rstrip("\t")
        if comment[0] != "#":
            raise self.source.error(number, "the quotes around this comment do not close; remove them")
        if comment != line:
            self.source.note(number, "removed the padding or quotes around comments")
        name, _, columns = comment[1:].partition("=")
        if name.strip() == "global.columns":
            self.columns = tuple(column.upper() if column.upper() in STANDARD else column for column in columns.split())
            if not {"ID", "FORM"} <= set(self.columns) or len(set(self.columns)) < len(self.columns):
                raise self.source.error(number, "the columns of CoNLL-U Plus must include ID and FORM, and none twice")
        return comment

    def cells(self, number: int, line: str) -> list[str]:
        """The cells of a row: ten, or eight in CoNLL-X. Quotes stay until `finish` has seen the whole sentence."""
        cells = line.split("\t")
        further: list[str] = []
        if self.columns != STANDARD:
            cells, further = self._standard_and_further(number, cells)
        if len(cells) > 10 and not "".join(cells[10:]).replace('""', "").strip(_PADDING):
            self.source.note(number, "dropped empty columns after the tenth")
            del cells[10:]
        if (
            len(cells) != 10
            and len(spaced := re.split("[ \t]+", line.strip(" \t"))) == 10
            and _is_aligned(spaced, line)
        ):
            self.source.note(number, "read spaces between columns as tabs")
            cells = spaced
        if len(cells) not in (8, 10):
            raise self.source.error(number, _count_fault(line, len(cells)))
        if " " in line or "\xa0" in line:
            self._strip(number, cells)
        if '"' in line:
            self._from_spreadsheet |= any(c < len(cells) and _QUOTED.fullmatch(cells[c]) for c in _NEVER_QUOTED)
        if not ROW_ID.fullmatch(unquoted(cells[ID])):
            advice = "A spreadsheet may have turned a range such as 1-2 into a date; a header row must go"
            raise self.source.error(number, f"the ID {excerpt(cells[ID])} is not a number or a range. {advice}")
        return cells + further

    def finish(self, rows: list[list[str]], lines: list[int], text: str | None) -> None:
        """Makes the repairs, in place, that need the whole sentence and its `text` comment."""
        if short := [line for row, line in zip(rows, lines, strict=True) if len(row) == 8]:
            if len(short) < len(rows) or not all(re.fullmatch("[0-9]+|_", row[HEAD]) for row in rows):
                raise self.source.error(short[0], _count_fault("\t", 8))
            self.source.note(lines[0], "read as CoNLL-X with eight columns; added the last two")
            for row in rows:
                row += ["_", "_"]
        has_quotes = self._has_quotes(rows, text)
        for row, line in zip(rows, lines, strict=True):
            if has_quotes and (plain := [unquoted(cell) for cell in row]) != row:
                self.source.note(line, "removed a spreadsheet's quotes around cells")
                row[:] = plain
            row[ID] = unquoted(row[ID])
            if "" in row:
                if not row[FORM]:
                    raise self.source.error(line, "FORM is empty; fill in the word")
                self.source.note(line, "read empty cells as _")
                row[:] = [cell or "_" for cell in row]
            if row[TAG] != "_" and row[TAG] not in UPOS_IDS and _is_tag(row[TAG]):
                self.source.note(line, "read lower-case or UD v1 tags as those of UD v2; they are written as they came")
            if row[DEPS].isdigit():
                self.source.note(line, "read as CoNLL-X; PHEAD and PDEPREL are written as they came")

    def _standard_and_further(self, number: int, cells: list[str]) -> tuple[list[str], list[str]]:
        """A row of CoNLL-U Plus as the ten standard cells, with `_` where the file lacks one, and the rest."""
        size = len(self.columns)
        if len(cells) < size or "".join(cells[size:]).replace('""', "").strip(_PADDING):
            advice = "separate columns by tabs, and write _ in empty ones"
            raise self.source.error(number, f"{len(cells)} columns where global.columns names {size}; {advice}")
        named = dict(zip(self.columns, cells, strict=False))
        return [named.pop(name, "_") for name in STANDARD], list(named.values())

    def _has_quotes(self, rows: list[list[str]], text: str | None) -> bool:
        """Whether quotes around cells are a spreadsheet's, and not part of the words."""
        cells = [cell for row in rows for cell in row if cell.startswith('"')]
        if cells and all(row[ID].startswith('"') for row in rows):
            return True
        if not cells or not all(map(_QUOTED.fullmatch, cells)):  # a spreadsheet leaves no bare quote
            return False
        forms = [row[FORM] for row in rows if row[FORM].startswith('"')]
        if text and forms:
            return not all(form in text for form in forms)
        return self._from_spreadsheet

    def _strip(self, number: int, cells: list[str]) -> None:
        """Spaces at the edge of a form or lemma count as padding only on a line that has other padding."""
        stripped = [cell.strip(_PADDING) for cell in cells]
        if any(stripped[column] != cells[column] for column in range(len(cells)) if column not in (FORM, LEMMA, MISC)):
            cells[:] = stripped
        elif cells[-1].endswith(" ") and not cells[-1].rstrip(" ").endswith("="):
            cells[-1] = cells[-1].rstrip(" ")
        else:
            return
        self.source.note(number, "removed spaces around cells")


def _is_tag(cell: str) -> bool:
    try:
        canonical_upos(cell)
    except KeyError:
        return False
    return True


def _is_aligned(fields: list[str], line: str) -> bool:
    """Whether ten fields are the ten columns, and not nine with a space in the form."""
    if f"\t{fields[FORM]} {fields[LEMMA]}\t" in line:
        return False
    return bool(ROW_ID.fullmatch(fields[ID]) and re.fullmatch("[0-9]+|_", fields[HEAD]) and _is_tag(fields[TAG]))


def _count_fault(line: str, count: int) -> str:
    if "\t" in line:
        return f"{count} columns where CoNLL-U has 10, and no telling which is missing or extra; write _ in empty ones"
    if max(line.count(","), line.count(";")) >= 9 and line.lstrip('"')[:1].isdigit():
        return "the columns are separated by commas or semicolons; save the file as tab-separated text"
    return (
        f"{excerpt(line)} is neither a comment nor ten columns; separate columns by tabs, "
        "or for plain text give --format text or --format tokens"
    )
