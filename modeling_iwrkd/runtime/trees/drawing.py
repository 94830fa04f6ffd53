"""One tree as an SVG image."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..base.labels import universal

DOUBTFUL_BELOW = 0.7
COLOURS = {"sure": "#334155", "doubtful": "#b45309", "wrong": "#dc2626", "gold": "#15803d"}
GLOSS_COLOUR = "#1d4ed8"

_LABEL_SIZE, _TOKEN_SIZE, _LEVEL, _MARGIN = 11, 15, 22, 12
_STYLES = {
    "word": (16, 'fill="#0f172a"'),
    "morphemes": (13, 'fill="#334155"'),
    "gloss": (13, f'fill="{GLOSS_COLOUR}"'),
    "lemma": (13, 'fill="#475569" font-style="italic"'),
    "tag": (11, 'fill="#475569"'),
    "feature": (10, 'fill="#64748b"'),
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Arc(NamedTuple):
    dependent: int
    head: int
    label: str
    kind: str
    hint: str


class _Row(NamedTuple):
    """A line of text, with a cell under each word."""

    kind: str
    cells: Sequence[str | None]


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
    lemmas: Sequence[str | None] | None = None,
    features: Sequence[str | None] | None = None,
    multiword_tokens: Sequence[tuple[int, int, str]] = (),
    morphemes: Sequence[str | None] | None = None,
    glosses: Sequence[str | None] | None = None,
) -> str:
    """An SVG element. Where an arc differs from `gold` (head, relation), the gold arc hangs below the words.

    Under the words come their multiword tokens, morphemes, glosses, lemmas, tags and features, if any word has them.
    """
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

    rows = [_Row("word", words), *_filled_rows(morphemes=morphemes, gloss=glosses, lemma=lemmas)]
    rows.append(_Row("tag", [tag or "_" for tag in upos]))
    listed = [cell.split("|") if cell and cell != "_" else [] for cell in features or ()]
    rows += (_Row("feature", cells) for cells in zip_longest(*listed))
    halves = _half_widths(rows, multiword_tokens)
    centres, width = _centres(halves, above + below)
    if is_right_to_left(words):
        centres = [width - centre for centre in centres]
    levels_above, levels_below = _levels(above), _levels(below)
    top = _MARGIN + _LEVEL * max(levels_above, default=0) + 4
    texts, y = [], top
    for row in rows:
        size, style = _STYLES[row.kind]
        y += size + (3 if row.kind in ("word", "feature") else 6)
        cells = ((x, cell) for x, cell in zip(centres, row.cells, strict=True) if cell)
        texts.append(f'<g aria-label="{row.kind}" {style}>{"".join(svg_text(c, x, y, size) for x, c in cells)}</g>')
        if row.kind == "word" and multiword_tokens:
            texts += (_token(token, centres, halves, y) for token in multiword_tokens)
            y += _TOKEN_SIZE + 13
    bottom = y + 8
    height = bottom + _LEVEL * max(levels_below, default=0) + _MARGIN

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="system-ui, sans-serif" text-anchor="middle" direction="ltr" role="img">',
        f'<title>{escape(" ".join(words))}</title><rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    shapes = [_arc(arc, centres, top, -level) for arc, level in zip(above, levels_above, strict=True)]
    shapes += [_arc(arc, centres, bottom, level) for arc, level in zip(below, levels_below, strict=True)]
    return "\n".join([*parts, *texts, *(line for line, _ in shapes), *(label for _, label in shapes), "</svg>"])


def svg_text(text: str, x: int, y: int, size: int) -> str:
    """A line of the user's text, which runs in its own direction."""
    return f'<text x="{x}" y="{y}" font-size="{size}" style="unicode-bidi:plaintext">{escape(text)}</text>'


def text_width(text: str, size: int) -> int:
    """A generous guess: fonts cannot be measured here."""
    visible = [character for character in text if unicodedata.category(character) not in ("Mn", "Cf")]
    return round(
        size * sum(1.05 if unicodedata.east_asian_width(c) in "WF" else 0.64 if c.islower() else 0.72 for c in visible)
    )


def _filled_rows(**kinds: Sequence[str | None] | None) -> list[_Row]:
    rows = (_Row(kind, [None if cell == "_" else cell for cell in cells or ()]) for kind, cells in kinds.items())
    return [row for row in rows if any(row.cells)]


def _half_widths(rows: list[_Row], tokens: Sequence[tuple[int, int, str]]) -> list[int]:
    """Half of the room that each word needs for its widest cell, and for its share of a multiword token."""
    widths = [[text_width(cell or "", _STYLES[row.kind][0]) for cell in row.cells] for row in rows]
    widest = [max(28, *column) for column in zip(*widths, strict=True)]
    for first, last, form in tokens:
        share = text_width(form, _TOKEN_SIZE) // (last - first + 1)
        widest[first - 1 : last] = [max(width, share) for width in widest[first - 1 : last]]
    return [width // 2 + 5 for width in widest]


def _token(token: tuple[int, int, str], centres: list[int], halves: list[int], y: int) -> str:
    """A bracket under the words of a multiword token, and its form."""
    edges = [centres[word - 1] + side * (halves[word - 1] - 6) for word in token[:2] for side in (-1, 1)]
    left, right = min(edges), max(edges)
    bracket = f'<path d="M{left} {y + 5}v4H{right}v-4" fill="none" stroke="#94a3b8"/>'
    form = svg_text(token[2], (left + right) // 2, y + _TOKEN_SIZE + 10, _TOKEN_SIZE)
    return f'<g aria-label="multiword token" fill="#0f172a">{bracket}{form}</g>'


def _centres(halves: list[int], arcs: list[_Arc]) -> tuple[list[int], int]:
    """The x of each word, far enough apart for the label between neighbours, and the width of the image."""
    gaps = [0] * (len(halves) + 1)
    for arc in arcs:
        if arc.head and abs(arc.head - arc.dependent) == 1:
            later = max(arc.head, arc.dependent)
            gaps[later] = max(gaps[later], text_width(arc.label, _LABEL_SIZE) + 26)
    centres: list[int] = []
    edge = _MARGIN
    for number, half in enumerate(halves, 1):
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
    middle, width = (start + end) // 2, text_width(arc.label, _LABEL_SIZE) + 2
    label = (
        f'<g><title>{escape(arc.hint or arc.label)}</title><rect x="{middle - width // 2}" y="{y - 7}" '
        f'width="{width}" height="14" fill="#fff"/><text x="{middle}" y="{y + 4}" font-size="{_LABEL_SIZE}" '
        f'fill="{colour}">{escape(arc.label)}</text></g>'
    )
    return line, label
