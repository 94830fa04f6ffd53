"""A command replaces only an empty file, or its own output that nobody has changed."""

import os
import re
import shutil
from pathlib import Path

import pytest
from field_files import glossed_elan
from support import word_rows
from toy import as_conllu, toy_rows, write_conllu

COMMANDS = {
    "out.conllu": "parse text.txt --model model",
    "out.conllu.gz": "parse text.txt --model model",
    "words.csv": "parse text.txt --model model",
    "next.conllu": "suggest text.txt --model model --words 9",
    "words.tsv": "suggest text.txt --model model --forms 3",
    "trees.html": "show gold.conllu",
    "trees.csv": "table gold.conllu",
    "order.svg": "order gold.conllu",
}


@pytest.fixture
def run(iwrkd, beside_model):
    Path("text.txt").write_text("The cat sees a dog.\n\nA bird hears the river.\n")
    write_conllu(Path("gold.conllu"), toy_rows(5, head_final=True))
    return lambda line: iwrkd(*line.split())


def assert_refused(done, name):
    assert (done.status, done.err.splitlines()[-1].partition(": ")[0]) == (1, name) and "--force" in done.err


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_runs_twice_but_not_over_a_change(run, name):
    command, output = f"{COMMANDS[name]} --output {name}", Path(name)
    output.touch()
    assert run(command).status == run(command).status == 0
    output.write_bytes(theirs := output.read_bytes() + b"# mine\n")
    assert_refused(run(command), name)
    assert output.read_bytes() == theirs
    assert run(f"{command} --force").status == 0 and output.read_bytes() != theirs


@pytest.mark.parametrize(
    "command",
    [
        "parse mine.eaf --output mine.eaf",
        "parse text.txt --output text.txt",
        "parse gold.conllu --format lines --output gold.conllu",
        "parse text.txt --lexicon list.tsv --output list.tsv",
        "parse text.txt --tag-map tags.tsv --output tags.tsv",
        "parse text.txt --done gold.conllu --output gold.conllu",
        "parse text.txt --output link.conllu",
        "suggest text.txt --forms 3 --tag-map tags.tsv --output tags.tsv",
    ],
)
def test_an_input_is_refused_as_the_output_before_a_model_is_loaded(run, command, monkeypatch):
    glossed_elan(Path("mine.eaf"))
    Path("list.tsv").write_text("cat\tNOUN\n")
    Path("tags.tsv").write_text("ideo\tADV\n")
    Path("link.conllu").symlink_to("gold.conllu")
    for module in ("inference.loading", "cli.suggest"):
        monkeypatch.setattr(f"modeling_iwrkd.{module}.load_parser", None)
    before = (output := Path(command.split()[-1])).read_bytes()
    done = run(f"{command} --model model")
    assert_refused(done, output.name)
    assert done.err.count("\n") == 1 and output.read_bytes() == before


def test_corrections_that_were_parsed_in_place_are_still_a_persons(run):
    run("suggest text.txt --model model --words 9 --output mine.conllu")
    Path("mine.conllu").write_text(re.sub(r"(?m)^(2(\t.*?){2}\t)\w+", r"\1INTJ", Path("mine.conllu").read_text()))
    for _ in range(2):
        assert run("parse mine.conllu --model model --output mine.conllu").status == 0
    assert_refused(run("suggest text.txt --model model --words 9 --output mine.conllu"), "mine.conllu")
    assert word_rows(Path("mine.conllu").read_text())[0][1][3] == "INTJ"


@pytest.mark.parametrize("flags", ["", "--retag"])
def test_a_treebank_that_is_parsed_in_place_stays_as_it_is(run, flags):
    before = Path("gold.conllu").read_text()
    assert run(f"parse gold.conllu --model model --output gold.conllu {flags}").status == 0
    assert Path("gold.conllu").read_text() == before
    assert run(f"parse gold.conllu --model model --output gold.conllu {flags} --force").status == 0
    assert word_rows(Path("gold.conllu").read_text()) != word_rows(before)


def test_a_change_that_is_saved_while_the_command_runs_stays(run, parser, monkeypatch):
    def load(*_, **__):
        Path("gold.conllu").write_text("saved meanwhile")
        return parser

    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", load)
    done = run("parse gold.conllu --model model --output gold.conllu")
    assert "changed while" in done.err and Path("gold.conllu").read_text() == "saved meanwhile"


def test_a_folder_run_keeps_a_corrected_output_when_its_input_is_touched_or_changed(run):
    source, output = write_conllu(Path("in/a.conllu"), toy_rows(2)), Path("out/a.conllu")
    run(command := "parse in --model model --output out")
    output.write_text("corrected")
    os.utime(source, (2 * 10**9, 2 * 10**9))
    assert run(command).status == 0 and output.read_text() == "corrected"
    source.write_text(as_conllu(toy_rows(3)))
    for _ in range(2):
        assert_refused(run(command), str(output))
    assert output.read_text() == "corrected"
    assert run(f"{command} --force").status == 0 and len(word_rows(output.read_text())) == 3


@pytest.mark.parametrize("age", [1000, 2 * 10**9])
def test_a_folder_run_keeps_a_file_that_it_never_wrote(run, age):
    write_conllu(Path("in/a.conllu"), toy_rows(2))
    os.utime(theirs := write_conllu(Path("out/a.conllu"), toy_rows(7)), (age, age))
    assert_refused(run("parse in --model model --output out"), str(theirs))
    assert list(Path("out").iterdir()) == [theirs] and theirs.read_text() == as_conllu(toy_rows(7))


def test_a_table_in_the_folder_that_it_comes_from_is_written_twice(run):
    Path("in").mkdir()
    shutil.copy("text.txt", "in")
    assert run(command := "parse in --model model --output in/words.csv").status == 0
    first = Path("in/words.csv").read_text()
    assert run(command).status == 0 and Path("in/words.csv").read_text() == first


def test_adapt_replaces_its_own_model_but_not_one_with_a_change(run):
    for words in ("cat\tNOUN\n", "dog\tNOUN\n"):
        Path("list.tsv").write_text(words)
        assert run(command := "adapt --model model --lexicon list.tsv --output mine").status == 0
    assert "dog" in Path("mine/words.json").read_text() and not list(Path().glob(".partial*"))
    assert run("adapt --model mine --lexicon list.tsv --output mine").status == 1
    Path("mine/README.md").write_text("my card")
    assert run(command).status == 1 and Path("mine/README.md").read_text() == "my card"
