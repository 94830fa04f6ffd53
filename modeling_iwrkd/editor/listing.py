"""What the list of sentences shows and searches."""

from __future__ import annotations

import unicodedata

from ..formats.conllu.glosses import translations
from ..formats.conllu.origins import Origin, is_checked, origins, records, verdict
from ..formats.conllu.sentence import DEPREL, HEAD, Sentence
from ..runtime.lexicons.lexicon import folded


def state_of(sentence: Sentence) -> str:
    """`checked`; `started`, if a person has changed it; `given`, if its tree came whole with the file; or `guessed`."""
    if is_checked(sentence):
        return "checked"
    if verdict(sentence) is False:
        return "started"
    whose = origins(sentence) if records(sentence) else []
    if any(Origin.CORRECTED in word.values() for word in whose):
        return "started"
    is_whole = all("_" not in (row[HEAD], row[DEPREL]) for row in sentence.word_rows)
    return "given" if is_whole and all(word[HEAD] is Origin.GIVEN for word in whose) else "guessed"


def text_of(sentence: Sentence) -> str:
    return sentence.comment("text") or " ".join(sentence.words)


def searched_text(sentence: Sentence) -> str:
    """The id, text, translations and glosses, as `plain` gives them."""
    glosses = sentence.misc("Gloss") if any("Gloss=" in row[-1] for row in sentence.rows) else []
    parts = [sentence.comment("sent_id"), text_of(sentence), *(text for _, text in translations(sentence)), *glosses]
    return plain("\n".join(filter(None, parts)))


def plain(text: str) -> str:
    """Without case, tone marks and vowel points, which are hard to type. An Indic vowel sign is a letter, and stays."""
    if text.isascii():
        return text.lower()
    return "".join(one for one in unicodedata.normalize("NFD", folded(text)) if not unicodedata.combining(one))
