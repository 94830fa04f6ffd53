"""What all plots share, and the plot of word-order profiles. Nothing here needs a screen."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping
from pathlib import Path

from ..formats.outputs import opened_output
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.trees.drawing import legible
from .word_order import Sides, Triple, common_triples

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError as error:
    raise IWRKDError(
        'plots need matplotlib: pip install matplotlib, or install iwrkd with the extra "analysis"'
    ) from error

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#777777")
"""Okabe and Ito's, which colour-blind readers can tell apart."""


def new_figure(width: float, height: float, *, rows: int = 1, columns: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure of so many inches, and its axes."""
    figure = Figure((width, height), dpi=110, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for one in axes:
        one.spines[["top", "right"]].set_visible(False)
        one.set_prop_cycle(color=COLOURS)
        one.set_axisbelow(True)
    return figure, axes


def plain_label(name: str) -> str:
    """A user's name for something, such that it is drawn as it is: no formula, and not hidden by a leading `_`."""
    return " " * name.startswith("_") + legible(name).replace("$", r"\$")


def picture_format(path: str | os.PathLike[str]) -> str:
    kind = Path(path).suffix.lower()[1:]
    if kind not in ("png", "svg", "pdf"):
        raise InputError(str(path), None, "name a plot that ends in .png, .svg or .pdf")
    return kind


def save_figure(figure: Figure, path: str | os.PathLike[str], *, force: bool = False) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, format=picture_format(path))
    with opened_output(path, force=force) as file:
        file.write(drawn.getvalue())


def profile_plot(profiles: Mapping[str, Mapping[Triple, Sides]]) -> Figure:
    """A line for each common triple, with a mark for each profile that has it."""
    triples = [triple for triple in common_triples() if any(triple in profile for profile in profiles.values())]
    figure, (axes,) = new_figure(7, 1.4 + 0.19 * len(triples))
    for place, triple in enumerate(triples):
        shares = [100 * profile[triple].left_share for profile in profiles.values() if triple in profile]
        axes.plot([min(shares), max(shares)], [place, place], color="#999999", linewidth=1, zorder=1)
    for (name, profile), marker, colour in zip(profiles.items(), "oDs", COLOURS, strict=False):
        places = [place for place, triple in enumerate(triples) if triple in profile]
        shares = [100 * profile[triples[place]].left_share for place in places]
        axes.scatter(shares, places, s=26, marker=marker, color=colour, alpha=0.8, label=plain_label(name))
    axes.set_yticks(range(len(triples)), [f"{t.dependent} {t.relation} of {t.head}" for t in triples], fontsize=8)
    axes.set(xlim=(-3, 103), ylim=(len(triples), -1), xlabel="% of dependents that come before their head")
    axes.grid(color="#eeeeee")
    figure.legend(loc="outside upper center", ncols=len(profiles), frameon=False)
    return figure
