"""The interlinear texts of FieldWorks Language Explorer (`.flextext`), as utterances."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from ...runtime.base.errors import excerpt
from ...runtime.base.languages import known_language
from ..lines import Source
from .utterances import Morph, Utterance, Word, plain_value, recording_name
from .xml_tree import line_of

_COMMENT_KEYS = {"gls": "text", "lit": "literal", "segnum": "ref", "note": "note"}
_BOUNDARIES = {
    "prefix": "{}-", "suffix": "-{}", "infix": "-{}-", "proclitic": "{}=", "enclitic": "={}", "circumfix": "{}-",
    "prefixing interfix": "{}-", "suffixing interfix": "-{}", "infixing interfix": "-{}-", "simulfix": "-{}",
    "suprafix": "-{}",
}  # fmt: skip
_MARK = re.compile(r"\w+(?:[.,:]\w+)*|([^\w\s])\1*")


def flex_utterances(root: Element, source: Source, *, writing_system: str | None = None) -> Iterator[Utterance]:
    """One utterance for each phrase of each text, in `writing_system` or else in that of the text's baseline."""
    texts = list(root.iter("interlinear-text"))
    if not texts:
        raise source.error(line_of(root), "this XML has no interlinear-text, so it is no FLEx export (.flextext)")
    systems = [_writing_systems(text) for text in texts]
    if writing_system and not any(writing_system in found for found in systems):
        listed = ", ".join(dict.fromkeys(name for found in systems for name in found))
        raise source.error(None, f"has no text in the writing system {excerpt(writing_system)}; give --tier: {listed}")
    for text, found in zip(texts, systems, strict=True):
        chosen = writing_system if writing_system in found else next(iter(found), "")
        if len(found) > 1 and not writing_system:
            source.note(line_of(text), f"read the writing system {chosen}; --tier chooses among {', '.join(found)}")
        yield from _Text(text, chosen or "", source).utterances()


def _writing_systems(text: Element) -> list[str]:
    """Those that the text is written in. Only the baseline has the whole phrase and the punctuation: it is first."""
    paths = (".//phrases/*/item[@type='txt']", ".//words/word/item[@type='punct']", ".//words/word/item[@type='txt']")
    whole, marks, words = ([item.get("lang", "") for item in text.iterfind(path)] for path in paths)
    return list(dict.fromkeys([*whole, *filter(set(words).__contains__, marks), *words]))


class _Text:
    def __init__(self, text: Element, writing_system: str, source: Source) -> None:
        self.text, self.writing_system, self.source = text, writing_system, source
        self.media = {medium.get("guid"): medium.get("location", "") for medium in text.iter("media")}
        glosses = (item for item in text.iterfind(".//words//item[@type='gls']") if self._value(item))
        self.gloss_language = next((item.get("lang", "") for item in glosses), "")

    def utterances(self) -> Iterator[Utterance]:
        openings = ["# newdoc"]
        about = [("title", title) for title in self._items(self.text, "title").values()][:1]
        for paragraph in self.text.iter("paragraph"):
            openings = [*(line for line in openings if line != "# newpar"), "# newpar"]
            for phrase in paragraph.iterfind("phrases/*"):  # some versions call a phrase "word"
                utterance = self._utterance(phrase)
                if utterance.text or utterance.words:
                    utterance.openings, utterance.comments = openings, about + utterance.comments
                    openings, about = [], []
                    yield utterance

    def _utterance(self, phrase: Element) -> Utterance:
        comments = [("speaker_id", plain_value(phrase.get("speaker", ""), line_of(phrase), self.source))]
        comments.append(("sound_url", recording_name(self.media.get(phrase.get("media-file", ""), ""))))
        for item in phrase.iterfind("item"):
            kind, language = item.get("type", ""), item.get("lang", "")
            if kind in ("gls", "lit"):
                code = known_language(language) or language
                key = f"{_COMMENT_KEYS[kind]}_{code}" if code else "translation"
                comments.append((key, self._value(item)))
            elif kind != "txt":
                comments.append((_COMMENT_KEYS.get(kind, kind), self._value(item)))
        offsets = (phrase.get(f"{edge}-time-offset", "") for edge in ("begin", "end"))
        begin, end = (int(offset) if re.fullmatch("[0-9]{1,12}", offset) else None for offset in offsets)
        words = [word for element in phrase.iterfind("words/word") for word in self._words(element)]
        texts = self._items(phrase, "txt")
        text = texts.get(self.writing_system, "" if words else next(iter(texts.values()), ""))
        return Utterance(line_of(phrase), text, words, comments=comments, times=(begin, end))

    def _words(self, element: Element) -> Iterator[Word]:
        """The word, or the marks and numbers that FLEx has run together as one item of punctuation."""
        form = self._item(element, "txt", self.writing_system)
        if not form:
            marks = self._item(element, "punct", self.writing_system)
            yield from (Word(found[0]) for found in _MARK.finditer(marks))
            return
        misc = {
            "Gloss" if language == self.gloss_language else f"Gloss[{language}]": gloss
            for language, gloss in self._items(element, "gls").items()
        }
        morphs = list(map(self._morph, element.iterfind("morphemes/morph")))
        word = Word(form, pos=self._item(element, "pos", self.gloss_language), misc=misc, morphs=morphs)
        statuses = [one.get("analysisStatus", "") for one in element.iter()]
        if any(status.startswith("guess") for status in statuses):
            self.source.note(line_of(element), "FLEx only guessed some analyses; the model tags those words anew")
            _disown_guesses(word, element)
        yield word

    def _morph(self, element: Element) -> Morph:
        lemma = self._item(element, "cf", self.writing_system)
        form = self._item(element, "txt", self.writing_system) or lemma
        if form == form.strip("-="):
            form = _BOUNDARIES.get(element.get("type", ""), "{}").format(form)
        before, gloss, after, pos = (
            self._item(element, kind, self.gloss_language) for kind in ("glsPrepend", "gls", "glsAppend", "msa")
        )
        return Morph(form, gloss and before + gloss + after, pos, lemma)

    def _item(self, element: Element, kind: str, language: str) -> str:
        """The value in `language` if there is one, else in any."""
        values = self._items(element, kind)
        return values.get(language) or next(iter(values.values()), "")

    def _items(self, element: Element, kind: str) -> dict[str, str]:
        found = ((item.get("lang", ""), self._value(item)) for item in element.iterfind(f"item[@type='{kind}']"))
        return {language: value for language, value in found if value}

    def _value(self, item: Element) -> str:
        runs = [run.text or "" for run in item.iterfind("run")]
        return plain_value("".join(runs) if runs else item.text or "", line_of(item), self.source)


def _disown_guesses(word: Word, element: Element) -> None:
    """Takes away the tags and lemmas that no person approved. Glosses only inform the model, so they stay, marked."""

    def is_guess(path: str, *, otherwise: bool) -> bool:
        statuses = [status for one in element.iterfind(path) if (status := one.get("analysisStatus"))]
        return any(status.startswith("guess") for status in statuses) if statuses else otherwise

    guessed = is_guess("morphemes//*", otherwise=is_guess("morphemes", otherwise=is_guess(".", otherwise=False)))
    if guessed:
        word.morphs = [replace(morph, pos="", lemma="") for morph in word.morphs]
    if is_guess("item[@type='pos']", otherwise=guessed):
        word.pos = ""
    word.misc["Analysis"] = "Guess"
