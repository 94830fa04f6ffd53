import random
from collections import Counter

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from support import assert_is_tree
from toy import toy_rows

from modeling_iwrkd import IWRKDError, load_parser, set_positions
from modeling_iwrkd.experiments.positional.glue import permuted
from modeling_iwrkd.experiments.positional.jobs import parser_settings
from modeling_iwrkd.experiments.positional.setups import GRID, setup_of
from modeling_iwrkd.training.corpus import Corpus, relations_in
from modeling_iwrkd.training.fitting import Fitting
from modeling_iwrkd.training.initial import new_parser as parser_for

SIZES = {
    "vocab_size": 30,
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
}
ORDER = [3, 0, 4, 2, 1]
BLIND = {"positions": "zeroed", "lstm_layers": 0, "pooling": "mean", "tag_size": 0}


def stock(kind, head="TokenClassification"):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SIZES, intermediate_size=16, hidden_dim=16, pad_token_id=1)
    return getattr(transformers, f"AutoModelFor{head}").from_config(config)


def only_permutes(model):
    ids = torch.tensor([[5, 6, 7, 8, 9]])
    natural, moved = (
        model.eval()(torch.cat([torch.tensor([[2]]), one], dim=1)).logits[0] for one in (ids, ids[:, ORDER])
    )
    return (
        torch.allclose(natural[1:][ORDER], moved[1:], atol=1e-4)
        if natural.dim() == 2
        else torch.allclose(natural, moved, atol=1e-4)
    )


def parser_only_permutes(model):
    words = ["the", "old", "cat", "sees", "birds"]

    def scores(sentence):
        batch = model.splitter.pad(model.splitter.split([sentence]))
        batch |= {"word_mask": np.ones((1, 5), bool), "upos_ids": np.zeros((1, 5), int)}
        with model.inferring():
            return model(**{name: torch.from_numpy(array) for name, array in batch.items()}).arc_scores[0].numpy()

    places = [0, *(place + 1 for place in ORDER)]
    return np.allclose(scores(words)[places][:, places], scores([words[place] for place in ORDER]), atol=1e-4)


@pytest.mark.parametrize("head", ["TokenClassification", "SequenceClassification"])
@pytest.mark.parametrize("kind", ["bert", "distilbert", "xlm-roberta"])
def test_zeroed_stock_classifiers_only_permute_after_training_saving_and_loading(kind, head, tmp_path):
    model = stock(kind, head)
    assert not only_permutes(model)
    assert only_permutes(set_positions(model, "zeroed"))
    rows = [{"input_ids": [2, 5, 6, 7], "labels": [0, 1, 0, 1] if head[0] == "T" else 1}] * 4
    options = {"max_steps": 3, "learning_rate": 0.01, "weight_decay": 0.1, "use_cpu": True, "save_strategy": "no"}
    before = model.get_input_embeddings().weight.clone()
    transformers.Trainer(model, transformers.TrainingArguments(tmp_path, **options), train_dataset=rows).train()
    assert only_permutes(model) and not model.get_input_embeddings().weight.equal(before)
    model.save_pretrained(tmp_path)
    loaded = type(model).from_pretrained(tmp_path)
    assert only_permutes(loaded)
    with pytest.raises(IWRKDError, match="have been zeroed"):
        set_positions(loaded, "kept")


def test_frozen_positions_keep_their_values_and_can_be_released():
    model = stock("bert")
    table = model.bert.embeddings.position_embeddings.weight
    before = table.clone()
    set_positions(model, "frozen")
    assert table.equal(before) and [w for w in model.parameters() if not w.requires_grad] == [table]
    set_positions(model, "kept")
    assert table.requires_grad


@pytest.mark.parametrize("positions", ["kept", "zeroed"])
def test_the_studys_parser_only_permutes_if_zeroed_after_training_saving_and_loading(positions, tmp_path):
    settings = parser_settings(setup_of(GRID["defaults"] | GRID["parts"]["smoke"], "en"), positions)
    source = Corpus(toy_rows(40), {})
    model = parser_for(settings, relations_in([source]), 0)
    Fitting([source], [], settings, seed=0, scratch=tmp_path, work=False, cache=None).fit_source(model)
    model.save_pretrained(tmp_path / "model")
    loaded = load_parser(tmp_path / "model")
    assert parser_only_permutes(model) == parser_only_permutes(loaded) == (positions == "zeroed")
    assert loaded.encoder.embeddings.position_embeddings.weight.requires_grad == (positions == "kept")


def test_a_compact_checkpoint_stays_compact_and_zeroed(new_parser, tmp_path):
    new_parser(**BLIND, encoder_training="frozen").save_pretrained(tmp_path / "new")
    later = set_positions(new_parser(**BLIND | {"positions": "kept"}, encoder_training="frozen"), "zeroed")
    later.save_pretrained(tmp_path / "later")
    for name, stores_encoder in (("new", False), ("later", True)):
        loaded = load_parser(tmp_path / name)
        assert parser_only_permutes(loaded) and loaded.config.stores_encoder == stores_encoder


def test_ties_between_uses_of_one_word_favour_no_side(new_parser):
    rng, names = random.Random(0), [a + b for a in "abcdefgh" for b in "ijklmnop"]
    sentences = [[*words, words[0]] for words in (rng.sample(names, 5) for _ in range(400))]
    trees = new_parser(**BLIND).parse(sentences)
    heads = Counter(head for tree in trees for head in set(tree.heads))
    assert abs(heads[1] - heads[6]) < 4 * (heads[1] + heads[6]) ** 0.5 < heads[1] + heads[6]  # four standard errors
    for tree in trees:
        assert_is_tree(tree.heads)


@pytest.mark.parametrize("kind", ["modernbert", "mpnet", "roformer"])
def test_an_encoder_with_other_position_signals_is_refused(kind):
    with pytest.raises(IWRKDError, match=f"this {kind} encoder does not take its positions from absolute"):
        set_positions(stock(kind), "zeroed")


@given(st.integers(0, 30), st.integers(1, 3), st.integers(0, 99))
def test_a_permutation_keeps_each_chunk_whole(length, size, seed):
    found = permuted(list(range(length)), size, random.Random(seed))
    assert sorted(found) == list(range(length))
    assert all(found[found.index(word) - 1] == word - 1 for word in found if word % size)
    assert length < 25 or found != sorted(found)
