"""Which tiers of an ELAN file hold the text."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left

from ...runtime.base.errors import InputError, excerpt
from ..lines import Source
from .elan_tiers import Tier
from .roles import is_language, looks_segmented

TEXT_ROLES = ("sentence", "text")

_SAME_MOMENT = 100
"""Milliseconds."""


def named_tiers(wanted: str, tiers: list[Tier], source: Source) -> list[Tier]:
    """By its whole name; else all speakers' tiers of that name, or of that type. Commas separate several names."""
    wanted = unicodedata.normalize("NFC", wanted).strip()
    if exact := [tier for tier in tiers if tier.name == wanted]:
        return exact
    for key in ("name", "base_name", "kind"):
        if found := [tier for tier in tiers if getattr(tier, key).casefold() == wanted.casefold()]:
            return found
    if "," in wanted:
        return list(dict.fromkeys(tier for name in wanted.split(",") for tier in named_tiers(name, tiers, source)))
    raise _listing(f"has no tier {excerpt(wanted)} with any text", tiers, source)


def text_tiers(tiers: list[Tier], source: Source) -> list[Tier]:
    """One tier for each speaker. Of two that say the same, the one that has more hanging from it, or is not divided."""
    upper = [tier for tier in tiers if not any(above.has_words for above in tier.ancestors())]
    named = [tier for tier in upper if tier.role in TEXT_ROLES and not (tier.has_words and text_beside(tier))]
    unnamed = [tier for tier in upper if tier.role is None and not tier.has_words]
    for found in (named, unnamed, [t for t in upper if t.has_words], [t for t in upper if t.role in ("word", "morph")]):
        found = [tier for tier in found if not set(tier.ancestors()) & set(found)]
        chosen: list[Tier] = []
        for tier in sorted(found, key=_rank):
            rival = next((other for other in chosen if _is_parallel(tier, other)), None)
            if rival is None:
                chosen.append(tier)
            elif tier.role is None and _rank(tier) == _rank(rival):
                raise _listing("does not say which tier has the text to parse", tiers, source)
        if chosen and chosen[0].role is None:  # the other speakers' tiers are made like the best one
            first = chosen[0]
            alike = [
                t for t in chosen if t.base_name == first.base_name or (t.kind == first.kind and _is_peer(t, first))
            ]
            if any(_rank(tier) == _rank(first) for tier in chosen if tier not in alike):
                raise _listing("does not say which tier has the text to parse", tiers, source)
            chosen = alike
        if chosen:
            return [tier for tier in tiers if tier in chosen]
    raise _listing("does not say which tier has the text to parse", tiers, source)


def family_of(tier: Tier) -> list[Tier]:
    """The tiers whose annotations go one to one with those of `tier`. The first is the one that all hang from."""
    while tier.parent is not None and not tier.subdivides:
        tier = tier.parent
    family = [tier]
    for member in family:
        family += (child for child in member.children if not child.subdivides)
    return family


def text_beside(words: Tier) -> Tier | None:
    """The tier with the running text that a tier of words divides."""
    if words.parent is None:
        return None
    if words.parent.values and words.parent.role in (None, *TEXT_ROLES):
        return words.parent
    return next((tier for tier in family_of(words.parent) if tier.values and tier.role in TEXT_ROLES), None)


def _rank(tier: Tier) -> tuple[int, bool, bool]:
    hanging = sum(bool(below.values) for below in tier.descendants())
    return -hanging, is_language(tier.base_name), looks_segmented(tier.values)


def _is_peer(tier: Tier, other: Tier) -> bool:
    """Whether it is another speaker's, by its participant or because the same kinds of tiers hang from it."""
    if tier.speaker and tier.speaker != other.speaker:
        return True
    if is_language(tier.base_name):
        return False
    return {child.kind for child in tier.children} == {child.kind for child in other.children}


def _is_parallel(tier: Tier, other: Tier) -> bool:
    """Whether most of its annotations start when one of `other` does, and are not said by someone else."""
    if tier.speaker and other.speaker and tier.speaker != other.speaker:
        return False
    if family_of(tier)[0] is family_of(other)[0] or tier.parent is other.parent is not None:
        return True
    own, others = (
        sorted(a.times[0] for a in t.annotations if a.value and a.times[0] is not None) for t in (tier, other)
    )
    shared = sum(bisect_left(others, start - _SAME_MOMENT) < bisect_left(others, start + _SAME_MOMENT) for start in own)
    return 2 * shared > len(own)


def _listing(cause: str, tiers: list[Tier], source: Source) -> InputError:
    listed = ", ".join(f"{tier.name} ({len(tier.values)}: {excerpt(tier.values[0], width=20)})" for tier in tiers)
    return source.error(None, f"{cause}; give --tier with one of: {listed or 'none, as all are empty'}")
