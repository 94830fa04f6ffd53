"""Splits and joins words and sentences. A person's cells move with their words, and the parser fills the gaps."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import count

from ..formats.conllu.origins import CHECKED, without_confidence
from ..formats.conllu.sentence import DEPREL, FEATS, FORM, HEAD, ID, LEMMA, MISC, TAG
from ..runtime.base.errors import IWRKDError
from ..runtime.inputs.subwords import MAX_WORDS
from .cells import typed
from .work import ARC, Row, Work, has_space, key_of, misc_of, set_misc, span

_INTERLINEAR = ("MSeg", "MGloss", "Gloss")
_AT_THE_END = ("SpaceAfter", "SpacesAfter", "AlignEnd")
_OPENINGS = ("newdoc", "newpar", "global.")


def split_word(work: Work, word: int, value: object, *, is_one_token: bool = False) -> None:
    """`value` is the form with a space before each new word, or just a new spelling.

    Words that do not add up to the form, as `à le` to `au`, become a multiword token. The longest word keeps the cells.
    """
    pieces, row, token = typed(value).split(" "), work.words[word - 1], work.token_of(word)
    form = row[FORM]
    if not pieces[0] or len(work.words) + len(pieces) - 1 > MAX_WORDS:
        raise IWRKDError(f"A word needs a form, and a sentence has at most {MAX_WORDS:,} words.")
    if len(pieces) == 1:
        row[FORM] = pieces[0]
        return work.spell_text()
    host = max(range(len(pieces)), key=lambda place: len(pieces[place]))
    parts = [row if at == host else work.new_word(f"new{at}", piece, like=row) for at, piece in enumerate(pieces)]
    row[FORM] = pieces[host]
    _share_glosses(row, parts)
    made, end, is_glued = list(parts), parts[-1], " ".join(pieces) != form
    if token is not None:
        first, last = token[ID].split("-")
        token[ID] = f"{parts[0][ID] if first == row[ID] else first}-{parts[-1][ID] if last == row[ID] else last}"
    elif is_glued and (is_one_token or "".join(pieces) != form):
        made.insert(0, end := [f"{parts[0][ID]}-{parts[-1][ID]}", form, *"_" * (len(row) - 2)])
    for key in _AT_THE_END if end is not row else ():
        set_misc(end, key, misc_of(row, key))
        set_misc(row, key, None)
    for part in parts[:-1] if is_glued and token is None and made == parts else ():
        set_misc(part, "SpaceAfter", "No")
    place = work.rows.index(row)
    work.rows[place : place + 1] = made
    return work.renumber()


def _share_glosses(row: Row, parts: list[Row]) -> None:
    """Each word gets its own morphemes and glosses, if it was split between them. Else all stay on the longest."""
    lines = {key: re.split("([-=])", value) for key in _INTERLINEAR if (value := misc_of(row, key))}
    marks = next(iter(lines.values()), [""])[1::2]
    cuts = [2 * at + 1 for at, mark in enumerate(marks) if mark == "=" or len(marks) == len(parts) - 1]
    cuts = cuts[len(cuts) - len(parts) + 1 :] if parts[0] is row else cuts[: len(parts) - 1]
    if len(cuts) == len(parts) - 1:
        for key, line in sorted(lines.items()):
            if len(line) == 2 * len(marks) + 1:
                for part, start, end in zip(parts, [-1, *cuts], [*cuts, len(line)], strict=True):
                    set_misc(part, key, "".join(line[start + 1 : end]))


def join_words(work: Work, word: int, _: object) -> None:
    """With the next. The text stays as it is, and the word that is nearer the root keeps its cells."""
    words = work.words
    if word == len(words):
        raise IWRKDError("There is no next word in this sentence.")
    (left, right), token = words[word - 1 : word + 1], work.token_of(word)
    if token is not work.token_of(word + 1):
        raise IWRKDError("Only one of these words is part of a multiword token. Join that token’s own words first.")
    kept, gone = sorted((left, right), key=lambda row: _depth(words, row))
    form, misc = left[FORM] + " " * (token is None and has_space(left)) + right[FORM], left.copy()
    for key in _AT_THE_END:
        set_misc(misc, key, None)
    for key, equals, value in (entry.partition("=") for entry in without_confidence(right[MISC]).split("|")):
        if equals:
            own = misc_of(misc, re.escape(key))
            set_misc(misc, key, f"{own}-{value}" if own and (key in _INTERLINEAR or own != value) else value)
        elif key != "_":
            misc[MISC] = f"{misc[MISC]}|{key}".removeprefix("_|")
    kept[FORM], kept[MISC] = form, misc[MISC]
    for column in (LEMMA, TAG, FEATS):
        if work.is_own(gone, column) and not work.is_own(kept, column):
            work.set(kept, column, gone[column])
    if token is not None and span(token) == (word, word + 1):
        kept[FORM] = token[FORM]
        kept[MISC] = "|".join(row[MISC] for row in (kept, token) if row[MISC] != "_") or "_"
        work.rows.remove(token)
    work.rows.remove(gone)
    work.renumber({gone[ID]: kept[ID]})


def _depth(words: list[Row], row: Row) -> int:
    depth = 0
    while row[HEAD] != "0":
        row, depth = words[int(row[HEAD]) - 1], depth + 1
    return depth


def split_sentence(work: Work, word: int, names: Collection[str | None]) -> list[Work]:
    """Before `word`. Both halves get the translation, and the second an id that is not among `names`."""
    token = work.token_of(word)
    if word == 1 or (token is not None and span(token)[0] < word):
        raise IWRKDError("A new sentence can start only at a later word, and not inside a multiword token.")
    cut = work.rows.index(token or work.words[word - 1])
    inherited = [line for line in work.comments if not key_of(line).startswith(_OPENINGS)]
    halves = [
        Work(work.original, comments, rows, {row[ID]: work.whose[row[ID]] for row in rows if row[ID] in work.whose})
        for comments, rows in ((work.comments, work.rows[:cut]), (inherited, work.rows[cut:]))
    ]
    new_names = (f"{work.comment('sent_id')}+{number}" for number in count(2))
    halves[1].replace_comment("sent_id", next(name for name in new_names if name not in names))
    for half in halves:
        half.renumber()
        half.spell_text()
    return halves


def join_sentences(work: Work, second: Work) -> None:
    """Adds `second` to `work`. Comments of one kind are joined too, such as the two translations."""
    keys, size = [key_of(line) for line in second.comments], len(work.words)
    if any(key.startswith("newdoc") for key in keys):
        raise IWRKDError("The next sentence starts a new document.")
    if size + len(second.words) > MAX_WORDS:
        raise IWRKDError(f"A sentence has at most {MAX_WORDS:,} words.")
    for row in second.words:
        if row[HEAD] == "0" or row[DEPREL] == "root":
            second.release(row, *ARC)
    second.rename({"0": "0"} | {row[ID]: _shifted(row[ID], size) for row in second.rows if "-" not in row[ID]})
    for key, line in zip(keys, second.comments, strict=True):
        own, value = work.comment(key), line.partition("=")[2].strip()
        if key.startswith("newpar"):
            set_misc(second.rows[0], "NewPar", "Yes")  # UD's mark of a paragraph that starts inside a sentence
        elif own is None and line not in work.comments:
            work.comments.append(line)
        elif own is not None and own != value and not CHECKED.match(line):
            work.replace_comment(key, f"{own}{'+' if key == 'sent_id' else ' '}{value}")
    work.rows += second.rows
    work.whose |= second.whose
    work.renumber()
    work.spell_text()


def _shifted(name: str, by: int) -> str:
    """The ID of a word or an empty node. The zero keeps 0.1 apart from a node after the first sentence's last word."""
    word, dot, node = name.partition(".")
    return f"{int(word) + by}{dot}{'0' * bool(dot)}{node}"
