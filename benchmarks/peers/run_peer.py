"""`run_peer.py PEER train MODEL TREES DEV`, or `run_peer.py PEER parse MODEL INPUT OUTPUT BATCH_SIZE...`.

Parsing prints, as its last line, the seconds that each batch size took once the model was loaded.
"""

from __future__ import annotations

import importlib
import json
import sys
import time


def main(name: str, job: str, model: str, first: str, second: str, *batch_sizes: str) -> None:
    peer = importlib.import_module(f"{name}_peer")
    if job == "train":
        peer.train(first, second, model)
        return
    parse, seconds = peer.load(model), []
    for size in batch_sizes:
        start = time.perf_counter()
        parse(first, second, int(size))
        seconds.append(time.perf_counter() - start)
    print("\n" + json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
