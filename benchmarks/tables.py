"""Writes the docs' tables and the report from the files in `model_cards/results`: python benchmarks/tables.py"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import accuracy_tables
from correcting import correcting, draw_correcting
from languages import RESULTS
from peers.speed_report import draw_speed, raw_ratios, raw_speed, speed_profile

from modeling_iwrkd.experiments.report import sections, write_report

DOCS = RESULTS.parent.parent / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md")), *sorted(DOCS.parent.glob("research/*.md"))]

_ACCURACY = "headline glosses raw_text published accuracy small unseen curve confidence adaptation".split()
_ACCURACY += ["recipes", "reruns"]
TABLES: dict[str, Callable[[], str]] = {name: getattr(accuracy_tables, name) for name in _ACCURACY}
TABLES |= {"correcting": correcting, "raw_speed": raw_speed, "raw_ratios": raw_ratios, "speed_profile": speed_profile}


@cache
def reported() -> dict[str, str]:
    """The tables of `iwrkd report`, by name."""
    return {section.name: section.text for section in sections(RESULTS)}


def filled(page: Path) -> str:
    """The page, with each table between its two marks made anew."""

    def made(found: re.Match[str]) -> str:
        text = TABLES[found[1]]() if found[1] in TABLES else reported()[found[1]]
        return f"<!-- table {found[1]} -->\n\n{text}\n<!-- end -->"

    return re.sub(r"(?s)<!-- table ([\w-]+) -->\n.*?<!-- end -->", made, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page), encoding="utf-8")
    draw_correcting(DOCS / "correcting.png")
    draw_speed(DOCS / "speed.png")
    write_report(RESULTS, RESULTS / "report", force=True)
