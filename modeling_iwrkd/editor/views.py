"""A sentence as the page is given it."""

from __future__ import annotations

from typing import Any

from ..formats.conllu.glosses import translations
from ..formats.conllu.origins import Origin
from ..formats.conllu.sentence import DEPREL, FEATS, FORM, HEAD, ID, LEMMA, TAG, Sentence
from ..runtime.trees.drawing import DOUBTFUL_BELOW, is_right_to_left
from .breaches import breaches
from .guesser import Guess
from .work import Row, has_space, misc_of, span

_FIELDS = {"head": HEAD, "relation": DEPREL, "upos": TAG, "lemma": LEMMA, "feats": FEATS}
_EXAMPLE_REACH = 7


def sentence_view(guess: Guess) -> dict[str, Any]:
    sentence, tree = guess.sentence, guess.tree
    rows = sentence.word_rows
    broken, spaces = breaches(tree, [row[FEATS] for row in rows]), _spaces(sentence)
    words = [
        {
            "form": row[FORM],
            "morphemes": _unescaped(misc_of(row, "MSeg")),
            "gloss": gloss_of(row),
            "lemma": "" if row[LEMMA] == "_" else row[LEMMA],
            "feats": "" if row[FEATS] == "_" else row[FEATS],
            "upos": tree.upos[at],
            "head": tree.heads[at],
            "relation": tree.relations[at],
            "own": [name for name, column in _FIELDS.items() if whose[column] is not Origin.GUESSED],
            "confidence": tree.confidences[at],
            "isDoubtful": tree.confidences[at] < DOUBTFUL_BELOW,
            "hasSpace": spaces[at],
            "breaches": broken[at],
            "likelyRelations": guess.relations[at],
            "likelyTags": guess.tags[at],
        }
        for at, (row, whose) in enumerate(zip(rows, guess.whose, strict=True))
    ]
    return {
        "id": sentence.comment("sent_id"),
        "translations": translations(sentence),
        "isRightToLeft": is_right_to_left(sentence.words),
        "tokens": sentence.multiword_tokens(),
        "problems": guess.problems,
        "words": words,
    }


def example_view(sentence: Sentence, place: int) -> dict[str, Any]:
    """The words around the 0-based `place`, with their glosses."""
    start = max(0, place - _EXAMPLE_REACH)
    rows = sentence.word_rows[start : place + _EXAMPLE_REACH + 1]
    return {
        "words": [row[FORM] for row in rows],
        "glosses": list(map(gloss_of, rows)),
        "place": place - start,
        "translation": next((text for _, text in translations(sentence)), None),
        "isRightToLeft": is_right_to_left(sentence.words),
    }


def gloss_of(row: Row) -> str:
    return _unescaped(misc_of(row, "Gloss") or misc_of(row, "MGloss"))


def _unescaped(value: str | None) -> str:
    return (value or "").replace(r"\p", "|")


def _spaces(sentence: Sentence) -> list[bool]:
    """Whether a space follows each word. The words of a token that they do not spell are set apart."""
    spaces = list(map(has_space, sentence.word_rows))
    for token in (row for row in sentence.rows if "-" in row[ID]):
        first, last = span(token)
        is_spelled = "".join(sentence.words[first - 1 : last]) == token[FORM]
        spaces[first - 1 : last] = [*[not is_spelled] * (last - first), has_space(token)]
    return spaces
