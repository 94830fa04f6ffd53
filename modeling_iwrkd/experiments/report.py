"""`iwrkd report`: the papers' tables and figures, from result files alone."""

from __future__ import annotations

from pathlib import Path

from ..analysis.plots import save_figure
from ..formats.outputs import whole_file
from ..runtime.base.errors import InputError
from .cross_lingual import report as cross_lingual
from .markdown import Section
from .positional import report as positional


def sections(folder: Path) -> list[Section]:
    """All that the results in `folder` allow. A grid that is half done gives tables of the cells that it has."""
    if not folder.is_dir():
        raise InputError(str(folder), None, "no such folder; name the --output of iwrkd experiment")
    found = [*cross_lingual.sections(folder), *positional.sections(folder)]
    if not found:
        raise InputError(str(folder), None, "holds no results; name the --output of iwrkd experiment")
    return found


def write_report(folder: Path, output: Path) -> str:
    """Writes `report.md` and its figures to `output`, and gives the text."""
    parts = []
    for section in sections(folder):
        parts.append(f"## {section.title}\n\n{section.text}")
        if section.draw is not None:
            save_figure(section.draw(), output / f"{section.name}.png")
            parts.append(f"![{section.title}]({section.name}.png)\n")
    text = "\n".join(["# Report\n", *parts])
    with whole_file(output / "report.md") as file:
        file.write(text.encode())
    return text
