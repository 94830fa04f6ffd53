"""The losses of eq. 22 to 24. Labels have shape [batch, words], and `IGNORED` where nothing is known.

A loss without any label is 0 and still part of the graph, so that every process of a distributed run has gradients.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from ..base.labels import IGNORED


def class_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Mean cross-entropy of `scores` [batch, words, classes]."""
    total = functional.cross_entropy(scores.flatten(0, 1).float(), labels.flatten(), reduction="sum")
    return total / (labels != IGNORED).sum().clamp(min=1)


def arc_loss(scores: Tensor, heads: Tensor, word_mask: Tensor, *, kind: str) -> Tensor:
    """`softmax`: the mean over words. `bce`: the mean over all pairs of a word and a possible head, root included."""
    scores = scores[:, 1:].float()
    candidates = functional.pad(word_mask, (1, 0), value=True)[:, None]
    if kind == "softmax":
        return class_loss(scores.masked_fill(~candidates, -torch.inf), heads)
    gold = functional.one_hot(heads.clamp(min=0), scores.shape[-1]).float()
    losses = functional.binary_cross_entropy_with_logits(scores, gold, reduction="none")
    return _mean(losses, (heads != IGNORED)[..., None] & candidates)


def order_loss(scores: Tensor, heads: Tensor, labels: Tensor, *, kind: str) -> Tensor:
    """The mean over gold arcs, against `labels`: the probability that the dependent is right of its head."""
    logits, targets = at_heads(scores, heads).float(), labels.float().clamp(min=0)
    if kind == "mse":
        losses = (logits.sigmoid() - targets) ** 2
    else:
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return _mean(losses, (heads > 0) & (labels != IGNORED))


def at_heads(scores: Tensor, heads: Tensor) -> Tensor:
    """Each word's score with its own head, from [batch, words + 1, words + 1] to [batch, words]."""
    return scores[:, 1:].gather(2, heads.clamp(min=0)[..., None])[..., 0]


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask, values, 0.0).sum() / mask.sum().clamp(min=1)
