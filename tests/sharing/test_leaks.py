"""A model that may be shared holds no running text and no path."""

import hashlib
import json
import shutil
import tarfile

import pytest
from support import ROOT
from toy import as_conllu, toy_rows

from modeling_iwrkd import IWRKDConfig, adapt, load_parser
from modeling_iwrkd.runtime.checkpoint.card import model_card
from modeling_iwrkd.runtime.lexicons.dictionary import Dictionary
from modeling_iwrkd.runtime.segmentation.trained import TrainedSegmenter

SECRET = "zulo yami xeku wopa vini tasu".split()
FUSED = "1-2\t{}\t_\t_\t_\t_\t_\t_\t_\t_\n1\tqa\t_\tADP\t_\t_\t2\tcase\t_\t_\n2\tqe\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n"
QUICK = {"gold_steps": 1, "student_steps": 1, "rounds": 1, "teacher_steps": 1}


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_clean(files, tmp_path_factory):
    """No file has a path of the tests, the project or its libraries, or two of the secret's words in a row."""
    places = [str(tmp_path_factory.getbasetemp()), str(ROOT), "site-packages", "/tmp/release"]
    for name, content in files.items():
        assert not [leak for leak in [*places, " ".join(SECRET[:2])] if leak.encode() in content], name
    if "words.json" in files:
        for part in json.loads(files["words.json"]).values():
            forms = [entry if isinstance(entry, str) else entry[0] for entry in part]
            assert forms == sorted(forms)


@pytest.fixture(scope="module")
def adapted(rich, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    tree = {
        "words": SECRET,
        "upos": ["VERB"] + ["NOUN"] * 5,
        "heads": [0] + [1] * 5,
        "relations": ["root"] + ["obl"] * 5,
    }
    trees = as_conllu([tree, *toy_rows(4)]) + FUSED.format("zu") + FUSED.format("au")
    (folder / "trees.conllu").write_text(trees)
    (folder / "text.txt").write_text(" ".join(SECRET) + ".\n")
    (folder / "words.tsv").write_text("".join(f"{form}\tn\n" for form in SECRET))
    (folder / "words.db").write_text("\\lx zulo\n\\ge canoe\n")
    lists = [folder / "words.tsv", folder / "words.db"]
    adapt(
        folder / "text.txt", folder / "model", model=rich, gold=folder / "trees.conllu", lexicon=lists, settings=QUICK
    )
    return folder / "model"


def test_an_adapted_model_holds_sorted_forms_and_says_so(adapted, tmp_path_factory):
    assert_clean(files_in(adapted), tmp_path_factory)
    words, card = json.loads((adapted / "words.json").read_text()), (adapted / "README.md").read_text()
    assert set(SECRET) <= set(words["statistics"]) & {entry[0] for entry in words["attested"]}
    assert "no running text. " in card and "- `words.json`: " in card and "annotate(" in card
    assert load_parser(adapted).companions.lexicon.gloss("zulo") == "canoe"
    tags = Dictionary((adapted / "dictionary.zip").read_bytes()).of("en")
    assert len(tags) > 4
    assert all(list(column) == sorted(column) for own in tags.values() for column in (own.backwards, own.lemmas))
    segmenter = TrainedSegmenter.load(adapted / "segmenter.npz")
    assert [list(habits.fused) for habits in segmenter.languages.values() if habits.fused] == [["au", "zu"]]


def test_the_example_is_the_users_only_if_they_name_it(iwrkd, rich, adapted, tmp_path):
    lexicon = adapted.parent / "words.tsv"
    iwrkd("adapt", "--model", rich, "--lexicon", lexicon, "--example", "Kanu wa.", "--output", tmp_path / "new")
    iwrkd("export", "--model", tmp_path / "new", "--output", tmp_path / "out")
    card = (tmp_path / "out" / "README.md").read_text()
    assert 'annotate("Kanu wa."' in card and "no running text but the example" in card


@pytest.fixture(params=["generated card", "edited card"])
def leaky(request, adapted, tmp_path):
    """As earlier releases stored it: a sentence, paths, and forms in the order of the text."""
    folder = shutil.copytree(adapted, tmp_path / "leaky")
    config, words = (json.loads((folder / name).read_text()) for name in ("config.json", "words.json"))
    for key in ("lexicon", "attested"):
        words[key] = [entry[:3] for entry in reversed(words[key]) if entry[1]]
    (folder / "words.json").write_text(json.dumps(words | {"statistics": dict(reversed(words["statistics"].items()))}))
    config["companions"]["words.json"] = hashlib.sha256((folder / "words.json").read_bytes()).hexdigest()[:32]
    config["provenance"]["example"] = " ".join(SECRET)
    config["provenance"]["settings"]["start_from"] = str(tmp_path / "first")
    config["provenance"]["gold"][0]["selection"] = str(tmp_path / "trees.conllu")
    (folder / "config.json").write_text(json.dumps(config))
    card = model_card(IWRKDConfig.from_pretrained(folder), name="leaky")
    (folder / "README.md").write_text(card + "Mine." * (request.param == "edited card"))
    assert " ".join(SECRET) in card
    return folder


def test_export_push_and_saving_clean_a_model_of_an_earlier_release(iwrkd, hub, leaky, tmp_path, tmp_path_factory):
    model, is_edited = load_parser(leaky), (leaky / "README.md").read_text().endswith("Mine.")
    assert iwrkd("export", "--model", leaky, "--output", tmp_path / "out", *["--onnx"] * is_edited).status == 0
    model.push_to_hub("me/parser")
    model.save_pretrained(leaky)
    for files in (files_in(tmp_path / "out"), hub.repos["me/parser"], files_in(leaky)):
        assert_clean(files, tmp_path_factory)
        assert files["README.md"].endswith(b"Mine.") == is_edited
    assert load_parser(tmp_path / "out").parse([SECRET]) == model.parse([SECRET])


def test_a_trained_model_and_one_of_the_first_release_are_exported_without_paths(
    iwrkd, trained, tmp_path, tmp_path_factory
):
    with tarfile.open(ROOT / "tests" / "checkpoints" / "release-0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert iwrkd("export", "--model", tmp_path / "adapted", "--output", tmp_path / "out").status == 0
    for folder in (trained, tmp_path / "out"):
        assert_clean(files_in(folder), tmp_path_factory)


def test_an_encoder_from_a_folder_is_exported_in_place_of_its_path(iwrkd, new_parser, tmp_path, tmp_path_factory):
    model = new_parser(encoder_training="frozen")
    model.save_pretrained(tmp_path / "compact")
    done = iwrkd("export", "--model", tmp_path / "compact", "--output", tmp_path / "out", "--compact", "--onnx")
    assert done.status == 0
    assert_clean(files_in(tmp_path / "out"), tmp_path_factory)
    assert load_parser(tmp_path / "out").parse([SECRET]) == model.parse([SECRET])
