"""Speed and memory from raw text, in one run, on one core and on two: python benchmarks/raw_speed.py

Leave the machine idle. It needs Linux. The first run trains UDPipe. It writes `raw-speed.csv` and `speed-profile.csv`
to `model_cards/results`, and `docs/performance.md` explains the figures.
"""

from __future__ import annotations

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import TypedDict

from peers.preparing import peer_command, prepare
from running_text import running_text

import modeling_iwrkd
from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.experiments.languages import LANGUAGES

MIX, MIX_SENTENCES = "en fr de es pt ru fi cs id ko zh ja".split(), 40
PEERS = {"udpipe": "ufal", "spacy": "en_core_web_sm"}
"""Each with the package that the user must have installed."""

_LONGEST_IN_ROUND = (float("inf"), float("inf"), 12.0)
"""A machine's speed drifts, so the runs take turns, and each one's best counts. The last round has the short ones."""


class Timing(TypedDict):
    system: str
    cores: int
    text: str
    words: int
    seconds: float
    peak_megabytes: float


def timed(command: list[str], cores: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    environment = os.environ | {"OMP_NUM_THREADS": str(cores), "ORT_DISABLE_TELEMETRY": "1"}
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["taskset", "-c", chosen, *command], env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss / 1e3


def commands() -> list[tuple[str, list[str]]]:
    """Each system's name, and its command but for the file to parse."""
    own = [sys.executable, "-m", "modeling_iwrkd", "parse", "--backend", "onnx"]
    found = [("iwrkd-small", [*own, "--model", "iwrkd-small"]), ("iwrkd-multi", own)]
    for name, package in PEERS.items():
        if not find_spec(package):
            print(f"{name} is skipped, since the package {package} is not installed", file=sys.stderr)
        else:
            prepare(name)
            found.append((name, peer_command(name, "parse")))
    return found


def write_texts(folder: Path) -> dict[str, int]:
    """Writes each text as NAME.txt, and gives their numbers of words."""
    ewt = read_split("en_ewt:test", wanted=[]).sentences
    mix = [(code, read_split(LANGUAGES[code].test, wanted=[]).sentences[:MIX_SENTENCES]) for code in MIX]
    texts = {"one": [("en", ewt[:1])], "ewt": [("en", ewt)], "mix": mix, "tenfold": [("en", ewt)] * 10}
    for name, parts in texts.items():
        (folder / f"{name}.txt").write_text("\n\n".join(running_text(*part) for part in parts), encoding="utf-8")
    return {name: sum(len(tree.words) for _, part in parts for tree in part) for name, parts in texts.items()}


def profile(model: str, text: Path) -> list[dict[str, object]]:
    command = [sys.executable, str(Path(__file__).with_name("profile_parse.py")), model, str(text)]
    done = subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, capture_output=True, check=True)
    parts = json.loads(done.stdout).items()
    return [{"system": model, "text": text.stem, "part": part, "seconds": seconds} for part, seconds in parts]


def timings() -> tuple[list[Timing], list[dict[str, object]]]:
    """And the profiles."""
    best: dict[tuple[str, int, str], tuple[float, float]] = {}
    compileall.compile_dir(modeling_iwrkd.__path__[0], quiet=1)  # as pip does, and has done for the peers
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with ProcessPoolExecutor(1) as other:  # a child's peak memory would include the treebanks
            words, systems = other.submit(write_texts, folder).result(), other.submit(commands).result()
        for _, command in systems:
            timed([*command, str(folder / "one.txt")], 2)  # fills the caches
        runs = [(cores, text, *system) for cores in (1, 2) for text in ("one", "ewt", "mix") for system in systems]
        for longest, (cores, text, name, command) in product(_LONGEST_IN_ROUND, [*runs, (2, "tenfold", *systems[0])]):
            if (before := best.get((name, cores, text), (0.0, 0.0)))[0] < longest:
                now = timed([*command, str(folder / f"{text}.txt")], cores)
                best[name, cores, text] = min(before, now) if before[0] else now
                print(f"{name}, {text}, {cores} core(s): {now[0]:.2f} s", file=sys.stderr)
        found = [
            Timing(system=name, cores=cores, text=text, words=words[text], seconds=seconds, peak_megabytes=peak)
            for (name, cores, text), (seconds, peak) in best.items()
        ]
        profiled = ("iwrkd-small", "ewt"), ("iwrkd-small", "mix"), ("iwrkd-multi", "ewt")
        return found, [row for model, text in profiled for row in profile(model, folder / f"{text}.txt")]


if __name__ == "__main__":
    measured, profiles = timings()
    # Only now: a child's peak memory would include whatever this process had loaded.
    from languages import write_results

    write_results("raw-speed.csv", measured)
    write_results("speed-profile.csv", profiles)
