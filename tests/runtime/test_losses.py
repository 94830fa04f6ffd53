import math

import pytest
import torch
from toy import toy_rows

from modeling_iwrkd import ParserCollator
from modeling_iwrkd.runtime.layers.losses import arc_loss, class_loss, order_loss

# Two words and one of padding. Word 1 depends on word 2, the root. Scores that involve padding must not count.
SCORES = torch.tensor([[[9.0, 9, 9, 9], [0.5, -1, 2, 9], [1, 0, -2, 9], [9, 9, 9, 9]]])
HEADS = torch.tensor([[2, 0, -100]])
MASK = torch.tensor([[True, True, False]])


def sigmoid(value):
    return 1 / (1 + math.exp(-value))


def cross_entropy(scores, right):
    return math.log(sum(map(math.exp, scores))) - scores[right]


def test_softmax_arc_loss_is_the_mean_over_words():
    expected = (cross_entropy([0.5, -1, 2], 2) + cross_entropy([1, 0, -2], 0)) / 2
    assert arc_loss(SCORES, HEADS, MASK, kind="softmax").item() == pytest.approx(expected)


def test_binary_arc_loss_is_the_mean_over_pairs():
    arcs, others = [2, 1], [0.5, -1, 0, -2]
    expected = -(sum(math.log(sigmoid(s)) for s in arcs) + sum(math.log(1 - sigmoid(s)) for s in others)) / 6
    assert arc_loss(SCORES, HEADS, MASK, kind="bce").item() == pytest.approx(expected)


def test_relation_loss_skips_unknown_labels():
    scores = torch.tensor([[[1.0, 3.0], [5.0, 0.0]]])
    assert class_loss(scores, torch.tensor([[0, -100]])).item() == pytest.approx(cross_entropy([1, 3], 0))


def test_order_losses_count_gold_arcs_but_not_the_root():
    labels = torch.tensor([[0.3, 0.9, -100]])
    assert order_loss(SCORES, HEADS, labels, kind="mse").item() == pytest.approx((sigmoid(2) - 0.3) ** 2)
    expected = -0.3 * math.log(sigmoid(2)) - 0.7 * math.log(1 - sigmoid(2))
    assert order_loss(SCORES, HEADS, labels, kind="bce").item() == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["softmax", "bce"])
def test_a_batch_without_known_heads_has_no_loss_and_finite_gradients(kind):
    scores = SCORES.clone().requires_grad_()
    loss = arc_loss(scores, torch.full_like(HEADS, -100), MASK, kind=kind)
    loss.backward()
    assert loss.item() == 0
    assert scores.grad.abs().sum() == 0


def test_the_whole_loss_is_the_weighted_sum_of_equation_25(new_parser):
    model = new_parser(arc_loss="softmax", relation_weight=0.7, order_weight=0.2, tagger_size=0)
    row = toy_rows(1)[0]
    size = len(row["words"])
    output = model(**ParserCollator(model)([row | {"order_labels": [0.25] * size}]))
    arcs, relations, order = (s[0].tolist() for s in (output.arc_scores, output.relation_scores, output.order_scores))
    edge = sum(cross_entropy(arcs[word], head) for word, head in enumerate(row["heads"], 1)) / size
    ids = map(model.config.relations.index, row["relations"])
    label = sum(cross_entropy(scores, right) for scores, right in zip(relations, ids, strict=True)) / size
    distilled = sum((sigmoid(order[w][h]) - 0.25) ** 2 for w, h in enumerate(row["heads"], 1) if h) / (size - 1)
    assert output.loss.item() == pytest.approx(edge + 0.7 * label + 0.2 * distilled, rel=1e-5)
