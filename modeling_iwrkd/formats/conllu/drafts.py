"""Drafts: sentences in which a model's guesses can be told from a person's work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from ...runtime.trees.tree import Tree
from .changes import recorded_forms
from .origins import (
    CHECKED,
    OUR_CONFIDENCE,
    RECORD,
    origins,
    records,
    verdict,
    without_confidence,
    without_record,
)
from .record import ALL_GUESSED, CELLS, COLUMNS, KEY, NO_GUESSES, Origin, Origins, record_of
from .sentence import DEPREL, FEATS, HEAD, LEMMA, MISC, TAG, Sentence

LOST_RECORD = f"# {KEY} = lost"

_ARC = (HEAD, DEPREL)
_MODELS = (Origin.GUESSED, Origin.UNSURE)
_BLANK = ("_",) * len(COLUMNS)
_LOOK_AHEAD = 200


@dataclass(frozen=True)
class Draft:
    """A sentence on its way through a model.

    Attributes:
        given: The sentence with `_` in every cell that the model is to guess.
        origins: For each word, whose its cells will be.
        wanted: For each word, the columns that the model is to guess.
        keeps_confidences: Whether an old `Confidence=` stays on an arc that comes out as it went in.
        is_blank: Whether nothing is given but the words, as in all raw text.
    """

    original: Sentence
    given: Sentence
    origins: Sequence[Mapping[int, Origin]]
    wanted: list[Sequence[int]]
    keeps_confidences: bool
    is_blank: bool = False

    @classmethod
    def of(cls, sentence: Sentence, *, retag: bool = False, keep_heads: bool = False, fill: bool = False) -> Draft:
        """The arguments are the flags of `iwrkd parse`."""
        is_draft = bool(records(sentence)) or verdict(sentence) is not None
        keeps_arcs, fills = is_draft or keep_heads or sentence.is_settled, fill or sentence.from_text
        held = COLUMNS if sentence.is_settled else _ARC if keep_heads else ()
        retag = retag and not (sentence.is_settled and is_draft)
        columns = [*[LEMMA, FEATS] * fill, TAG, *_ARC]
        if fills and not is_draft and set(map(CELLS, rows := sentence.word_rows)) == {_BLANK}:
            given, size = sentence.with_columns(columns), len(rows)
            return cls(sentence, given, [ALL_GUESSED] * size, [COLUMNS] * size, keeps_confidences=True, is_blank=True)
        given, whose = without_record(sentence).with_columns(columns), origins(sentence)
        wanted: list[Sequence[int]] = []
        for row, word in zip(given.word_rows, whose, strict=True):
            wanted.append(own := [])
            for column in COLUMNS:
                is_empty, origin = row[column] == "_", word[column]
                if column == TAG:
                    is_open = is_empty or (retag and origin in (Origin.GIVEN, Origin.UNSURE))
                elif column in _ARC:
                    is_open = is_empty or not keeps_arcs
                else:  # a person may have emptied the cell because the word has no features
                    is_open = is_empty and origin is Origin.GIVEN and fills
                if is_open or (origin is Origin.GUESSED and column not in held):
                    word[column], row[column] = Origin.GUESSED, "_"
                    own.append(column)
        return cls(sentence, given, whose, wanted, keeps_confidences=bool(held) or not is_draft)

    def kept_features(self) -> list[str | None]:
        """Each word's FEATS that stays, which may be `_`, and None where the model is to guess."""
        return [
            None if FEATS in own else row[FEATS] for row, own in zip(self.given.word_rows, self.wanted, strict=True)
        ]

    def with_tree(self, tree: Tree, *, confidence: bool = False) -> Sentence:
        """The sentence with the model's guesses, and with the comment that says which they are.

        The columns of any further heads go to MISC.
        """
        entries = {name.capitalize(): values for name, values in tree.columns.items()}
        if confidence:
            entries["Confidence"] = [f"{chance:.3f}" for chance in tree.confidences]
        sentence = without_record(self.given).with_columns([MISC] if entries else [])
        if not sentence.rows:
            return sentence
        rows, heads = sentence.word_rows, list(map(str, tree.heads))
        for column, cells in zip(COLUMNS, (tree.lemmas, tree.upos, tree.features, heads, tree.relations), strict=True):
            for row, own, cell in zip(rows, self.wanted, cells or (), strict=False):
                if column in own:
                    row[column] = cell or "_"
        if not self.is_blank:
            for row, before in zip(rows, self.original.word_rows, strict=True):
                has_moved = before[HEAD] != "_" and (row[HEAD], row[DEPREL]) != (before[HEAD], before[DEPREL])
                if row[MISC] != "_" and (has_moved or not self.keeps_confidences):
                    row[MISC] = without_confidence(row[MISC])
        for place, row in enumerate(rows if entries else ()):
            kept = [one for one in row[MISC].split("|") if one != "_" and one.partition("=")[0] not in entries]
            row[MISC] = "|".join([*kept, *(f"{key}={values[place]}" for key, values in entries.items())])
        sentence.comments = self._comments(sentence)
        return sentence

    def _comments(self, made: Sentence) -> list[str]:
        """Those of a sentence that is all a person's stay. One that was checked is no longer so if gaps were filled."""
        comments, is_checked = made.comments, verdict(made)
        if not any(self.wanted) and (is_checked or self.original.is_settled):
            return comments + [comment for comment in self.original.comments if RECORD.match(comment)]
        if is_checked:
            comments = [*(comment for comment in comments if not CHECKED.match(comment)), "# checked = no"]
        return [*comments, f"# {KEY} = {record_of(made.word_rows, self.origins)}"]


