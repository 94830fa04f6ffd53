import unicodedata

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_is_tree
from toy import toy_rows
from transformers import AutoConfig, AutoModel

from modeling_iwrkd import IWRKDError, ParserCollator
from modeling_iwrkd.runtime.base.arrays import length_batches
from modeling_iwrkd.runtime.layers.blocks import BiLSTM
from modeling_iwrkd.training.tiny_encoder import tiny_encoder

ROWS = toy_rows(12, seed=9)
WORDS, TAGS = [row["words"] for row in ROWS], [row["upos"] for row in ROWS]


def arcs(trees):
    return [(tree.heads, tree.relations, tree.upos) for tree in trees]


@pytest.mark.parametrize("fields", [{}, {"pooling": "mean", "lstm_layers": 2}, {"lstm_layers": 0, "tag_size": 0}])
def test_tree_is_the_same_alone_and_in_a_batch(new_parser, fields):
    model = new_parser(**fields)
    sentences = [*WORDS, ["one"], [f"word{number}" for number in range(40)]]
    together = model.parse(sentences)
    assert arcs(together) == arcs(model.parse([words])[0] for words in sentences)
    assert arcs(together) == arcs(model.parse(sentences, batch_size=3))


def test_bilstm_equals_pytorchs_packed_one():
    ours, theirs = BiLSTM(5, 4, layers=2, dropout=0), torch.nn.LSTM(5, 4, 2, batch_first=True, bidirectional=True)
    for name, weight in theirs.named_parameters():
        kind, _, layer = name.removesuffix("_reverse").rpartition("_l")
        direction = ours.leftward if name.endswith("reverse") else ours.rightward
        weight.data = getattr(direction[int(layer)], f"{kind}_l0").data
    inputs, lengths = torch.randn(3, 6, 5), torch.tensor([6, 2, 4])
    packed = torch.nn.utils.rnn.pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    expected = torch.nn.utils.rnn.pad_packed_sequence(theirs(packed)[0], batch_first=True)[0]
    inside = torch.arange(6) < lengths[:, None]
    torch.testing.assert_close(ours(inputs, lengths)[inside], expected[inside])


@pytest.mark.parametrize("pooling", ["first", "mean"])
def test_a_words_vector_pools_its_own_subwords(new_parser, pooling):
    model = new_parser(pooling=pooling, pooled_layers=2)
    layers = model.encoder(**model.tokenizer("ab cde", return_tensors="pt"), output_hidden_states=True).hidden_states
    subwords = (layers[-1] + layers[-2])[0] / 2
    expected = subwords[[1, 3]] if pooling == "first" else torch.stack([subwords[1:3].mean(0), subwords[3:6].mean(0)])
    batch = ParserCollator(model)([{"words": ["ab", "cde"]}])
    found = model.encode_words(batch["input_ids"], batch["attention_mask"], batch["word_ids"], words=2)
    torch.testing.assert_close(found[0], expected)


@given(lengths=st.lists(st.integers(1, 12), min_size=1, max_size=80))
def test_windows_overlap_and_count_every_subword_once(parser, lengths):
    windows = parser.splitter.split([["a" * length for length in lengths]])[0]
    assert all(len(window.input_ids) == len(window.word_ids) <= 64 for window in windows)
    counted = [word for window in windows for word in window.word_ids if word]
    assert counted == [word for word, length in enumerate(lengths, 1) for _ in range(length)]
    for later in windows[1:]:
        assert later.word_ids[:10] == [0] * 10  # context from the window before


@settings(max_examples=150)
@given(words=st.lists(st.text(st.characters()) | st.sampled_from(["[PAD]", "[SEP]", "\u200b", "\ud800"]), min_size=1))
def test_any_words_give_one_valid_tree_with_every_form_unchanged(parser, words):
    (tree,) = parser.parse([words])
    assert tree.words == words
    assert_is_tree(tree.heads)
    assert [relation == "root" for relation in tree.relations] == [head == 0 for head in tree.heads]
    assert all(0 <= confidence <= 1 for confidence in tree.confidences)


def test_a_word_spelled_like_a_special_token_is_an_ordinary_word(parser):
    ((window,),) = parser.splitter.split([["[PAD]", "[SEP]", "[CLS]", "[MASK]"]])
    assert set(window.input_ids[1:-1]).isdisjoint(parser.tokenizer.all_special_ids)
    assert set(window.word_ids) == {0, 1, 2, 3, 4}


def test_given_tags_are_used_and_missing_ones_predicted(parser):
    tags = ["X", None, "_", *TAGS[0][3:]]
    (tree,), (untagged,) = parser.parse(WORDS[:1], upos=[tags]), parser.parse(WORDS[:1])
    assert tree.upos == ["X", *untagged.upos[1:3], *TAGS[0][3:]]
    assert tree.confidences != untagged.confidences


