"""Averages the weights of several stages of one run: python model_cards/average.py OUTPUT first=0.3 last=0.7

All else, such as the dictionary and the temperatures, is the last stage's.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from pathlib import Path

from modeling_iwrkd import load_parser
from modeling_iwrkd.runtime.model.publishing import write_folder


def main(output: str, shares: Mapping[str, float]) -> None:
    if not math.isclose(sum(shares.values()), 1):
        raise SystemExit(f"the shares must add up to 1, not {sum(shares.values()):g}")
    models = [load_parser(name) for name in shares]
    last = models[-1]
    if any(model.config.inventories != last.config.inventories for model in models):
        raise SystemExit("these parsers have different labels, so they are not stages of one run")
    states = [model.state_dict() for model in models]
    pairs = list(zip(shares.values(), states, strict=True))
    trained = [name for name, tensor in states[-1].items() if not all(tensor.equal(own[name]) for own in states)]
    last.load_state_dict({name: sum(share * own[name] for share, own in pairs) for name in trained}, strict=False)
    last.config.provenance |= {"results": []}
    write_folder(last, Path(output), teacher=None)


if __name__ == "__main__":
    main(sys.argv[1], {name: float(share) for name, _, share in (given.rpartition("=") for given in sys.argv[2:])})
