"""Copies of sentences with their letters exchanged: a language that the encoder never saw, but with gold trees."""

from __future__ import annotations

import random
import unicodedata
from collections import Counter
from collections.abc import Sequence

from anyascii import anyascii

_WORDS_A_KEY = 300
"""A new key this often, so that the parser cannot learn the enciphered words by heart."""

_SIMILAR_LETTERS = 7


def enciphered(sentences: Sequence[Sequence[str]], *, words: int) -> dict[int, list[str]]:
    """About `words` words of `sentences`, drawn at random and enciphered, by the sentence's index.

    A vowel becomes a vowel and a consonant a consonant of the same script and of similar frequency. Capitals, digits
    and punctuation stay. The result depends on the sentences alone, so its vectors are found in the cache again.
    """
    rng = random.Random(" ".join(sentences[0]))
    letters = Counter(letter for sentence in sentences for word in sentence for letter in word.lower())
    groups: dict[tuple[str, bool], list[str]] = {}
    for letter, _ in letters.most_common():
        if letter.isalpha():
            script = unicodedata.name(letter, "").partition(" ")[0]
            groups.setdefault((script, anyascii(letter).lower()[:1] in "aeiou"), []).append(letter)

    found: dict[int, list[str]] = {}
    key: dict[int, str] = {}
    total = next_key = 0
    for index in rng.sample(range(len(sentences)), len(sentences)):
        if total >= words:
            break
        if total >= next_key:
            key, next_key = _key(list(groups.values()), rng), total + _WORDS_A_KEY
        found[index] = [word.translate(key) for word in sentences[index]]
        total += len(found[index])
    return found


def romanised(sentences: Sequence[Sequence[str]], *, words: int) -> dict[int, list[str]]:
    """`enciphered` for a language of another script, written in Latin letters first. A language in Latin gives nothing.

    Without these copies a parser learns word order from the script, and takes unknown Latin text for head-initial.
    """
    letters = [letter for sentence in sentences[:200] for word in sentence for letter in word if letter.isalpha()]
    if not words or 2 * sum(unicodedata.name(letter, "").startswith("LATIN") for letter in letters) >= len(letters):
        return {}
    return enciphered([list(map(_in_latin, sentence)) for sentence in sentences], words=words)


def _in_latin(word: str) -> str:
    latin = anyascii(word).lower().replace(" ", "") or word
    return latin.capitalize() if word[0].isupper() else latin


def _key(groups: list[list[str]], rng: random.Random) -> dict[int, str]:
    pairs: dict[str, str] = {}
    for group in groups:
        for start in range(0, len(group), _SIMILAR_LETTERS):
            letters = group[start : start + _SIMILAR_LETTERS]
            pairs |= dict(zip(letters, rng.sample(letters, len(letters)), strict=True))
    capitals = {old.upper(): new.upper() for old, new in pairs.items() if len(old.upper()) == 1}
    return {ord(old): new for old, new in (capitals | pairs).items()}