def test_the_tagger_has_learned(parser):
    pairs = [
        pair for tree, tags in zip(parser.parse(WORDS), TAGS, strict=True) for pair in zip(tree.upos, tags, strict=True)
    ]
    assert sum(found == wanted for found, wanted in pairs) / len(pairs) > 0.6


def test_kept_arcs_stay_and_are_certain(parser):
    (tree,) = parser.parse([list("abcd")], heads=[[4, None, None, 2]], relations=[["my:own", None, None, None]])
    assert (tree.heads[0], tree.relations[0], tree.confidences[0], tree.heads[3]) == (4, "my:own", 1.0, 2)
    assert_is_tree(tree.heads)


def test_empty_input_gives_empty_output(parser):
    assert parser.parse([]) == []
    assert [tree.heads for tree in parser.parse([[], ["a"]])] == [[], [0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sentences": "a string"}, "use the pipeline"),
        ({"sentences": ["flat", "list"]}, "sentence 1: a sentence is a list of strings"),
        ({"sentences": [["a"]], "upos": []}, "upos has 0 entries for 1 sentences"),
        ({"sentences": [["a"], ["b"]], "upos": [["X"], ["X", "X"]]}, "sentence 2: 2 tags for 1 words"),
        ({"sentences": [["a"]], "upos": [["NN"]]}, "word 1: 'NN' is not a UPOS tag"),
        ({"sentences": [["a", "b"]], "heads": [[2, 1]]}, "form a cycle"),
        ({"sentences": [["a"] * 2001]}, "limit of 2000"),
    ],
)
def test_bad_arguments_name_the_sentence_and_the_cause(parser, arguments, message):
    with pytest.raises(IWRKDError, match=message):
        parser.parse(**arguments)


def test_a_model_without_a_tagger_asks_for_tags(new_parser):
    with pytest.raises(IWRKDError, match="no tagger"):
        new_parser(tagger_size=0).parse(WORDS)


def test_parsing_leaves_a_training_model_in_training_mode(new_parser):
    model = new_parser().train()
    assert arcs(model.parse(WORDS)) == arcs(model.parse(WORDS))
    assert model.network.training


def test_new_relations_change_no_tree(new_parser):
    model = new_parser()
    before = model.parse(WORDS)
    assert model.add_relations(["obj", "nsubj:maker", "invented"]) == ["invented", "nsubj:maker"]
    assert arcs(model.parse(WORDS)) == arcs(before)
    assert model.network.relations.weight.shape[0] == len(model.config.relations) == 39


@pytest.mark.parametrize(
    ("fields", "trains"),
    [
        ({"encoder_training": "frozen"}, set()),
        ({"encoder_training": "low-rank"}, {"low_rank"}),
        ({"encoder_training": "full", "trained_layers": 1}, {"layer.1"}),
        ({"encoder_training": "full"}, {"embeddings", "layer.0", "layer.1"}),
    ],
)
def test_the_config_says_how_much_of_the_encoder_trains(new_parser, fields, trains):
    model = new_parser(**fields).train()
    model(**ParserCollator(model)(ROWS)).loss.backward()
    learning = [name for name, weight in model.named_parameters() if weight.grad is not None]
    assert learning == [name for name, weight in model.named_parameters() if weight.requires_grad]
    assert {part for part in ("low_rank", "embeddings", "layer.0", "layer.1") if part in " ".join(learning)} == trains


@pytest.mark.parametrize("family", ["roberta", "xlm-roberta", "distilbert", "electra", "albert"])
def test_other_bert_like_encoders_parse_past_their_window(new_parser, tmp_path, family):
    tokenizer = tiny_encoder()[1]
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2, "max_position_embeddings": 34}
    AutoModel.from_config(AutoConfig.for_model(family, vocab_size=len(tokenizer), **sizes)).save_pretrained(tmp_path)
    model = new_parser(tmp_path, tokenizer=tokenizer, encoder_layers=1)
    assert_is_tree(model.parse([["word"] * 30])[0].heads)


def test_decomposed_accents_give_the_same_subwords(bundled):
    words = ["Él", "été", "한국어"]
    assert bundled.splitter.split([[unicodedata.normalize("NFD", w) for w in words]]) == bundled.splitter.split([words])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_same_trees_and_saves_every_tensor(trained, parser, tmp_path):
    from modeling_iwrkd import load_parser

    model = load_parser(trained, device="cuda")
    assert [tree.heads for tree in model.parse(WORDS, TAGS)] == [tree.heads for tree in parser.parse(WORDS, TAGS)]
    model.save_pretrained(tmp_path)
    assert load_parser(tmp_path).parse(WORDS) == parser.parse(WORDS)


def test_batches_by_length_keep_within_their_padding():
    lengths = [30, 10, 12, 11, 31, 90]
    assert list(length_batches(lengths, budget=1000)) == [[1, 3, 2, 0, 4, 5]]
    assert list(length_batches(lengths, budget=1000, padding=3)) == [[1, 3, 2], [0, 4], [5]]
