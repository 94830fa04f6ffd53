"""The transcription in an ELAN file (`.eaf`), as utterances."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from ..lines import Source
from .bundles import LINES, add_bundle
from .columns import cells_under
from .elan_choice import family_of, named_tiers, text_beside, text_tiers
from .elan_file import recording_of, tiers_of
from .elan_tiers import Annotation, Tier
from .marks import is_mark
from .matching import analysed_words, bound_groups, joined, likeness
from .morphemes import divided
from .roles import is_language, looks_segmented, translation_key
from .utterances import Morph, Utterance, Word, check_length

_DIVIDED = re.compile(r"[-–=]\w")


def elan_utterances(root: Element, source: Source, *, tier: str | None = None) -> list[Utterance]:
    """The utterances of all speakers in order of time, from the tiers that `tier` names or that hold the text."""
    tiers = tiers_of(root, source)
    filled = [one for one in tiers if one.values]
    if not filled and not tier:
        source.note(1, "has no transcription yet")
        return []
    chosen = named_tiers(tier, filled, source) if tier else text_tiers(filled, source)
    tracks = [_Track(one, filled, source) for one in chosen]
    found = [utterance for track in tracks for utterance in _undivided(list(track.utterances()), source)]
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


def _undivided(utterances: list[Utterance], source: Source) -> list[Utterance]:
    """If the tier of words has `kanu-ta` or `=ka` where the text has neither, it is an analysis of the text's words."""
    pairs = [(word, u.text.lower()) for u in utterances if not u.is_split_at_spaces for word in u.words]
    strange = [word for word, text in pairs if word.form.lower() not in text and not is_mark(word.form)]
    split = [word for word in strange if _DIVIDED.search(word.form) and len(word.morphs) < 2]
    if 4 * len(split) <= len(strange):
        return utterances
    for utterance in (utterance for utterance in utterances if utterance.words):
        check_length(max(len(utterance.words), utterance.text.count(" ")), utterance.line, source)
        cells = list(map(_as_cell, utterance.words))
        by_hyphens = [joined(group) for group in bound_groups(cells)]
        utterance.words = analysed_words(utterance.text, cells) if utterance.text else by_hyphens
        utterance.is_split_at_spaces = True
    return utterances


def _as_cell(word: Word) -> Word:
    if word.morphs:
        return word
    cell = divided(word.form, word.misc.get("Gloss", ""), word.pos)
    return replace(cell, lemma=word.lemma, misc={key: value for key, value in word.misc.items() if key != "Gloss"})


