"""The recipe `distilled`, and checkpoints that hold an encoder's layers without its embeddings."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from toy import toy_rows
from transformers import AutoModel

from modeling_iwrkd import IWRKDError, load_parser
from modeling_iwrkd.cli.main import main
from modeling_iwrkd.training.distillation.pruning import narrow_feedforward
from modeling_iwrkd.training.prediction import score_rows

WORDS = [row["words"] for row in toy_rows(12, seed=5)]


def arguments(rich, rich_treebank, encoder, steps):
    settings = [f"distil_from={rich}", f"encoder={encoder}", "encoder_layers=1", f"max_steps={steps}", "epochs=9"]
    settings += ["learning_rate=1e-2", "encoder_learning_rate=3e-3", "feedforward_size=24"]
    data = ["--train", str(rich_treebank), "--dev", str(rich_treebank), "--profile", "smoke", "--recipe", "distilled"]
    return ["train", *data, *(f"--set={setting}" for setting in settings)]


@pytest.fixture(scope="module")
def small(rich, rich_treebank, encoder_folder, toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "model"
    given = arguments(rich, rich_treebank, encoder_folder, 80)
    assert main([*given, "--target", str(toy.target), "--output", str(folder)]) == 0
    return folder


def test_the_student_has_every_column_of_the_large_parser_and_is_nearly_as_good(small, rich):
    student, large, rows = load_parser(small), load_parser(rich), toy_rows(40, seed=7)
    assert student.encoder.config.num_hidden_layers == 1 < large.encoder.config.num_hidden_layers
    assert (student.config.heads, student.config.companions) == (large.config.heads, large.config.companions)
    assert score_rows(student, rows, own_tags=True)["las"] > score_rows(large, rows, own_tags=True)["las"] - 10
    assert "It was distilled from model." in (small / "README.md").read_text()
    assert [record["name"] for record in student.config.provenance["targets"]] == ["target.conllu"]


def test_the_checkpoint_has_the_trained_layers_and_no_embeddings(small, encoder_folder):
    stored, pretrained = load_file(small / "model.safetensors"), load_file(encoder_folder / "model.safetensors")
    key = "encoder.layer.0.output.dense.weight"
    assert not any("embeddings" in name or "large_vectors" in name for name in stored)
    assert not stored[f"encoder.{key}"].equal(pretrained[key])
    assert load_parser(small).encoder.state_dict()[key].equal(stored[f"encoder.{key}"])


def test_a_further_stage_goes_on_from_the_students_weights(small, rich, rich_treebank, encoder_folder, tmp_path):
    still = [
        f"--set=start_from={small}",
        *(f"--set={part}learning_rate=1e-9" for part in ("", "encoder_", "spelling_")),
    ]
    assert main([*arguments(rich, rich_treebank, encoder_folder, 2), *still, "--output", str(tmp_path)]) == 0
    before, after = (load_file(folder / "model.safetensors") for folder in (small, tmp_path))
    torch.testing.assert_close(after, before)


def test_the_students_layers_are_narrowed_and_so_are_no_start_for_a_wide_model(
    small, iwrkd, toy, encoder_folder, tmp_path
):
    assert load_file(small / "model.safetensors")["encoder.encoder.layer.0.output.dense.weight"].shape[1] == 24
    settings = f"--set=start_from={small}", f"--set=encoder={encoder_folder}", "--set=encoder_layers=1"
    done = iwrkd("train", *toy.arguments, *settings, "--output", tmp_path / "model")
    assert done.status == 1 and "has narrowed layers" in done.err


def test_narrowing_drops_idle_units_and_changes_no_vector(encoder_folder):
    encoder, ids = AutoModel.from_pretrained(encoder_folder).eval(), torch.randint(5, 30, (40, 12))
    with torch.no_grad():
        for layer in encoder.encoder.layer:
            layer.output.dense.weight[:, 8:] = 0
            layer.output.dense.weight *= 50
        before = encoder(ids).last_hidden_state
        narrow_feedforward(encoder, 8, lambda: encoder(ids))
        assert encoder.encoder.layer[0].intermediate.dense.out_features == encoder.config.intermediate_size == 8
        assert torch.allclose(encoder(ids).last_hidden_state, before, atol=0.02)


def test_the_student_is_the_same_saved_again_exported_and_in_onnx(small, iwrkd, tmp_path):
    student = load_parser(small)
    student.save_pretrained(tmp_path / "again")
    assert iwrkd("export", "--model", small, "--output", tmp_path / "whole").status == 0
    assert not student.config.stores_encoder and load_parser(tmp_path / "whole").config.stores_encoder
    copies = load_parser(tmp_path / "again"), load_parser(tmp_path / "whole"), load_parser(small, backend="onnx")
    for parser in copies:
        assert [tree.heads for tree in parser.parse(WORDS)] == [tree.heads for tree in student.parse(WORDS)]


def test_other_embeddings_are_noticed(small, encoder_folder, tmp_path):
    model, encoder = shutil.copytree(small, tmp_path / "model"), shutil.copytree(encoder_folder, tmp_path / "encoder")
    config, tensors = json.loads((model / "config.json").read_text()), load_file(encoder / "model.safetensors")
    (model / "config.json").write_text(json.dumps(config | {"encoder_name": str(encoder)}))
    torch.nn.init.normal_(tensors["embeddings.word_embeddings.weight"])
    save_file(tensors, encoder / "model.safetensors", metadata={"format": "pt"})
    with pytest.raises(IWRKDError, match="has changed since this checkpoint"):
        load_parser(model)


def test_the_student_can_be_adapted(small, iwrkd, toy, tmp_path):
    assert iwrkd("adapt", "--model", small, "--gold", toy.target_gold, "--output", tmp_path / "own").status == 0
    before, after, rows = load_parser(small), load_parser(tmp_path / "own"), toy_rows(40, head_final=True, seed=8)
    assert not after.config.stores_encoder
    before.config.count_weight = after.config.count_weight = 0  # so that only their networks differ
    assert score_rows(after, rows)["las"] > score_rows(before, rows)["las"]


def test_a_large_parser_without_the_recipe_is_refused(iwrkd, toy, tmp_path):
    done = iwrkd("train", *toy.arguments, "--set", "distil_from=iwrkd-en", "--output", tmp_path / "model")
    assert done.status == 1 and "--recipe distilled" in done.err
