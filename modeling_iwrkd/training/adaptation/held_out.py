"""Scores on corrected trees that the parser has not learned from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ...runtime.base.labels import universal
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ...runtime.parsing.documents import WholeText
from ..prediction import parse_rows, untagged
from ..sampling import Row


@dataclass(frozen=True)
class HeldOut:
    """`upos`, `uas` and `las` in percent, from gold words and the model's own tags, `before` and `after` adapting."""

    sentences: int
    words: int
    before: dict[str, float]
    after: dict[str, float]

    def __str__(self) -> str:
        lines = [f"On {self.sentences} held-out trees ({self.words} words), with the model's own tags:"]
        lines += [
            f"  {key.upper():<5}{self.before[key]:5.1f} before, {self.after[key]:5.1f} after" for key in self.after
        ]
        return "\n".join([*lines, "The saved model then learned from these trees too."])


def held_out_scores(parser: Parser, rows: Sequence[Row], text: WholeText | None = None) -> dict[str, float]:
    """Over the cells that `rows` have filled in. A parser without a tagger gets their tags. `text` gives hints."""
    right: dict[str, list[bool]] = {"upos": [], "uas": [], "las": []}
    trees = parse_rows(parser, untagged(rows) if "tags" in parser.config.heads else rows, document=text)
    for row, tree in zip(rows, trees, strict=True):
        right["upos"] += [tag == own for tag, own in zip(row["upos"], tree.upos, strict=True) if tag]
        for head, name, own_head, own_name in zip(
            row["heads"], row["relations"], tree.heads, tree.relations, strict=True
        ):
            if head is not None:
                right["uas"].append(head == own_head)
                right["las"].append(head == own_head and universal(name or own_name) == universal(own_name))
    return {key: round(100 * fmean(marks or [False]), 2) for key, marks in right.items()}