class _Track:
    """One speaker's utterances, with whatever hangs from them or, in a tier of its own, runs beside them."""

    def __init__(self, chosen: Tier, tiers: list[Tier], source: Source) -> None:
        self.read: set[Tier] = set()
        self.source = source
        parent = chosen.parent if (chosen.has_words or chosen.role == "morph") and chosen.subdivides else None
        self.text = chosen if parent is None else text_beside(chosen)
        self.family = family_of(parent or chosen)
        self.speaker = chosen.speaker
        hosts = [tier for tier in self.family if tier is self.text or tier.role not in ("translation", "text")]
        hosts = [tier for tier in hosts if tier.role is not None or tier in (self.text, *chosen.ancestors())]
        below = [child for host in sorted(hosts, key=lambda tier: tier is not self.text) for child in host.children]
        beside = [tier for tier in tiers if tier.parent is None and tier.speaker in ("", self.speaker)]
        loose = [tier for tier in below + beside if tier not in self.family]
        finer = [tier for tier in loose if tier.has_words] + [t for t in loose if t.role == "morph" and t.values]
        self.words = chosen if parent else next(iter(finer), None)
        self.remarks = [tier for tier in loose if tier.role == "note" or _translates(tier)]
        self.lines = {} if self.words or chosen.role == "translation" else self._aligned_lines(chosen)

    def utterances(self) -> Iterator[Utterance]:
        for top in self.family[0].annotations:
            own = self._associated(self.family, top)
            utterance = Utterance(top.line, comments=[("speaker_id", self.speaker)], times=top.times)
            for tier, annotation in own.items():
                if tier is self.text:
                    utterance.text, utterance.line = annotation.value, annotation.line
                elif tier not in self.lines:
                    utterance.comments.append((_comment_key(tier), annotation.value))
            for tier in self.remarks:
                values = (one.value for one in self._within(tier, own))
                utterance.comments.append((_comment_key(tier), " ".join(filter(None, values))))
            if self.words:
                words = (self._word(self.words, one) for one in self._within(self.words, own))
                utterance.words = [word for word in words if word.form]
            elif lines := {role: own[t].typed for t, role in self.lines.items() if t in own and own[t].value}:
                text = own[self.text].typed if self.text and utterance.text else ""
                add_bundle(utterance, text, lines, utterance.line, self.source)
            if utterance.text or utterance.words:
                yield utterance

    def _aligned_lines(self, text: Tier) -> dict[Tier, str]:
        """The tiers that have a whole line of morphemes, glosses or tags for each utterance, with their roles."""
        rows = [self._associated(self.family, top) for top in self.family[0].annotations[:200]]
        lines: dict[Tier, str] = {}
        for role in LINES:
            upper = next((tier for tier, its in lines.items() if its == "morph"), text)
            for tier in sorted((t for t in self.family if t is not text), key=lambda tier: tier.role != role):
                pairs = [(r[upper].typed, r[tier].typed) for r in rows if upper in r and tier in r and r[tier].value]
                if role == "morph" and tier.role in (None, "word", "text") and looks_segmented(tier.values):
                    fits = sum(likeness(*pair) > 0.5 for pair in pairs)
                elif tier.role == role:
                    fits = sum(role == "morph" or bool(cells_under(*pair)) for pair in pairs)
                else:
                    continue
                if 2 * fits > len(pairs):
                    lines[tier] = role
                    break
        return lines

    def _word(self, tier: Tier, annotation: Annotation) -> Word:
        word = Word(annotation.value)
        if annotation.parent is None:
            times = zip(("AlignBegin", "AlignEnd"), annotation.times, strict=True)
            word.misc |= {key: str(time) for key, time in times if time is not None}
        family = family_of(tier)
        finer = [one for member in family for one in member.children if one.subdivides and _has_values(one)]
        morphs = next((one for role in ("morph", None) for one in finer if one.role == role), None)
        if morphs:
            found = (self._morph(morphs, one) for one in self._within(morphs, self._associated(family, annotation)))
            word.morphs = [morph for morph in found if morph.form or morph.gloss]
        segmented = ""
        for other, values in self._below(tier, annotation, without=morphs).items():
            readings = list(dict.fromkeys(values))
            if other.role in ("gloss", "pos") and other.subdivides and len(values) == len(word.morphs) > 1:
                for morph, value in zip(word.morphs, values, strict=True):
                    setattr(morph, other.role, getattr(morph, other.role) or value)
            elif other.role in ("pos", "lemma") and len(readings) == 1 and not getattr(word, other.role):
                setattr(word, other.role, readings[0])
            elif other.role in ("gloss", "translation") and not word.misc.get("Gloss"):
                word.misc["Gloss"] = "-".join(value.strip("-") for value in values) if values[1:] else values[0]
            elif other.role == "morph" and other in family and not morphs:
                segmented = values[0]
            else:  # an analyser such as an FST leaves all readings of a word, and none is more right than another
                word.misc[_misc_key(other)] = ",".join(readings)
        if segmented:
            word.morphs = divided(segmented.replace(" ", ""), word.misc.get("Gloss", "")).morphs
        word.form = word.form or "".join(morph.form.strip("-=") for morph in word.morphs)
        return word

    def _morph(self, tier: Tier, annotation: Annotation) -> Morph:
        below = reversed(self._below(tier, annotation, roles=("gloss", "pos", "lemma")).items())
        values = {other.role: ".".join(found) for other, found in below}  # Toolbox files divide a gloss at its spaces
        gloss, pos, lemma = (values.get(role, "") for role in ("gloss", "pos", "lemma"))
        return Morph(annotation.value or lemma, gloss, pos, lemma)

    def _below(
        self, tier: Tier, annotation: Annotation, *, without: Tier | None = None, roles: Sequence[str] = ()
    ) -> dict[Tier, list[str]]:
        """The values that hang from an annotation at any depth, in the tiers that have one of `roles`, if given."""
        found = {tier: [annotation]}
        for other in tier.descendants():
            is_wanted = other.role in roles if roles else other.role != "other" or not other.subdivides
            if other.parent in found and other is not without and (is_wanted or other.children):
                found[other] = [one for outer in found[other.parent] for one in other.within(outer)]
        self.read.update(found)
        values = {other: [one.value for one in ones if one.value not in ("", "_")] for other, ones in found.items()}
        return {other: ones for other, ones in values.items() if ones and other is not tier}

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


def _has_values(tier: Tier) -> bool:
    return any(one.values for one in (tier, *tier.descendants()))


def _translates(tier: Tier) -> bool:
    return tier.role == "translation" or (tier.role is None and tier.parent is None and is_language(tier.base_name))


def _comment_key(tier: Tier) -> str:
    if _translates(tier):
        return translation_key(tier.base_name, tier.language_code)
    return tier.role if tier.role in ("ref", "note", "gloss") else tier.base_name or tier.name


def _misc_key(tier: Tier) -> str:
    if tier.role == "gloss" and tier.language_code:
        return f"Gloss[{tier.language_code}]"
    return "".join(part.capitalize() for part in re.findall(r"[^\W_]+", tier.base_name)) or "Tier"
