"""The tables of `docs/performance.md`, from what `speed.py --json` prints and from the result files."""

from __future__ import annotations

import json
from statistics import mean
from typing import Any

from languages import RESULTS, read_results

from modeling_iwrkd.experiments.markdown import table

NAMES = {"iwrkd": "iwrkd", "iwrkd-torch": "iwrkd, `--backend torch`", "supar": "SuPar", "stanza": "Stanza"}


def speed_table(results: dict[str, Any]) -> str:
    def speed(run: dict[str, float]) -> str:
        return f"{run['words_a_second']:,.0f} ({run['words_a_second_once_started']:,.0f})"

    rows: list[list[object]] = []
    for system, found in results["systems"].items():
        ewt = found["ewt"]
        times = f"{found['one_sentence_seconds']:.1f}", f"{ewt['first_tree_seconds']:.1f}"
        rows.append(
            [NAMES[system], speed(ewt), speed(found["mix"]), *times, f"{ewt['peak_megabytes']:,.0f}", ewt["uas"]]
        )
    for kind, limit in results["limit"].items():
        name = f"the limit in {kind}, at {limit['giga_operations']:.0f} billion operations a second"
        rows.append([name, f"{limit['ewt']:,.0f}", f"{limit['mix']:,.0f}", *[None] * 4])
    header = ["", "EWT, words/s", "mix, words/s", "one sentence, s", "first tree, s", "peak MB", "UAS on EWT"]
    return table(header, rows)


def ratios_table(results: dict[str, Any]) -> str:
    ratios = results["ratios"]

    def both(key: str, style: str = ".2f") -> list[str]:
        return [f"{ratios[f'{t}_{key}']:{style}} ({ratios[f'{t}_{key}_once_started']:{style}})" for t in ("ewt", "mix")]

    rows: list[list[object]] = [
        ["Speed, over the faster peer's", *both("to_faster_peer")],
        ["Speed, over that of `--backend torch`", *both("to_torch")],
        ["Share of the int8 limit", *both("share_of_limit", ".0%")],
        ["Time for ten times the input", f"{ratios['tenfold_time']:.2f}", None],
        ["Memory for ten times the input", f"{ratios['tenfold_memory']:.2f}", None],
        ["Time for one sentence, over `--backend torch`", f"{ratios['one_sentence_to_torch']:.2f}", None],
    ]
    return table(["", "EWT", "mix"], rows)


def speed() -> str:
    return speed_table(json.loads((RESULTS / "speed.json").read_text(encoding="utf-8")))


def ratios() -> str:
    return ratios_table(json.loads((RESULTS / "speed.json").read_text(encoding="utf-8")))


def profile() -> str:
    return table(["", "% of the time"], ([row["part"], float(row["percent"])] for row in read_results("profile.csv")))


def quantisation() -> str:
    rows = read_results("quantisation.csv")
    changes = {row["language"]: float(row["int8_las"]) - float(row["fp32_las"]) for row in rows}
    worst, best = min(changes, key=changes.__getitem__), max(changes, key=changes.__getitem__)
    words, changed, alone = (sum(int(row[key]) for row in rows) for key in ("words", "changed_alone", "parsed_alone"))
    scores = (f"{mean(float(row[key]) for row in rows):.2f}" for key in ("fp32_las", "int8_las"))
    spread = f"{changes[worst]:+.2f} ({worst}) to {changes[best]:+.2f} ({best})"
    header = ["languages", "words", "LAS, float32", "LAS, int8", "change by language", "trees changed alone"]
    return table(header, [[len(rows), f"{words:,}", *scores, spread, f"{changed} of {alone}"]])
