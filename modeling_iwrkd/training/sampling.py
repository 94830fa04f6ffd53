"""Which sentence comes when, in what order of words: fixed by the seed, so that a resumed run goes on exactly."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from torch.utils.data import Dataset

Row = dict[str, Any]
Transform = Callable[[Row, random.Random], Row]

_BATCHES_SORTED_TOGETHER = 32


@dataclass(frozen=True)
class Pool:
    """Rows to draw from, with their weight in the mix and what is done to each that is drawn."""

    rows: Sequence[Row]
    weight: float = 1.0
    transforms: Sequence[Transform] = ()


class BatchPlan(Dataset[Row]):
    """All the rows of a run of `steps` batches, in sequence. Rows of similar length are next to each other.

    Each pool is gone through in a new random order whenever it is used up.
    """

    def __init__(self, pools: Sequence[Pool], *, steps: int, batch_size: int, seed: str) -> None:
        self.pools = [pool for pool in pools if pool.rows and pool.weight > 0]
        self.seed = seed
        rng = random.Random(seed)
        streams = [_endless(len(pool.rows), rng) for pool in self.pools]
        chosen = rng.choices(range(len(self.pools)), [pool.weight for pool in self.pools], k=steps * batch_size)
        draws = ((pool, next(streams[pool])) for pool in chosen)
        self.draws: list[tuple[int, int]] = []
        while stretch := list(islice(draws, _BATCHES_SORTED_TOGETHER * batch_size)):
            stretch.sort(key=lambda draw: len(self.pools[draw[0]].rows[draw[1]]["upos"]))
            batches = [stretch[start : start + batch_size] for start in range(0, len(stretch), batch_size)]
            rng.shuffle(batches)
            self.draws += [draw for batch in batches for draw in batch]

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, index: int) -> Row:
        number, place = self.draws[index]
        row, rng = self.pools[number].rows[place], random.Random(f"{self.seed}/{index}")
        for transform in self.pools[number].transforms:
            row = transform(row, rng)
        return row


def _endless(size: int, rng: random.Random) -> Iterator[int]:
    while True:
        yield from rng.sample(range(size), size)
