import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import ROOT, without_our_package
from toy import toy_rows

from modeling_iwrkd import IWRKDError, IWRKDForDependencyParsing, PosOrderTeacher, load_parser
from modeling_iwrkd.runtime.checkpoint.storage import checked_tensors

WORDS = [row["words"] for row in toy_rows(6, seed=4)]
STORED = ROOT / "tests" / "checkpoints"


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy")


@pytest.mark.parametrize("training", ["frozen", "low-rank", "full"])
def test_save_and_load_change_no_output(new_parser, tmp_path, training):
    model = new_parser(encoder_training=training)
    model.save_pretrained(tmp_path / "first")
    loaded = load_parser(tmp_path / "first")
    loaded.save_pretrained(tmp_path / "second")
    assert loaded.parse(WORDS) == load_parser(tmp_path / "second").parse(WORDS) == model.parse(WORDS)
    trains = [[name for name, weight in m.named_parameters() if weight.requires_grad] for m in (model, loaded)]
    assert sorted(trains[0]) == sorted(trains[1])
    stored = load_file(tmp_path / "second" / "model.safetensors")
    assert any(key.startswith("encoder.") for key in stored) == (training == "full")
    assert {path.suffix for path in (tmp_path / "second").iterdir()} == {".py", ".json", ".md", ".safetensors"}


def test_an_encoder_that_a_user_changed_is_not_lost(new_parser, tmp_path):
    model = new_parser(encoder_training="frozen")
    model.encoder.encoder.layer[0].output.dense.weight.data[0, 0] += 3
    with pytest.warns(UserWarning, match="stores it whole"):
        model.save_pretrained(tmp_path)
    assert load_parser(tmp_path).parse(WORDS) == model.parse(WORDS)


def test_lstm_weights_that_share_one_buffer_are_all_saved(new_parser, tmp_path):
    model = new_parser()
    weights = list(model.network.lstm.parameters())
    buffer = torch.cat([weight.detach().flatten() for weight in weights])  # as cuDNN keeps them
    for weight, part in zip(weights, buffer.split([weight.numel() for weight in weights]), strict=True):
        weight.data = part.view_as(weight)
    model.save_pretrained(tmp_path)
    assert set(load_file(tmp_path / "model.safetensors")) == set(model.state_dict())


def test_half_precision_checkpoints_load_in_full_precision(new_parser, tmp_path):
    new_parser().half().save_pretrained(tmp_path)
    assert {weight.dtype for weight in load_parser(tmp_path).parameters()} == {torch.float32}


