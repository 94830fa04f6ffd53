"""The transcription in an ELAN file (`.eaf`), as utterances."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from ...runtime.base.errors import InputError, excerpt
from ..lines import Source
from .elan_file import recording_of, tiers_of
from .elan_tiers import Annotation, Tier
from .utterances import Morph, Utterance, Word

_TEXT_ROLES = ("sentence", "text")
_SKIPPED = "%ignore%"
"""What SayMore writes for a stretch that is not to be transcribed."""


def elan_utterances(root: Element, source: Source, *, tier: str | None = None) -> list[Utterance]:
    """The utterances of all speakers in order of time, from the tiers that `tier` names or that hold the text."""
    tiers = tiers_of(root, source)
    filled = [one for one in tiers if one.values]
    if not filled and not tier:
        source.note(1, "has no transcription yet")
        return []
    chosen = _named(tier, filled, source) if tier else _transcriptions(filled, source)
    tracks = [_Track(one, filled) for one in chosen]
    found = [utterance for track in tracks for utterance in track.utterances()]
    if unread := [one.name for one in filled if not any(one in track.read for track in tracks)]:
        taken = ", ".join(one.name for one in chosen)
        source.note(1, f"took the text from {taken}, and left out the tiers {', '.join(unread)}; --tier chooses")
    if recording := recording_of(root):
        for utterance in found:
            utterance.comments.append(("sound_url", recording))
    return [utterance for _, utterance in sorted(zip(_starts(found), found, strict=True), key=lambda pair: pair[0])]


def _starts(utterances: Sequence[Utterance]) -> Iterator[int]:
    """An utterance that is not aligned stays behind the one before it."""
    start = 0
    for utterance in utterances:
        start = start if utterance.times[0] is None else utterance.times[0]
        yield start


def _named(wanted: str, tiers: list[Tier], source: Source) -> list[Tier]:
    """By its whole name; else all speakers' tiers of that name, or of that type. Commas separate several names."""
    wanted = unicodedata.normalize("NFC", wanted).strip()
    if exact := [tier for tier in tiers if tier.name == wanted]:
        return exact
    for key in ("name", "base_name", "kind"):
        if found := [tier for tier in tiers if getattr(tier, key).casefold() == wanted.casefold()]:
            return found
    if "," in wanted:
        return list(dict.fromkeys(tier for name in wanted.split(",") for tier in _named(name, tiers, source)))
    raise _listing(f"has no tier {excerpt(wanted)} with any text", tiers, source)


def _transcriptions(tiers: list[Tier], source: Source) -> list[Tier]:
    """The tier that holds the text, or one such for each speaker."""
    upper = [tier for tier in tiers if not any(above.has_words for above in tier.ancestors())]
    for found in (
        [tier for tier in upper if tier.role in _TEXT_ROLES and not (tier.has_words and _text_beside(tier))],
        [tier for tier in upper if tier.role is None and not tier.has_words],
        [tier for tier in upper if tier.has_words],
    ):
        found = [tier for tier in found if not set(tier.ancestors()) & set(found)]
        speakers = {tier.speaker for tier in found} - {""}
        is_alike = len({tier.base_name for tier in found}) == 1 or len({tier.kind for tier in found}) == 1
        if len(found) == 1 or (is_alike and len(speakers) == len(found)):
            return found
        if found:
            break
    raise _listing("does not say which tier has the text to parse", tiers, source)


def _listing(cause: str, tiers: list[Tier], source: Source) -> InputError:
    listed = ", ".join(f"{tier.name} ({len(tier.values)}: {excerpt(tier.values[0], width=20)})" for tier in tiers)
    return source.error(None, f"{cause}; give --tier with one of: {listed or 'none, as all are empty'}")


def _family(tier: Tier) -> list[Tier]:
    """The tiers whose annotations go one to one with those of `tier`. The first is the one that all hang from."""
    while tier.parent is not None and not tier.subdivides:
        tier = tier.parent
    family = [tier]
    for member in family:
        family += (child for child in member.children if not child.subdivides)
    return family


def _text_beside(words: Tier) -> Tier | None:
    """The tier with the running text that a tier of words divides."""
    if words.parent is None:
        return None
    if words.parent.values and words.parent.role in (None, *_TEXT_ROLES):
        return words.parent
    return next((tier for tier in _family(words.parent) if tier.values and tier.role in _TEXT_ROLES), None)


