"""Parses and scores training rows, from their cached vectors where they have them."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import torch
from scipy.special import softmax

from ..data.collation import ParserCollator
from ..evaluation.attachment import attachment_scores
from ..runtime.base.arrays import length_batches
from ..runtime.base.labels import IGNORED, UPOS
from ..runtime.glosses.gloss import analysed
from ..runtime.heads.registry import heads_of
from ..runtime.heads.tags import TagHead
from ..runtime.inputs.request import new_request
from ..runtime.layers.losses import at_heads
from ..runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ..runtime.parsing.batches import start_requests
from ..runtime.parsing.starting import translation_request
from ..runtime.trees.tree import Tree
from .sampling import Row
from .vector_cache import VectorCache

_BATCH_WORDS = 2048
_TEMPERATURES = torch.logspace(-1, 2, 61, base=2)


def parse_rows(model: Parser, rows: Sequence[Row], *, keep_arcs: bool = False, document: Hashable = None) -> list[Tree]:
    """The tree of each row. Of its cells only tags and glosses are looked at, and the arcs if they are to be kept.

    Only with the label of a `document` does a row get hints from the others, as in `parse`.
    """
    kept = ("upos", "glosses", "stems", *(("heads", "relations") if keep_arcs else ()))
    requests = []
    for place, row in enumerate(rows):
        given = {name: row[name] for name in kept if name in row}
        request = new_request(model.config, row["words"], given, model.companions.lexicon)
        request.document = place if document is None else document
        request.translation = row.get("translation")
        request.vectors = row["word_vectors"].numpy() if "word_vectors" in row else None
        request.gloss_vectors = row["gloss_vectors"].numpy() if "gloss_vectors" in row else None
        requests.append(request)
    return start_requests(model, requests)()


def with_translation_trees(model: Parser, rows: Sequence[Row], cache: VectorCache) -> list[Row]:
    """`rows`, with the tree that `parse` would make as the `translation` of those with `glosses` and `translations`."""
    found = {
        place: translation_request(model, analysed(row["words"], row["glosses"]), row["translations"])
        for place, row in enumerate(rows)
        if row.get("glosses") and row.get("translations")
    }
    asked = {place: request for place, request in found.items() if request}
    encoded = cache.with_vectors([{"words": request.words} for request in asked.values()], label="the translations")
    for request, row in zip(asked.values(), encoded, strict=True):
        request.vectors = row["word_vectors"].numpy()
    trees = dict(zip(asked, start_requests(model, list(asked.values()))(), strict=True))
    return [row | {"translation": trees[place]} if place in trees else row for place, row in enumerate(rows)]


def untagged(rows: Sequence[Row]) -> list[Row]:
    """`rows` for the model to tag."""
    return [row | {"upos": [None] * len(row["words"])} for row in rows]


def score_rows(model: Parser, rows: Sequence[Row], *, own_tags: bool = False) -> dict[str, float]:
    """The attachment scores of `model` on gold rows."""
    return attachment_scores(rows, [vars(tree) for tree in parse_rows(model, untagged(rows) if own_tags else rows)])


def tag_chances(model: Parser, rows: Sequence[Row]) -> list[np.ndarray]:
    """For each row, each word's probability of each tag: [words, 17]. Given and listed tags are heeded."""
    found: dict[int, np.ndarray] = {}
    for places, batch in _batches(model, rows):
        with model.inferring():
            batch = {name: value.to(model.device) for name, value in batch.items()}
            scores = model.network_outputs(batch, [TagHead(model.config)])["upos_scores"].float().cpu().numpy()
        for place, table in zip(places, scores, strict=True):
            row = rows[place]
            table = table[: len(row["words"])].astype(np.float64)
            for own, word, given in zip(table, row["words"], row["upos"], strict=True):
                if allowed := [given] if given else model.companions.lexicon.readings(word):
                    own[[tag not in allowed for tag in UPOS]] = -np.inf
            found[place] = softmax(table, axis=1)
    return [found[place] for place in range(len(rows))]


def student_right_probabilities(model: Parser, rows: Sequence[Row]) -> list[list[float]]:
    """For each word of each row, the order scorer's probability that it belongs right of its head in that row."""
    found: dict[int, list[float]] = {}
    for places, batch in _batches(model, rows):
        batch = {name: value.to(model.device) for name, value in batch.items()}
        with model.inferring():
            scores = model.network_outputs(batch, heads_of(model.config))["order_scores"]
            chances = at_heads(scores, batch["head_labels"]).float().sigmoid()
        found |= {place: row[: len(rows[place]["words"])] for place, row in zip(places, chances.tolist(), strict=True)}
    return [found[place] for place in range(len(rows))]


def calibrate(model: Parser, rows: Sequence[Row]) -> None:
    """Sets the two temperatures to those under which the gold arcs and relations of `rows` are likeliest."""
    losses = torch.zeros(2, len(_TEMPERATURES))
    for _, batch in _batches(model, rows):
        scores = model.score({name: value.numpy() for name, value in batch.items() if not name.endswith("_labels")})
        heads = batch["head_labels"]
        candidates = torch.nn.functional.pad(batch["word_mask"], (1, 0), value=True)[:, None]
        arcs = torch.from_numpy(scores.named["arc_scores"][:, 1:]).masked_fill(~candidates, -torch.inf)
        relations = torch.from_numpy(scores.relations_for(heads.clamp(min=0).numpy()))
        for kind, (logits, labels) in enumerate(((arcs, heads), (relations, batch["relation_labels"]))):
            logits, labels = logits[labels != IGNORED], labels[labels != IGNORED]
            for place, temperature in enumerate(_TEMPERATURES):
                losses[kind, place] += torch.nn.functional.cross_entropy(logits / temperature, labels, reduction="sum")
    best = [round(value, 3) for value in _TEMPERATURES[losses.argmin(dim=1)].tolist()]
    model.config.arc_temperature, model.config.relation_temperature = best


def _batches(model: Parser, rows: Sequence[Row]) -> Iterator[tuple[list[int], dict[str, torch.Tensor]]]:
    collator = ParserCollator(model)
    rows = [row | {"lemmas": None, "features": None} for row in rows]
    for places in length_batches([len(row["words"]) for row in rows], budget=_BATCH_WORDS):
        yield places, collator([rows[place] for place in places])
