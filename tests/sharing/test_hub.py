import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from datasets import ClassLabel, Dataset, List
from huggingface_hub import ModelCard, constants
from pyarrow import parquet
from support import CASES, ROOT, arcs_of, run_process, without_our_package
from toy import toy_rows, write_conllu

from modeling_iwrkd import IWRKDError, PosOrderTeacher, load_parser, load_treebank
from modeling_iwrkd.data.treebanks import read_split

UD = "universal-dependencies/universal_dependencies"
SAME_COLUMNS = {"tokens": "words", "lemmas": "words", "upos": "upos", "deprel": "relations"}
EMPTY_COLUMNS = ("xpos", "feats", "deps", "misc")
ROWS = toy_rows(4, seed=7)
WORDS = [row["words"] for row in ROWS]


@pytest.fixture
def compact(hub, new_parser, encoder_folder, trained, tmp_path):
    """A checkpoint with a teacher, whose encoder is on the Hub."""
    hub.repos["org/encoder"] = {path.name: path.read_bytes() for path in encoder_folder.iterdir()}
    model = new_parser(encoder_training="frozen")
    model.config.encoder_name = "org/encoder"
    model.save_pretrained(tmp_path / "compact")
    shutil.copytree(trained / "teacher", tmp_path / "compact" / "teacher")
    return model, tmp_path / "compact"


@pytest.mark.slow
def test_a_pushed_model_gives_the_same_trees_without_our_package(iwrkd, hub, compact, trained, tmp_path):
    model, folder = compact
    assert iwrkd("push", "--model", folder, "me/parser", "--private").out == f"{hub.url}/me/parser\n"
    files = hub.repos["me/parser"]
    assert {"README.md", "tokenizer.json", "model.safetensors", "pipeline.py", "teacher/model.safetensors"} <= set(
        files
    )
    assert hub.private["me/parser"]
    assert ModelCard(files["README.md"].decode()).data.base_model == "org/encoder"
    code = f"""
from transformers import AutoModel, pipeline
model = AutoModel.from_pretrained("me/parser", trust_remote_code=True)
piped = pipeline("dependency-parsing", model="me/parser", trust_remote_code=True)({WORDS})
teacher = AutoModel.from_pretrained("me/parser", subfolder="teacher", trust_remote_code=True)
model.push_to_hub("me/copy")
trees = [vars(tree) for tree in model.parse({WORDS})]
print(json.dumps([trees, [sentences[0]["heads"] for sentences in piped], teacher.right_probabilities({ROWS})]))
"""
    trees, piped, chances = without_our_package(code, tmp_path, env=hub.env)
    assert trees == [vars(tree) for tree in model.parse(WORDS)]
    assert piped == [tree["heads"] for tree in trees]
    assert chances[0] == pytest.approx(
        PosOrderTeacher.from_pretrained(trained / "teacher").right_probabilities(ROWS)[0]
    )
    assert set(hub.repos["me/copy"]) == set(files)
    assert ModelCard(hub.repos["me/copy"]["README.md"].decode()).text.startswith("\n# me/copy")


def test_a_push_removes_the_parts_of_an_earlier_model_and_nothing_else(hub, compact, new_parser):
    load_parser(compact[1]).push_to_hub("me/parser")
    files = hub.repos["me/parser"]
    assert "teacher/model.safetensors" in files
    files |= {"segmenter.npz": b"stale", "handler.py": b"mine"}
    new_parser().push_to_hub("me/parser")
    assert not [name for name in files if name.startswith(("teacher/", "segmenter.npz"))]
    assert files["handler.py"] == b"mine" and "model.safetensors" in files


def test_the_hub_takes_the_card_of_a_regional_language_with_the_users_licence(hub, trained, caplog):
    model = load_parser(trained)
    model.config.provenance["targets"][0]["language"] = "pt-BR"
    model.push_to_hub("me/parser", license="MIT")
    data = ModelCard(hub.repos["me/parser"]["README.md"].decode()).data
    assert ("pt" in data.language, data["language_bcp47"], data.license) == (True, ["pt-BR"], "mit")
    assert "MIT may be laxer than the data's, which ask for: share-alike" in caplog.text
    assert not model.config.provenance.get("licence")


def test_the_stand_in_refuses_a_regional_language_as_the_hub_does(iwrkd, hub, trained, tmp_path):
    edited = shutil.copytree(trained, tmp_path / "edited")
    (edited / "README.md").write_text("---\nlanguage: [pt-BR]\n---\nMine.")
    done = iwrkd("push", "--model", edited, "me/parser")
    assert done.status == 1 and "language_bcp47" in done.err


