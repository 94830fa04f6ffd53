"""`run_peer.py PEER train FOLDER`, or `run_peer.py PEER parse FOLDER TEXT`, which prints the annotation.

FOLDER has `train.conllu`, and gets the model.
"""

from __future__ import annotations

import importlib
import multiprocessing
import os
import sys
from collections.abc import Callable
from pathlib import Path

_PARAGRAPHS_A_JOB = 50

annotate: Callable[[str], str]


def _annotated(text: str) -> str:
    return annotate(text)


def main(name: str, job: str, folder: str, source: str = "") -> None:
    global annotate
    peer = importlib.import_module(f"{name}_peer")
    if job == "train":
        peer.train(Path(folder))
        return
    annotate, text, cores = peer.load(Path(folder)), Path(source).read_text("utf-8"), len(os.sched_getaffinity(0))
    if cores == 1:
        sys.stdout.write(annotate(text))
        return
    paragraphs = text.split("\n\n")
    jobs = ("\n\n".join(paragraphs[at : at + _PARAGRAPHS_A_JOB]) for at in range(0, len(paragraphs), _PARAGRAPHS_A_JOB))
    with multiprocessing.get_context("fork").Pool(cores) as pool:
        sys.stdout.writelines(pool.imap(_annotated, jobs))


if __name__ == "__main__":
    main(*sys.argv[1:])
