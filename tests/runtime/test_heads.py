"""A column is a head: ours, and one that is defined here, outside the package."""

import json
import shutil

import pytest
import torch
from datasets import Dataset
from support import without_our_package, word_rows
from toy import toy_rows
from transformers import AutoModel, Trainer, TrainingArguments, pipeline

from modeling_iwrkd import Head, IWRKDError, ParserCollator, attachment_metrics, load_parser, load_treebank
from modeling_iwrkd.runtime.heads.lemmas import edit_rule, edited


class LengthHead(Head):
    name = "length"
    classes = ("short", "long")


def length_of(word):
    return "long" if len(word) > 3 else "short"


def trainer_for(model, rows, folder, *, steps):
    arguments = TrainingArguments(
        folder, max_steps=steps, learning_rate=2e-2, remove_unused_columns=False, save_strategy="no", use_cpu=True,
        report_to="none", disable_tqdm=True, per_device_train_batch_size=16,
    )  # fmt: skip
    data = Dataset.from_list(rows)
    return Trainer(model, arguments, ParserCollator(model), data, data, compute_metrics=attachment_metrics(model))


def test_a_head_from_outside_trains_is_stored_and_comes_out_of_both_back_ends(trained, iwrkd, toy, tmp_path):
    model = load_parser(trained)
    torch.manual_seed(0)
    model.add_head("length")
    rows = [row | {"length": list(map(length_of, row["words"]))} for row in toy_rows(80)]
    trainer = trainer_for(model, rows, tmp_path, steps=250)
    trainer.train()
    assert trainer.evaluate()["eval_las"] > 80
    model.save_pretrained(tmp_path / "model")
    sentences = [row["words"] for row in toy_rows(10, seed=9)]
    for backend in ("torch", "onnx"):
        trees = load_parser(tmp_path / "model", backend=backend).parse(sentences)
        right = [
            found == length_of(word)
            for tree in trees
            for word, found in zip(tree.words, tree.columns["length"], strict=True)
        ]
        assert sum(right) > 0.9 * sum(map(len, sentences))
    written = iwrkd("parse", toy.dev, "--model", tmp_path / "model").out
    assert {cells[9] for rows in word_rows(written) for cells in rows} == {"Length=short", "Length=long"}


def test_a_head_that_is_not_defined_is_named(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"heads": ["tags", "arcs", "colour"]}))
    with pytest.raises(IWRKDError, match="head 'colour'; import the module"):
        load_parser(folder)


def test_evaluation_in_training_decodes_as_parse_does(parser):
    rows = toy_rows(30, head_final=True)  # an order that it was not trained on, so the decoder has work to do
    trees = parser.parse([row["words"] for row in rows], [row["upos"] for row in rows])
    with torch.no_grad():
        output = parser(**ParserCollator(parser)(rows))
    for tree, heads, ids in zip(trees, output.heads.tolist(), output.relation_ids.tolist(), strict=True):
        assert tree.heads == heads[: len(tree.words)]
        assert tree.relations == [parser.config.id2label[number] for number in ids[: len(tree.words)]]


def test_transformers_knows_our_classes_once_they_are_imported(parser, trained):
    assert type(AutoModel.from_pretrained(trained)) is type(parser)
    assert pipeline("dependency-parsing", model=parser)("the cat sees a dog")[0]["words"][1] == "cat"
    with pytest.raises(IWRKDError, match=r"model\.parse.*ParserCollator"):
        parser(**parser.tokenizer(["a", "cat"], is_split_into_words=True, return_tensors="pt"))


@pytest.mark.parametrize(
    ("form", "lemma", "other", "expected"),
    [
        ("knives", "knife", "wives", "wife"),
        ("Cats", "cat", "Dogs", "dog"),
        ("gemacht", "machen", "gesagt", "sagen"),
        ("Häusern", "Häuser", "Kindern", "Kinder"),
        ("LONDON", "London", "PARIS", "Paris"),
        ("학교에서", "학교+에서", "집에서", "집+에서"),
    ],
)
def test_an_edit_rule_carries_over_to_other_words(form, lemma, other, expected):
    assert edited(form, edit_rule(form, lemma)) == lemma
    assert edited(other, edit_rule(form, lemma)) == expected


