"""The tiers of an ELAN file, and what each is for. ELAN leaves that to its users, so it is told from the names."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...runtime.base.languages import known_language
from .roles import is_language, language_in, looks_glossed, role_of

_FROM_FLEX = re.compile(r"(?:([A-Z])_)?((?:phrase|word|morph)-(?:txt|gls|lit|pos|msa|cf|note|segnum|punct))-(.+)")
"""How ELAN names the tiers of a FLEx import: speaker, content and writing system."""
_LABEL = re.compile(r"\S*[0-9]")


class Annotation(NamedTuple):
    """`parent` and `previous` are the ids of others. `slots` and `times` are its own or its nearest ancestor's.

    `typed` is the value with the spaces and tabs that may align it with another.
    """

    id: str
    line: int
    value: str
    typed: str
    parent: str | None = None
    previous: str | None = None
    slots: tuple[str, str] = ("", "")
    times: tuple[int | None, int | None] = (None, None)


@dataclass(eq=False)
class Tier:
    """`kind` is the name of its linguistic type, and `constraint` says how that ties it to its parent."""

    name: str
    kind: str
    constraint: str
    participant: str
    language: str | None
    annotations: list[Annotation]
    parent: Tier | None = None
    children: list[Tier] = field(default_factory=list)

    @cached_property
    def values(self) -> list[str]:
        return [annotation.value for annotation in self.annotations if annotation.value]

    @cached_property
    def speaker(self) -> str:
        own = self.participant or self.name.partition("@")[2]
        imported = _FROM_FLEX.fullmatch(self.name)
        return own or (self.parent.speaker if self.parent else "") or (imported and imported[1]) or ""

    @cached_property
    def base_name(self) -> str:
        """The name without the speaker's: `tx` for `tx@Ana`, `A_tx` and `Ana-tx`."""
        name = re.sub("^[A-Z]_", "", self.name.partition("@")[0])
        return re.sub(rf"(?<![^\W_]){re.escape(self.speaker)}(?![^\W_])", "", name).strip(" _-")

    @cached_property
    def role(self) -> str | None:
        """What `role_of` makes of the tier's name or else its type's. None if neither tells, nor the values."""
        imported = _FROM_FLEX.fullmatch(self.name)
        for name in (imported[2] if imported else self.base_name, self.kind):
            if role := role_of(name):
                prose = sum(not re.search("[0-9]", value) or value.count(" ") > 2 for value in self.values)
                return None if role == "ref" and 2 * prose > len(self.values) else role
            if self.parent and not self.subdivides and is_language(name):
                return "translation"
        if self.values and all(map(_LABEL.fullmatch, self.values)):
            return "ref"
        return "gloss" if self.parent and looks_glossed(self.values) else None

    @cached_property
    def language_code(self) -> str | None:
        """From the tier's content language, or else from its name, as in `ft-eng`."""
        imported = _FROM_FLEX.fullmatch(self.name)
        return known_language(self.language) or (
            known_language(imported[3]) if imported else language_in(self.base_name)
        )

    @property
    def subdivides(self) -> bool:
        return self.parent is not None and self.constraint != "Symbolic_Association"

    @cached_property
    def has_words(self) -> bool:
        """Whether each annotation is a word. A tier named `tx` is of that kind in files that came from Toolbox."""
        if not self.values or self.role not in (None, "text", "word"):
            return False
        single = sum(" " not in value for value in self.values) >= 0.8 * len(self.values)
        is_finer = self.subdivides and self.parent is not None and len(self.annotations) > len(self.parent.annotations)
        return (single or is_finer) if self.role == "word" else (single and is_finer)

    def ancestors(self) -> Iterator[Tier]:
        tier = self.parent
        while tier is not None:
            yield tier
            tier = tier.parent

    def descendants(self) -> Iterator[Tier]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def within(self, outer: Annotation) -> list[Annotation]:
        """The annotations of this tier that belong to `outer`, in order: by reference, by time slots or by time."""
        if self._by_parent:
            found = self._by_parent.get(outer.id, [])
            following = {annotation.previous: annotation for annotation in found}
            chain = _chain(following, None, lambda annotation: annotation.id, most=len(found))
            return chain if len(set(chain)) == len(found) else found
        chain = _chain(self._by_slot, outer.slots[0], lambda one: one.slots[1], until=outer.slots[1], most=10_000)
        if chain and chain[-1].slots[1] == outer.slots[1]:
            return chain
        begin, end = outer.times
        if begin is None or end is None:
            return []
        middles, timed = self._by_time
        return timed[bisect_left(middles, begin) : bisect_left(middles, end)]

    @cached_property
    def _by_parent(self) -> dict[str, list[Annotation]]:
        found = defaultdict(list)
        for annotation in self.annotations:
            if annotation.parent:
                found[annotation.parent].append(annotation)
        return found

    @cached_property
    def _by_slot(self) -> dict[str | None, Annotation]:
        return {annotation.slots[0]: annotation for annotation in self.annotations}

    @cached_property
    def _by_time(self) -> tuple[list[float], list[Annotation]]:
        known = [([time for time in one.times if time is not None], one) for one in self.annotations]
        timed = sorted(((sum(times) / len(times), one) for times, one in known if times), key=lambda pair: pair[0])
        return [middle for middle, _ in timed], [annotation for _, annotation in timed]


def _chain(
    starts: dict[str | None, Annotation],
    key: str | None,
    next_key: Callable[[Annotation], str],
    *,
    most: int,
    until: str = "",
) -> list[Annotation]:
    chain: list[Annotation] = []
    while key in starts and key != until and len(chain) < most:
        chain.append(starts[key])
        key = next_key(chain[-1])
    return chain
