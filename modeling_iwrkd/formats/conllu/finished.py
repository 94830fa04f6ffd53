"""Puts a person's finished trees into a text, in the place of the sentences that a model would guess at."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from ...runtime.trees.spanning import tree_fault
from .drafts import LOST_RECORD, in_context, persons_work, without_guesses
from .origins import CHECKED, OUR_COMMENT, records, verdict, without_confidence
from .placing import Span, Text, spelling, token_size, tokens
from .record import COLUMNS, KEY, NO_GUESSES
from .sentence import DEPREL, DEPS, FORM, HEAD, ID, MISC, Sentence

_OPENING = re.compile(r"#\s*(?:new(?:doc|par)\b|global\.columns|meta::)")

logger = logging.getLogger(__name__)


def not_done(text: Sequence[Sentence], done: Sequence[Sentence]) -> list[Sentence]:
    """The sentences of which no part is in `done`."""
    whole = Text(text)
    covered = {place for span in whole.spans_of(done).values() for place in _places(whole, span)}
    return [sentence for place, sentence in enumerate(text) if place not in covered]


def with_finished(text: Sequence[Sentence], done: Sequence[Sentence]) -> list[list[Sentence]]:
    """What stands in the place of each sentence: itself, finished trees, or nothing if it was joined to the one before.

    A draft that nobody has touched is not finished. Of two versions of a sentence, the later counts.
    """
    versions = sorted(enumerate(in_context(done)), key=lambda one: persons_work(one[1]) is not None)
    latest = {(tree.comment("sent_id") or place, spelling(tree)): (place, tree) for place, tree in versions}
    trees, whole = [tree for _, tree in sorted(latest.values(), key=lambda one: one[0])], Text(text)
    spans = whole.spans_of(trees)
    if missing := [tree for number, tree in enumerate(trees) if number not in spans and persons_work(tree)]:
        logger.warning(
            "%s", missing[0].error(1, f"{len(missing)} finished tree(s), from this one on, are not in the text")
        )

    within: list[list[Span]] = [[] for _ in text]
    for span in sorted(spans.values()):
        tree, places = trees[span.tree], _places(whole, span)
        if persons_work(tree) or tree.words != text[places[0]].words:
            for place in places:
                within[place].append(span)
    ids = {sentence.comment("sent_id") for sentence in text}
    return [
        _framed(list(_parts(whole, place, own, trees)), text[place], ids) if own else [text[place]]
        for place, own in enumerate(within)
    ]


def overruled(sentence: Sentence, parts: Sequence[Sentence]) -> bool:
    """Whether a person's annotation of `sentence` is missing from the `parts` that stand in its place."""
    if persons_work(sentence) is None or list(parts) == [sentence]:
        return False
    own = without_guesses(sentence).word_rows
    if [part.words for part in parts] != [sentence.words]:
        return any(row[HEAD] != "_" for row in own)
    return any(old[c] not in ("_", new[c]) for old, new in zip(own, parts[0].word_rows, strict=True) for c in COLUMNS)


def _places(whole: Text, span: Span) -> range:
    return range(whole.place_of(span.start), whole.place_of(span.end - 1) + 1)


def _parts(whole: Text, place: int, spans: list[Span], trees: Sequence[Sentence]) -> Iterator[Sentence]:
    """The trees that start in a sentence, and what is left of it between them."""
    sentence, start = whole.sentences[place], whole.starts[place]
    reached = start
    for span in spans:
        if span.start > reached:
            yield _piece(sentence, reached - start, span.start - start)
        if span.start >= start:
            yield _finished(trees[span.tree], sentence)
        reached = span.end
    if reached < whole.starts[place + 1]:
        yield _piece(sentence, reached - start, whole.starts[place + 1] - start)


def _finished(tree: Sentence, sentence: Sentence) -> Sentence:
    """The tree, with the comments and the MISC of its `sentence` that an editor such as INCEpTION has dropped."""
    rows, comments = [row.copy() for row in tree.rows], list(tree.comments)
    is_plain = not records(tree) and verdict(tree) is None
    if spelling(tree) == spelling(sentence):
        keys = set(map(_key, comments))
        comments += [c for c in sentence.comments if not (_key(c) in keys or OUR_COMMENT.match(c) or CHECKED.match(c))]
    if is_plain and tree.words == sentence.words and all(row[MISC] in ("_", "SpaceAfter=No") for row in rows):
        for row, old in zip((row for row in rows if row[ID].isdigit()), sentence.word_rows, strict=True):
            entries = [entry for entry in old[MISC].split("|") if entry not in ("_", "SpaceAfter=No")]
            row[MISC] = "|".join([*entries, *[row[MISC]] * (row[MISC] != "_")]) or "_"
    for row in rows:
        row[MISC] = without_confidence(row[MISC])
    if is_plain:  # it may be the untouched draft, back from an editor that drops comments
        is_guess = persons_work(sentence) is None and _annotation(tree) == _annotation(sentence)
        comments.append(LOST_RECORD if is_guess else f"# {KEY} = {NO_GUESSES}")
    work = persons_work(tree)
    is_whole = work is not None and work.heads() == tree.heads() and not tree_fault(tree.heads(), tree.relations())
    return replace(tree, comments=comments, rows=rows, language=sentence.language, is_settled=is_whole)


def _piece(sentence: Sentence, start: int, end: int) -> Sentence:
    """The tokens between two offsets as a sentence. Arcs that leave it are dropped."""
    rows, text, offset = [], "", 0
    for token in tokens(without_guesses(sentence)):
        if start <= offset < end:
            rows += [row.copy() for row in token]
            text += token[0][FORM] + " " * ("SpaceAfter=No" not in token[0][MISC])
        offset += token_size(token)
    numbers = {row[ID]: str(number) for number, row in enumerate((row for row in rows if row[ID].isdigit()), 1)}
    for row in rows:
        row[ID], row[DEPS] = "-".join(numbers[number] for number in row[ID].split("-")), "_"
        row[HEAD], row[DEPREL] = (numbers[row[HEAD]], row[DEPREL]) if row[HEAD] in numbers else ("_", "_")
    return replace(sentence, comments=[f"# text = {text.strip()}"], rows=rows, lines=[sentence.lines[0]] * len(rows))


def _framed(parts: list[Sentence], sentence: Sentence, ids: set[str | None]) -> list[Sentence]:
    """With the text's own documents and paragraphs, and with ids that nothing else in it has."""
    own_id = sentence.comment("sent_id")
    free = [own_id] if own_id else []
    further = (new for number in count(2) if (new := f"{own_id}+{number}") not in ids)
    framed: list[Sentence] = []
    for part in parts:
        name = part.comment("sent_id")
        if name is None or name in ids or spelling(part) == spelling(sentence):
            name = free.pop() if free else next(further) if own_id else name
        ids.add(name)
        opening = [] if framed else list(filter(_OPENING.match, sentence.comments))
        rest = [comment for comment in part.comments if not _OPENING.match(comment) and _key(comment) != "sent_id"]
        framed.append(replace(part, comments=[*opening, *([f"# sent_id = {name}"] if name else []), *rest]))
    return framed


def _annotation(sentence: Sentence) -> list[list[str]]:
    return [[row[column] for column in (FORM, *COLUMNS)] for row in sentence.word_rows]


def _key(comment: str) -> str:
    return comment[1:].partition("=")[0].strip()
