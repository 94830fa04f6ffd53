"""Finds the words of an utterance in its text, and sets their punctuation apart."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

from ...runtime.segmentation.protocol import Token
from .utterances import Word

Splitter = Callable[[str], list[Token]]

_OPENING = '“„«‹([{¿¡「『（"'
_CLOSING = '.,;!?…”»›)]}"。，、！？」』）؟،؛۔।॥።፣။'
_NO_PUNCTUATION = "#%&*/@§"


def placed_words(words: list[Word], text: str, split: Splitter) -> list[tuple[Token, Word | None]] | None:
    """The tokens of `text`: the words, and whatever lies between them. None if the words are not all in it."""
    placed: list[tuple[Token, Word | None]] = []
    folded = "".join(character.lower()[0] for character in text)
    end = 0

    def add_rest(start: int) -> None:
        if text[end:start].strip():
            placed.extend((Token(end + t.start, end + t.end, t.words), None) for t in split(text[end:start]))

    for word in words:
        form = "".join(character.lower()[0] for character in word.form)
        start = folded.find(form, end)
        while start >= 0 and _is_inside_a_word(text, start, start + len(form), end):
            start = folded.find(form, start + 1)
        if start < 0:
            return None
        add_rest(start)
        end = start + len(form)
        placed.append((Token(start, end, (text[start:end],)), word))
    if words and end < len(text) and _is_letter(text[end]) and _is_letter(text[end - 1]):
        return None
    add_rest(len(text))
    return placed


def _is_inside_a_word(text: str, start: int, end: int, searched_from: int) -> bool:
    """Whether a match lies past other words, and is glued to one. Words may touch only if nothing was passed over."""
    if not any(map(_is_letter, text[searched_from:start])):
        return False
    edges = [text[max(0, place - 1) : place + 1] for place in (searched_from, start, end) if 0 < place < len(text)]
    return any(all(map(_is_letter, edge)) for edge in edges)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def is_punctuation(form: str) -> bool:
    """`/` and `//` end the units of intonation in a transcript."""
    marks = (unicodedata.category(character)[0] == "P" and character not in _NO_PUNCTUATION for character in form)
    return form in ("/", "//") or all(marks)


def unglued(word: Word, letters: str) -> list[Word]:
    """The word, with the punctuation at its edges as words of their own. Apostrophes, hyphens and colons stay."""
    core = _core(word.form, letters)
    before, _, after = word.form.partition(core)
    marks = ([Word(run[0]) for run in re.finditer(r"(\S)\1*", edge)] for edge in (before, after))
    morphs = []
    for morph in word.morphs:
        form = _core(morph.form, letters)
        left, _, right = morph.form.partition(form or " ")
        morphs.append(replace(morph, form=form, gloss=morph.gloss.removeprefix(left).removesuffix(right)))
    return [*next(marks), replace(word, form=core, morphs=morphs), *next(marks)]


def _core(form: str, letters: str) -> str:
    """Without the punctuation at its edges, but for a bracket that is closed inside it, as in `ka(ni)`."""
    opening, closing = ("".join(set(marks) - set(letters)) for marks in (_OPENING, _CLOSING))
    core = form.lstrip(opening).rstrip(closing)
    if core.count("(") != core.count(")") or core.count("[") != core.count("]"):
        core = form.lstrip(opening.replace("(", "").replace("[", "")).rstrip(closing.replace(")", "").replace("]", ""))
    return core.strip() or form


def running_text(words: list[Word]) -> str:
    text, is_open, in_quotes = "", True, False
    for word in words:
        in_quotes ^= word.form == '"'
        opens = in_quotes if word.form == '"' else word.form in _OPENING
        closes = not opens and not word.form.strip(_CLOSING + ":")
        text += word.form if is_open or closes else f" {word.form}"
        is_open = opens
    return text