def test_parsing_once_online_is_enough_to_parse_and_to_train_offline(iwrkd, hub, compact, toy, tmp_path, monkeypatch):
    _, folder = compact
    hub.repos["me/parser"] = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    refused = iwrkd("parse", toy.dev, "--model", folder, "--backend", "torch")
    assert (refused.status, refused.err.count("\n")) == (1, 1)
    assert "the encoder org/encoder is needed" in refused.err and "hf download org/encoder" in refused.err

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    online = iwrkd("parse", toy.dev, "--model", "me/parser").out
    assert len(arcs_of(online)) == 24
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert iwrkd("parse", toy.dev, "--model", "me/parser").out == online
    options = ["--set", "encoder=org/encoder", "--set", "max_steps=1", "--output", tmp_path / "out"]
    assert iwrkd("train", *toy.arguments, *options).status == 0
    assert load_parser(tmp_path / "out").tokenizer.tokenize("cat") == ["c", "##a", "##t"]


def test_an_encoder_without_its_tokenizer_is_refused(new_parser, encoder_folder, tmp_path):
    encoder = shutil.copytree(encoder_folder, tmp_path / "encoder", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(IWRKDError, match="tokenizer"):
        new_parser(encoder)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:999], lambda data: data[:-999] + bytes(999)], ids=["cut", "zeroed"]
)
def test_the_advised_command_mends_a_damaged_encoder_in_the_cache(hub, compact, damage):
    model, folder = compact
    load_parser(folder)
    (cached,) = Path(hub.env["HF_HUB_CACHE"]).glob("*/snapshots/*/model.safetensors")
    whole = cached.read_bytes()
    cached.resolve().chmod(0o644)
    cached.write_bytes(damage(whole))
    with pytest.raises(IWRKDError, match="damaged") as refusal:
        load_parser(folder)
    program, *arguments = shlex.split(re.search("`(.*?)`", str(refusal.value))[1])
    done = run_process([Path(sys.executable).with_name(program), *arguments], env=hub.env, input="y\n", text=True)
    assert done.returncode == 0, done.stderr
    assert load_parser(folder).parse(WORDS) == model.parse(WORDS)


def release_on_the_hub(rows):
    """The files of a branch of UD's data set, with the schema that its own converter writes."""
    texts, head = pa.list_(pa.string()), pa.uint16()
    node = [(name, head if name == "head" else pa.string()) for name in ("id", "form", "head")]
    columns = {
        "sent_id": pa.array([str(number) for number in range(len(rows))]),
        "text": pa.array([" ".join(row["words"]) for row in rows]),
        "comments": pa.array([["__SENT_ID__", "__TEXT__"]] * len(rows)),
        **{name: pa.array([row[key] for row in rows]) for name, key in SAME_COLUMNS.items()},
        **{name: pa.array([[None] * len(row["words"]) for row in rows], texts) for name in EMPTY_COLUMNS},
        "head": pa.array([row["heads"] for row in rows], pa.list_(head)),
        **{name: pa.array([[]] * len(rows), pa.list_(pa.struct(node))) for name in ("mwt", "empty_nodes")},
    }
    parquet.write_table(pa.table(columns), written := pa.BufferOutputStream())
    paths = {split: f"parquet/xx_toy/{split}.parquet" for split in ("dev", "test", "train")}
    listed = "".join(f"  - split: {split}\n    path: {path}\n" for split, path in paths.items())
    return dict.fromkeys(paths.values(), written.getvalue().to_pybytes()) | {
        "README.md": f"---\nconfigs:\n- config_name: xx_toy\n  data_files:\n{listed}---\n".encode(),
        "metadata.json": b'{"xx_toy": {"dirname": "UD_Toy-Hub", "license": "CC BY-NC-SA 4.0"}}',
    }


@pytest.fixture
def releases(hub):
    for branch, size in (("", 9), ("@2.18", 5), ("@2.14", 3)):
        hub.repos[UD + branch] = release_on_the_hub(toy_rows(size))


def test_a_treebank_comes_from_a_fixed_release_with_its_licence_and_no_other_split(hub, releases):
    split = read_split("xx_toy", wanted=["train"])
    assert [sentence.heads() for sentence in split.sentences] == [row["heads"] for row in toy_rows(5)]
    assert [sentence.upos() for sentence in split.sentences] == [row["upos"] for row in toy_rows(5)]
    assert [split.record[key] for key in ("release", "licence", "title")] == ["2.18", "CC BY-NC-SA 4.0", "UD_Toy-Hub"]
    assert {name for _, name in hub.downloads} == {"README.md", "metadata.json", "parquet/xx_toy/train.parquet"}


