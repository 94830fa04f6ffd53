"""The pieces of a report."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..analysis.plots import Figure


class Section(NamedTuple):
    """A table with its heading. `draw` makes the figure that goes with it, which is stored as `name`.png."""

    name: str
    title: str
    text: str
    draw: Callable[[], Figure] | None = None


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Markdown. A float gets one decimal, and None an empty cell."""
    cells = [[f"{c:.1f}" if isinstance(c, float) else "" if c is None else str(c) for c in row] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, ["---"] * len(header), *cells))


def with_spread(values: Sequence[float], style: str = ".1f") -> str:
    """The mean, and the standard deviation if there are several."""
    spread = f" ± {statistics.stdev(values):{style.lstrip('+')}}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):{style}}{spread}"


def correlation(kind: str, first: Sequence[float], second: Sequence[float]) -> tuple[str, str]:
    """`pearson` or `spearman`, and its two-sided p-value. Both are empty for fewer than four points, or a constant."""
    from scipy import stats

    if len(first) < 4 or len(set(first)) < 2 or len(set(second)) < 2:
        return "", ""
    found = getattr(stats, f"{kind}r")(first, second)
    return f"{found.statistic:+.3f}", p_value(found.pvalue)


def p_value(value: float) -> str:
    return "" if math.isnan(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"
