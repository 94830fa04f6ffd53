"""Where the treebanks of UD split words and sentences otherwise than Unicode's rules do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

# An abbreviation keeps its full stop. One that LEADS into what follows, as a title does, never ends a sentence.
_LEADING = {
    "en": "Mr Mrs Ms Dr Prof St Mt Ft Rev Gen Gov Sen Rep Lt Col Sgt Capt Maj Hon Pres vs v cf e.g i.e approx ext "
    "Fig Vol pp Jan Feb Aug Sept Sep Oct Nov Dec",
    "de": "Dr Prof Hr Fr St Nr Abs Abb Bd bzw ca vgl sog ggf evtl inkl geb gest z.B d.h u.a Mio Mrd",
    "fr": "MM Mme Mlle Dr Pr St Ste cf env av apr",
    "es": "Sr Sra Srta Dr Dra Ud Uds pág núm",
    "pt": "Sr Sra Dr Dra Prof pág",
    "it": "Sig Dott Prof Avv Ing pag",
    "nl": "dhr mevr dr prof mr bijv blz nr",
    "ru": "им ул св проф акад см ср стр т.е т.к т.н англ нем лат фр род ок",
}
_CLOSING = {
    "en": "etc Inc Corp Co Ltd Jr Sr Bros Ave Blvd Rd Dept",
    "de": "usw etc Jh Str",
    "fr": "etc",
    "es": "etc",
    "pt": "etc",
    "it": "ecc",
    "nl": "enz etc",
    "ru": "г гг в вв др пр тыс руб т.д т.п",
}
_HYPHEN_SPLITTING = frozenset({"en", "de"})
_ENGLISH_PREFIXES = frozenset(
    "e anti co counter de ex inter mid mis multi non over post pre pro re semi sub un".split()
)
_ENGLISH_WORDS = re.compile(r"\b(?:the|and|you|that|with|this|have|from|they|were|would|what|is a|it is)\b", re.I)
_ENGLISH_CLITIC = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|m|d|re|ve|ll))$", re.I)
_ENGLISH_FUSED = re.compile(
    r"(?:can(?=not$)|gon(?=na$)|wan(?=na$)|got(?=ta$)|i(?=m$|ve$)|that(?=s$)"
    r"|(?:do|does|did|is|was|are|ca|wo|could|would|should|have|has)(?=nt$))",
    re.I,
)
_ELISION = re.compile(
    r"(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|(?:de|a|da|ne|su|que)ll|quest)['’](?=[aeiouhyàâéèêëîïôœùû])", re.I
)
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WHOLE = re.compile(
    rf"""(?:https?://|www\.)[^\s<>"{_UNSPACED}]*[^\s<>"{_UNSPACED}.,;:!?)\]'”’]
    | (?<![\w.+-])[A-Za-z0-9_.+-]{{1,64}}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*
    | (?<![\w/:-])(?:\d{{1,4}}(?:[/:]\d{{1,4}}){{1,2}} | (?:\d{{1,4}}-){{2}}\d{{1,4}} | \d{{3}}-\d{{4}})(?![\d/])
    | (?<!\S)(?:[:;]-?[()DP](?!\w) | [@\#][A-Za-z]\w*)
    | \b[A-Z]{{1,2}}&[A-Z]{{1,2}}\b
    | [.!?]{{2,}} | -{{2,}} | \*{{2,}} | ={{2,}} | <{{2,}} | >{{2,}} | \+{{2,}} | …{{2,}} | `` | ''""",
    re.X,
)
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
_RUN_ON = re.compile(r"[a-z]{2,}(?=\.[A-Z][a-z]*$)")
_UNIT = re.compile(r"[\d.,]*\d(?=(?:[ap]m|k|[kcm]?m|kg|lbs?|mph|[gm]b|hrs?|mins?)$)", re.I)
_CASELESS_START = re.compile(r"[a-z]")


@dataclass(frozen=True)
class Conventions:
    """The rules for one language, or with None the rules that do no harm in any."""

    language: str | None
    leading: frozenset[str]
    closing: frozenset[str]

    def corrected(self, text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Unicode's word `spans`, joined and split as UD does."""
        cuts = {edge for span in spans for edge in span}
        for (before, start), (_, end), (after, stop) in zip(spans, spans[1:], [*spans[2:], (-1, -1)], strict=False):
            word, mark = text[before:start], text[start:end]
            if mark == "." and self._is_abbreviation(word, text[after:stop]):
                cuts.discard(start)
            elif mark == "-" and after == end and self._is_compound(word, text[after:stop]):
                cuts -= {start, end}
        for start, end in spans:
            cuts.update(start + cut for cut in self._inner_cuts(text[start:end]))
        for whole in _WHOLE.finditer(text):
            cuts.difference_update(range(*whole.span()))
            cuts.update(whole.span())
        edges = sorted(cuts)
        return [(start, end) for start, end in pairwise(edges) if text[start] != " "]

    def ends_sentence(self, word: str, following: str, *, proposed: bool) -> bool:
        """Whether a sentence ends between two words, given whether Unicode's rules `proposed` so."""
        if len(word) > 1 and word[-1] == "." and word[-2].isalnum():
            return proposed and word[:-1] in self.closing
        # Unicode reads a full stop before a small letter as an abbreviation's. In English we know those.
        return proposed or (word == "." and self.language == "en" and bool(_CASELESS_START.match(following)))

    def _is_abbreviation(self, word: str, following: str) -> bool:
        if not following:  # at the very end, the full stop is the sentence's
            return False
        if word in self.leading or word in self.closing or _DOTTED.fullmatch(word):
            return True
        if word.isdigit():  # an ordinal, as in "3. Oktober"
            return self.language == "de" and len(word) <= 2
        if word in ("No", "no", "p"):
            return following[0].isdigit()
        return len(word) == 1 and word.isupper() and word != "I" and following[0].isupper()

    def _is_compound(self, left: str, right: str) -> bool:
        if self.language == "en" and left.lower() in _ENGLISH_PREFIXES:
            return right[0].isalpha()
        spaced_script = not re.search(f"[{_UNSPACED}]", left + right)
        return self.language not in _HYPHEN_SPLITTING and spaced_script and left[-1].isalnum() and right[0].isalpha()

    def _inner_cuts(self, word: str) -> Iterator[int]:
        if self.language in (None, "en") and (clitic := _ENGLISH_CLITIC.search(word)):
            yield clitic.start()
        elif self.language in (None, "fr", "it", "ca") and (elision := _ELISION.match(word)):
            yield elision.end()
        elif self.language == "en" and (fused := _ENGLISH_FUSED.match(word) or _UNIT.match(word)):
            yield fused.end()
        elif run_on := _RUN_ON.match(word):
            yield from (run_on.end(), run_on.end() + 1)


def conventions_for(language: str | None, text: str) -> Conventions:
    """The conventions of a language code. Without one, English is known by its commonest words."""
    code = re.split("[-_]", language.lower())[0] if language else None
    if code is None and 25 * len(_ENGLISH_WORDS.findall(text)) > len(text.split()):
        code = "en"

    def listed(table: dict[str, str]) -> frozenset[str]:
        if code in table:
            return frozenset(table[code].split())
        # Short lower-case entries of one language are ordinary words in another.
        return frozenset(word for word in " ".join(table.values()).split() if not word.islower() or len(word) > 2)

    return Conventions(code, listed(_LEADING), listed(_CLOSING))
