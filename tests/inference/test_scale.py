import gzip
import json
import os
import subprocess
import sys
import time

import pytest
from support import COMMAND, ROOT, arcs_of, run_process, word_rows
from toy import as_conllu, toy_rows, write_conllu

from modeling_iwrkd.formats.inputs import read_input
from modeling_iwrkd.inference.chunks import ParseOptions
from modeling_iwrkd.inference.digests import checkpoint_digest
from modeling_iwrkd.inference.engine import Engine, ModelChoice


@pytest.fixture
def corpus(tmp_path):
    for number in range(6):
        write_conllu(tmp_path / "in" / f"part-{number % 2}" / f"{number}.conllu", toy_rows(20 + number, seed=number))
    (tmp_path / "in" / "story.txt.gz").write_bytes(gzip.compress(b"The cat sees a dog. A bird hears the river."))
    (tmp_path / "in" / ".hidden").write_bytes(b"\0")
    return tmp_path / "in"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_only_a_few_chunks_are_read_ahead_of_the_output(trained, tmp_path):
    sentences, read, written = list(read_input(write_conllu(tmp_path / "in.conllu", toy_rows(500)))), 0, 0

    def stream():
        nonlocal read
        for sentence in sentences * 16:
            read += len(sentence.words)
            yield sentence

    with Engine(ModelChoice(str(trained)), ParseOptions()) as engine:
        for _, words in engine.parsed(stream()):
            assert read - written < 21_000
            written += words
    assert written == read > 60_000


@pytest.mark.slow
def test_workers_give_the_bytes_of_one_process_and_its_errors(iwrkd, trained, tmp_path):
    path = write_conllu(tmp_path / "in.conllu", toy_rows(3000))
    arguments = ["parse", path, "--model", trained, "--confidence"]
    expected = iwrkd(*arguments).out
    assert iwrkd(*arguments, "--workers", 2).out == expected != ""
    path.write_text(as_conllu(toy_rows(2)).replace("NOUN", "NN"))
    assert iwrkd(*arguments, "--workers", 2).err == iwrkd(*arguments).err != ""


def test_a_folder_gives_a_file_for_each_and_a_rerun_does_only_what_is_new(iwrkd, trained, corpus, tmp_path):
    arguments = ["parse", corpus, "--model", trained, "--output", output := tmp_path / "out"]
    assert iwrkd(*arguments).status == 0
    names = {"story.conllu.gz", *(f"part-{number % 2}/{number}.conllu" for number in range(6))}
    assert set(contents(output)) == names | {".iwrkd-parse.json"}
    alone = iwrkd("parse", corpus / "story.txt.gz", "--model", trained).out
    assert word_rows(gzip.decompress((output / "story.conllu.gz").read_bytes()).decode()) == word_rows(alone) != []

    (output / "part-0" / "0.conllu").write_text("corrected by hand")
    (output / "part-0" / "2.conllu").unlink()
    write_conllu(corpus / "part-1" / "1.conllu", toy_rows(3))
    assert "skipping 5 file(s)" in iwrkd(*arguments).err
    found = {number: (output / f"part-{number % 2}" / f"{number}.conllu").read_text() for number in range(3)}
    assert (found[0], len(arcs_of(found[1])), len(arcs_of(found[2]))) == ("corrected by hand", 3, 22)
    assert "another --retag" in iwrkd(*arguments, "--retag").err


def test_a_bad_file_is_named_and_holds_up_no_other(iwrkd, trained, corpus, tmp_path):
    (corpus / "bad.conllu").write_text("1\tbroken\n")
    done = iwrkd("parse", corpus, "--model", trained, "--output", tmp_path / "out")
    assert done.status == 1 and f"{corpus / 'bad.conllu'}:1: " in done.err and "1 of 8 files" in done.err
    assert len(list((tmp_path / "out").rglob("*.conllu*"))) == 7


def test_outputs_that_would_overwrite_something_are_refused(iwrkd, trained, corpus, tmp_path):
    before = contents(corpus)
    assert "holds the input" in iwrkd("parse", corpus, "--model", trained, "--output", corpus).err
    assert contents(corpus) == before
    (corpus / "part-0" / "0.txt").write_text("A cat.")
    assert "rename one" in iwrkd("parse", corpus, "--model", trained, "--output", tmp_path / "out").err


def test_an_output_folder_inside_the_input_is_not_parsed_again(iwrkd, trained, corpus):
    for _ in range(2):
        assert iwrkd("parse", corpus, "--model", trained, "--output", corpus / "out").status == 0
    assert len(contents(corpus / "out")) == 8


