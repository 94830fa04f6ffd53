"""Tells a file's format from its name and its first lines."""

from __future__ import annotations

import re
from pathlib import Path

from ..runtime.inputs.subwords import MAX_WORDS
from .lines import Source

CONLLU_SUFFIXES = frozenset({".conllu", ".conll", ".conllx", ".conllup"})

_ROW = re.compile(r'\s*"?[0-9]+(?:[-.][0-9]+)?"?(?:(?:\t[^\t]*){3,}|(?=.*[ ,;]_[ ,;])(?:[ ,;]+[^ ,;]+){7,}\s*)')
_SPACED_MARK = re.compile(r"\s[.,。，](?:\s|$)")
_GLUED_MARK = re.compile(r"[^\W\d_]{2}(?:[,，。]|[.!?]\s*$)")
_ROOT = re.compile(r"\s*(?:(?:<\?.*?\?>|<!--.*?-->)\s*)*+<(!DOCTYPE\s+)?([\w:.-]+)(?=[\s>/]|$)", re.DOTALL | re.I)
_MARKUP_SUFFIXES = {".xml": "XML", ".html": "HTML", ".htm": "HTML", ".xhtml": "HTML"}


def guessed_format(path: Path, lines: list[str], source: Source) -> str:
    """By the name or the markup; else CoNLL-U if there are rows, and tokens if punctuation stands apart from words."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if suffixes & CONLLU_SUFFIXES:
        return "conllu"
    if ".tok" in suffixes:
        return "tokens"
    if markup := _markup_format(Path(path.name.removesuffix(".gz")).suffix.lower(), lines, source):
        return markup
    content = [line for line in lines if line.strip() and not line.lstrip('" \t').startswith("#")]
    rows = sum(bool(_ROW.fullmatch(line[:2000])) for line in content)
    if 2 * rows > len(content) or any(re.match(r'"?# ?(sent_id|global\.columns) ?=', line) for line in lines):
        return "conllu"
    spaced, glued = (sum(len(mark.findall(line)) for line in lines) for mark in (_SPACED_MARK, _GLUED_MARK))
    if spaced > 10 * glued and all(len(line.split()) <= MAX_WORDS for line in lines):
        source.note(1, "read as tokens, one sentence a line; for raw text give --format text")
        return "tokens"
    return "text"


def _markup_format(suffix: str, lines: list[str], source: Source) -> str | None:
    """`elan` or `flex`, None for what is no markup, and an error for any other. Text may start with `<laughs>`."""
    sample = "\n".join(lines).strip()
    found = _ROOT.match(sample)
    doctype, root = (found[1], found[2]) if found else (None, "")
    if suffix == ".eaf" or root == "ANNOTATION_DOCUMENT":
        return "elan"
    if suffix == ".flextext" or (root in ("document", "interlinear-text") and "<interlinear-text" in sample):
        return "flex"
    is_closed = sample.endswith(f"</{root}>") or 2 * sum(line.lstrip()[:1] == "<" for line in lines) > len(lines)
    is_xml = doctype or sample.startswith("<?xml") or (root and is_closed and "</" in sample)
    is_html = root.lower() in ("html", "head", "body") or (is_xml and root in ("p", "div", "h1"))
    if kind := "HTML" if is_html else _MARKUP_SUFFIXES.get(suffix) or (is_xml and "XML"):
        advice = "save its text as plain text, or give --format text to parse the markup too"
        raise source.error(1, f"this is {kind}, and of markup only ELAN and FLEx files are read; {advice}")
    return None
