"""The tables of `docs/performance.md`, from what `speed.py --json` prints."""

from __future__ import annotations

from typing import Any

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


def targets_table(results: dict[str, Any]) -> str:
    ratios = results["ratios"]

    def both(key: str, style: str = ".2f") -> list[str]:
        return [f"{ratios[f'{t}_{key}']:{style}} ({ratios[f'{t}_{key}_once_started']:{style}})" for t in ("ewt", "mix")]

    rows: list[list[object]] = [
        ["Speed, over the faster peer's", *both("to_faster_peer"), "at least 3"],
        ["Speed, over that of `--backend torch`", *both("to_torch"), "at least 2.5"],
        ["Share of the int8 limit", *both("share_of_limit", ".0%"), None],
        ["Time for ten times the input", f"{ratios['tenfold_time']:.2f}", None, "at most 11"],
        ["Memory for ten times the input", f"{ratios['tenfold_memory']:.2f}", None, "at most 1.15"],
        ["Time for one sentence, over `--backend torch`", f"{ratios['one_sentence_to_torch']:.2f}", None, "under 0.5"],
    ]
    return table(["", "EWT", "mix", "goal"], rows)
