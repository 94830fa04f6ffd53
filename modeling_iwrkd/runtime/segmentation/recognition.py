"""Which language each part of a document is in. The segmenter, the heads and the counts all go by this one answer."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from ..base.unpacking import NO_SHELF, Shelf
from .habits import Habits
from .hashing import Table
from .marks import unpointed
from .profiles import Profiles, is_foreign, words_of

UNKNOWN = "mis"
"""ISO 639's code for a language without one: the answer for a text in none of the languages that were learned."""

_SAMPLE, _BLOCK = 1000, 500
# In log odds. French is met more often than Old French, and the languages with a two-letter code are the common ones.
_COMMON_PRIOR, _RARE_PRIOR, _EXPECTED_PRIOR, _CHANGE = 0.0, -3.5, 4.0, 4.0
_RARE_WORD, _MAIN_WORD, _TELLTALE, _OWN_SCRIPT = -0.08, 0.15, 3.0, -0.35

# Frequent words of much-written languages that have no trees here, and that their relatives lack. Model-labelled.
_TELLTALES = """els amb és això aquest aquesta aquests molt molts també perquè seva meva avui ahir vaig
    unha unhas coa máis tamén hoxe onte cando foron súa èra aquò totjorn pòt fòrça
    това този тази тези като съм със във които който която което беше бяха ние вие днес ќе овој оваа многу денес
    नहीं में हैं थे यह वह और को लिए रहा रही रहे गया छ छन् थियो पनि või kui ära väga täna egy hogy""".split()
_SIGNS = (
    re.compile("[\u05d0-\u05ea\uac00-\ud7a3]+|[\u3040-\u30ff\u4e00-\u9fff]{2}"),  # scripts that few languages share
    re.compile(r"[ةى]\b|\b[وبف]?ال\w\w|\b(?:في|من|هذا|هو|لا)\b|[أإ]"),  # Arabic
    re.compile("[\u0679-\u06a3\u06a5-\u06d5\u0750-\u077f]"),  # the letters that other languages add to its script
)
# What the spelling suggests before any word is known. It counts once in a document, so it decides only short ones.
_HINT = 3.0
_HINTS = {
    "cs": "[řěů]", "de": "ß", "he": "[\u05d0-\u05ea]", "lt": "[ėų]", "lv": "[ļņķģ]", "pl": "[łśźż]", "ro": "[șț]",
    "sk": "[ľŕ]", "tr": "ğ", "uk": r"[їє]|и\w*і|і\w*и", "be": "ў",
    UNKNOWN: r"^(?!.*[ыэёії]).*[а-я]{2}(?:ата|ото|ите|ът)\b",  # Bulgarian's articles
}  # fmt: skip


class Recogniser:
    """Tells `languages` from one another and from any other, by the words of a text alone.

    Args:
        expected: The language that a model was trained or adapted for. It holds unless a text is clearly in another.
    """

    def __init__(self, languages: Mapping[str, Habits], expected: str | None = None, shelf: Shelf = NO_SHELF) -> None:
        self._languages, self._expected = languages, expected
        self._profiles = Profiles(list(languages.values()), shelf)
        self._codes = [*languages, "ar", UNKNOWN]
        self._is_rare = np.array([len(code) > 2 and code != UNKNOWN for code in self._codes])
        self._priors = np.where(self._is_rare, _RARE_PRIOR, _COMMON_PRIOR)
        self._priors[-1] = _EXPECTED_PRIOR * (expected is not None)
        self._telltales = Table.of_keys([words_of(_TELLTALES).keys[0]])

    def languages(self, texts: Sequence[str]) -> list[str]:
        """The language of each of `texts`, which are one document's sentences or paragraphs, in order.

        Each change of language has a cost, and the document's main language an advantage on every word. So a short or
        odd sentence goes with its neighbours.
        """
        if not texts:
            return []
        texts = [unpointed(text[:_SAMPLE]) for text in texts]
        blocks = [self._evidence(texts[first : first + _BLOCK]) for first in range(0, len(texts), _BLOCK)]
        evidence, sizes = (np.concatenate(column) for column in zip(*blocks, strict=True))
        start = " ".join(texts[:_BLOCK])[:_SAMPLE]
        hinted = [code in _HINTS and bool(re.search(_HINTS[code], start)) for code in self._codes]
        evidence[0] += _HINT * np.array(hinted)
        path = self._best_path(evidence)
        if len(set(path)) > 1:
            evidence[:, np.bincount(path, sizes).argmax()] += _MAIN_WORD * sizes
            path = self._best_path(evidence)
        found: list[str] = []
        for column, run in groupby(zip(path, texts, strict=True), lambda pair: pair[0]):
            own = [text for _, text in run]
            found += [self._unless_expected(self._codes[column], " ".join(own[:_BLOCK]))] * len(own)
        return found

    def _evidence(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Log odds [texts, codes], and each text's number of words. Arabic has no trees, and is told by its letters."""
        words = words_of(texts)
        sizes = np.bincount(words.rows, minlength=len(texts))
        signs = np.array([(0, 0, 0) if text.isascii() else [len(s.findall(text)) for s in _SIGNS] for text in texts]).T
        unknown = _TELLTALE * np.bincount(words.rows, self._telltales.get(words.keys[0]), len(texts))
        unknown = unknown + _OWN_SCRIPT * signs[0]
        arabic = np.minimum(unknown, 0) + signs[1] - 3 * signs[2] - 0.15 * sizes - 0.01
        evidence = np.column_stack([self._profiles.evidence(words, len(texts)), arabic, unknown])
        return (evidence + _RARE_WORD * np.outer(sizes, self._is_rare)).astype(np.float32), sizes

    def _best_path(self, evidence: np.ndarray) -> list[int]:
        """Viterbi's algorithm."""
        scores, leaders, stays = self._priors + evidence[0], [], []
        rarities = np.minimum(self._priors, 0)
        for row in evidence[1:]:
            leaders.append(int(scores.argmax()))
            changed = scores[leaders[-1]] - _CHANGE + rarities
            stays.append(scores >= changed)
            scores = np.maximum(scores, changed) + row
        path = [len(scores) - 1 if scores[-1] >= scores.max() else int(scores.argmax())]
        for leader, stayed in zip(reversed(leaders), reversed(stays), strict=True):
            path.append(path[-1] if stayed[path[-1]] else leader)
        return path[::-1]

    def _unless_expected(self, code: str, text: str) -> str:
        """A few trees give too thin a profile to outscore a relative's, so it is enough that they fit."""
        if self._expected is None:
            return code
        own = self._languages.get(self._expected)
        if own is not None and not is_foreign(text, own):
            return self._expected
        # A parser that was trained on one treebank is often meant for other languages.
        return self._expected if code == UNKNOWN and len(self._languages) > 1 else code
