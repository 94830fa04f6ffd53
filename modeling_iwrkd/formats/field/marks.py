"""What transcribers write among the words that nobody said: pauses, the bounds of clauses and zero pronouns."""

from __future__ import annotations

import re
from dataclasses import replace

from ..lines import Source
from .utterances import Utterance, Word

_PAUSE = r"<p:?>|%ignore%|\((?:\.+|[0-9]*[.,][0-9]+)\)"
_MARK = re.compile(rf"{_PAUSE}|\*{{3,4}}|#+|ZERO|<<\w+>>")
_ANALYSTS_MARK = re.compile(r"#\S+|[Ø∅]|0_\S+|([%0ø])")
"""These are no words unless the text has them. Those in the group are words too where there is no text to tell."""
_LABELLED = re.compile(r"<<\w+>([^<>]*)>")
"""DoReCo's way to call a word a false start or unclear: `<<fs>word>`."""
_MILLISECONDS = re.compile(r"(?:BI[-_ ]?)?[0-9]{2,5}|BI")
"""CorpAfroAs's pause, or intake of breath."""


def is_pause(value: str) -> bool:
    return bool(re.fullmatch(_PAUSE, value))


def is_mark(token: str) -> bool:
    return bool(_MARK.fullmatch(token) or _ANALYSTS_MARK.fullmatch(token))


def without_marks(utterance: Utterance, source: Source) -> tuple[str, list[Word]]:
    """The text and the words that were said. Both are empty for a pause."""
    tokens = [_said(token) for token in utterance.text.split(" ")]
    text = " ".join(filter(None, tokens))
    words = [
        replace(word, form=form)
        for word in _rejoined(utterance.words)
        if (form := _said(word.form))
        and (form in tokens or not (found := _ANALYSTS_MARK.fullmatch(form)) or (found[1] and not text))
    ]
    if _is_length_of_a_pause(text or " ".join(word.form for word in words), utterance):
        text, words = "", []
    if text != utterance.text or len(words) < len(utterance.words):
        source.note(utterance.line, "left out pauses, and marks such as # and ZERO")
    return text, words


def _said(token: str) -> str:
    return "" if _MARK.fullmatch(token) else re.sub(r"(?<=[.,;!?])#+$", "", _LABELLED.sub(r"\1", token))


def _rejoined(words: list[Word]) -> list[Word]:
    """DoReCo has `<<wip>>` between the halves of a word in which the speaker paused."""
    whole: list[Word] = []
    for word in words:
        if len(whole) > 1 and whole[-1].form == "<<wip>>":
            first = whole[-2]
            misc = first.misc | word.misc | {key: first.misc[key] for key in ("AlignBegin",) if key in first.misc}
            whole[-2:] = [replace(word, form=first.form + word.form, misc=misc, morphs=first.morphs + word.morphs)]
        else:
            whole.append(word)
    return whole


def _is_length_of_a_pause(text: str, utterance: Utterance) -> bool:
    """A number that was said, unlike the length of a pause, has a gloss or a translation."""
    begin, end = utterance.times
    if not _MILLISECONDS.fullmatch(text) or begin is None or end is None:
        return False
    if text.isdigit() and abs(int(text) - (end - begin)) <= 2:
        return True
    glosses = [one for word in utterance.words for one in (word.misc.get("Gloss", ""), *(m.gloss for m in word.morphs))]
    meanings = [value for key, value in utterance.comments if key.startswith(("text_", "translation"))]
    return not any(any(map(str.isalpha, meaning.replace("BI", ""))) for meaning in glosses + meanings)
