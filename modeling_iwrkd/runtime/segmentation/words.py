"""Where the treebanks of UD split words otherwise than Unicode's rules do."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

from .clitics import arabic_cuts
from .conventions import Conventions
from .marks import ARABIC
from .unicode import LETTER, SIMPLE_UNSPACED, STRAY, Span, word_spans

_HYPHEN_SPLITTING = frozenset({"en", "de"})
_ENGLISH_PREFIXES = frozenset(
    "e anti co counter de ex inter mid mis multi non over post pre pro re semi sub un".split()
)
_ENGLISH_CLITIC = re.compile(r"(?<=\w)(?:n['’]t|['’](?:s|m|d|re|ve|ll))$", re.I)
_ENGLISH_FUSED = re.compile(
    r"(?:can(?=not$)|gon(?=na$)|wan(?=na$)|got(?=ta$)|i(?=m$|ve$)|that(?=s$)"
    r"|(?:do|does|did|is|was|are|ca|wo|could|would|should|have|has)(?=nt$))",
    re.I,
)
_UNIT = re.compile(r"[\d.,]*\d(?=(?:[ap]m|k|[kcm]?m|kg|lbs?|mph|[gm]b|hrs?|mins?)$)", re.I)

_ELIDING = frozenset({"fr", "it", "ca", "oc", "frm", "fro"})
_BEFORE_VOWEL = r"['’](?=[aeiouhyàâéèêëîïôœùûáíóòú\d])"
_SURE_ELISION = r"[cdjln]|qu|jusqu|lorsqu|puisqu|un|(?:de|a|da|ne|su|que)ll|quest"
_ELISION = re.compile(rf"(?<![\w'’])(?:{_SURE_ELISION}|[mst]){_BEFORE_VOWEL}", re.I)
# Without a language, "t'anta" may well be Quechua, so only the verbs that usually follow tell an elided pronoun.
_LIKELY_ELISION = re.compile(
    rf"(?<![\w'’])(?:(?:{_SURE_ELISION}){_BEFORE_VOWEL}|[mst]['’](?=(?:a|ai|as|est|y|en|ils?|ha|han|ont|è)\b|é))", re.I
)
_INVERTED = r"(?:-t)?-(?:ils?|elles?|on)|-(?:je|tu|(?<!rendez-)vous|nous|moi|toi)|(?<=est)-ce"
_FRENCH_CLITIC = re.compile(
    rf"(?<=\w\w)(?:{_INVERTED}|-(?:ce|les?|la|lui|leur|y|en)(?!-(?!moi|toi|lui|leur|nous|en)))\b|(?<=\ba)-t-\w+", re.I
)
_LIKELY_FRENCH_CLITIC = re.compile(
    r"(?<=\w)-t-(?:il|elle|on)\b|(?:(?<=\w[td])-(?:ils?|elles?)|(?<=ez)-vous|(?<=est)-ce)\b"
)

_WIDE = SIMPLE_UNSPACED + "\u3000-\u303f\uff00-\uffef"
# Compiled only for a text that needs it.
_ADDRESS = rf"""(?x) (?:https?://|www\.)[^\s<>"{_WIDE}]*[^\s<>"{_WIDE}.,;:!?)\]'”’»]
    | (?<![\w.+-])[A-Za-z0-9_.+-]{{1,64}}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*
    | (?<![^\W{_WIDE}])(?<![&@\#/])[@\#＃](?=\d*[^\W\d])
      (?:\w{{1,20}}(?![^\s\#＃.,!?)])(?<=[{_WIDE}{LETTER}]) | [^\W{_WIDE}]+(?:@[\w-]+(?:\.[\w-]+)+)?)"""
# A pattern that starts with the characters it can match, or looks ahead for them, scans a text faster.
_WHOLE = re.compile(
    r"""(?=[\d:;A-Z.!?*=<>+…`'፡|-]) (?:
    (?<![\w/:-])(?:\d{1,4}(?:[/:]\d{1,4}){1,2} | (?:\d{1,4}-){2}\d{1,4} | \d{3}-\d{4})(?![\d/])
    | (?<!\S)[:;]-?[()DP](?!\w)
    | \b[A-Z]{1,2}&[A-Z]{1,2}\b
    | [.!?]{2,} | -{2,} | \*{2,} | ={2,} | <{2,} | >{2,} | \+{2,} | …{2,} | `` | ''
    | (?<=[\u1200-\u137f])[:፡]{2} | (?<=[\u1200-\u137f]\ )[:፡]{2} | (?<=[\u0900-\u0dff\u01c0\ ])\|\| )""",
    re.X,
)
_UNSPACED = re.compile(f"[{_WIDE}]")
_INFLECTED_NUMBER = re.compile(rf"['’](?<=[\d%].)(?=[^\W\d_{_WIDE}])")
_INFLECTED_WITH_COLON = re.compile(r":(?<=[\d%].)(?=[a-zäö])")
_APOSTROPHE = re.compile(r"['’‘‚](?:(?<![\w'’.,!?].)(?=(?P<opening>\w))|(?<=[^\s'’][^‚])(?![\w'’]))")
_CLIPPED = re.compile(r"(?:[nstkmr]|ns|em|til|tis|twas|cause|\d0s)(?![\w'’])")
_INVISIBLE_START = re.compile(rf"{STRAY}(?<!\S.){STRAY}*(?=\S)")
_GENDER_MARK = re.compile(
    r"(?=[*:_·/])(?<=[^\W\d_]{2})(?:\*(?=[a-zäöüé])|[:_·](?=(?:in|innen\w*|e[mnrs]?|[mnrs])\b)|/-?(?=in(?:nen)?\b))"
)
_TSHEG = re.compile("[\u0f0b\u0f0c](?<=[^ ].)")


def sure_joints(simple: str) -> Iterator[int]:
    """Offsets that are inside a word in any language: around the star of "Fahrer*innen", and before a Tibetan tsheg."""
    for mark in _GENDER_MARK.finditer(simple):
        yield from range(mark.start(), mark.end() + 1)
    yield from (mark.start() for mark in _TSHEG.finditer(simple))


def addresses(simple: str) -> list[Span]:
    """Web and mail addresses, hashtags and user names. Each is one token, in any language."""
    if "@" in simple or "#" in simple or "＃" in simple or "://" in simple or "www." in simple:
        return [address.span() for address in re.finditer(_ADDRESS, simple)]
    return []


def word_cuts(text: str, simple: str, conventions: Conventions) -> set[int]:
    """The offsets at which a token starts or ends. `simple` is `simplified(text)`."""
    spans = word_spans(text, conventions.language)
    cuts = set(chain(*spans))
    for place in [place for place, (_, start) in enumerate(spans[:-1]) if text[start] in ".-"]:
        (before, start), (_, end), (after, stop), *_ = *spans[place : place + 3], (-1, -1)
        if (mark := text[start:end]) == ".":
            ordinal = conventions.language == "de" and conventions.is_ordinal(text, before, start)
            if ordinal or conventions.is_abbreviation(text[before:start], text[after:stop]):
                cuts.discard(start)
        elif mark == "-" and after == end and _is_compound(simple[before:start], simple[after:stop], conventions):
            cuts -= {start, end}
    for whole in _WHOLE.finditer(simple):
        cuts.difference_update(range(*whole.span()))
        cuts.update(whole.span())
    cuts.difference_update(_joints(simple, conventions))
    if conventions.resembles in (None, "en"):
        cuts.update(_english_cuts(simple, sorted(cuts), conventions))
    if conventions.resembles is None or conventions.resembles in _ELIDING:
        for elided in (_ELISION if conventions.resembles else _LIKELY_ELISION).finditer(simple):
            cuts.discard(elided.end() - 1)
            cuts.add(elided.end())
    if conventions.language in (None, "fr"):
        for clitic in (_FRENCH_CLITIC if conventions.resembles == "fr" else _LIKELY_FRENCH_CLITIC).finditer(simple):
            if simple[max(0, clitic.start() - 6) : clitic.end()].lower() != "rendez-vous":
                cuts.add(clitic.start())
    if conventions.language in ARABIC:
        cuts.update(arabic_cuts(text))
    return cuts


def _is_compound(left: str, right: str, conventions: Conventions) -> bool:
    if conventions.language == "en" and left.lower() in _ENGLISH_PREFIXES:
        return right[0].isalpha()
    spaced_script = not _UNSPACED.search(left + right)
    return conventions.language not in _HYPHEN_SPLITTING and spaced_script and left[-1].isalnum() and right[0].isalpha()


def _joints(simple: str, conventions: Conventions) -> Iterator[int]:
    """Offsets inside a word at which Unicode's rules cut."""
    for mark in _INFLECTED_NUMBER.finditer(simple):  # 1998'de
        yield from mark.span()
    if conventions.language in ("fi", "sv"):  # 5:n
        for mark in _INFLECTED_WITH_COLON.finditer(simple):
            yield from mark.span()
    yield from (run.end() for run in _INVISIBLE_START.finditer(simple))
    yield from _edge_apostrophes(simple, conventions)


def _edge_apostrophes(simple: str, conventions: Conventions) -> Iterator[int]:
    """An apostrophe at a word's edge is part of the word, unless another one pairs with it as a quotation mark."""
    opened: list[int] = []
    for mark in _APOSTROPHE.finditer(simple):
        start, end = mark.span()
        if mark["opening"]:
            if mark[0] != "‚" and _CLIPPED.match(simple, end):
                yield end
            else:
                opened.append(end)
        elif opened:
            opened.pop()
        elif mark[0] != "‘" and simple[start - 1].isalpha() and not _UNSPACED.match(simple, start - 1):
            possessive = conventions.resembles in (None, "en") and simple[start - 1] in "sS"
            yield from () if possessive else (start,)
    # A quotation that goes on in the next paragraph has no partner either, but it starts with a capital.
    yield from (
        end
        for end in opened
        if simple[end - 1] in "'’" and (simple[end].islower() or (simple[end].isupper() and end > 1))
    )


def _english_cuts(simple: str, edges: list[int], conventions: Conventions) -> Iterator[int]:
    is_english = conventions.language == "en"
    for start, end in pairwise(edges):
        if end - start > 1 and (cut := _english_cut(simple[start:end], is_english)) is not None:
            yield start + cut


@lru_cache(maxsize=1 << 13)
def _english_cut(word: str, is_english: bool) -> int | None:
    if not word.isalpha() and (clitic := _ENGLISH_CLITIC.search(word)):
        return clitic.start()
    fused = is_english and (_ENGLISH_FUSED.match(word) or _UNIT.match(word))
    return fused.end() if fused else None