class TestLemmasAndFeatures:
    def test_train_learns_them_and_both_back_ends_give_them(self, rich):
        for backend in ("torch", "onnx"):
            (tree,) = load_parser(rich, backend=backend).parse([["the", "cat", "sees", "a", "dog", "."]])
            assert tree.lemmas == ["the", "cat", "see", "a", "dog", "."]
            assert tree.features == ["_", "Number=Sing", "Person=3|Tense=Pres", "_", "Number=Sing", "_"]

    def test_a_form_outside_the_dictionary_gets_its_rule(self, rich):
        (tree,) = load_parser(rich).parse(
            [["the", "cat", "hunts", "a", "dog", "."]], [["DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"]]
        )
        assert (tree.lemmas[2], tree.features[2]) == ("hunt", "Person=3|Tense=Pres")

    def test_given_ones_stand(self, rich):
        given = {"lemmas": [[None, "feline", None]], "features": [[None, "Number=Plur", None]]}
        (tree,) = load_parser(rich).parse([["the", "cat", "sees"]], **given)
        assert (tree.lemmas[1], tree.features[1]) == ("feline", "Number=Plur")

    def test_a_language_without_trees_gets_none_rather_than_nonsense(self, rich):
        model = load_parser(rich)
        for tree in (
            model.parse([["the", "cat", "sees", "a", "dog", "."]], language="yrl")[0],
            model.parse([["qzx", "wvvq", "zzqxj", "xq", "."]])[0],
        ):
            assert set(tree.lemmas) == set(tree.features) == {"_"}

    def test_a_treebank_without_them_teaches_nothing(self, parser, toy):
        assert parser.parse([["a", "cat"]])[0].lemmas is None
        assert set(load_treebank(toy.dev)["dev"][0]["features"]) == {None}

    def test_a_stock_trainer_fine_tunes_them(self, rich, rich_treebank, tmp_path):
        model = load_parser(rich)
        rows = load_treebank(rich_treebank)["train"].to_list()[:40]
        rows = [row | {"features": ["Number=Sing"] * len(row["words"])} for row in rows]
        trainer_for(model, rows, tmp_path, steps=60).train()
        assert model.parse([["the", "cat", "sees", "a", "dog"]])[0].features[0] == "Number=Sing"

    @pytest.mark.slow
    def test_they_travel_as_remote_code(self, rich, tmp_path):
        (tmp_path / "words.tsv").write_text("form\tupos\tlemma\nsees\tNOUN\tsea\n")
        code = f"""
from transformers import AutoModel
model = AutoModel.from_pretrained({str(rich)!r}, trust_remote_code=True)
print(json.dumps([model.annotate("the cat sees a dog.", lexicon=words).to_conllu() for words in (None, "words.tsv")]))
"""
        model = load_parser(rich)
        expected = [
            model.annotate("the cat sees a dog.", lexicon=words).to_conllu() for words in (None, tmp_path / "words.tsv")
        ]
        assert without_our_package(code, tmp_path) == expected
        assert "sees\tsea\tNOUN" in expected[1]

    @pytest.mark.parametrize("name", ["dictionary.zip", "counts.zip", "segmenter.npz"])
    @pytest.mark.parametrize("backend", ["torch", "onnx"])
    def test_a_lost_or_damaged_companion_file_is_refused(self, rich, tmp_path, name, backend):
        folder = shutil.copytree(rich, tmp_path / "model")
        (folder / name).write_bytes((folder / name).read_bytes()[:-9])
        with pytest.raises(IWRKDError, match=f"{name} is missing or damaged"):
            load_parser(folder, backend=backend)
