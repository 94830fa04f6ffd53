"""Many drawn trees as one self-contained HTML page or SVG image."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

from ..formats.conllu.glosses import translations
from ..formats.conllu.sentence import TAG, Sentence
from ..runtime.trees.drawing import (
    COLOURS,
    DOUBTFUL_BELOW,
    GLOSS_COLOUR,
    draw_svg,
    escape,
    is_right_to_left,
    svg_text,
    text_width,
)

_STYLE = (
    "body{font-family:system-ui,sans-serif;margin:1.5rem;color:#0f172a;background:#fff}h1{font-size:1.2rem}"
    "section{border-top:1px solid #e2e8f0;padding:.6rem 0}section p{margin:.2rem 0}small{color:#64748b}"
    ".tree{overflow-x:auto}.key span{margin-right:1.5rem}.said{font-size:1.1rem}"
    f".translation{{color:{GLOSS_COLOUR}}}"
)
_CAPTION_SIZE, _CAPTION_LINE = 14, 22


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
        about = [
            sentence.comment("sent_id") or str(number),
            sentence.comment("speaker_id"),
            f"line {sentence.lines[0]}",
        ]
        heading = " · ".join(f"<bdi>{escape(part)}</bdi>" for part in about if part)
        translated = "".join(
            f'<p class="translation"><bdi>{escape(text)}</bdi> <small>{escape(label)}</small></p>'
            for label, text in translations(sentence)
        )
        direction = "rtl" if is_right_to_left(sentence.words) else "ltr"
        parts.append(
            f'<section dir="{direction}"><small>{heading}</small>'
            f'<p class="said">{escape(_text(sentence))}</p>{translated}<div class="tree">{image}</div></section>'
        )
    return "\n".join([*parts, "</body></html>\n"])


def svg_sheet(sentences: Sequence[Sentence], *, gold: Sequence[Sentence] | None = None) -> str:
    """The trees below each other, each with its translations under it."""
    parts, width, height = [], 0, 0
    for sentence, image in zip(sentences, _images(sentences, gold), strict=True):
        parts.append(f'<g transform="translate(0 {height})">{image}</g>')
        wide, high = map(int, re.findall(r'viewBox="0 0 (\d+) (\d+)"', image)[0])
        width, height = max(width, wide), height + high
        for _, text in translations(sentence):
            room = max(wide, text_width(text, _CAPTION_SIZE))
            caption = svg_text(text, room // 2, height + _CAPTION_SIZE // 2, _CAPTION_SIZE)
            parts.append(
                f'<g font-family="system-ui, sans-serif" text-anchor="middle" fill="{GLOSS_COLOUR}">{caption}</g>'
            )
            width, height = max(width, room), height + _CAPTION_LINE
    size = f'width="{width}" height="{height}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}"><rect {size} fill="#fff"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def _text(sentence: Sentence) -> str:
    return sentence.comment("text") or " ".join(sentence.words)


def _misc(sentence: Sentence, *keys: str) -> list[str | None]:
    """For each word, the first of these entries that it has."""
    values = (next(filter(None, entries), None) for entries in zip(*map(sentence.misc, keys), strict=True))
    return [value and value.replace(r"\p", "|") for value in values]


def _images(sentences: Sequence[Sentence], gold: Sequence[Sentence] | None) -> Iterator[str]:
    for sentence, wanted in zip(sentences, gold or repeat(None), strict=False):
        tags = [row[TAG] for row in sentence.word_rows]
        arcs = None if wanted is None else list(zip(_drawable_heads(wanted), wanted.relations(), strict=True))
        yield draw_svg(
            sentence.words,
            tags,
            _drawable_heads(sentence),
            sentence.relations(),
            confidences=sentence.confidences(),
            gold=arcs,
            lemmas=sentence.lemmas(),
            features=sentence.features(),
            multiword_tokens=sentence.multiword_tokens(),
            morphemes=_misc(sentence, "MSeg"),
            glosses=_misc(sentence, "Gloss", "MGloss"),
        )


def _drawable_heads(sentence: Sentence) -> list[int | None]:
    """Cycles and missing heads are drawn as they are, since a picture helps to mend them."""
    heads = sentence.heads()
    for word, head in enumerate(heads, 1):
        if head is not None and (head == word or not 0 <= head <= len(heads)):
            raise sentence.error(word, f"head {head} is not another word of the sentence; correct it, or write _")
    return heads
