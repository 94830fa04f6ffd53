"""The figures that Li, Hu, Chen, Chen and Zhang report, for comparison. None of them is ours."""

from __future__ import annotations

import csv
from collections.abc import Collection
from importlib.resources import files
from statistics import fmean

from ...analysis.word_order import Triple

_TABLE_1 = {
    row["language"]: row
    for row in csv.DictReader(files(__package__).joinpath("paper.csv").read_text(encoding="utf-8").splitlines())
}

DISTANCES = {language: float(row["distance"]) for language, row in _TABLE_1.items()}
ABLATIONS = {"iwr-kd": "74.1/61.7", "pseudo-labels": "73.5/61.3", "silver-tags": "73.4/60.9", "frozen": "72.6/60.3"}
CORRELATIONS = {"transfer": "-0.880", "reduction": "+0.431"}
CASES = {
    ("fr", Triple("PRON", "obj", "VERB")): (0.1351, 0.9348, 0.9109),
    ("de", Triple("NOUN", "obl", "VERB")): (0.0996, 0.5055, 0.6031),
    ("et", Triple("NOUN", "nmod", "NOUN")): (0.0056, 0.4867, 0.8296),
    ("zh", Triple("NOUN", "nmod", "NOUN")): (0.0056, 0.5413, 0.9980),
}
"""Left shares in English, by the student, and in the target. The last case is from the text on Figure 5."""


def score(recipe: str, languages: Collection[str], metric: str) -> float | None:
    """The mean `uas` or `las` of Table 1 over `languages`, or None for what it does not have."""
    if not all(recipe in _TABLE_1.get(language, ()) for language in languages):
        return None
    return fmean(float(_TABLE_1[language][recipe].split("/")[metric == "las"]) for language in languages)
