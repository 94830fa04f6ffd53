"""The peak memory of reading a table of texts, and then writing a table of words, with 100,000 rows and a million.

Neither a model nor a segmenter runs. The writer gets CoNLL-U that is made up here, in sentences of 50 words.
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

from modeling_iwrkd.formats.lines import read_lines, source_of
from modeling_iwrkd.formats.tables.reading import table_rows
from modeling_iwrkd.formats.tables.writing import write_pieces


def write_texts(path: Path, rows: int) -> None:
    texts = pandas.DataFrame({"year": 1900 + row % 100, "text": f"Cat{row} sleeps"} for row in range(rows))
    if path.suffix == ".parquet":
        texts.to_parquet(path)
    elif path.suffix == ".jsonl":
        texts.to_json(path, orient="records", lines=True)
    else:
        texts.to_csv(path, index=False)


def made_sentence(number: int) -> bytes:
    rows = (f"{word}\tcat{number}\tcat\tNOUN\t_\t_\t{word - 1}\tdep\t_\t_\n" for word in range(1, 51))
    return f"# sent_id = {number}\n# meta::year = {1900 + number % 100}\n{''.join(rows)}\n".encode()


def peak_megabytes(path: Path) -> int:
    """Of this whole process, on Linux."""
    source, words = source_of(path), path.with_stem("words")
    rows = sum(1 for _ in table_rows(read_lines(path, source), source, text_column="text"))
    with words.open("wb") as output:
        write_pieces(map(made_sentence, range(rows // 50)), output, name=words)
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
