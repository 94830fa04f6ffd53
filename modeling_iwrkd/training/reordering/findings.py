"""What a teacher has learned about a language, in a form that a linguist can check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...analysis.word_order import order_profile
from ...runtime.model.modeling_teacher import PosOrderTeacher
from ..sampling import Row
from .subtrees import FIXED_SIDE

_SHOWN = 15
_LEAST_SOURCE_ARCS = 5


class Finding(NamedTuple):
    """One kind of arc, how often it was found in the target text, and the share of dependents before their head."""

    dependent: str
    relation: str
    head: str
    arcs: int
    left_in_target: float
    left_in_source: float | None


def findings(teacher: PosOrderTeacher, target: Sequence[Row], source: Sequence[Row]) -> list[Finding]:
    """The commonest kinds of arc in `target` whose side is up to the language, the most unlike `source` first."""
    in_source = {
        triple: sides.left_share for triple, sides in order_profile(source).items() if sides.arcs >= _LEAST_SOURCE_ARCS
    }
    found = [
        Finding(*triple, *sides, in_source.get(triple))
        for triple, sides in order_profile(target, rights=teacher.right_probabilities(target)).items()
        if triple.relation not in FIXED_SIDE
    ]
    commonest = sorted(found, key=lambda finding: -finding.arcs)[:_SHOWN]
    return sorted(commonest, key=lambda f: 0 if f.left_in_source is None else -abs(f.left_in_target - f.left_in_source))


def findings_table(found: Sequence[Finding]) -> str:
    """`found` as plain text."""
    lines = [f"{'relation':<10}{'dependent':<11}{'head':<7}{'arcs':>5}  {'in the target':<15}{'in the source':<15}"]
    for finding in found:
        target, source = _side(finding.left_in_target), _side(finding.left_in_source)
        verdict = "differs" if source != "-" and source.split()[0] != target.split()[0] else ""
        names = f"{finding.relation:<10}{finding.dependent:<11}{finding.head:<7}"
        lines.append(f"{names}{finding.arcs:>5}  {target:<15}{source:<15}{verdict}")
    return "\n".join(line.rstrip() for line in lines)


def _side(left: float | None) -> str:
    if left is None:
        return "-"
    return f"before {left:4.0%}" if left >= 0.5 else f"after  {1 - left:4.0%}"
