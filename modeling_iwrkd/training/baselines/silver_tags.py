"""A tagger's UPOS in place of gold, for the paper's ablation."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import nn
from transformers import set_seed

from ...runtime.base.errors import IWRKDError
from ...runtime.base.labels import UPOS
from ..sampling import Row

_STEPS, _BATCH_WORDS, _HIDDEN = 200, 256, 256


def silver_tagged(rows: Sequence[Row], *, learn_from: Sequence[Row], seed: int) -> list[Row]:
    """`rows` with the tags of a small network that has learned those of `learn_from`. All have `word_vectors`."""
    tags = [tag for row in learn_from for tag in row["upos"]]
    known = [place for place, tag in enumerate(tags) if tag is not None]
    if not known:
        raise IWRKDError("silver tags need a tagger, and too few target sentences have tags to train one on")
    vectors = torch.cat([row["word_vectors"] for row in learn_from])[known].float()
    labels = torch.tensor([UPOS.index(tags[place]) for place in known])
    set_seed(seed)
    tagger = nn.Sequential(
        nn.Dropout(0.1), nn.Linear(vectors.shape[1], _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, len(UPOS))
    )
    optimizer = torch.optim.AdamW(tagger.parameters(), lr=3e-3)
    decay = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, _STEPS)
    for batch in torch.randint(len(labels), (_STEPS, _BATCH_WORDS)):
        nn.functional.cross_entropy(tagger(vectors[batch]), labels[batch]).backward()
        optimizer.step()
        decay.step()
        optimizer.zero_grad()
    with torch.no_grad():
        best = [tagger.eval()(row["word_vectors"].float()).argmax(dim=1).tolist() for row in rows]
    return [row | {"upos": [UPOS[number] for number in numbers]} for row, numbers in zip(rows, best, strict=True)]


def cross_tagged(rows: Sequence[Row], *, seed: int, more: Sequence[Row] = ()) -> list[Row]:
    """Each half of `rows` tagged from the other half and `more`, so that no tagger meets a sentence that it knows."""
    tagged = list(rows)
    for half in (0, 1):
        tagged[half::2] = silver_tagged(rows[half::2], learn_from=[*rows[1 - half :: 2], *more], seed=seed)
    return tagged
