"""`iwrkd report`: the papers' tables and figures, from result files alone."""

from __future__ import annotations

from pathlib import Path

from ..analysis.plots import save_figure
from ..formats.outputs import check_replaceable, opened_output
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


def write_report(folder: Path, output: Path, *, force: bool = False) -> str:
    """Writes `report.md` and its figures to `output`, and gives the text."""
    found, parts = sections(folder), []
    for name in ("report.md", *(f"{section.name}.png" for section in found if section.draw)):
        check_replaceable(output / name, force=force)
    for section in found:
        parts.append(f"## {section.title}\n\n{section.text}")
        if section.draw is not None:
            save_figure(section.draw(), output / f"{section.name}.png", force=force)
            parts.append(f"![{section.title}]({section.name}.png)\n")
    text = "\n".join(["# Report\n", *parts])
    with opened_output(output / "report.md", force=force) as file:
        file.write(text.encode())
    return text
