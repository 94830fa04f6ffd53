"""Sentences with their letters exchanged: a language that the encoder never saw, or a relative of one that it knows."""

from __future__ import annotations

import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from anyascii import anyascii

_WORDS_A_KEY = 300
"""Copies that are made beforehand get a new key this often, so that the parser cannot learn their words by heart."""

_SIMILAR_LETTERS, _MOST_LETTERS, _COMMON_LETTERS = 7, 280, 12
_SAMPLE_SENTENCES = 300
_EXCHANGED_IN_A_RELATIVE, _MOST_EDITED_IN_A_RELATIVE = (0.05, 0.35), 0.3


class Letters:
    """The letters of a text. A vowel stands for a vowel and a consonant for a consonant, of like script and frequency.

    Capitals, digits and punctuation stay.
    """

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        words = [word for sentence in sentences[:_SAMPLE_SENTENCES] for word in sentence]
        letters = [letter for word in words for letter in word if letter.isalpha()]
        self.is_latin = 2 * sum(unicodedata.name(letter, "").startswith("LATIN") for letter in letters) >= len(letters)
        self._groups = _groups(words)
        self._latin_groups = self._groups if self.is_latin else _groups(map(_in_latin, words))

    def enciphered(self, words: Sequence[str], rng: random.Random, *, in_latin: bool) -> list[str]:
        """`words` under a new key.

        Without ciphers `in_latin`, a parser learns word order from the script, and takes Latin text for head-initial.
        """
        romanises = in_latin and not self.is_latin
        key = _key(self._latin_groups if romanises else self._groups, rng)
        return [word.translate(key) for word in (map(_in_latin, words) if romanises else words)]

    def respelled(self, words: Sequence[str], rng: random.Random) -> list[str]:
        """`words` as a close relative might have them: a few letters exchanged, and some added, changed or dropped."""
        exchanged, edited = rng.uniform(*_EXCHANGED_IN_A_RELATIVE), rng.uniform(0, _MOST_EDITED_IN_A_RELATIVE)
        key = {old: new for old, new in _key(self._groups, rng).items() if rng.random() < exchanged}
        found = [word.translate(key) for word in words]
        for place, word in enumerate(found):
            if word.isalpha() and len(word) > 1 and self._groups and rng.random() < edited:
                at, letter = rng.randint(1, len(word)), rng.choice(rng.choice(self._groups[:2])[:_COMMON_LETTERS])
                found[place] = word[:at] + rng.choice(("", letter)) + word[at + rng.randrange(2) :]
        return found


def enciphered_copies(sentences: Sequence[Sequence[str]], *, words: int, in_latin: bool) -> dict[int, list[str]]:
    """About `words` words of `sentences`, drawn at random, by the sentence's index. None `in_latin` of a Latin text.

    The result depends on the sentences alone, so a frozen encoder finds its vectors in the cache again.
    """
    if not words or ((letters := Letters(sentences)).is_latin and in_latin):
        return {}
    seed, total, found = " ".join(sentences[0]), 0, {}
    for index in random.Random(seed).sample(range(len(sentences)), len(sentences)):
        if total < words:
            rng = random.Random(f"{seed}/{total // _WORDS_A_KEY}")
            found[index] = letters.enciphered(sentences[index], rng, in_latin=in_latin)
            total += len(found[index])
    return found


def _in_latin(word: str) -> str:
    latin = anyascii(word).lower().replace(" ", "") or word
    return latin.capitalize() if word[0].isupper() else latin


def _groups(words: Iterable[str]) -> list[list[str]]:
    """The vowels and the consonants of each script, commonest first."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for letter, _ in Counter(letter for word in words for letter in word.lower()).most_common():
        if letter.isalpha():
            script = unicodedata.name(letter, "").partition(" ")[0]
            groups.setdefault((script, anyascii(letter).lower()[:1] in "aeiou"), []).append(letter)
    return [group[:_MOST_LETTERS] for group in groups.values()]


def _key(groups: list[list[str]], rng: random.Random) -> dict[int, str]:
    pairs: dict[str, str] = {}
    for group in groups:
        for start in range(0, len(group), _SIMILAR_LETTERS):
            letters = group[start : start + _SIMILAR_LETTERS]
            pairs |= dict(zip(letters, rng.sample(letters, len(letters)), strict=True))
    capitals = {old.upper(): new.upper() for old, new in pairs.items() if len(old.upper()) == 1}
    return {ord(old): new for old, new in (capitals | pairs).items()}
