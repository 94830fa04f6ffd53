"""Scores the rules and the bundled segmenter on running text, by the official scorer: python benchmarks/segmentation.py

The text is a test file's own sentences, joined by a space or in Chinese and Japanese by nothing, with a blank line
where a paragraph or a document starts. IWRKD_DATA names the data folder. The scorer is `udeval`, from udtools.
"""

from __future__ import annotations

import csv
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.conllu.sentence import FORM, ID, Sentence
from modeling_iwrkd.formats.lines import Source
from modeling_iwrkd.formats.text_reader import text_sentences
from modeling_iwrkd.runtime.segmentation.recognition import UNKNOWN
from modeling_iwrkd.runtime.segmentation.rules import RuleSegmenter
from modeling_iwrkd.runtime.segmentation.trained import SEGMENTER_FILE, TrainedSegmenter

ROOT = Path(__file__).parents[1]
BUNDLED = ROOT / "modeling_iwrkd" / "checkpoints" / "shared" / SEGMENTER_FILE
RESULTS = ROOT / "model_cards" / "results" / "segmentation.csv"
TWELVE = "en fr de es pt ru fi cs id ko zh ja".split()
OTHERS = (("he", "UD_Hebrew-IAHLTwiki"), ("he", "UD_Hebrew-IAHLTknesset"), ("th", "UD_Thai-TUD"))
SCORES = ("sentences", "tokens", "words")


def scored_files(ud: Path) -> Iterator[tuple[str, str, Path]]:
    """Each file's group, language and path."""

    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((ud / name).read_text(encoding="utf-8").splitlines(), delimiter="\t"))

    files = {row["language"]: ud / row["test file"] for row in rows("LANGUAGES.tsv")}
    yield from (("twelve", code, files[code]) for code in TWELVE)
    yield from (("other", code, next((ud / name).glob("*-test.conllu.gz"))) for code, name in OTHERS)
    yield from (("treeless", code, files[code]) for code in ("ar", "bg", "ca", "et", "hi"))
    yield "treeless", "eu", next((ud / "UD_Basque-BDT").glob("*-test.conllu.gz"))
    yield from (("unseen", row["language_code"], ud / row["test file"]) for row in rows("UNSEEN.tsv"))


def running_text(sentences: Sequence[Sentence], language: str) -> str:
    space = "" if language in ("zh", "ja") else " "
    return "".join(
        ("\n\n" if any(line.startswith(("# newpar", "# newdoc")) for line in sentence.comments) else space)
        + (sentence.comment("text") or "")
        for sentence in sentences
    )


def flat(sentences: Sequence[Sentence]) -> str:
    """The tokens and words alone, each word hanging from the first, because the scorer wants trees."""

    def hung(row: list[str]) -> list[str]:
        arc = ["_", "_"] if "-" in row[ID] else ["0", "root"] if row[ID] == "1" else ["1", "dep"]
        return [row[ID], row[FORM], *"____", *arc, "_", "_"]

    bare = (replace(one, comments=[], rows=[hung(row) for row in one.rows if "." not in row[ID]]) for one in sentences)
    return "".join(sentence.to_conllu() for sentence in bare)


def official_scores(gold: Path, system: Path) -> dict[str, float]:
    command = [str(part) for part in (Path(sys.executable).with_name("udeval"), "--verbose", gold, system)]
    table = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = [line.split("|") for line in table.splitlines()[2:]]
    found = {cells[0].strip().lower(): float(cells[3]) for cells in rows}
    return {name: found[name] for name in SCORES}


def results(ud: Path, folder: Path) -> Iterator[dict[str, object]]:
    """`own_language` and `another_language` are the percentages of sentences that were recognised as such."""
    trained = TrainedSegmenter.load(BUNDLED)
    for group, code, path in scored_files(ud):
        gold = read_conllu(path)
        (folder / "gold.conllu").write_text(flat(gold), encoding="utf-8")
        lines = list(enumerate(running_text(gold, code).split("\n"), 1))
        scored: dict[str, dict[str, float]] = {}  # segmenters often agree, and the scorer is slow
        for name, language in (("rules", code), ("trained", code), ("trained", None)):
            segmenter = trained if name == "trained" else RuleSegmenter()
            found = list(text_sentences(lines, Source(path.name), count(1), language=language, segmenter=segmenter))
            if (output := flat(found)) not in scored:
                (folder / "system.conllu").write_text(output, encoding="utf-8")
                scored[output] = official_scores(folder / "gold.conllu", folder / "system.conllu")
            taken = Counter(sentence.language for sentence in found)
            row: dict[str, object] = {
                "group": group,
                "treebank": path.name.partition("-")[0],
                "segmenter": name,
                "language_given": "yes" if language else "no",
                **scored[output],
                "own_language": round(100 * taken[code] / len(found), 2),
                "another_language": round(100 * (len(found) - taken[code] - taken[UNKNOWN]) / len(found), 2),
            }
            print(*row.values(), flush=True)
            yield row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table = list(results(Path(os.environ["IWRKD_DATA"]) / "ud", Path(scratch)))
    with RESULTS.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(table)
