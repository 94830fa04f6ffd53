"""The peak memory of reading a table of texts and writing its words, for 100,000 rows and for a million.

No model runs: the rules split each text, and its words go to the writer as CoNLL-U without trees.
"""

from __future__ import annotations

import argparse
import json
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas

from modeling_iwrkd.formats.inputs import read_input
from modeling_iwrkd.formats.tables.writing import write_pieces


def write_texts(path: Path, rows: int) -> None:
    texts = pandas.DataFrame({"year": 1900 + row % 100, "text": f"Cat{row} sleeps"} for row in range(rows))
    if path.suffix == ".parquet":
        texts.to_parquet(path)
    elif path.suffix == ".jsonl":
        texts.to_json(path, orient="records", lines=True)
    else:
        texts.to_csv(path, index=False)


def peak_megabytes(path: Path) -> int:
    """Of this whole process, on Linux."""
    words = path.with_stem("words")
    with words.open("wb") as output:
        write_pieces((sentence.to_conllu().encode() for sentence in read_input(path)), output, name=words)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", default=["csv", "jsonl", "parquet"])
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        for kind in options.formats:
            path, peaks = Path(folder, f"texts.{kind}"), []
            for rows in (options.rows // 10, options.rows):
                fresh.submit(write_texts, path, rows).result()
                peaks.append(fresh.submit(peak_megabytes, path).result())
            print(json.dumps({"format": kind, "megabytes": peaks, "ratio": round(peaks[1] / peaks[0], 2)}), flush=True)


if __name__ == "__main__":
    main()
