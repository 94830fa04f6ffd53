"""From the XML of an ELAN file to its tiers.

`pympi` has a reader too. It takes only a file's name, names no line for a fault, and lets entities expand.
"""

from __future__ import annotations

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from ...runtime.base.errors import excerpt
from ..lines import Source
from .elan_tiers import Annotation, Tier
from .marks import is_pause
from .utterances import plain_value, recording_name
from .xml_tree import line_of

_MOST_LEVELS = 50


def tiers_of(root: Element, source: Source) -> list[Tier]:
    """The tiers, each tied to its parent, and every annotation with the times of its nearest aligned ancestor."""
    if root.tag != "ANNOTATION_DOCUMENT":
        raise source.error(line_of(root), f"this XML is a {excerpt(root.tag)}, and no ELAN file (.eaf)")
    times = {slot.get("TIME_SLOT_ID", ""): _time(slot, source) for slot in root.iter("TIME_SLOT")}
    constraints = {kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS", "") for kind in root.iter("LINGUISTIC_TYPE")}
    elements = root.findall("TIER")
    tiers = [_tier(element, times, constraints, source) for element in elements]
    by_name = {element.get("TIER_ID"): tier for element, tier in zip(elements, tiers, strict=True)}
    owners: dict[str | None, Tier] = {one.id: tier for tier in tiers for one in tier.annotations}
    for element, tier in zip(elements, tiers, strict=True):
        if name := element.get("PARENT_REF"):
            parent = by_name.get(name)
            if parent not in (None, tier) and tier.annotations:  # scripts name a grandparent, and ELAN goes by the ids
                parent = owners.get(tier.annotations[0].parent, parent)
            if parent is None or tier in (parent, *parent.ancestors()):
                raise source.error(line_of(element), f"the parent {excerpt(name)} of this tier is missing or circular")
            tier.parent = parent
            parent.children.append(tier)
    for tier in tiers:  # a template leaves one participant on the tiers of all speakers
        if "@" in tier.name and len({one.name.partition("@")[2] for one in tiers if _is_twin(one, tier)}) > 1:
            tier.speaker = tier.name.partition("@")[2]
    depths = {tier: len(list(tier.ancestors())) for tier in tiers}
    if max(depths.values(), default=0) > _MOST_LEVELS:
        raise source.error(None, f"its tiers are nested deeper than the limit of {_MOST_LEVELS}")
    for tier in sorted(tiers, key=depths.__getitem__):
        outer = {one.id: one for one in tier.parent.annotations} if tier.parent else {}
        for place, one in enumerate(tier.annotations):
            if one.parent is not None:
                if one.parent not in outer:
                    raise source.error(
                        one.line, f"the parent tier has no annotation {excerpt(one.parent)} for this one"
                    )
                tier.annotations[place] = one._replace(slots=outer[one.parent].slots, times=outer[one.parent].times)
    return tiers


def recording_of(root: Element) -> str:
    """Where the first recording is."""
    medium = root.find("HEADER/MEDIA_DESCRIPTOR")
    return "" if medium is None else recording_name(medium.get("RELATIVE_MEDIA_URL") or medium.get("MEDIA_URL", ""))


def _is_twin(one: Tier, other: Tier) -> bool:
    return one.participant == other.participant and one.name.partition("@")[0] == other.name.partition("@")[0]


def _time(slot: Element, source: Source) -> int | None:
    value = slot.get("TIME_VALUE", "").strip()
    if value and not (value.isdecimal() and len(value) < 13):
        raise source.error(line_of(slot), f"the time {excerpt(value)} is not a whole number of milliseconds")
    return int(value) if value else None


def _tier(
    element: Element, times: Mapping[str, int | None], constraints: Mapping[str | None, str], source: Source
) -> Tier:
    annotations = []
    for one in element.iterfind("ANNOTATION/*"):
        line = line_of(one)
        typed = one.findtext("ANNOTATION_VALUE", "")
        value = plain_value(typed, line, source)
        annotation = Annotation(one.get("ANNOTATION_ID", ""), line, "" if is_pause(value) else value, typed)
        if one.tag == "REF_ANNOTATION":
            previous = one.get("PREVIOUS_ANNOTATION") or None
            annotations.append(annotation._replace(parent=one.get("ANNOTATION_REF", ""), previous=previous))
            continue
        begin, end = (one.get(f"TIME_SLOT_REF{number}", "") for number in (1, 2))
        if begin not in times or end not in times:
            raise source.error(line, "this annotation refers to a time slot that the file does not have")
        annotations.append(annotation._replace(slots=(begin, end), times=(times[begin], times[end])))
    name, kind, speaker = (
        plain_value(element.get(key, ""), line_of(element), source)
        for key in ("TIER_ID", "LINGUISTIC_TYPE_REF", "PARTICIPANT")
    )
    constraint = constraints.get(element.get("LINGUISTIC_TYPE_REF"), "")
    if not constraint and annotations and all(one.parent and not one.previous for one in annotations):
        constraint = "Symbolic_Association"  # scripts leave the constraint out
    return Tier(name, kind, constraint, speaker, element.get("LANG_REF"), annotations)
