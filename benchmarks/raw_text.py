"""Scores a bundled model from running text, on whole test files.

The text is the file's own, with a blank line where a paragraph or a document starts. `iwrkd parse` gets no --language.
The scores are the official scorer's F1, and `errors` are those that the official validator finds up to level 3; both
come with `pip install udtools`. `own_errors` are those in 100 sentences at levels 4 and 5, which check a language's own
guidelines. `filled` is the percentage of sentences with any lemma or feature, and `subtyped_las` counts a relation as
right only with its subtype. Writes `model_cards/results/raw-text.csv`, or for `iwrkd-small` `raw-text-small.csv`, and
goes on from what that file has.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from accuracy_tables import treebanks
from languages import SUFFIXES, TWELVE, add_result, read_results
from running_text import running_text
from unseen_languages import unseen

from modeling_iwrkd.cli.main import main as iwrkd
from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.conllu.sentence import FEATS, LEMMA

ROWS = ("Sentences", "Tokens", "Words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "MLAS", "BLEX")


def official(tool: str, *arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([Path(sys.executable).with_name(tool), *map(str, arguments)], capture_output=True, text=True)


def validator_errors(path: Path, language: str = "ud", level: int = 3) -> list[str]:
    """The validator's lines about errors, without its warnings."""
    done = official("udvalidate", "--lang", language, "--level", level, "--max-err", "0", path)
    lines = [line for line in (done.stdout + done.stderr).splitlines() if re.search(r"\[L\d (?!WARNING)", line, re.I)]
    return lines or [done.stderr] * bool(done.returncode)


def official_f1(gold: Path, parsed: Path) -> dict[str, str]:
    scored = official("udeval", "--verbose", gold, parsed)
    scored.check_returncode()
    return {cells[0].strip(): cells[3] for line in scored.stdout.splitlines() if len(cells := line.split("|")) > 3}


def with_subtypes_joined(path: Path) -> Path:
    """A copy with `nsubjpass` for `nsubj:pass`, since the official scorer drops what follows a colon."""
    copy, text = path.with_suffix(".joined"), path.read_text(encoding="utf-8")
    copy.write_text(re.sub(r"(?m)^(\d+(?:\t[^\t]*){6}\t[a-z]+):", r"\1", text), encoding="utf-8")
    return copy


def measure(model: str, name: str, folder: Path) -> dict[str, object]:
    sentences = read_split(name, wanted=["test"]).sentences
    gold, text, parsed = folder / "gold.conllu", folder / "test.txt", folder / "parsed.conllu"
    gold.write_text("".join(sentence.to_conllu() for sentence in sentences), encoding="utf-8")
    text.write_text(running_text(name, sentences), encoding="utf-8")
    if iwrkd(["parse", str(text), "--model", model, "--format", "text", "--output", str(parsed)]):
        raise SystemExit(1)
    f1 = official_f1(gold, parsed)
    subtyped = float(official_f1(*map(with_subtypes_joined, (gold, parsed)))["LAS"]) if name in TWELVE else ""
    found, language = read_conllu(parsed), name.partition("_")[0]
    filled = sum(any(row[LEMMA] != "_" or row[FEATS] != "_" for row in one.word_rows) for one in found)
    errors = validator_errors(parsed, language, 5) if name in TWELVE else validator_errors(parsed)
    universal = sum(not re.search(r"\[L[45] ", line) for line in errors)
    counts = {"errors": universal, "own_errors": 100 * (len(errors) - universal) / len(found) if name in TWELVE else ""}
    return (
        {"treebank": name}
        | {row.lower(): float(f1[row]) for row in ROWS}
        | counts
        | {"filled": 100 * filled / len(found), "subtyped_las": subtyped}
    )


def usual_treebanks() -> list[str]:
    """Trained languages, those that only the encoder knows (by the results of `accuracy.py`), and unseen ones."""
    neither = [Path(files["test"]).name.partition("-")[0] for files in unseen().values()]
    return [*TWELVE, "he_iahltwiki", *treebanks("iwrkd-multi", seen=False), *neither]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebanks", nargs="*")
    arguments.add_argument("--model", choices=SUFFIXES, default="iwrkd-multi")
    options = arguments.parse_args()
    results = f"raw-text{SUFFIXES[options.model]}.csv"
    for treebank in options.treebanks or (usual_treebanks() if options.model == "iwrkd-multi" else TWELVE):
        if treebank not in {row["treebank"] for row in read_results(results)}:
            with tempfile.TemporaryDirectory() as scratch:
                add_result(results, measure(options.model, treebank, Path(scratch)))
