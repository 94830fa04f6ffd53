"""From the parts of speech of grammars, dictionaries and interlinear texts to UPOS."""

from __future__ import annotations

import os
import re

from ..base.errors import InputError, excerpt
from ..base.labels import UPOS
from .lexicon import folded
from .spreadsheets import DITTOS, Row, readings_of, text_of, unswallowed

_USUAL = {
    "ADJ": "adjective adjv",
    "ADP": "adposition prep preposition post postp postposition",
    "ADV": "adverb advb adverbial adverbialmodifier",
    "AUX": "auxiliary vaux auxv auxiliaryverb cop copula",
    "CCONJ": "conj cnj conjunction cc conn connective coord coordconn coordinatingconjunction coordinatingconnective",
    "DET": "determiner art article def indf dem demonstrative quant quantifier",
    "INTJ": "ij interj interjection excl exclamation",
    "NOUN": "n nn subst commonnoun",
    "NUM": "numeral number cardnum cardinalnumeral",
    "PART": "particle pcle prt ptc ptcl",
    "PRON": "pro pronoun proform pers perspro personalpronoun posspro relpro reflpro interrogpro indfpro "
    "demonstrativepronoun",
    "PROPN": "nprop npr prop name persname placename propername propernoun",
    "PUNCT": "punc punctuation",
    "SCONJ": "cs comp complementizer subord subordconn subordinator subordinatingconjunction subordinatingconnective",
    "SYM": "symbol",
    "VERB": "v vb vi vt vd vtr vintr vitr vai vii vta vti transitiveverb intransitiveverb ditransitiveverb",
}
_DEFAULTS = {name: tag for tag in UPOS for name in (tag.lower(), *_USUAL.get(tag, "").split())}
_HEADERS = ("upos", "ud", "udtag", "udpos", "upostag")
_QUALIFIED = re.compile(r"(?P<before>[^\W\d]+)([.:+]| ?[(\d])[\w .:+()?]*|([\w-]+ )+(?P<after>\w{4,})")
_FILLER = re.compile(r"[\s._:-]+")


class TagMap:
    """UPOS itself, the usual abbreviations, and before both whatever the table at `path` says.

    That table has two columns: a part of speech, and its UPOS tag or `_` to leave its words to the model.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.own = {} if path is None else _read(path)
        self._own_folded = {_key(name): tag for name, tag in self.own.items()}

    def __getitem__(self, name: str) -> str | None:
        """The tag, or None for none. Case, spaces and full stops count only where the table tells names apart by them.

        A qualified name, such as `Noun.MLY` or `stative verb`, has the tag of its kind, unless its qualifier names
        another. Raises KeyError for a name that is not known.
        """
        if name in self.own:
            return self.own[name]
        key = _key(name)
        if key in self._own_folded:
            return self._own_folded[key]
        if key in _DEFAULTS or not key.strip("?*"):
            return _DEFAULTS.get(key)
        if (qualified := _QUALIFIED.fullmatch(name)) and (kind := qualified["before"] or qualified["after"]) in self:
            others = re.findall(r"\w+", name.replace(kind, " ", 1))
            if all(self[other] == self[kind] for other in others if other in self):
                return self[kind]
        raise KeyError(name)

    def all_of(self, names: str) -> list[str]:
        """The tags of one name, or of several such as `n/v`. Raises KeyError if any is not known."""
        try:
            return [tag] if (tag := self[names]) else []
        except KeyError:
            parts = re.split(r"\s*[/,;|]\s*" if re.search("[/,;|]", names) else r"\s+", names)
            if len(parts) == 1:
                raise
        return [tag for part in parts for tag in self.all_of(part)]

    def __contains__(self, name: str) -> bool:
        try:
            return self[name] is not None
        except KeyError:
            return False


def _key(name: str) -> str:
    return _FILLER.sub("", folded(name))


def _read(path: str | os.PathLike[str]) -> dict[str, str | None]:
    tables = [_below_header(rows) for rows in readings_of(text_of(path))]
    rows, column = max(tables, key=lambda table: sum(_is_tag(row.cell(table[1])) for row in table[0]))
    if not any(_is_tag(row.cell(column)) for row in rows):
        raise InputError(str(path), None, "is no tag map; give two columns, a part of speech and its UPOS tag")
    tags: dict[str, str | None] = {}
    above = ""
    for row in unswallowed(rows, lambda row: _is_tag(row.cell(column)) or row.cell(column) in DITTOS):
        name, cell = row.cell(0 if column else 1), row.cell(column)
        above = cell = above if above and cell in DITTOS else cell
        if not cell or (not name and not column):  # a title, a remark, or a row that is not filled in yet
            continue
        if not _is_tag(cell):
            cause = f"{excerpt(cell)} is not a UPOS tag ({' '.join(UPOS)})"
            raise InputError(str(path), row.line, f"{cause}; correct it, or in a header row call this column upos")
        if not name:
            raise InputError(str(path), row.line, "the part of speech is empty; fill it in")
        if tags.setdefault(name, _DEFAULTS.get(_key(cell))) != _DEFAULTS.get(_key(cell)):
            raise InputError(str(path), row.line, f"{excerpt(name)} has another tag on an earlier line; keep one")
    return tags


def _below_header(rows: list[Row]) -> tuple[list[Row], int]:
    """The rows of the map, and the column with the UPOS tags: the one that a header names, or else the second."""
    for place, row in enumerate(rows):
        named = [column for column, cell in enumerate(row.cells) if _key(cell) in _HEADERS]
        if named and sum(map(bool, row.cells)) > 1:
            return rows[place + 1 :], named[0]
    return rows, 1


def _is_tag(cell: str) -> bool:
    return cell == "_" or _key(cell) in _DEFAULTS