class _Track:
    """One speaker's utterances, with whatever hangs from them or, in a tier of its own, runs beside them."""

    def __init__(self, chosen: Tier, tiers: list[Tier]) -> None:
        self.read: set[Tier] = set()
        parent = chosen.parent if chosen.has_words and chosen.subdivides else None
        self.text = chosen if parent is None else _text_beside(chosen)
        self.family = _family(parent or chosen)
        self.speaker = chosen.speaker
        hosts = [tier for tier in self.family if tier is self.text or tier.role not in (None, "translation", "text")]
        below = [child for host in sorted(hosts, key=lambda tier: tier is not self.text) for child in host.children]
        beside = [tier for tier in tiers if tier.parent is None and tier.speaker in ("", self.speaker)]
        loose = [tier for tier in below + beside if tier not in self.family]
        self.words = chosen if parent else next((tier for tier in loose if tier.has_words), None)
        self.remarks = [tier for tier in loose if tier.role in ("translation", "note")]

    def utterances(self) -> Iterator[Utterance]:
        for top in self.family[0].annotations:
            own = self._associated(self.family, top)
            utterance = Utterance(top.line, comments=[("speaker_id", self.speaker)], times=top.times)
            for tier, annotation in own.items():
                if tier is self.text:
                    utterance.text, utterance.line = annotation.value, annotation.line
                else:
                    utterance.comments.append((_comment_key(tier), annotation.value))
            for tier in self.remarks:
                values = (one.value for one in self._within(tier, own))
                utterance.comments.append((_comment_key(tier), " ".join(filter(None, values))))
            if self.words:
                utterance.words = [self._word(self.words, one) for one in self._within(self.words, own) if one.value]
            if (utterance.text or utterance.words) and utterance.text != _SKIPPED:
                yield utterance

    def _word(self, tier: Tier, annotation: Annotation) -> Word:
        word = Word(annotation.value)
        if annotation.parent is None:
            times = zip(("AlignBegin", "AlignEnd"), annotation.times, strict=True)
            word.misc |= {key: str(time) for key, time in times if time is not None}
        family = _family(tier)
        own = self._associated(family, annotation)
        for other, one in own.items():
            value = one.value
            if other.role in ("pos", "lemma") and not getattr(word, other.role):
                setattr(word, other.role, value)
            elif other.role in ("gloss", "translation") and not word.misc.get("Gloss"):
                word.misc["Gloss"] = value
            elif other is not tier:
                word.misc["MSeg" if other.role == "morph" else _misc_key(other)] = value
        finer = [one for member in family for one in member.children if one.subdivides and one.values]
        if morphs := next((one for role in ("morph", None) for one in finer if one.role == role), None):
            word.morphs = [self._morph(morphs, one) for one in self._within(morphs, own) if one.value]
        return word

    def _morph(self, tier: Tier, annotation: Annotation) -> Morph:
        values = {other.role: one.value for other, one in reversed(self._associated(_family(tier), annotation).items())}
        for child in tier.children:  # Toolbox files divide a morpheme into its one gloss
            if child.subdivides and child.role in ("gloss", "pos"):
                values.setdefault(child.role, ".".join(one.value for one in self._within(child, {tier: annotation})))
        return Morph(annotation.value, *(values.get(role, "") for role in ("gloss", "pos", "lemma")))

    def _associated(self, family: list[Tier], top: Annotation) -> dict[Tier, Annotation]:
        self.read.update(family)
        own = {family[0]: top}
        for tier in family[1:]:
            if found := self._within(tier, own):
                own[tier] = found[0]
        return own

    def _within(self, tier: Tier, own: dict[Tier, Annotation]) -> list[Annotation]:
        self.read.add(tier)
        outer = own.get(tier.parent or self.family[0])
        return [] if outer is None else tier.within(outer)


def _comment_key(tier: Tier) -> str:
    if tier.role == "translation":
        kind = "literal" if re.search(r"(?i)(?<![a-z])lit(eral)?(?![a-z])", tier.base_name) else "text"
        return f"{kind}_{tier.language_code}" if tier.language_code else kind.replace("text", "translation")
    return tier.role if tier.role in ("ref", "note", "gloss") else tier.base_name or tier.name


def _misc_key(tier: Tier) -> str:
    if tier.role == "gloss" and tier.language_code:
        return f"Gloss[{tier.language_code}]"
    return "".join(part.capitalize() for part in re.findall(r"[^\W_]+", tier.base_name)) or "Tier"