def test_the_user_chooses_the_release_and_the_record_finds_it_again_offline(releases, monkeypatch):
    assert load_treebank("xx_toy@2.14").num_rows == {"train": 3, "dev": 3, "test": 3}
    with pytest.raises(IWRKDError, match=r"xx_toy: not in IWRKD_DATA, and release 9\.9 of"):
        load_treebank("xx_toy@9.9")
    with monkeypatch.context() as patch:
        patch.setenv("IWRKD_UD_RELEASE", "2.14")
        record = read_split("xx_toy:dev[1:]", wanted=[]).record
    assert (record["release"], record["sentences"]) == ("2.14", 2)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert read_split(record["selection"], wanted=[]).record == record


def test_files_stand_in_for_a_named_release_only_if_they_are_of_it(releases, tmp_path, monkeypatch):
    write_conllu(tmp_path / "ud-treebanks-v2.18" / "UD_Toy-Own" / "xx_toy-ud-train.conllu", toy_rows(7))
    monkeypatch.setenv("IWRKD_DATA", str(tmp_path))
    sizes = [len(read_split(name, wanted=["train"]).sentences) for name in ("xx_toy", "xx_toy@2.18", "xx_toy@2.14")]
    assert sizes == [7, 7, 3]


def test_a_data_set_in_shards_and_with_class_labels_is_read(hub, tmp_path):
    table = parquet.read_table(pa.BufferReader(release_on_the_hub(ROWS)["parquet/xx_toy/dev.parquet"]))
    tags = ClassLabel(names=["VERB", "ADP", "ADJ", "PUNCT", "DET", "NOUN"])
    Dataset(table).cast_column("upos", List(tags)).to_parquet(tmp_path / "shard")
    card = b"---\nconfigs:\n- config_name: xx_toy\n  data_files:\n  - split: validation\n    path: xx/part-*\n---\n"
    hub.repos["me/ud"] = dict.fromkeys(["xx/part-0", "xx/part-1"], (tmp_path / "shard").read_bytes()) | {
        "README.md": card
    }
    assert list(load_treebank("me/ud", "xx_toy")["dev"]["upos"]) == [row["upos"] for row in ROWS] * 2


def test_a_release_goes_to_parquet_and_back_unchanged(hub, tmp_path, monkeypatch):
    folder = tmp_path / "ud-treebanks-v2.14" / "UD_Toy-Cases"
    folder.mkdir(parents=True)
    cases = {"train": "empty-nodes.conllu", "dev": "multiword-tokens.conllu", "test": "comments-and-misc.conllu"}
    for split, case in cases.items():
        shutil.copyfile(CASES / case, folder / f"xx_cases-ud-{split}.conllu")
    (folder / "LICENSE.txt").write_text("Attribution-NonCommercial-ShareAlike 4.0 International")
    monkeypatch.setattr(sys, "argv", ["", str(folder.parent), str(tmp_path / "parquet"), "--push", "me/ud"])
    runpy.run_path(str(ROOT / "data_scripts" / "build_parquet.py"), run_name="__main__")
    assert b"| xx_cases | UD_Toy-Cases | CC BY-NC-SA 4.0 |" in hub.repos["me/ud"]["README.md"]
    schema = parquet.read_schema(tmp_path / "parquet" / "parquet" / "xx_cases" / "dev.parquet")
    assert [schema.field(name).type.value_type for name in ("upos", "head")] == [pa.string(), pa.uint16()]

    found = [load_treebank(place, "xx_cases") for place in ("me/ud", tmp_path / "parquet")]
    from_hub, from_folder = ({split: "".join(data[split]["conllu"]) for split in data} for data in found)
    expected = {split: (CASES / case).read_text(encoding="utf-8") for split, case in cases.items()}
    assert from_hub == from_folder
    assert (from_hub["train"], from_hub["dev"]) == (expected["train"], expected["dev"])
    assert from_hub["test"].replace("# ", "#") == expected["test"].replace("# ", "#")  # the layout has no "#"
    with pytest.raises(IWRKDError, match=r"xx_absent: not in IWRKD_DATA.*universaldependencies\.org"):
        load_treebank("me/ud", "xx_absent")

    monkeypatch.setenv("IWRKD_DATA", str(tmp_path / "parquet"))
    record = read_split("xx_cases", wanted=["dev"]).record
    assert (record["licence"], record["release"]) == ("CC BY-NC-SA 4.0", "2.14")
