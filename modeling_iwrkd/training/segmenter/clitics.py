"""More examples of clitics than a small treebank has.

News has "llamarlo" often and "llamarnos" perhaps never, but a verb that takes one clitic takes them all.
"""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...formats.conllu.sentence import FEATS, FORM, TAG, Sentence
from ...runtime.segmentation.protocol import Token
from .text import GoldText, pieces

_SHORTEST_HOST, _LONGEST_CLITIC = 3, 4
_SWAPS = 4
_AGREEMENT = re.compile(r"(?:Number|Person|Gender)=[^|]*\|?")


class Clitics:
    """The clitics that follow each letter in `texts`, and the free pronouns of `sentences` that are like them."""

    def __init__(self, texts: Iterable[GoldText], sentences: Iterable[Sentence]) -> None:
        alike: dict[str, set[str]] = defaultdict(set)
        for row in (row for sentence in sentences for row in sentence.word_rows if row[TAG] == "PRON"):
            if len(row[FORM]) < _LONGEST_CLITIC and row[FORM].isalpha() and re.search("Case=|Clitic=", row[FEATS]):
                alike[_AGREEMENT.sub("", row[FEATS])].add(row[FORM].lower())
        tails: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for host, _, tail in (parts for text in texts for parts in _hosts(text)):
            tails[host[-1]].add(tail)
        for seen in tails.values():
            kinds = [forms for forms in alike.values() if sum((form,) in seen for form in forms) > 1]
            seen.update((form,) for forms in kinds for form in forms)
        self._tails = {letter: sorted(seen) for letter, seen in tails.items()}

    def swapped(self, gold: GoldText, chance: random.Random) -> GoldText:
        """The words of `gold` that have clitics, with other clitics."""
        invented = GoldText()
        for host, word, _ in _hosts(gold):
            tails = self._tails[host[-1]]
            for tail in chance.sample(tails, min(_SWAPS, len(tails))):
                start = len(invented.text)
                invented.text += host + "".join(tail) + " "
                invented.tokens.append(Token(start, len(invented.text) - 1, (word, *tail)))
        return invented


def _hosts(gold: GoldText) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each word that has clitics: as it is written before them, as it is alone, and the clitics."""
    for start, end, words in gold.tokens:
        cut = pieces(gold.text[start:end], words) if len(words) > 1 and gold.text[start:end].isalpha() else None
        if cut and len(cut[0]) >= _SHORTEST_HOST and max(map(len, cut[1:])) <= min(len(cut[0]), _LONGEST_CLITIC):
            yield cut[0], words[0], tuple(cut[1:])
