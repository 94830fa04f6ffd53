"""Tells a file's format from its name and its first lines, and refuses by name what is no text that we read."""

from __future__ import annotations

import csv
import re
from pathlib import Path

from ..runtime.inputs.subwords import MAX_WORDS
from .field.cldf_header import is_dictionary_header, is_examples_header
from .field.utterances import dictionary_error
from .lines import Source
from .tables.kinds import table_kind

CONLLU_SUFFIXES = frozenset({".conllu", ".conll", ".conllx", ".conllup"})

_BY_SUFFIX = {".eaf": "elan", ".flextext": "flex", ".sfm": "toolbox", ".tbt": "toolbox"}
_ROW = re.compile(r'\s*"?[0-9]+(?:[-.][0-9]+)?"?(?:(?:\t[^\t]*){3,}|(?=.*[ ,;]_[ ,;])(?:[ ,;]+[^ ,;]+){7,}\s*)')
_MARKED = re.compile(r"\s*\\\w[\w-]*(?:\s|$)")
_SPACED_MARK = re.compile(r"\s[.,。，](?:\s|$)")
_GLUED_MARK = re.compile(r"[^\W\d_]{2}(?:[,，。]|[.!?]\s*$)")
_COLUMN_NAME = re.compile(r"[A-Za-z][\w.-]{0,30}")
_ROOT = re.compile(r"\s*(?:(?:<\?.*?\?>|<!--.*?-->)\s*)*+<(!DOCTYPE\s+)?([\w:.-]+)(?=[\s>/]|$)", re.DOTALL | re.I)

_AS_TEXT = "save its text as plain text, or give --format text to parse it as it is"
_AS_ELAN = "import it into ELAN and parse the .eaf file, or save its text as plain text"
_AS_CSV = "save it as CSV"
_UNREAD = (
    ("a Praat TextGrid", ".textgrid", r'File type = "ooTextFile|"ooTextFile', _AS_ELAN),
    (
        "a file of subtitles",
        ".srt .vtt .ass .ssa .sbv",
        r"WEBVTT|\[Script Info\]|(?:\d+\s+)?[\d:]+[.,]\d+ +--> ",
        _AS_ELAN,
    ),
    ("a CHAT transcript", ".cha", r"@UTF8|@Begin\s", _AS_ELAN),
    ("LaTeX", ".tex", r"(?:%.*\s+)*+\\(?:documentclass|begin|section|chapter)[\[{]", _AS_TEXT),
    ("a Paratext (USFM) file", ".usfm", r"\\id [0-9A-Z]{3}\b(?s:.*)\n\\v \d", _AS_TEXT),
    ("a settings file of Toolbox", ".typ .lng .prj", r"\\\+[A-Z]\w+", "parse the texts that lie beside it"),
    ("JSON Lines", "", r'\{\s*".*\}\s*\n\{\s*"', "give --text-column, with the key of its texts"),
    ("JSON", ".json .ipynb", r'(?:\[\s*)*\{\s*"[^"\n]*"\s*:|(?:\[\s*)+"[^"\n]*"\s*[,\]]\s*["\[\],]', _AS_TEXT),
    ("YAML", ".yaml .yml", r"%YAML", _AS_TEXT),
    ("a table of a kind that is not read", ".xls .ods .numbers .feather .arrow .rds .rdata .sav .dta", "", _AS_CSV),
    ("a backup or a project of FLEx", ".fwdata .fwbackup", "", "export its interlinear texts as .flextext"),
)
"""What it is, the endings of its names, how it starts, and what to do."""


def named_format(path: Path, source: Source) -> str | None:
    """The format that the name alone tells, so that nothing need be read."""
    suffixes, suffix = {suffix.lower() for suffix in path.suffixes}, _suffix(path)
    if suffixes & CONLLU_SUFFIXES:
        return "conllu"
    if ".tok" in suffixes:
        return "tokens"
    if table_kind(path) in ("xlsx", "parquet"):
        return "table"
    for kind, endings, _, advice in _UNREAD:
        if suffix in endings.split():
            raise source.error(1, f"this is {kind}; {advice}")
    return _BY_SUFFIX.get(suffix)


