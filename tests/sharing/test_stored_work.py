"""What users stored with release 0.1.0 opens whole."""

import json
import tarfile

import pytest
from support import ROOT, assert_valid_trees

from modeling_iwrkd import PosOrderTeacher, load_parser

RUN = "train --train train.conllu --dev dev.conllu --target target.conllu --profile smoke --set epochs=6".split()


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """Unpacks the release's files into the working folder, and gives what it made of them."""
    with tarfile.open(ROOT / "tests" / "checkpoints" / "release-0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads((tmp_path / "expected.json").read_text())


def assert_gives(parser, trees):
    for found, wanted in zip(parser.parse([tree["words"] for tree in trees]), trees, strict=True):
        near = {"confidences": pytest.approx(wanted["confidences"], abs=1e-3)}
        assert {key: getattr(found, key) for key in wanted} == wanted | near


@pytest.mark.parametrize("backend", ["torch", "onnx"])
@pytest.mark.parametrize("name", ["exported", "adapted"])
def test_an_export_and_an_adapted_model_give_their_stored_trees(expected, name, backend):
    assert_gives(load_parser(name, backend=backend), expected[name])


def test_an_adapted_model_is_pushed_with_its_teacher_its_findings_and_a_valid_card(iwrkd, expected, hub):
    assert iwrkd("push", "--model", "adapted", "me/parser").status == 0
    assert_gives(load_parser("me/parser"), expected["adapted"])
    assert b"Word order that it learned" in hub.repos["me/parser"]["README.md"]
    PosOrderTeacher.from_pretrained("me/parser", subfolder="teacher")


def test_saving_over_a_stored_model_keeps_its_trees_and_its_results(expected):
    model = load_parser("trained")
    model.save_pretrained("trained")
    again = load_parser("trained")
    assert_gives(again, expected["trained"])
    assert again.config.provenance["results"][0]["las"] == 72.97


def test_an_adapted_model_can_be_adapted_again(iwrkd, expected):
    done = iwrkd(
        "adapt", "--model", "adapted", "--target", "target.conllu", "--source", "train.conllu", "--output", "new"
    )
    assert done.status == 0, done.err
    assert_valid_trees(iwrkd("parse", "dev.conllu", "--model", "new", "--backend", "torch").out)


def test_a_finished_run_is_recognised_and_an_interrupted_one_goes_on(iwrkd, expected):
    assert "already finished" in iwrkd(*RUN, "--resume", "--output", "trained").err
    done = iwrkd(*RUN, "--resume", "--output", "interrupted")
    assert done.status == 0 and "resuming after step 100" in done.err, done.err
    assert load_parser("interrupted").config.provenance["results"][0]["las"] > 60


@pytest.mark.slow
def test_a_folder_of_results_is_reported(iwrkd, expected):
    (line, *_) = (line for line in iwrkd("report", "results").out.splitlines() if line.startswith("| ja |"))
    assert "20.7 (16.6)" in line and "42.6" in line
