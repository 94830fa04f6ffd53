"""`iwrkd order`: a word-order profile, or two compared."""

from __future__ import annotations

import json
import logging
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from ..analysis.typology import Answer, basic_orders
from ..analysis.word_order import Sides, Triple, common_triples, left_shares, order_distance, order_profile
from ..data.treebanks import read_split
from ..formats.outputs import check_replaceable
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.trees.drawing import legible

_SHOWN_DIFFERENCES = 15
_HEADINGS = {
    "clause": "subject, object and verb",
    "clause_with_nouns": "the same, with two nouns",
    "subject": "subject, to its verb",
    "object": "object, to its verb",
    "adposition": "adposition, to its noun",
    "adjective": "adjective, to its noun",
    "genitive": "genitive (any nmod)",
    "marked_genitive": "genitive, marked as one",
    "relative_clause": "relative clause",
}

Profile = Mapping[Triple, Sides]

logger = logging.getLogger(__name__)


def order(options: Namespace) -> None:
    if options.predictor and not options.model:
        raise IWRKDError("--predictor chooses a part of a model; name that with --model")
    if options.output:
        from ..analysis.plots import picture_format, profile_plot, save_figure

        picture_format(options.output)
        check_replaceable(options.output, force=options.force, inputs=[options.first, options.second])
    selections = {"first": options.first} | ({"second": options.second} if options.second else {})
    splits = {role: read_split(selection, wanted=("train", "dev", "test")) for role, selection in selections.items()}
    names = {role: split.record["name"] for role, split in splits.items()}
    rows = {role: [sentence.tree_row(partial=True) for sentence in split.sentences] for role, split in splits.items()}
    profiles = {role: order_profile(own) for role, own in rows.items()}
    orders = {role: basic_orders(split.sentences) for role, split in splits.items()}
    for role, profile in profiles.items():
        _check_coverage(profile, selections[role])
    if options.model:
        from ..training.reordering.predicted_order import predicted_rights

        names["predicted"], rights = predicted_rights(options.model, rows["first"], predictor=options.predictor)
        profiles["predicted"] = order_profile(rows["first"], rights=rights)
    if names.get("second") == names["first"]:
        names |= {role: f"{names[role]} ({letter})" for role, letter in zip(selections, "AB", strict=True)}

    shares = {role: left_shares(profile) for role, profile in profiles.items()}
    found: dict[str, Any] = {"names": names}
    triples = list(common_triples())
    if options.second:
        found["distance"] = round(order_distance(shares["first"], shares["second"]), 6)
        if options.model:
            found["predicted_distance"] = round(order_distance(shares["predicted"], shares["second"]), 6)
        gaps = dict(zip(triples, abs(shares["first"] - shares["second"]), strict=True))
        triples.sort(key=lambda triple: (any(triple not in p for p in profiles.values()), -gaps[triple]))
    if options.output:
        save_figure(
            profile_plot({names[role]: profile for role, profile in profiles.items()}),
            options.output,
            force=options.force,
        )
    if options.json:
        found["orders"] = {role: _as_json(own) for role, own in orders.items()}
        print(json.dumps(found | {"triples": [_entry(triple, profiles) for triple in triples]}))
        return
    for key, label in (("distance", "distance"), ("predicted_distance", f"with the {names.get('predicted')}'s order")):
        if key in found:
            print(f"{label}: {found[key]:.3f}")
    for role, own in orders.items():
        print(_summary(own, names[role]), end="\n\n")
    print(_table(triples[:_SHOWN_DIFFERENCES] if options.second else triples, profiles, names))


def _check_coverage(profile: Profile, selection: str) -> None:
    missing = sum(triple not in profile for triple in common_triples())
    if missing == len(common_triples()):
        raise InputError(selection, None, "has no arcs with UD's tags and relations; run iwrkd parse on it first")
    if missing > 10:
        name = legible(selection)
        logger.warning("%s: %d of the 52 common triples do not occur, and count as having no side", name, missing)


def _as_json(orders: Mapping[str, Mapping[str, Answer]]) -> dict[str, Any]:
    return {
        question: {order: dict(zip(("count", "share", "example"), one, strict=True)) for order, one in own.items()}
        for question, own in orders.items()
    }


def _summary(orders: Mapping[str, Mapping[str, Answer]], name: str) -> str:
    """The most frequent order first. A question that the trees do not answer takes one line."""
    lines = [legible(name), f"{'':<26}{'order':<7}{'share':>6}{'count':>8}  example"]
    for question, answers in orders.items():
        heading = _HEADINGS[question]
        for order, (count, share, example) in sorted(answers.items(), key=lambda pair: -pair[1].occurrences):
            if share is None:
                lines.append(f"{heading:<26}none found")
                break
            lines.append(f"{heading:<26}{order:<7}{share:>6.1%}{count:>8}  {legible(example or '')}".rstrip())
            heading = ""
    return "\n".join(lines)


def _entry(triple: Triple, profiles: Mapping[str, Profile]) -> dict[str, Any]:
    sides = {role: profile[triple]._asdict() if triple in profile else None for role, profile in profiles.items()}
    return triple._asdict() | sides


def _table(triples: list[Triple], profiles: Mapping[str, Profile], names: Mapping[str, str]) -> str:
    """Each cell has the share of dependents before their head, as a bar and a figure, and the number of arcs."""

    def cell(sides: Sides | None) -> str:
        if sides is None:
            return f"{'-':<26}"
        return f"{'#' * round(10 * sides.left_share):.<10} {sides.left_share:4.0%} {f'of {sides.arcs}':<10}"

    header = "".join(f"{names[role][-25:]:<26}" for role in profiles)
    lines = [f"{'':<28}before its head", f"{'dependent':<11}{'relation':<10}{'head':<7}{header}"]
    for triple in triples:
        cells = "".join(cell(profile.get(triple)) for profile in profiles.values())
        lines.append(f"{triple.dependent:<11}{triple.relation:<10}{triple.head:<7}{cells}")
    return "\n".join(line.rstrip() for line in lines)
