"""Speed and memory of iwrkd and its peers, from file to file, in one run on the same cores. Leave the machine idle.

The first run also installs the peers and trains them. `docs/performance.md` explains the figures.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from peer_setup import PEERS, peer_command, prepare, write_plain
from raw_speed import timings

from modeling_iwrkd.data.treebanks import read_split
from modeling_iwrkd.evaluation.comparison import file_scores
from modeling_iwrkd.experiments.languages import LANGUAGES
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.inference.ranks import own_cores

OWN = {"iwrkd": "auto", "iwrkd-torch": "torch"}
BATCH_SIZES = (250, 500, 1000, 5000)
MIX_SENTENCES = 15
"""From each of the 31 test splits."""


class Run(NamedTuple):
    seconds: float
    first_tree_seconds: float
    peak_megabytes: float


def timed(system: str, source: Path, output: Path, batch_size: int | None) -> Run:
    """One whole process, from its start to its end."""
    output.unlink(missing_ok=True)
    own = [sys.executable, "-m", "modeling_iwrkd", "parse", str(source), "--backend", OWN.get(system, "")]
    command = own if system in OWN else peer_command(system, "parse", source, output, batch_size)
    with open(output if system in OWN else os.devnull, "wb") as out, tempfile.TemporaryFile() as errors:
        start, first = time.perf_counter(), None
        process = subprocess.Popen(command, stdout=out, stderr=errors)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if first is None and output.exists() and output.stat().st_size:
                first = time.perf_counter() - start
            time.sleep(0.02)
        seconds, process.returncode = time.perf_counter() - start, ended[1]
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{system} failed:\n{errors.read().decode(errors='replace')}")
    return Run(seconds, first or seconds, ended[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def best_batch_size(peer: str, sample: Path, output: Path) -> int:
    """On dev sentences. The first pass only warms the model up."""
    command = peer_command(peer, "parse", sample, output, BATCH_SIZES[1], *BATCH_SIZES)
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return min(zip(json.loads(printed.splitlines()[-1])[1:], BATCH_SIZES, strict=True))[1]


def measured(system: str, texts: dict[str, list[Sentence]], folder: Path) -> dict[str, Any]:
    files, output = {name: folder / f"{name}.conllu" for name in texts}, folder / "output.conllu"
    if system in OWN:
        timed(system, files["one"], output, None)  # fills the caches
    batch_size = None if system in OWN else best_batch_size(system, files["dev"], output)
    repeats = 3 if system in OWN else 1
    start_up = statistics.median(timed(system, files["one"], output, batch_size).seconds for _ in range(repeats))
    found: dict[str, Any] = {"batch_size": batch_size, "one_sentence_seconds": start_up}
    for name in ("ewt", "mix", "tenfold")[: 3 if system == "iwrkd" else 2]:
        print(f"{system}: {name}", file=sys.stderr)
        run, words = timed(system, files[name], output, batch_size), sum(len(s.words) for s in texts[name])
        found[name] = run._asdict() | {
            "words": words,
            "words_a_second": words / run.seconds,
            "words_a_second_once_started": words / max(run.seconds - start_up, 1e-3),
            "uas": file_scores(texts[name], read_conllu(output), system_name=system)["uas"],
        }
    return found


def benchmark(sentences: int | None) -> dict[str, Any]:
    os.environ["OMP_NUM_THREADS"] = str(own_cores())
    for peer in PEERS:
        prepare(peer)
    ewt = read_split("en_ewt:test", wanted=[]).sentences[:sentences]
    parts = (f"{language.test}[:{MIX_SENTENCES}]" for language in LANGUAGES.values())
    texts = {
        "ewt": ewt,
        "mix": [sentence for part in parts for sentence in read_split(part, wanted=[]).sentences][:sentences],
        "tenfold": ewt * 10,
        "one": ewt[:1],
        "dev": read_split("en_ewt:dev", wanted=[]).sentences[:sentences][::16],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            write_plain(Path(folder, f"{name}.conllu"), text)
        systems = {system: measured(system, texts, Path(folder)) for system in (*OWN, *PEERS)}

    raw = timings(sentences)

    # Only now: a child's peak memory would include whatever this process had loaded.
    from arithmetic import limits

    limit = limits({name: texts[name] for name in ("ewt", "mix")})
    speeds = {system: found["ewt"]["words_a_second"] for system, found in systems.items()}
    speeds |= {
        run["system"]: run["words"] / run["seconds"]
        for run in raw
        if (run["text"], run["cores"]) == ("ewt", 2) and run["system"] != "release 0.1.0"
    }
    details = {"raw_text": raw, "systems": systems, "limit": limit, "machine": machine()}
    return speeds | {"ratios": ratios(systems, limit)} | details


def ratios(systems: dict[str, Any], limit: dict[str, Any]) -> dict[str, float]:
    own, plain, found = systems["iwrkd"], systems["iwrkd-torch"], {}
    for text in ("ewt", "mix"):
        for key, suffix in (("words_a_second", ""), ("words_a_second_once_started", "_once_started")):
            speed = own[text][key]
            found[f"{text}_to_faster_peer{suffix}"] = speed / max(systems[peer][text][key] for peer in PEERS)
            found[f"{text}_to_torch{suffix}"] = speed / plain[text][key]
            found[f"{text}_share_of_limit{suffix}"] = speed / limit["int8"][text]
    return found | {
        "tenfold_time": own["tenfold"]["seconds"] / own["ewt"]["seconds"],
        "tenfold_memory": own["tenfold"]["peak_megabytes"] / own["ewt"]["peak_megabytes"],
        "one_sentence_to_torch": own["one_sentence_seconds"] / plain["one_sentence_seconds"],
    }


def machine() -> dict[str, Any]:
    cpu = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", cpu)
    features = [flag for flag in ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "amx_int8") if flag in cpu.split()]
    return {"processor": name[1] if name else platform.processor(), "cores": own_cores(), "features": features}


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--json", action="store_true", help="print every figure, as JSON")
    arguments.add_argument("--sentences", type=int, help="cut each input to so many, for a quick look")
    options = arguments.parse_args()
    results = json.loads(json.dumps(benchmark(options.sentences)), parse_float=lambda text: round(float(text), 3))
    if options.json:
        print(json.dumps(results, indent=1))
    else:
        from speed_tables import ratios_table, speed_table

        print(speed_table(results), ratios_table(results), sep="\n\n")
