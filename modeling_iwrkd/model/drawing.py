"""One tree as an SVG image."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from .labels import universal

DOUBTFUL_BELOW = 0.7
COLOURS = {"sure": "#334155", "doubtful": "#b45309", "wrong": "#dc2626", "gold": "#15803d"}

_WORD_SIZE, _LABEL_SIZE, _LEVEL, _MARGIN = 16, 11, 22, 12
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Arc(NamedTuple):
    dependent: int
    head: int
    label: str
    kind: str
    hint: str


def legible(text: str) -> str:
    """`text` with U+FFFD for what XML forbids: control characters, and the bytes of a file name that is not UTF-8."""
    return _NOT_XML.sub("\ufffd", text)


def escape(text: str) -> str:
    """`text` as XML or HTML character data."""
    return html.escape(legible(text))


def is_right_to_left(words: Sequence[str]) -> bool:
    """Whether most of the words that have a direction are written from right to left."""
    directions = [{unicodedata.bidirectional(character) for character in word} for word in words]
    return sum(bool(found & {"R", "AL"}) for found in directions) > sum("L" in found for found in directions)


def draw_svg(
    words: Sequence[str],
    upos: Sequence[str | None],
    heads: Sequence[int | None],
    relations: Sequence[str | None],
    *,
    confidences: Sequence[float | None] | None = None,
    gold: Sequence[tuple[int | None, str | None]] | None = None,
) -> str:
    """An SVG element. Where an arc differs from `gold` (head, relation), the gold arc hangs below the words."""
    above, below = [], []
    for place, (head, relation) in enumerate(zip(heads, relations, strict=True)):
        confidence = confidences[place] if confidences else None
        kind = "doubtful" if confidence is not None and confidence < DOUBTFUL_BELOW else "sure"
        gold_head, gold_relation = gold[place] if gold else (None, None)
        same_relation = gold_relation is None or universal(gold_relation) == universal(relation or "")
        if gold_head is not None and not (gold_head == head and same_relation):
            kind = "wrong"
            below.append(_Arc(place + 1, gold_head, gold_relation or "_", "gold", "gold"))
        if head is not None:
            hint = "" if confidence is None else f"confidence {confidence:.2f}"
            above.append(_Arc(place + 1, head, relation or "_", kind, hint))

    centres, width = _centres(words, upos, above + below)
    if is_right_to_left(words):
        centres = [width - centre for centre in centres]
    levels_above, levels_below = _levels(above), _levels(below)
    top = _MARGIN + _LEVEL * max(levels_above, default=0) + 4
    bottom = top + 44
    height = bottom + _LEVEL * max(levels_below, default=0) + _MARGIN

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="system-ui, sans-serif" text-anchor="middle" role="img">',
        f'<title>{escape(" ".join(words))}</title><rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    for centre, word, tag in zip(centres, words, upos, strict=True):
        parts.append(
            f'<text x="{centre}" y="{top + 19}" font-size="{_WORD_SIZE}" fill="#0f172a" '
            f'style="unicode-bidi:plaintext">{escape(word)}</text>'
            f'<text x="{centre}" y="{top + 37}" font-size="10" fill="#64748b">{escape(tag or "_")}</text>'
        )
    shapes = [_arc(arc, centres, top, -level) for arc, level in zip(above, levels_above, strict=True)]
    shapes += [_arc(arc, centres, bottom, level) for arc, level in zip(below, levels_below, strict=True)]
    return "\n".join([*parts, *(line for line, _ in shapes), *(label for _, label in shapes), "</svg>"])


def _width(text: str, size: int) -> int:
    """A generous guess: fonts cannot be measured here."""
    visible = [character for character in text if unicodedata.category(character) not in ("Mn", "Cf")]
    return round(size * sum(1.05 if unicodedata.east_asian_width(c) in "WF" else 0.64 for c in visible))


def _centres(words: Sequence[str], upos: Sequence[str | None], arcs: list[_Arc]) -> tuple[list[int], int]:
    """The x of each word, far enough apart for the label between neighbours, and the width of the image."""
    gaps = [0] * (len(words) + 1)
    for arc in arcs:
        if arc.head and abs(arc.head - arc.dependent) == 1:
            later = max(arc.head, arc.dependent)
            gaps[later] = max(gaps[later], _width(arc.label, _LABEL_SIZE) + 26)
    centres: list[int] = []
    edge = _MARGIN
    for number, (word, tag) in enumerate(zip(words, upos, strict=True), 1):
        half = max(_width(word, _WORD_SIZE), _width(tag or "", 12), 28) // 2 + 5
        centres.append(max(edge + half, centres[-1] + gaps[number] if centres else 0))
        edge = centres[-1] + half
    return centres, edge + _MARGIN


def _levels(arcs: list[_Arc]) -> list[int]:
    """How far out each arc runs: past every shorter arc that it overlaps. A root arc passes them all."""
    levels = [0] * len(arcs)
    over_gap: dict[int, int] = {}
    for index in sorted(range(len(arcs)), key=lambda index: abs(arcs[index].head - arcs[index].dependent)):
        if arcs[index].head:
            gaps = range(*sorted(arcs[index][:2]))
            levels[index] = 1 + max((over_gap.get(gap, 0) for gap in gaps), default=0)
            over_gap.update(dict.fromkeys(gaps, levels[index]))
    outermost = max(levels, default=0) + 1
    return [level or outermost for level in levels]


def _arc(arc: _Arc, centres: list[int], base: int, level: int) -> tuple[str, str]:
    """The line and the label of an arc. Labels are drawn after all lines, so that none is crossed out."""
    out = 1 if level > 0 else -1
    colour, end, y = COLOURS[arc.kind], centres[arc.dependent - 1], base + level * _LEVEL
    if arc.head:
        way = 1 if end > centres[arc.head - 1] else -1
        start, bend = centres[arc.head - 1] + 7 * way, y - 8 * out
        path = f"M{start} {base}V{bend}Q{start} {y} {start + 8 * way} {y}H{end - 8 * way}Q{end} {y} {end} {bend}"
    else:
        start, path = end, f"M{end} {y}"
    dashes = ' stroke-dasharray="4 3"' if arc.kind == "doubtful" else ""
    line = (
        f'<g class="{arc.kind}"><path d="{path}V{base + 5 * out}" fill="none" stroke="{colour}" stroke-width="1.3"'
        f'{dashes}/><path d="M{end} {base}l-3.5 {7 * out}h7z" fill="{colour}"/></g>'
    )
    middle, width = (start + end) // 2, _width(arc.label, _LABEL_SIZE) + 2
    label = (
        f'<g><title>{escape(arc.hint or arc.label)}</title><rect x="{middle - width // 2}" y="{y - 7}" '
        f'width="{width}" height="14" fill="#fff"/><text x="{middle}" y="{y + 4}" font-size="{_LABEL_SIZE}" '
        f'fill="{colour}">{escape(arc.label)}</text></g>'
    )
    return line, label
