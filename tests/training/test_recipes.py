"""What the paper's baselines and ablations each do differently."""

import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import assert_is_tree
from toy import toy_rows, without_trees, write_conllu

from modeling_iwrkd import load_parser
from modeling_iwrkd.training import fitting
from modeling_iwrkd.training.baselines.gold_order import GoldOrder
from modeling_iwrkd.training.baselines.guessed_arcs import guessed_arcs
from modeling_iwrkd.training.baselines.silver_tags import cross_tagged
from modeling_iwrkd.training.corpus import Corpus
from modeling_iwrkd.training.reordering import student
from modeling_iwrkd.training.reordering.subtrees import with_words_moved
from modeling_iwrkd.training.settings import settings_for

RNG = random.Random(0)


def named_arcs(row):
    return sorted(
        (w, r, row["words"][h - 1] if h else "")
        for w, h, r in zip(row["words"], row["heads"], row["relations"], strict=True)
    )


def test_self_attention_knows_distances_but_no_directions(new_parser):
    model = new_parser(pooled_layers=0, pooling="mean", lstm_layers=0, attention_layers=2, attention_size=16)
    words = list("abcdefghijklmn")

    def scores(order):
        batch = model.splitter.pad(model.splitter.split([[words[place] for place in order]]))
        batch |= {
            "word_mask": torch.ones(1, 14, dtype=torch.bool).numpy(),
            "upos_ids": torch.ones(1, 14).long().numpy(),
        }
        back = [0, *(order.index(place) + 1 for place in range(14))]
        return torch.from_numpy(model.score(batch).named["arc_scores"][0][back][:, back])

    natural = scores(list(range(14)))
    torch.testing.assert_close(scores(list(range(13, -1, -1))), natural, atol=1e-3, rtol=1e-3)
    assert not torch.allclose(scores([*range(1, 14), 0]), natural, atol=1e-3, rtol=1e-3)


def test_frozen_pe_trains_all_of_the_encoder_but_its_positions(iwrkd, toy, encoder_folder, new_parser, tmp_path):
    settings = [f"--set={one}" for one in (f"encoder={encoder_folder}", "encoder_training=full", "max_steps=3")]
    assert iwrkd("train", *toy.arguments, "--recipe", "frozen-pe", *settings, "--output", tmp_path).status == 0
    before, after = new_parser().encoder.embeddings, load_parser(tmp_path).encoder.embeddings
    assert torch.equal(before.position_embeddings.weight, after.position_embeddings.weight)
    assert not torch.equal(before.word_embeddings.weight, after.word_embeddings.weight)


def test_gold_order_turns_one_toy_language_into_the_other():
    order = GoldOrder(toy_rows(40, head_final=True, seed=1))
    for initial, final in zip(toy_rows(20), toy_rows(20, head_final=True), strict=True):
        assert with_words_moved(order(initial, RNG)) == final


def test_gold_order_keeps_the_source_order_on_ties():
    tied = GoldOrder([*toy_rows(10, seed=1), *toy_rows(10, head_final=True, seed=1)])
    for row in toy_rows(5) + toy_rows(5, head_final=True):
        assert tied(row, RNG)["word_order"] == GoldOrder([])(row, RNG)["word_order"] == list(range(len(row["words"])))


@given(st.integers(0, 10**6))
def test_gold_order_keeps_the_tree_whatever_its_preferences(seed):
    rng = random.Random(seed)

    def tree():
        order = rng.sample(range(1, 10), 9)
        heads = {word: rng.choice(order[:place] or [0]) for place, word in enumerate(order)}
        relations = [rng.choice(["obj", "obl", "nsubj", "conj"]) if heads[word] else "root" for word in range(1, 10)]
        return {"words": list("abcdefghi"), "heads": [heads[word] for word in range(1, 10)], "relations": relations}

    row = tree()
    moved = with_words_moved(GoldOrder([tree() for _ in range(8)])(row, rng))
    assert_is_tree(moved["heads"])
    assert named_arcs(moved) == named_arcs(row)


def test_subtree_ewr_trains_on_natural_and_on_moved_sentences(iwrkd, toy, tmp_path, monkeypatch):
    stages, run = [], fitting.run_stage
    monkeypatch.setattr(
        fitting, "run_stage", lambda model, stage, *a, **k: stages.append(stage) or run(model, stage, *a, **k)
    )
    arguments = ["train", *toy.arguments, "--recipe", "subtree-ewr", "--set", "max_steps=1", "--target"]
    assert iwrkd(*arguments, toy.target_gold, "--output", tmp_path / "model").status == 0
    natural, moved = stages[-1].pools
    assert natural.weight == moved.weight
    assert [row["words"] for row in natural.rows] == [row["words"] for row in toy_rows(160)]
    assert [row["words"] for row in moved.rows] == [row["words"] for row in toy_rows(160, head_final=True)]

    assert f"{toy.target}:3: HEAD is missing" in iwrkd(*arguments, toy.target, "--output", tmp_path / "no").err
    old = [row | {"relations": [name.replace("obj", "dobj") for name in row["relations"]]} for row in toy_rows(9)]
    assert "UD v2" in iwrkd(*arguments, write_conllu(tmp_path / "v1.conllu", old), "--output", tmp_path / "no").err


@pytest.mark.parametrize("recipe", ["iwr-kd", "pseudo-labels"])
def test_only_pseudo_labels_are_hard(parser, recipe):
    target = without_trees(toy_rows(20, head_final=True))
    lesson = student.next_lesson(parser, [Corpus(toy_rows(9), {})], target, [], settings_for(recipe, "smoke"), seed=0)
    labels = {label for row in lesson.pools[0].rows for label in row["order_labels"]}
    assert (labels == {0, 1, -100}) == (recipe == "pseudo-labels")


def test_silver_tags_are_learned_from_other_sentences_only():
    def sentence(feature, tag):
        return {"upos": [tag], "word_vectors": torch.eye(4)[[feature]]}

    rows = [sentence(0, "NOUN"), sentence(0, "NOUN"), sentence(1, "VERB"), sentence(1, "VERB"), sentence(2, "ADJ")]
    tags = [row["upos"][0] for row in cross_tagged(rows, seed=0)]
    assert tags[:4] == ["NOUN", "NOUN", "VERB", "VERB"] and tags[4] != "ADJ"


def test_the_baseline_teachers_guess_their_arcs_from_tags_alone():
    row = {"upos": ["DET", "NOUN", "INTJ", "ADJ", "NOUN"], "heads": [5, 5, 5, 5, 0]}
    (heuristic,) = guessed_arcs([row], kind="heuristic", seed=0)
    assert [heuristic["heads"][word] for word in (0, 2, 3)] == [2, None, 5]
    assert {one["heads"][0] for one in guessed_arcs([row] * 60, kind="random", seed=0)} == {2, 3, 4, 5}
