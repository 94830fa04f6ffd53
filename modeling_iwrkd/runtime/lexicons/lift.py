"""LIFT, the XML in which FLEx and WeSay export a dictionary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from ..base.errors import InputError
from .headwords import AFFIX, Headword, Sense


def lift_headwords(source: str, text: str) -> list[Headword]:
    """Glosses are the English ones, and where a sense has none, those in the commonest language."""
    if "<!ENTITY" in text:
        raise InputError(source, None, "defines XML entities, which LIFT never does; export it again")
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        cause = f"is not well-formed XML ({str(error).partition(':')[0]}); export it again"
        raise InputError(source, error.position[0], cause) from None
    if root.tag != "lift":
        raise InputError(source, None, "is XML, but no LIFT dictionary; in FLEx, export the lexicon as LIFT")
    languages = Counter(gloss.get("lang", "") for gloss in root.iter("gloss"))
    return [_headword(entry, languages) for entry in root.findall("entry") if not entry.get("dateDeleted")]


def _headword(entry: Element, languages: Counter[str]) -> Headword:
    senses = [element for element in entry.iter() if element.tag in ("sense", "subsense")]
    variants = [variant for variant in entry.findall("variant") if not _is_affix(variant)]
    mains = (link.get("ref", "") for link in entry.findall("relation") if _traits(link, "variant-type"))
    return Headword(
        forms=[form for part in (*entry.findall("lexical-unit"), *variants) for form in _spellings(part)],
        senses=[_sense(sense, languages) for sense in senses],
        citation=next((form for part in entry.findall("citation") for form in _spellings(part)), ""),
        names=[name for element in (entry, *senses) if (name := element.get("id"))],
        variant_of=next(mains, ""),
        is_affix=_is_affix(entry),
    )


def _sense(sense: Element, languages: Counter[str]) -> Sense:
    def rank(form: Element) -> tuple[bool, int]:
        return form.get("lang", "").partition("-")[0] not in ("en", "eng"), -languages[form.get("lang", "")]

    def best(path: str) -> str:
        return next(filter(None, map(_text, sorted(sense.findall(path), key=rank))), "")

    pos = next((info.get("value", "") for info in sense.findall("grammatical-info")), "")
    return Sense(pos.strip(), best("gloss"), best("definition/form"))


def _spellings(part: Element) -> Iterator[str]:
    """One for each writing system. That for audio holds a file's name."""
    return filter(None, (_text(form) for form in part.findall("form") if "audio" not in form.get("lang", "")))


def _text(form: Element) -> str:
    return " ".join("".join(form.findall("text")[0].itertext() if form.findall("text") else [form.text or ""]).split())


def _traits(element: Element, name: str) -> list[str]:
    return [trait.get("value", "") for trait in element.findall("trait") if trait.get("name") == name]


def _is_affix(element: Element) -> bool:
    return any(map(AFFIX.search, _traits(element, "morph-type")))