@pytest.mark.parametrize("stored", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("training", ["low-rank", "full"])
def test_the_digest_holds_in_any_precision_and_sharding(new_parser, tmp_path, stored, training):
    model = new_parser(encoder_training=training)
    model.save_pretrained(tmp_path)  # what is saved next must replace this
    state = {key: (value + 1 / 3).to(stored) for key, value in model.state_dict().items()}
    model.save_pretrained(tmp_path, state_dict=state, max_shard_size="10KB")
    for asked in (torch.float32, "bfloat16", torch.float16):
        loaded = IWRKDForDependencyParsing.from_pretrained(tmp_path, dtype=asked)
        assert {str(weight.dtype)[6:] for weight in loaded.parameters()} == {str(asked).removeprefix("torch.")}
        assert loaded.network.root.equal(state["network.root"].float().to(loaded.dtype))
    shard = max(tmp_path.glob("model-*.safetensors"))
    shard.write_bytes(shard.read_bytes()[:-8] + bytes(8))
    with pytest.raises(IWRKDError, match="damaged"):
        IWRKDForDependencyParsing.from_pretrained(tmp_path, dtype=torch.float16)


def test_saving_over_a_checkpoint_removes_its_stale_parts_and_no_file_of_the_users(new_parser, tmp_path):
    model = new_parser()
    model.save_pretrained(tmp_path)
    edit_config(tmp_path, companions={"segmenter.npz": "0"})
    for name in ("segmenter.npz", "words.json"):
        (tmp_path / name).touch()
    model.save_pretrained(tmp_path)
    assert [(tmp_path / name).exists() for name in ("segmenter.npz", "words.json")] == [False, True]


def test_a_variant_can_lie_beside_the_weights(new_parser, tmp_path):
    model = new_parser()
    model.save_pretrained(tmp_path)
    model.half().save_pretrained(tmp_path, variant="fp16")
    full, half = (IWRKDForDependencyParsing.from_pretrained(tmp_path, variant=name) for name in (None, "fp16"))
    assert half.network.root.equal(full.network.root.half().float()) and not half.network.root.equal(full.network.root)


@pytest.mark.parametrize(
    "config", sorted((ROOT / "modeling_iwrkd" / "checkpoints").glob("*/config.json")), ids=lambda path: path.parent.name
)
def test_a_bundled_checkpoint_carries_its_digest(config):
    assert json.loads(config.read_text(encoding="utf-8"))["weights_digest"] and checked_tensors(config.parent)


@pytest.mark.slow
def test_an_exported_folder_works_without_our_package_or_its_encoder(
    iwrkd, new_parser, encoder_folder, trained, tmp_path
):
    encoder = shutil.copytree(encoder_folder, tmp_path / "encoder")
    model = new_parser(encoder, encoder_training="low-rank")
    model.save_pretrained(tmp_path / "compact")
    shutil.copytree(trained / "teacher", tmp_path / "compact" / "teacher")
    assert iwrkd("export", "--model", tmp_path / "compact", "--output", tmp_path / "exported").status == 0
    shutil.rmtree(encoder)
    code = f"""
from transformers import AutoModel, pipeline
model = AutoModel.from_pretrained("exported", trust_remote_code=True)
model.save_pretrained("again")
teacher = AutoModel.from_pretrained("exported/teacher", trust_remote_code=True)
piped = pipeline("dependency-parsing", model="again", trust_remote_code=True)
print(json.dumps([
    [vars(tree) for tree in model.parse({WORDS})],
    piped("{" ".join(WORDS[0])}")[0]["heads"],
    teacher.right_probabilities({toy_rows(1)}),
]))
"""
    trees, piped, chances = without_our_package(code, tmp_path, env={"HF_HUB_OFFLINE": "1"})
    assert trees == [vars(tree) for tree in model.parse(WORDS)]
    assert piped == trees[0]["heads"]
    assert chances[0] == pytest.approx(
        PosOrderTeacher.from_pretrained(trained / "teacher").right_probabilities(toy_rows(1))[0]
    )


def test_export_overwrites_nothing(iwrkd, trained, copy):
    done = iwrkd("export", "--model", trained, "--output", copy)
    assert (done.status, done.err) == (1, f"{copy}: exists and is not empty; choose a new folder\n")


@pytest.mark.parametrize(("kind", "part"), [(IWRKDForDependencyParsing, ""), (PosOrderTeacher, "teacher")])
class TestDamage:
    def test_a_newer_format_is_refused(self, copy, kind, part):
        edit_config(copy / part, format_version=99)
        with pytest.raises(IWRKDError, match=r"copy.*format_version 99.*upgrade iwrkd"):
            kind.from_pretrained(copy / part)

    def test_any_missing_tensor_is_refused(self, copy, kind, part):
        tensors = load_file(copy / part / "model.safetensors")
        for lost in sorted(tensors)[::7]:
            save_file({key: value for key, value in tensors.items() if key != lost}, copy / part / "damaged")
            (copy / part / "damaged").replace(copy / part / "model.safetensors")
            with pytest.raises(IWRKDError, match=f"lacks the tensor {lost}"):
                kind.from_pretrained(copy / part)

    @pytest.mark.parametrize("share", [0, 0.01, 0.99])
    def test_a_truncated_file_is_refused(self, copy, kind, part, share):
        weights = copy / part / "model.safetensors"
        weights.write_bytes(weights.read_bytes()[: int(share * weights.stat().st_size)])
        with pytest.raises(IWRKDError, match="truncated or damaged"):
            kind.from_pretrained(copy / part)

    @pytest.mark.parametrize("damage", [lambda half: bytes(len(half)), lambda half: bytes([half[0] ^ 1]) + half[1:]])
    def test_damaged_weights_of_full_length_are_refused(self, copy, kind, part, damage):
        weights = copy / part / "model.safetensors"
        whole = weights.read_bytes()
        assert checked_tensors(copy / part).keys() == load_file(weights).keys()
        weights.write_bytes(whole[: len(whole) // 2] + damage(whole[len(whole) // 2 :]))
        for load in (kind.from_pretrained, checked_tensors):
            with pytest.raises(IWRKDError, match=r"copy.*damaged.*not those that were saved"):
                load(copy / part)
        edit_config(copy / part, weights_digest=None)
        kind.from_pretrained(copy / part)

    def test_a_config_that_does_not_fit_the_weights_is_refused(self, copy, kind, part):
        edit_config(copy / part, order_size=5, arc_size=5)
        with pytest.raises(IWRKDError, match=r"wrong shape|lacks the tensor"):
            kind.from_pretrained(copy / part)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", ["cut", "gone"])
def test_the_command_names_a_damaged_checkpoint_in_one_line(iwrkd, copy, toy, name, damage):
    (copy / name).write_bytes((copy / name).read_bytes()[:200]) if damage == "cut" else (copy / name).unlink()
    done = iwrkd("parse", toy.dev, "--model", copy)
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert done.err.startswith(str(copy))


def test_a_changed_encoder_under_the_same_name_is_refused(new_parser, encoder_folder, tmp_path):
    encoder = shutil.copytree(encoder_folder, tmp_path / "encoder")
    new_parser(encoder, encoder_training="frozen").save_pretrained(tmp_path / "model")
    tensors = {key: value.clone() for key, value in load_file(encoder / "model.safetensors").items()}
    tensors["embeddings.word_embeddings.weight"][17, 3] += 1e-3
    save_file(tensors, encoder / "model.safetensors")
    with pytest.raises(IWRKDError, match="has changed since this checkpoint was trained"):
        load_parser(tmp_path / "model")


def test_a_failed_save_leaves_nothing_and_spoils_nothing(parser, copy, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    monkeypatch.setattr("transformers.modeling_utils.safe_save_file", full_disk)
    for folder in (tmp_path / "new", copy):
        with pytest.raises(OSError, match="No space"):
            parser.save_pretrained(folder)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    assert not (tmp_path / "new").exists()


def test_results_leave_the_config_when_the_weights_change(trained, tmp_path):
    model = load_parser(trained)
    model.save_pretrained(tmp_path / "same")
    model.network.root.data += 1
    model.save_pretrained(tmp_path / "changed")
    assert load_parser(tmp_path / "same").config.provenance["results"]
    assert not load_parser(tmp_path / "changed").config.provenance["results"]


@pytest.mark.parametrize("name", ["compact", "low-rank", "whole"])
def test_checkpoints_of_format_1_give_their_stored_output(name, monkeypatch):
    monkeypatch.chdir(STORED / "format-1")  # the compact ones name their encoder by a relative path
    expected = json.loads((STORED / "format-1" / "expected.json").read_text())[name]
    for tree, wanted in zip(load_parser(name).parse([tree["words"] for tree in expected]), expected, strict=True):
        assert {key: getattr(tree, key) for key in wanted} == wanted | {
            "confidences": pytest.approx(wanted["confidences"], abs=1e-3)
        }


@pytest.mark.parametrize("name", ["trained", "distilled", "adapted"])
def test_checkpoints_of_format_2_give_their_stored_output(name, tmp_path, monkeypatch):
    shutil.unpack_archive(STORED / "format-2.tar.xz", tmp_path)
    monkeypatch.chdir(tmp_path)
    stored = json.loads((tmp_path / "expected.json").read_text())
    trees = load_parser(name).annotate(stored["text"], language="en").sentences
    assert [{key: getattr(tree, key) for key in stored[name][0]} for tree in trees] == stored[name]


def test_a_checkpoint_of_format_3_gives_its_stored_output(tmp_path):
    shutil.unpack_archive(STORED / "format-3.tar.xz", tmp_path)
    stored = json.loads((tmp_path / "expected.json").read_text())
    trees = load_parser(tmp_path / "adapted").parse(**stored["given"])
    assert [{key: getattr(tree, key) for key in stored["trees"][0]} for tree in trees] == stored["trees"]


def test_a_teacher_of_format_1_gives_its_stored_output():
    expected = json.loads((STORED / "format-1" / "expected.json").read_text())["teacher"]
    found = PosOrderTeacher.from_pretrained(STORED / "format-1" / "teacher").right_probabilities([expected["row"]])
    assert found[0] == pytest.approx(expected["right_probabilities"], abs=1e-4)
