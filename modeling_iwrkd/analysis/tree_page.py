"""Many drawn trees as one self-contained HTML page or SVG image."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

from ..conllu.sentence import TAG, Sentence
from ..model.drawing import COLOURS, DOUBTFUL_BELOW, draw_svg, escape, is_right_to_left

_STYLE = (
    "body{font-family:system-ui,sans-serif;margin:1.5rem;color:#0f172a;background:#fff}h1{font-size:1.2rem}"
    "section{border-top:1px solid #e2e8f0;padding:.6rem 0}section p{margin:.2rem 0}small{color:#64748b}"
    ".tree{overflow-x:auto}.key span{margin-right:1.5rem}"
)


def html_page(sentences: Sequence[Sentence], *, title: str, gold: Sequence[Sentence] | None = None) -> str:
    """A page with no script and no link to anything else. A long tree scrolls, starting at its first word."""
    key = {}
    if any(confidence is not None for sentence in sentences for confidence in sentence.confidences()):
        key["doubtful"] = f"- - - doubtful: confidence under {DOUBTFUL_BELOW}"
    if gold is not None:
        key |= {"wrong": "——— differs from gold", "gold": "——— the gold arc, below the words"}
    legend = "".join(f'<span style="color:{COLOURS[kind]}">{text}</span>' for kind, text in key.items())
    parts = [
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>",
        f'<body><h1>{escape(title)}</h1><p class="key">{legend}</p>',
    ]
    for number, (sentence, image) in enumerate(zip(sentences, _images(sentences, gold), strict=True), 1):
        name = escape(sentence.comment("sent_id") or str(number))
        text = escape(sentence.comment("text") or " ".join(sentence.words))
        direction = "rtl" if is_right_to_left(sentence.words) else "ltr"
        parts.append(
            f'<section dir="{direction}"><small><bdi>{name}</bdi> · <bdi>line {sentence.lines[0]}</bdi></small>'
            f'<p>{text}</p><div class="tree">{image}</div></section>'
        )
    return "\n".join([*parts, "</body></html>\n"])


def svg_sheet(sentences: Sequence[Sentence], *, gold: Sequence[Sentence] | None = None) -> str:
    """The trees below each other."""
    parts, width, height = [], 0, 0
    for image in _images(sentences, gold):
        parts.append(f'<g transform="translate(0 {height})">{image}</g>')
        wide, high = map(int, re.findall(r'viewBox="0 0 (\d+) (\d+)"', image)[0])
        width, height = max(width, wide), height + high
    size = f'width="{width}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}"><rect {size} fill="#fff"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def _images(sentences: Sequence[Sentence], gold: Sequence[Sentence] | None) -> Iterator[str]:
    for sentence, wanted in zip(sentences, gold or repeat(None), strict=False):
        tags = [row[TAG] for row in sentence.word_rows]
        arcs = None if wanted is None else list(zip(_drawable_heads(wanted), wanted.relations(), strict=True))
        heads, confidences = _drawable_heads(sentence), sentence.confidences()
        yield draw_svg(sentence.words, tags, heads, sentence.relations(), confidences=confidences, gold=arcs)


def _drawable_heads(sentence: Sentence) -> list[int | None]:
    """Cycles and missing heads are drawn as they are, since a picture helps to mend them."""
    heads = sentence.heads()
    for word, head in enumerate(heads, 1):
        if head is not None and (head == word or not 0 <= head <= len(heads)):
            raise sentence.error(word, f"head {head} is not another word of the sentence; correct it, or write _")
    return heads
