"""What the editor does to many sentences at once: choosing new ones, and guessing old ones anew."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..formats.conllu.drafts import without_guesses
from ..formats.conllu.finished import not_done
from ..formats.conllu.sentence import STANDARD, Sentence
from ..inference.bundled import BUNDLED
from ..inference.chunks import parsed_drafts
from ..inference.suggestions import sentences_to_correct
from ..runtime.base.errors import IWRKDError
from .guesser import Guesser, has_confidences
from .store import Entry, Store

_NEW_WORDS, _MOST_DONE = 200, 500


def sound(entries: Sequence[Entry]) -> list[Sentence]:
    """The sentences, but for those with a tag or an arc that no tree can have."""
    found = []
    for entry in entries:
        with suppress(IWRKDError):
            entry.sentence.upos(), without_guesses(entry.sentence).checked_arcs(partial=True)
            found.append(entry.sentence)
    return found


def new_drafts(guesser: Guesser, text: Sequence[Sentence], entries: Sequence[Entry]) -> list[Sentence]:
    """The next sentences of `text` to correct, as the reader will find them after `entries`."""
    left, done = not_done(text, [entry.sentence for entry in entries]), sound(entries[-_MOST_DONE:])
    drafts = sentences_to_correct(guesser.parser, left, done, guesser.options, words=_NEW_WORDS, seed=len(entries))
    if not drafts:
        raise IWRKDError("The file has every sentence of the text.")
    return [_fitted(draft, entries[0].sentence.columns if entries else STANDARD) for draft in drafts]


def guessed_anew(guesser: Guesser, store: Store, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each entry, and the one with the same key that is to take its place."""
    for confidence in (False, True):
        part = [entry for entry in entries if has_confidences(entry.sentence) == confidence and sound([entry])]
        options = replace(guesser.options, confidence=confidence)
        parsed = parsed_drafts(guesser.parser, [entry.sentence for entry in part], options)
        for entry, (draft, _) in zip(part, parsed, strict=True):
            yield entry, replace(store.entries_for([draft], [entry])[0], key=entry.key)


def first_model(model: str | None, store: Store) -> str | None:
    """The model to learn from. One that has learned this file before would know the held-out trees: so its parent."""
    if model and os.path.isdir(model) and any(own.samefile(model) for own in store.learned_models()):
        with suppress(OSError, KeyError, TypeError):
            name = json.loads(Path(model, "config.json").read_bytes())["provenance"]["adapted_from"]
            places = (name, os.path.join(Path(model).parent, name))
            return next((one for one in places if one in BUNDLED or Path(one, "config.json").is_file()), model)
    return model


def _fitted(draft: Sentence, columns: tuple[str, ...]) -> Sentence:
    rows = [[*row[: len(STANDARD)], *"_" * (len(columns) - len(STANDARD))] for row in draft.rows]
    comments = [comment for comment in draft.comments if not re.match(r"#\s*global\.columns", comment)]
    return replace(draft, rows=rows, comments=comments, columns=columns, from_text=False)