def guessed_format(path: Path, lines: list[str], source: Source, *, has_text_column: bool = False) -> str:
    """By the markup or the header; else CoNLL-U if there are rows, and tokens if punctuation stands apart."""
    if has_text_column or table_kind(path) == "jsonl":
        return "table"
    sample = "\n".join(lines).strip()
    if markup := _markup_format(_suffix(path), sample, lines, source):
        return markup
    content = [line for line in lines if line.strip() and not line.lstrip('" \t').startswith("#")]
    if any(is_examples_header(line) or is_dictionary_header(line) for line in content[:10]):
        return "cldf"
    rows = sum(bool(_ROW.fullmatch(line[:2000])) for line in content)
    is_named_table = table_kind(path) is not None
    if is_named_table and content and not _ROW.fullmatch(content[0][:2000]) and "\t_\t" not in sample:
        rows = 0  # a header above numbered rows
    if 2 * rows > len(content) or any(re.match(r'"?# ?(sent_id|global\.columns) ?=', line) for line in lines):
        return "conllu"
    if is_named_table:
        return "table"
    for kind, _, start, advice in _UNREAD:
        if start and re.match(start, sample):
            raise source.error(1, f"this is {kind}; {advice}")
    marked = sum(bool(_MARKED.match(line)) for line in content)
    if sample.startswith("\\_sh") or (marked > 1 and 3 * marked > len(content)) or re.match(r"\\tx? ", sample):
        return "toolbox"
    if _is_table(content):
        raise source.error(1, "this is a table; give --text-column, with the name of the column that has its texts")
    spaced, glued = (sum(len(mark.findall(line)) for line in lines) for mark in (_SPACED_MARK, _GLUED_MARK))
    if spaced > 10 * glued and all(len(line.split()) <= MAX_WORDS for line in lines):
        source.note(1, "read as tokens, one sentence a line; for raw text give --format text")
        return "tokens"
    return "text"


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _markup_format(suffix: str, sample: str, lines: list[str], source: Source) -> str | None:
    """`elan` or `flex`, None for what is no markup, and an error for any other. Text may start with `<laughs>`."""
    found = _ROOT.match(sample)
    doctype, root = (found[1], found[2]) if found else (None, "")
    if root == "ANNOTATION_DOCUMENT":
        return "elan"
    if root in ("document", "interlinear-text") and "<interlinear-text" in sample:
        return "flex"
    if suffix == ".lift" or root == "lift":
        raise dictionary_error("LIFT", source)
    is_closed = sample.endswith(f"</{root}>") or 2 * sum(line.lstrip()[:1] == "<" for line in lines) > len(lines)
    is_xml = doctype or sample.startswith("<?xml") or (root and is_closed and "</" in sample)
    is_html = root.lower() in ("html", "head", "body") or (is_xml and root in ("p", "div", "h1"))
    if is_html or is_xml or suffix in (".xml", ".html", ".htm", ".xhtml"):
        kind = "HTML" if is_html or "htm" in suffix else "XML"
        raise source.error(1, f"this is {kind}, and of markup only ELAN and FLEx files are read; {_AS_TEXT}")
    return None


def _is_table(lines: list[str]) -> bool:
    """A header of bare names, and as many cells in the rows below it."""
    for separator in ",;\t":
        header, *rows = csv.reader([line[:10_000] for line in lines[:10]] or [""], delimiter=separator)
        is_header = len(header) > 1 and all(map(_COLUMN_NAME.fullmatch, header))
        if is_header and rows and all(len(row) == len(header) for row in rows[:-1] or rows):
            return any(" " in cell for row in rows for cell in row)
    return False