@pytest.mark.skipif(sys.platform != "linux", reason="kills a process")
@pytest.mark.slow
def test_two_ranks_one_killed_and_run_again_give_the_output_of_one_process(iwrkd, trained, tmp_path):
    for number in range(6):
        write_conllu(tmp_path / "in" / f"{number}.conllu", toy_rows(700 + number, seed=number))
    arguments = ["parse", tmp_path / "in", "--model", trained, "--confidence", "--output"]
    assert iwrkd(*arguments, tmp_path / "alone").status == 0

    output = tmp_path / "shared"
    command = [str(part) for part in (*COMMAND, *arguments, output)]
    with subprocess.Popen(command, env=os.environ | {"RANK": "1", "WORLD_SIZE": "2"}) as rank:
        while rank.poll() is None and not (any(output.glob("*.conllu")) and any(output.glob(".partial-*"))):
            time.sleep(0.005)
        rank.kill()
    assert run_process(command, env={"RANK": "0", "WORLD_SIZE": "2"}).returncode == 0
    done = {path: path.stat().st_mtime_ns for path in output.glob("*.conllu")}
    assert 3 < len(done) < 6

    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
    again = run_process([*launcher, "-m", "modeling_iwrkd", *arguments, output], text=True)
    assert again.returncode == 0, again.stderr
    assert contents(output) == contents(tmp_path / "alone")
    assert done == {path: path.stat().st_mtime_ns for path in done}


@pytest.mark.slow
def test_the_streaming_example_parses_a_data_set(trained, tmp_path):
    (tmp_path / "text.txt").write_text("The cat sees a dog. It hears a bird.\n\nA child finds the boat.\n")
    done = run_process([sys.executable, ROOT / "examples" / "stream.py", tmp_path / "text.txt", trained], text=True)
    assert done.returncode == 0, done.stderr
    assert [line.count('"heads"') for line in done.stdout.splitlines()] == [2, 0, 1]


def test_an_input_that_was_replaced_by_an_older_file_is_parsed_again(iwrkd, trained, corpus, tmp_path):
    arguments = ["parse", corpus, "--model", trained, "--output", tmp_path / "out"]
    iwrkd(*arguments)
    os.utime(write_conllu(corpus / "part-1" / "1.conllu", toy_rows(3)), (1000, 1000))
    assert "skipping 6 file(s)" in iwrkd(*arguments).err
    assert len(arcs_of((tmp_path / "out" / "part-1" / "1.conllu").read_text())) == 3
    assert "skipping 7 file(s)" in iwrkd(*arguments).err


def test_a_link_to_nothing_is_named_and_holds_up_no_other(iwrkd, trained, corpus, tmp_path):
    (corpus / "gone.txt").symlink_to(tmp_path / "nothing")
    done = iwrkd("parse", corpus, "--model", trained, "--output", tmp_path / "out")
    assert "gone.txt: " in done.err and len(list((tmp_path / "out").rglob("*.conllu*"))) == 7
    done = iwrkd("parse", corpus, "--model", trained)
    assert "gone.txt: " in done.err and len(arcs_of(done.out)) == sum(range(20, 26)) + 2


def test_files_go_into_a_folder_that_is_named_with_a_slash(iwrkd, trained, corpus, tmp_path):
    files = [corpus / "part-0" / "0.conllu", corpus / "part-1" / "1.conllu"]
    assert iwrkd("parse", *files, "--model", trained, "--output", f"{tmp_path}/new/").status == 0
    assert sorted(path.name for path in (tmp_path / "new").glob("*.conllu")) == ["0.conllu", "1.conllu"]
    assert "names a folder" in iwrkd("show", files[0], "--output", f"{tmp_path}/x.html/").err


def test_a_folder_remembers_its_lexicon_by_its_entries(iwrkd, trained, corpus, tmp_path):
    arguments = ["parse", corpus, "--model", trained, "--output", tmp_path / "out", "--lexicon", tmp_path / "words"]
    for content, message in (("cat\tn", ""), ("form,upos\nCAT,NOUN", "skipping 7"), ("cat\tv", "another --lexicon")):
        (tmp_path / "words").write_text(content)
        assert message in iwrkd(*arguments).err


def test_a_folder_that_the_first_release_began_goes_on(iwrkd, trained, corpus, tmp_path):
    record = {"model": checkpoint_digest(str(trained)), "format": "auto", "language": None}
    record |= dict.fromkeys(["retag", "keep_heads", "confidence"], False)
    done = write_conllu(tmp_path / "out" / "part-0" / "0.conllu", toy_rows(1))
    (tmp_path / "out" / ".iwrkd-parse.json").write_text(json.dumps(record))
    arguments = ["parse", corpus, "--model", trained, "--output", tmp_path / "out"]
    assert "another --fill" in iwrkd(*arguments, "--fill").err
    assert "skipping 1 file(s)" in iwrkd(*arguments).err
    assert len(arcs_of(done.read_text())) == 1 and len(list((tmp_path / "out").rglob("*.conllu*"))) == 7
