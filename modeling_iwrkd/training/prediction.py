"""Parses and scores training rows, from their cached vectors where they have them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ..data.collation import ParserCollator
from ..evaluation.attachment import attachment_scores
from ..model.encoding import length_batches
from ..model.labels import IGNORED
from ..model.losses import at_heads
from ..model.parsing import Request, decode_batch
from ..model.tree import Tree
from .sampling import Row

_BATCH_WORDS = 2048
_TEMPERATURES = torch.logspace(-1, 2, 61, base=2)


def parse_rows(model: Any, rows: Sequence[Row], *, keep_arcs: bool = False) -> list[Tree]:
    """The tree of each row. Its own heads and relations are not looked at, unless they are to be kept."""
    trees: dict[int, Tree] = {}
    for places, batch in _batches(model, [row | {"relations": None} for row in rows]):
        inputs = {name: value.numpy() for name, value in batch.items() if not name.endswith("_labels")}
        requests = []
        for row in (rows[place] for place in places):
            unknown: list[Any] = [None] * len(row["words"])
            arcs = (row["heads"], row["relations"]) if keep_arcs else (unknown, unknown)
            requests.append(Request(row["words"], row["upos"], *arcs))
        trees |= dict(zip(places, decode_batch(model.config, model.score(inputs), requests), strict=True))
    return [trees[place] for place in range(len(rows))]


def score_rows(model: Any, rows: Sequence[Row]) -> dict[str, float]:
    """The attachment scores of `model` on gold rows."""
    return attachment_scores(rows, [vars(tree) for tree in parse_rows(model, rows)])


def student_right_probabilities(model: Any, rows: Sequence[Row]) -> list[list[float]]:
    """For each word of each row, the order scorer's probability that it belongs right of its head in that row."""
    found: dict[int, list[float]] = {}
    for places, batch in _batches(model, rows):
        batch = {name: value.to(model.device) for name, value in batch.items()}
        with model.inferring():
            vectors = batch.get("word_vectors")
            if vectors is None:
                subwords = (batch[name] for name in ("input_ids", "attention_mask", "word_ids"))
                vectors = model.encode_words(*subwords, words=batch["word_mask"].shape[1])
            states, _ = model.network(vectors, batch["upos_ids"], batch["word_mask"])
            chances = at_heads(model.network.order.all_pairs(states), batch["head_labels"]).float().sigmoid()
        found |= {place: row[: len(rows[place]["words"])] for place, row in zip(places, chances.tolist(), strict=True)}
    return [found[place] for place in range(len(rows))]


def calibrate(model: Any, rows: Sequence[Row]) -> None:
    """Sets the two temperatures to those under which the gold arcs and relations of `rows` are likeliest."""
    losses = torch.zeros(2, len(_TEMPERATURES))
    for _, batch in _batches(model, rows):
        scores = model.score({name: value.numpy() for name, value in batch.items() if not name.endswith("_labels")})
        heads = batch["head_labels"]
        candidates = torch.nn.functional.pad(batch["word_mask"], (1, 0), value=True)[:, None]
        arcs = torch.from_numpy(scores.arcs[:, 1:]).masked_fill(~candidates, -torch.inf)
        relations = torch.from_numpy(scores.relations_for(heads.clamp(min=0).numpy()))
        for kind, (logits, labels) in enumerate(((arcs, heads), (relations, batch["relation_labels"]))):
            logits, labels = logits[labels != IGNORED], labels[labels != IGNORED]
            for place, temperature in enumerate(_TEMPERATURES):
                losses[kind, place] += torch.nn.functional.cross_entropy(logits / temperature, labels, reduction="sum")
    best = [round(value, 3) for value in _TEMPERATURES[losses.argmin(dim=1)].tolist()]
    model.config.arc_temperature, model.config.relation_temperature = best


def _batches(model: Any, rows: Sequence[Row]) -> Iterator[tuple[list[int], dict[str, torch.Tensor]]]:
    collator = ParserCollator(model)
    for places in length_batches([len(row["words"]) for row in rows], budget=_BATCH_WORDS):
        yield places, collator([rows[place] for place in places])
