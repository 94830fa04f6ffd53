"""The tables and the plot of `raw-speed.csv`."""

from __future__ import annotations

from pathlib import Path

from accuracy_tables import by_treebank
from languages import SUFFIXES, read_results
from profile_parse import RUNTIME

from modeling_iwrkd.analysis.plots import COLOURS, new_figure, save_figure
from modeling_iwrkd.experiments.markdown import table

NAMES = {
    "iwrkd-small": "iwrkd-small", "iwrkd-multi": "iwrkd-multi",
    "udpipe": "UDPipe 1", "spacy": "spaCy en_core_web_sm",
}  # fmt: skip
_PUBLISHED = {"udpipe": "UDPipe 1"}


def figure_of(system: str, cores: int, text: str, column: str = "seconds") -> float:
    rows = read_results("raw-speed.csv")
    return next(float(r[column]) for r in rows if (r["system"], r["cores"], r["text"]) == (system, str(cores), text))


def speed(system: str, cores: int, text: str, *, started: bool = False) -> float:
    """Words a second. Once `started`, the time of a process that parses one sentence is left out."""
    seconds = figure_of(system, cores, text) - started * figure_of(system, cores, "one")
    return figure_of(system, cores, text, "words") / seconds


def systems() -> list[str]:
    return [name for name in NAMES if any(row["system"] == name for row in read_results("raw-speed.csv"))]


def english_las(system: str) -> float | None:
    if system in SUFFIXES:
        return float(by_treebank(f"raw-text{SUFFIXES[system]}")["en_ewt"]["las"])
    rows = (r for r in read_results("published.csv") if r["treebank"] == "en_ewt")
    return next((float(row["las"]) for row in rows if row["system"] == _PUBLISHED.get(system)), None)


_COLUMNS = {f"{title}, {cores} core{'s' * (cores > 1)}": (cores, text) for cores in (1, 2)
            for text, title in (("ewt", "EWT"), ("mix", "mix"))}  # fmt: skip


def raw_speed() -> str:
    def line(system: str) -> list[object]:
        speeds = (f"{speed(system, *run):,.0f}" for run in _COLUMNS.values())
        las, peak = english_las(system), figure_of(system, 2, "ewt", "peak_megabytes")
        shown = f"{las:.1f}, as published" if system in _PUBLISHED else las
        return [NAMES[system], *speeds, figure_of(system, 2, "one"), f"{peak:,.0f}", shown]

    return table(["words a second", *_COLUMNS, "one sentence, s", "peak MB", "LAS on EWT"], map(line, systems()))


def shares(system: str, text: str) -> dict[str, float]:
    """Each part's share of the processor's time."""
    rows = [row for row in read_results("speed-profile.csv") if (row["system"], row["text"]) == (system, text)]
    return {row["part"]: float(row["seconds"]) / sum(float(row["seconds"]) for row in rows) for row in rows}


def speed_profile() -> str:
    runs = {"`iwrkd-small`, EWT": ("iwrkd-small", "ewt"), "the mix": ("iwrkd-small", "mix")}
    columns = [shares(*run) for run in (*runs.values(), ("iwrkd-multi", "ewt"))]
    parts = sorted(columns[0], key=columns[0].__getitem__, reverse=True)
    lines = ([part, *(f"{100 * column[part]:.0f}" for column in columns)] for part in parts)
    return table(["% of the time", *runs, "`iwrkd-multi`, EWT"], lines)


def raw_ratios() -> str:
    def over_udpipe(system: str, text: str) -> float:
        return speed(system, 1, text) / speed("udpipe", 1, text)

    def tenfold(column: str) -> float:
        return figure_of("iwrkd-small", 2, "tenfold", column) / figure_of("iwrkd-small", 2, "ewt", column)

    one, two = (speed("iwrkd-small", cores, "ewt", started=True) for cores in (1, 2))
    ratios = {
        "`iwrkd-multi` over UDPipe 1, EWT, one core": over_udpipe("iwrkd-multi", "ewt"),
        "`iwrkd-small`, the same": over_udpipe("iwrkd-small", "ewt"),
        "… on the mix": over_udpipe("iwrkd-small", "mix"),
        "Its two cores over twice one, without start-up": two / (2 * one),
        "Its share of the time outside ONNX Runtime, EWT": sum(
            share for part, share in shares("iwrkd-small", "ewt").items() if not part.startswith(RUNTIME)
        ),
        "Its time for ten times EWT": tenfold("seconds"),
        "Its memory for that": tenfold("peak_megabytes"),
    }
    return table(["", "ratio"], ([title, f"{ratio:.2f}"] for title, ratio in ratios.items()))


def draw_speed(path: Path) -> None:
    figure, (axes,) = new_figure(6, 3.6)
    for system in systems():
        across, las = speed(system, 1, "ewt", started=True), english_las(system)
        if las is not None:
            axes.plot(across, las, "o", color=COLOURS[system in _PUBLISHED])
            label = NAMES[system] + "\n(LAS as published)" * (system in _PUBLISHED)
            axes.annotate(label, (across, las), (0, -7), textcoords="offset points", ha="center", va="top", fontsize=9)
        elif system == "spacy":
            axes.axvline(across, color=COLOURS[-1], linestyle=":")
            style = {"rotation": 90, "ha": "right", "va": "top", "fontsize": 9}
            axes.text(across, 0.98, "spaCy, whose trees are not UD", style, transform=axes.get_xaxis_transform())
    axes.set(xscale="log", xlabel="words a second on one core, without start-up", ylabel="LAS on English-EWT, raw text")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.2, 0.2)
    axes.grid(alpha=0.3)
    save_figure(figure, path, force=True)
