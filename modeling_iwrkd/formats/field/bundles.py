"""From a bundle of interlinear lines (text, morphemes, glosses, parts of speech) to words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from ..lines import Source
from .columns import cells_of, cells_under, columns_under
from .matching import analysed_words, bound_groups, joined
from .morphemes import divided
from .utterances import Utterance, Word, check_length, plain_value

LINES = ("morph", "gloss", "pos", "lemma")
"""The roles of the lines that stand under a text."""

_GAP = re.compile(r"(?<=\S)\s+(?=[-=])|(?<=[-=])\s+")


def add_bundle(utterance: Utterance, text: str, lines: Mapping[str, str], line: int, source: Source) -> None:
    """Adds the words of `text`, with what the `lines` of each role say of them. All keep the spaces that align them.

    A line whose cells cannot be paired with the words becomes a comment: no word gets its neighbour's gloss.
    """
    lines = {role: value for role, value in lines.items() if value.strip()}
    morphs = lines.pop("morph", "")
    upper = morphs or text
    check_length(max(len(text.split()), len(upper.split()) // 10), line, source)

    def plain(cells: list[str]) -> list[str]:
        return [plain_value(cell, line, source) for cell in cells]

    if "gloss" in lines and cells_under(upper, lines["gloss"]) is None and morphs:
        tight = {role: _GAP.sub("", value) for role, value in lines.items()}
        if cells_under(_GAP.sub("", upper), tight["gloss"]):  # one line has spaces between morphemes, and one has none
            upper, lines = _GAP.sub("", upper), tight
    forms = plain(cells_of(upper))
    under = {role: plain(found) for role, value in lines.items() if (found := cells_under(upper, value))}
    glosses, tags, lemmas = (under.get(role, [""] * len(forms)) for role in LINES[1:])
    cells = [_cell(*parts, is_analysis=bool(morphs)) for parts in zip(forms, glosses, tags, lemmas, strict=True)]
    words = _under_text(text, upper, cells, plain_value(text, line, source)) if morphs else cells
    for role in (role for role in lines if role not in under):
        by_word = cells_under(text, lines[role]) if morphs else None
        if by_word and len(by_word) == len(words):
            words = [_with(word, role, value) for word, value in zip(words, plain(by_word), strict=True)]
        else:
            source.note(line, f"the {role} line does not have a cell for each word, so it is kept as a comment")
            utterance.comments.append((role, plain_value(lines[role], line, source)))
    utterance.words += [word for word in words if word.form]
    utterance.is_split_at_spaces = True


def _cell(form: str, gloss: str, pos: str, lemma: str, *, is_analysis: bool) -> Word:
    """A hyphen in the text itself may be spelling. It divides morphemes only if the gloss has it too."""
    cell = divided(form, gloss, pos)
    if not is_analysis and (len(cell.morphs) == 1 or not gloss):
        return Word(form, pos, lemma, {"Gloss": gloss})
    if len(cell.morphs) == 1:
        cell.morphs[0].lemma, lemma = lemma, ""
    return replace(cell, form=cell.form if is_analysis else form, lemma=lemma)


def _under_text(text: str, morphs: str, cells: list[Word], plain_text: str) -> list[Word]:
    """By the columns, if the lines are aligned so, and else by spelling."""
    if not plain_text:
        return [joined(group) for group in bound_groups(cells)]
    tokens, columns = plain_text.split(), columns_under(text, morphs)
    if columns is None or len(columns) != len(tokens) or (len(columns) > 1 and not any(columns[1:])):
        return analysed_words(plain_text, cells)
    rest = iter(cells)
    return [
        joined([next(rest) for _ in cells_of(column)], token) for token, column in zip(tokens, columns, strict=True)
    ]


def _with(word: Word, role: str, value: str) -> Word:
    if role == "gloss":
        return replace(word, misc=word.misc | {"Gloss": value})
    return replace(word, pos=value) if role == "pos" else replace(word, lemma=value)
