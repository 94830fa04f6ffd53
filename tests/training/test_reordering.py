import random
from collections import Counter
from types import SimpleNamespace

import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from support import assert_is_tree
from toy import toy_rows
from transformers import Trainer, TrainingArguments

from modeling_iwrkd import IWRKDConfig, ParserCollator, PosOrderTeacher, with_reordering
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS
from modeling_iwrkd.training.reordering.subtrees import Reordering
from modeling_iwrkd.training.reordering.thinning import Thinning
from modeling_iwrkd.training.sampling import BatchPlan, Pool

KEEP_THEIR_SIDE = {"conj", "flat", "fixed", "goeswith", "appos", "list", "punct", "cc", "parataxis"}


@st.composite
def trees(draw):
    """Any tree, projective or not."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 14)) + 1)))
    heads = {word: draw(st.sampled_from(order[:place])) if place else 0 for place, word in enumerate(order)}
    names = st.sampled_from([name for name in RELATIONS if name != "root"])
    return {
        "words": [f"w{word}" for word in sorted(heads)],
        "upos": [draw(st.sampled_from(UPOS)) for _ in heads],
        "heads": [heads[word] for word in sorted(heads)],
        "relations": [draw(names) if heads[word] else "root" for word in sorted(heads)],
    }


def reordered(row, seed):
    return Reordering(1.0)(row, random.Random(seed))


def subtree(heads, top):
    return {top}.union(*(subtree(heads, word) for word, head in enumerate(heads, 1) if head == top))


@given(trees(), st.integers())
def test_reordering_is_a_permutation_that_keeps_subtrees_whole(row, seed):
    order = reordered(row, seed)["word_order"]
    assert sorted(order) == list(range(len(row["words"])))
    for top in range(1, len(order) + 1):
        places = [order.index(word - 1) for word in subtree(row["heads"], top)]
        assert max(places) - min(places) + 1 == len(places)


@given(trees(), st.integers())
def test_some_relations_keep_their_side(row, seed):
    order = reordered(row, seed)["word_order"]
    for word, (head, relation) in enumerate(zip(row["heads"], row["relations"], strict=True), 1):
        if relation in KEEP_THEIR_SIDE:
            assert (order.index(word - 1) > order.index(head - 1)) == (word > head)


@given(row=trees(), seed=st.integers())
def test_reordering_keeps_every_arc_and_label(parser, row, seed):
    parser = SimpleNamespace(splitter=parser.splitter, config=IWRKDConfig(), companions=parser.companions)
    marked = reordered(row, seed) | {"word_vectors": [[float(word)] for word in range(1, len(row["words"]) + 1)]}
    batch = {name: value[0].tolist() for name, value in ParserCollator(parser)([marked]).items()}
    old = [0] + [int(vector[0]) for vector in batch["word_vectors"]]
    columns = zip(old[1:], batch["head_labels"], batch["relation_labels"], batch["upos_labels"], strict=True)
    moved = sorted((word, old[head], RELATIONS[relation], UPOS[tag]) for word, head, relation, tag in columns)
    assert moved == list(zip(range(1, len(old)), row["heads"], row["relations"], row["upos"], strict=True))


def test_the_encoder_reads_the_natural_sentence(parser):
    row = reordered(toy_rows(1)[0], 3)
    natural, moved = (ParserCollator(parser)([r]) for r in (toy_rows(1)[0], row))
    assert row["word_order"] != sorted(row["word_order"])
    assert torch.equal(natural["input_ids"], moved["input_ids"])
    before, after = (
        parser.encode_words(b["input_ids"], b["attention_mask"], b["word_ids"], words=len(row["words"]))[0]
        for b in (natural, moved)
    )
    torch.testing.assert_close(after, before[row["word_order"]])


@given(st.lists(st.floats(0, 1), min_size=2, max_size=2))
def test_sides_follow_the_teachers_probabilities(chances):
    row = {"heads": [2, 0, 2], "relations": ["nsubj", "root", "obj"]}
    row["right_probabilities"] = [chances[0], -100, chances[1]]
    rng = random.Random(0)
    orders = [Reordering(1.0)(row, rng)["word_order"] for _ in range(500)]
    shares = [sum(order.index(word) > order.index(1) for order in orders) / 500 for word in (0, 2)]
    assert shares == pytest.approx(chances, abs=0.09)  # four standard deviations


def test_the_share_of_reordered_rows_is_as_asked():
    row = toy_rows(1)[0]
    row["right_probabilities"] = [1.0] * len(row["words"])
    rng = random.Random(0)
    moved = sum(Reordering(0.3)(row, rng)["word_order"][0] != 0 for _ in range(1000))
    assert moved == pytest.approx(300, abs=50)


def test_a_very_deep_tree_is_reordered():
    row = {"heads": list(range(2000)), "relations": ["root"] + ["obj"] * 1999}
    assert sorted(reordered(row, 0)["word_order"]) == list(range(2000))


def test_thinning_makes_function_words_as_rare_as_in_the_target_and_keeps_a_tree(parser):
    source = toy_rows(200)
    target = [
        {"upos": [t for n, t in enumerate(row["upos"]) if t != "ADP" and (t != "DET" or n == 0)]} for row in source
    ]
    thinning, rng = Thinning.between(source, target), random.Random(0)
    thinned = [thinning(reordered(row, 0), rng) for row in source]
    tags = Counter(row["upos"][word] for row in thinned for word in row["word_order"])
    assert (tags["ADP"], tags["DET"], tags["VERB"], tags["PUNCT"]) == (0, pytest.approx(200, abs=35), 200, 200)
    for heads in ParserCollator(parser)(thinned)["head_labels"].tolist():
        assert_is_tree([head for head in heads if head >= 0])


def test_a_schedule_mixes_pools_by_weight_and_uses_every_row():
    first, second = toy_rows(30), [row | {"second": True} for row in toy_rows(5)]
    schedule = BatchPlan([Pool(first, 3), Pool(second, 1)], steps=100, batch_size=8, seed="s")
    rows = [schedule[index] for index in range(len(schedule))]
    assert sum("second" in row for row in rows) == pytest.approx(200, abs=40)
    assert len(set(map(id, rows))) == 35


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("encoder_training", ["frozen", "full"])
def test_a_stock_trainer_trains_on_reordered_data(new_parser, trained, tmp_path, guided, encoder_training):
    teacher = PosOrderTeacher.from_pretrained(trained / "teacher") if guided else None
    data = with_reordering(Dataset.from_list(toy_rows(32)), teacher, share=1.0)
    assert len({tuple(data[0]["word_order"]) for _ in range(30)}) > 1
    model = new_parser(encoder_training=encoder_training, arc_loss="softmax")
    batch = ParserCollator(model)([data[index] for index in range(32)])
    before = model(**batch).loss
    arguments = TrainingArguments(tmp_path, max_steps=20, learning_rate=1e-2, remove_unused_columns=False, use_cpu=True)
    Trainer(model, arguments, data_collator=ParserCollator(model), train_dataset=data).train()
    assert model.eval()(**batch).loss < 0.8 * before
