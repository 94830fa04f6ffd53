import errno
import gzip
import http.client
import json
import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from editor_trees import BIRD, CAT, GLOSSED, bare

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.editor.rounds import first_model
from modeling_iwrkd.editor.server import Server
from modeling_iwrkd.editor.store import StaleError, Store, held_file
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.inputs import read_input

THREE = BIRD + CAT + GLOSSED
PLUS = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC MY:NOTE\n" + "".join(
    line.replace("\n", "\t*\n") if "\t" in line else line for line in THREE.splitlines(keepends=True)
)
AS_SAVED = {
    "clean": THREE,
    "windows": "\ufeff" + THREE.replace("\n", "\r\n"),
    "mixed line ends": THREE.replace("det\t_\t_\n", "det\t_\t_\r\n"),
    "no last line end": (BIRD + CAT).rstrip("\n"),
    "stray blank lines and comments": "\n" + THREE.replace("\n\n", "\n\n\n") + "#the end",
    "no blank lines": THREE.replace("\n\n", "\n"),
    "padded cells": THREE.replace("\tdet\t", "\tdet \t").replace("# text_fr", "  #text_fr"),
    "further columns": PLUS,
}


def request(address, path="", method="GET", body=None, **headers):
    place = urlsplit(address)
    connection = http.client.HTTPConnection(place.hostname, place.port, timeout=60)
    connection.request(method, path if path.startswith("/") else place.path + path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_one_change_changes_one_line_and_undo_brings_back_every_byte(desk, content):
    editor = desk(content)
    editor.change("relation", 5, "obl", place=1)
    assert editor.path.read_bytes() == content.replace("\t3\tobj\t", "\t3\tobl\t").encode()
    editor.change("split_word", 2, "ca t", place=1), editor.change("join_sentences"), editor.change("check")
    assert len(editor.saved().words) == 10
    for _ in range(4):
        editor.call("undo")
    assert editor.path.read_bytes() == content.encode()


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_sentences_from_the_text_are_added_after_any_ending(desk, tmp_path, content):
    (text := tmp_path / "text.txt").write_text("The old child paints a river.\n")
    editor = desk(content, text=list(read_input(text, format="lines")))
    editor.session._add_sentences()
    assert editor.path.read_bytes().startswith(content.removesuffix("#the end").encode())
    assert editor.saved(-1).words[:3] == ["The", "old", "child"]
    editor.session._add_sentences()
    assert editor.call("status")["status"]["notices"] == ["The file has every sentence of the text."]


def test_a_compressed_file_stays_compressed(desk):
    editor = desk(gzip.compress(CAT.encode()), name="trees.conllu.gz")
    editor.change("relation", 5, "obl")
    assert gzip.decompress(editor.path.read_bytes()).decode() == CAT.replace("obj", "obl")


def test_looking_changes_nothing(desk):
    editor = desk(bare("the cat sees"))
    assert editor.shown()["words"][2]["head"] is not None
    assert editor.path.read_text() == bare("the cat sees")


def test_a_change_that_cannot_be_written_is_not_made(desk, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    editor = desk(CAT)
    with monkeypatch.context() as patch, pytest.raises(IWRKDError, match="left as it was: No space"):
        patch.setattr(os, "fsync", full)
        editor.change("relation", 5, "obl")
    assert editor.shown()["words"][4]["relation"] == "obj"
    assert [path.read_text() for path in editor.path.parent.iterdir()] == [CAT]


def test_another_programs_change_to_another_sentence_is_kept_with_ours(desk):
    editor = desk(CAT + BIRD)
    seen = editor.shown()
    editor.path.write_text(GLOSSED + CAT + BIRD.replace("oiseau", "merle"))
    assert editor.change("relation", 5, "obl", seen=seen)["status"]["notices"] == []
    assert editor.path.read_text() == GLOSSED + CAT.replace("obj", "obl") + BIRD.replace("oiseau", "merle")


def test_another_programs_change_is_seen_even_if_the_files_times_say_nothing(desk, monkeypatch):
    monkeypatch.setattr("modeling_iwrkd.editor.store.stamp_of", lambda path: (1,))
    editor = desk(CAT)
    editor.path.write_text(theirs := CAT.replace("chien", "loups"))
    with pytest.raises(StaleError):
        editor.change("relation", 5, "obl")
    assert editor.path.read_text() == theirs
    assert editor.shown()["translations"] == [("fr", "le chat voit un loups.")]


@pytest.mark.parametrize("theirs", [CAT, "half a li", "", None], ids=["stale", "damaged", "emptied", "removed"])
def test_our_work_is_kept_in_a_copy_if_another_program_replaces_it(desk, theirs):
    editor = desk(CAT)
    seen = editor.change("relation", 5, "obl")["sentence"]
    editor.path.unlink() if theirs is None else editor.path.write_text(theirs)
    with pytest.raises(IWRKDError):
        editor.change("upos", 1, "X", seen=seen)
    [notice] = editor.call("status")["status"]["notices"]
    assert "trees-before-1.conllu" in notice
    assert editor.path.with_name("trees-before-1.conllu").read_text() == CAT.replace("obj", "obl")
    assert (editor.path.read_text() if editor.path.exists() else None) == theirs
    editor.path.write_text(CAT)
    assert editor.change("upos", 1, "X")["status"]["fault"] is None


def test_a_tab_neither_overwrites_nor_undoes_the_work_of_another(desk):
    editor = desk(CAT)
    stale = editor.change("relation", 5, "obl", tab="one")["sentence"]
    editor.change("relation", 5, "iobj", tab="two")
    with pytest.raises(StaleError):
        editor.change("upos", 1, "X", seen=stale, tab="one")
    with pytest.raises(IWRKDError, match="changed elsewhere"):
        editor.call("undo", tab="one")
    assert editor.path.read_text() == CAT.replace("obj", "iobj")


def test_guesses_that_nobody_saw_cannot_be_checked(desk):
    editor = desk(bare("the cat sees"))
    seen = editor.shown()
    editor.call("tag", form="cat", tags=["INTJ"])
    with pytest.raises(StaleError):
        editor.change("check", seen=seen)


def test_a_word_list_that_another_program_changes_is_heeded_and_kept(desk, tmp_path):
    (listed := tmp_path / "words.csv").write_bytes(b"form;upos;note\r\n")
    editor = desk(bare("the cat sees"), lexicon=listed)
    listed.write_bytes(b"form;upos;note\r\nthe;INTJ;mine\r\n")
    editor.call("tag", form="cat", tags=["SYM"])
    assert [word["upos"] for word in editor.shown()["words"][:2]] == ["INTJ", "SYM"]
    assert listed.read_bytes() == b"form;upos;note\r\nthe;INTJ;mine\r\ncat;SYM;\r\n"


def test_a_dictionary_is_never_written_to(desk, tmp_path):
    (dictionary := tmp_path / "mine.db").write_text(entries := "\\lx the\n\\ps interj\n\\ge oh\n")
    editor = desk(bare("the cat sees"), lexicon=dictionary)
    editor.call("tag", form="cat", tags=["SYM"])
    assert [word["upos"] for word in editor.shown()["words"][:2]] == ["INTJ", "SYM"]
    assert dictionary.read_text() == entries
    assert "cat\tSYM" in (tmp_path / "trees-words.tsv").read_text()


def test_a_further_round_starts_from_the_first_model_again(tmp_path):
    for name in ("trees-model-1", "other"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text('{"provenance": {"adapted_from": "iwrkd-small"}}')
    store = Store(tmp_path / "trees.conllu")
    assert first_model(str(tmp_path / "trees-model-1"), store) == "iwrkd-small"
    assert first_model(str(tmp_path / "other"), store) == str(tmp_path / "other")


def test_only_the_page_itself_is_answered(desk, serve):
    address = serve(desk(CAT)).address
    place, body = urlsplit(address), json.dumps({"tab": "one"})
    assert place.hostname == "127.0.0.1"
    assert (
        request(address)[0] == request(address, "api/status", "POST", body, Origin=f"http://{place.netloc}")[0] == 200
    )
    assert {request(address, path)[0] for path in ("/", "/main.js", place.path[:-2] + "/", "/api/status")} == {403}
    for headers in ({"Host": f"example.org:{place.port}"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert request(address, "api/status", "POST", body, **headers)[0] == 403
    assert {request(address, path)[0] for path in ("../server.py", "..%2Fserver.py", "trees.conllu")} == {404}
    assert {request(address, "api/change", "POST", odd)[0] for odd in ("", "[]", body)} == {400}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file; to start one"),
        (CAT.replace("4\ta", "7\ta").encode(), "trees.conllu:7: the ID is 7"),
        (CAT.encode("utf-16"), "trees.conllu:1: the line is not valid UTF-8"),
        ((CAT.rstrip("\n") + BIRD).encode(), "trees.conllu:9: two files were joined"),
        (b"# global.columns = ID FORM\n1\tcat\n", "lacks LEMMA"),
    ],
    ids=["missing", "numbering", "utf-16", "glued", "columns"],
)
def test_a_file_that_cannot_be_edited_gets_one_line(iwrkd, tmp_path, content, cause):
    path = tmp_path / "trees.conllu"
    if content:
        path.write_bytes(content)
    done = iwrkd("edit", path, "--no-browser")
    assert (done.status, done.err.count("\n"), done.out) == (1, 1, "") and cause in done.err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content] * bool(content)


def test_a_second_editor_and_a_port_in_use_are_refused(iwrkd, tmp_path):
    (path := tmp_path / "trees.conllu").write_text(CAT)
    (link := tmp_path / "link.conllu").symlink_to(path)
    with held_file(path):
        assert "is open in another iwrkd edit" in iwrkd("edit", link).err
    with Server() as other:
        assert "already in use; choose another" in iwrkd("edit", path, "--port", urlsplit(other.address).port).err


@pytest.mark.slow
def test_a_killed_editor_has_saved_its_last_change_and_frees_the_file(trained, tmp_path):
    (path := tmp_path / "trees.conllu").write_text(CAT)
    command = [sys.executable, "-m", "modeling_iwrkd", "edit", path, "--model", trained, "--backend", "torch"]
    with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as editor:
        try:
            address = editor.stdout.readline().strip()
            change = {"tab": "one", "key": 1, "guesses": 0, "action": "upos", "word": 1, "value": "PRON"}
            assert request(address, "api/change", "POST", json.dumps(change))[0] == 200
        finally:
            editor.kill()
    with held_file(path):
        assert read_conllu(path)[0].upos()[0] == "PRON"
