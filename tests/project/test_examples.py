"""Runs the commands and the Python of the README and the docs. `test_adaptation.py` runs those of the guide."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import torch
from field_files import glossed_elan
from support import ROOT, run_process
from toy import WORDS, toy_rows, without_trees, write_conllu

from modeling_iwrkd.cli.arguments import command_line
from modeling_iwrkd.inference.bundled import BUNDLED

pytestmark = pytest.mark.slow

RESULTS = ROOT / "model_cards" / "results"
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if page.stem not in ("adapting", "api")]

NOT_RUN = ("pip install", "make demo", "make test", "hf auth login")
"""These install packages, run this suite, or ask for a password."""

SHORTENED = {
    "train": ["--profile", "smoke", "--set", "max_steps=2", "--set", "encoder=encoder", "--set", "encoder_layers=1"],
    "experiment": ["--dry-run"],
}
"""Added to the commands that take hours."""


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def without_launcher(line):
    """Other tests start several ranks. Here one process does the work."""
    line = re.sub(r"^(torchrun|accelerate launch).* -m modeling_iwrkd", "iwrkd", line)
    return re.sub(r"^(torchrun|accelerate launch).* train\.py", "iwrkd train", line)


@pytest.fixture
def desk(rich, trained, encoder_folder, hub, tmp_path, monkeypatch):
    """The working folder of a reader who has every file that the examples name, and tiny models as the bundled ones."""
    folder, rows = tmp_path / "desk", toy_rows(80, head_final=True)
    (folder / "corpus").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("stories", "story", "titles", "corpus", "corpus/one"):
        Path(f"{name}.txt").write_text("".join(" ".join(row["words"][:-1]) + ".\n" for row in rows))
    Path("story.tok").write_text("".join(" ".join(row["words"]) + "\n" for row in rows))
    for name in ("turkish", "gold", "parsed", "corrected", "trees", "held", "more"):
        write_conllu(Path(f"{name}.conllu"), rows)
    for name in ("text", "tagged", "french"):
        write_conllu(Path(f"{name}.conllu"), without_trees(rows))
    for name, gap in (("words.tsv", "\t"), ("words.csv", ",")):
        Path(name).write_text("".join(f"{word}{gap}{tag}\n" for tag, words in WORDS.items() for word in words))
    Path("tags.tsv").write_text("pos\tupos\nideo\tADV\n")
    glossed_elan(Path("talk.eaf"))
    for name in ("en_ewt-ud-train", "en_ewt-ud-dev", "tr_penn-ud-train"):
        write_conllu(Path("ud-treebanks-v2.14", f"UD_{name[:2]}", f"{name}.conllu"), toy_rows(40))
    Path("ud-treebanks").symlink_to("ud-treebanks-v2.14")
    monkeypatch.setenv("IWRKD_DATA", "ud-treebanks")
    shutil.copytree(trained, "my-parser")
    shutil.copytree(encoder_folder, "encoder")
    for name in BUNDLED:
        shutil.copytree(rich, tmp_path / "bundled" / name)
    monkeypatch.setattr("modeling_iwrkd.inference.bundled._CHECKPOINTS", tmp_path / "bundled")


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run(iwrkd, desk, page, monkeypatch):
    for line in (line for block in blocks(page, "sh") for line in block.splitlines() if not line.startswith(NOT_RUN)):
        tool, command, *arguments = shlex.split(without_launcher(line), comments=True)
        if tool == "python":
            monkeypatch.setattr(sys, "argv", [command, *arguments])
            runpy.run_path(str(ROOT / command), run_name="__main__")
            continue
        assert tool == "iwrkd", line
        options = command_line().parse_args([command, *arguments])
        if "cuda" in arguments and not torch.cuda.is_available():
            continue
        if command == "report":  # the dry runs have left no results
            Path(options.folder).mkdir(exist_ok=True)
            shutil.copy(RESULTS / "type-token-ratios.csv", options.folder)
        if command in ("train", "adapt"):  # these want a new folder
            shutil.rmtree(options.output, ignore_errors=True)
        if command == "suggest":  # the reader has no such file yet
            theirs = Path(options.output).rename("theirs")
        done = iwrkd(command, *arguments, *SHORTENED.get(command, []))
        assert done.status == 0, (line, done.err)
        if command == "suggest":  # and now fills it in
            theirs.replace(options.output)


def test_the_commands_of_the_reproduction_are_those_that_made_the_committed_results(iwrkd):
    for line in "".join(blocks(ROOT / "research" / "reproduction.md", "sh")).splitlines():
        done = iwrkd(*shlex.split(line, comments=True)[1:], "--output", RESULTS, "--dry-run")
        assert (done.status, done.out.strip()) == (0, ""), (line, done.err)


@pytest.mark.parametrize("name", ["README.md", "docs/parsing.md", "docs/text.md", "docs/architecture.md"])
def test_the_python_examples_run_with_the_default_model(bundled, name, monkeypatch):
    monkeypatch.chdir(ROOT)
    for example in blocks(ROOT / name, "python"):
        exec(example, {})


def test_the_hubs_python_example_runs_on_a_pushed_model(iwrkd, desk, hub, tmp_path):
    assert iwrkd("push", "--model", "my-parser", "YOUR-NAME/my-parser").status == 0
    (example,) = blocks(ROOT / "docs" / "hub.md", "python")
    done = run_process([sys.executable, "-c", example], env={"HF_MODULES_CACHE": str(tmp_path / "modules")}, text=True)
    assert done.returncode == 0 and "# text = Elle le voit." in done.stdout, done.stderr


def test_the_example_of_positions_zeroes_them(encoder_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(encoder_folder, "google-bert/bert-base-multilingual-cased")  # a folder comes before a download
    (example,), names = blocks(ROOT / "research" / "experiments.md", "python"), {}
    exec(example, names)
    assert not names["model"].base_model.embeddings.position_embeddings.weight.any()


def test_no_page_has_examples_that_these_tests_leave_out():
    assert {page.id for page in pages_with("python")} == {
        "README.md", "parsing.md", "text.md", "architecture.md", "hub.md", "experiments.md"
    }  # fmt: skip
    assert [page.id for page in pages_with("(?:bash|shell|console)")] == ["README.md"]


def test_the_readmes_first_command_prints_what_it_shows(bundled, iwrkd, tmp_path):
    (example,) = blocks(ROOT / "README.md", "console")
    text, flags, shown = re.fullmatch(r'(?s)\$ echo "(.*?)" \| iwrkd parse(.*?)\n(.*)', example).groups()
    (tmp_path / "in").write_text(text, encoding="utf-8")
    assert iwrkd("parse", tmp_path / "in", *flags.split(), "--backend", "torch").out == shown + "\n"
