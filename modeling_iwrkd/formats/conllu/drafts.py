"""Drafts: sentences in which a model's guesses can be told from a person's work."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...runtime.trees.spanning import tree_fault
from ...runtime.trees.tree import Tree
from .guess_mark import COLUMNS, KEY, Origin, Origins, mark_of, origins_in
from .sentence import DEPREL, FEATS, HEAD, LEMMA, MISC, TAG, Sentence

_ARC = (HEAD, DEPREL)
_MARK = re.compile(rf"#\s*{KEY}\s*=")
_OUR_CONFIDENCE = re.compile(r"Confidence=[01]\.\d{3}")


@dataclass(frozen=True)
class Draft:
    """A sentence on its way through a model.

    Attributes:
        given: The sentence with `_` in every cell that the model is to guess.
        origins: For each word, whose its cells will be.
        keeps_confidences: Whether an old `Confidence=` stays on an arc that comes out as it went in.
    """

    original: Sentence
    given: Sentence
    origins: list[Origins]
    keeps_confidences: bool

    @classmethod
    def of(cls, sentence: Sentence, *, retag: bool = False, keep_heads: bool = False, fill: bool = False) -> Draft:
        """The arguments are the flags of `iwrkd parse`."""
        found = _origins(sentence)
        origins = found or [dict.fromkeys(COLUMNS, Origin.GIVEN) for _ in sentence.words]
        given = _copy(sentence).with_columns([*[LEMMA, FEATS] * fill, TAG, *_ARC])
        for row, word in zip(given.word_rows, origins, strict=True):
            for column in COLUMNS:
                is_empty, is_given = row[column] == "_", word[column] is Origin.GIVEN
                if column == TAG:
                    is_open = is_empty or (retag and is_given)
                elif column in _ARC:
                    is_open = is_empty or not (found or keep_heads)
                else:  # a person may have emptied the cell because the word has no features
                    is_open = is_empty and is_given and (fill or sentence.from_text)
                if is_open:
                    word[column] = Origin.GUESSED
                if word[column] is Origin.GUESSED and not (keep_heads and column in _ARC):
                    row[column] = "_"
        return cls(sentence, given, origins, keeps_confidences=keep_heads or not found)

    def kept_features(self) -> list[str | None]:
        """Each word's FEATS that stays, which may be `_`, and None where the model is to guess."""
        words = zip(self.given.word_rows, self.origins, strict=True)
        return [None if word[FEATS] is Origin.GUESSED else row[FEATS] for row, word in words]

    def with_tree(self, tree: Tree, *, confidence: bool = False) -> Sentence:
        """The sentence with the model's guesses, and with the comment that says which they are.

        The columns of any further heads go to MISC.
        """
        entries = {name.capitalize(): values for name, values in tree.columns.items()}
        if confidence:
            entries["Confidence"] = [f"{chance:.3f}" for chance in tree.confidences]
        sentence = _copy(self.given).with_columns([MISC] if entries else [])
        if not sentence.rows:
            return sentence
        guesses: dict[int, Sequence[object] | None] = {TAG: tree.upos, LEMMA: tree.lemmas, FEATS: tree.features}
        guesses |= {DEPREL: tree.relations, HEAD: tree.heads}
        rows = zip(sentence.word_rows, self.original.word_rows, sentence.relations(), strict=True)
        for place, (row, before, relation) in enumerate(rows):
            row[DEPREL] = relation or "_"
            for column, values in guesses.items():
                if values is not None and self.origins[place][column] is Origin.GUESSED:
                    row[column] = str(values[place]) or "_"
            has_moved = before[HEAD] != "_" and (row[HEAD], row[DEPREL]) != (before[HEAD], before[DEPREL])
            if row[MISC] != "_" and (has_moved or not self.keeps_confidences):
                row[MISC] = _without_confidence(row[MISC])
            if entries:
                kept = [one for one in row[MISC].split("|") if one != "_" and one.partition("=")[0] not in entries]
                row[MISC] = "|".join([*kept, *(f"{key}={values[place]}" for key, values in entries.items())])
        sentence.comments.append(f"# {KEY} = {mark_of(sentence.word_rows, self.origins)}")
        return sentence


def without_guesses(sentence: Sentence) -> Sentence:
    """A copy with `_` for whatever a model guessed and nobody changed. Any other sentence than a draft as it is."""
    if sentence.comment(KEY) is None:
        return sentence
    given = Draft.of(sentence).given
    for row in given.word_rows:
        row[MISC] = _without_confidence(row[MISC])
    return given


def is_untouched_draft(sentence: Sentence) -> bool:
    """Whether a model made all the arcs of the sentence, and nobody has changed its words or their annotation."""
    origins = _origins(sentence)
    return origins is not None and all(
        word[HEAD] is Origin.GUESSED and Origin.CORRECTED not in word.values() for word in origins
    )


def _origins(sentence: Sentence) -> list[Origins] | None:
    """Whose each cell of a draft is, or None if the sentence is no draft."""
    mark = sentence.comment(KEY)
    if mark is None or not sentence.rows:
        return None
    found = origins_in(sentence.word_rows, mark)
    filled = {column for word in found if word for column in COLUMNS if word[column] is Origin.GUESSED}
    origins = [word or _of_new_word(row, filled) for word, row in zip(found, sentence.word_rows, strict=True)]

    # Whoever changes half of an arc has accepted the other half, unless no tree can have both.
    whole = [
        word | {column: Origin.CORRECTED for column in _ARC if word[column] is Origin.GUESSED}
        if any(word[column] is Origin.CORRECTED and row[column] != "_" for column in _ARC)
        else word
        for word, row in zip(origins, sentence.word_rows, strict=True)
    ]
    if whole == origins:
        return origins
    heads = [None if w[HEAD] is Origin.GUESSED else head for w, head in zip(whole, sentence.heads(), strict=True)]
    names = [None if w[DEPREL] is Origin.GUESSED else name for w, name in zip(whole, sentence.relations(), strict=True)]
    return origins if tree_fault(heads, names) else whole


def _of_new_word(row: list[str], filled: set[int]) -> Origins:
    """A word that a person has made is theirs. Its empty cells are filled where its neighbours' were."""
    empty = {column: Origin.GUESSED if column in filled else Origin.GIVEN for column in COLUMNS}
    return {column: empty[column] if row[column] == "_" else Origin.CORRECTED for column in COLUMNS}


def _copy(sentence: Sentence) -> Sentence:
    comments = [comment for comment in sentence.comments if not _MARK.match(comment)]
    return replace(sentence, comments=comments, rows=[row.copy() for row in sentence.rows])


def _without_confidence(misc: str) -> str:
    return "|".join(entry for entry in misc.split("|") if not _OUR_CONFIDENCE.fullmatch(entry)) or "_"