def without_guesses(sentence: Sentence) -> Sentence:
    """A copy with `_` for whatever is not known to be a person's or the input's. Plain CoNLL-U as it is."""
    if not records(sentence) and verdict(sentence) is None:
        return sentence
    return _blanked(sentence, origins(sentence), COLUMNS)


def persons_work(sentence: Sentence) -> Sentence | None:
    """What may be learned from a sentence, or None if nobody has changed or checked it.

    Whoever corrects a sentence has accepted its other tags and arcs, unless it says `# checked = no`. Its guessed
    lemmas count only if one was corrected, and so do its features: people who correct a tree often leave those unread.
    """
    if not records(sentence) and verdict(sentence) is None:
        return sentence
    whose = origins(sentence)
    corrected = {column for word in whose for column, origin in word.items() if origin is Origin.CORRECTED}
    if corrected and verdict(sentence) is not False:
        return _blanked(sentence, whose, {LEMMA, FEATS} - corrected)
    own = _blanked(sentence, whose, COLUMNS)
    return own if corrected or any(row[HEAD] != "_" for row in own.word_rows) else None


def _blanked(sentence: Sentence, whose: list[Origins], columns: Iterable[int]) -> Sentence:
    """Without the guesses in these columns. It has no record, so its filled cells read as a person's."""
    made = without_record(sentence)
    made.comments = [comment for comment in made.comments if not CHECKED.match(comment)]
    for row, word in zip(made.word_rows, whose, strict=True):
        row[MISC] = without_confidence(row[MISC])
        for column in columns:
            if word[column] in _MODELS:
                row[column] = "_"
    return made


def in_context(sentences: Iterable[Sentence], *, keep_arcs: bool = False) -> Iterator[Sentence]:
    """The sentences of one file, with what the others say about those that have no record.

    The second half of a sentence that was split gets the first half's record. Among drafts, and anywhere with
    `keep_arcs`, a sentence without one keeps its arcs, and if it has our confidences its record is known to be lost.
    """
    stream = iter(sentences)
    first = list(islice(stream, 1))
    if first and not first[0].from_text and not records(first[0]):
        first += islice(stream, _LOOK_AHEAD)
    among_drafts, before = any(map(records, first)), None
    for sentence in chain(first, stream):
        if records(sentence):
            among_drafts, before = True, sentence
        elif before is not None and _was_part_of(before, sentence):
            sentence = replace(sentence, comments=[*sentence.comments, *filter(RECORD.match, before.comments)])
        elif among_drafts and any(OUR_CONFIDENCE.search(row[MISC]) for row in sentence.rows):
            sentence = replace(sentence, comments=[*sentence.comments, LOST_RECORD])
        elif (among_drafts or keep_arcs) and not sentence.from_text:
            sentence, before = replace(sentence, is_settled=True), None
        yield sentence


def _was_part_of(draft: Sentence, sentence: Sentence) -> bool:
    found = [record for record in records(draft) if record != NO_GUESSES]
    old, new = recorded_forms(found, sentence.words)
    return bool(new) and any(old[start : start + len(new)] == new for start in range(len(draft.words), len(old)))
