"""Runs the commands and the Python of every page. `test_adaptation.py` runs those of the guide."""

import re
import runpy
import shlex
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
import torch
from field_files import glossed_elan, glossed_flex
from support import ROOT, official, run_process
from toy import WORDS, toy_rows, without_trees, write_conllu

from modeling_iwrkd.cli.arguments import command_line
from modeling_iwrkd.formats.conllu.origins import for_reading
from modeling_iwrkd.inference.bundled import BUNDLED

pytestmark = pytest.mark.slow

RESULTS = ROOT / "model_cards" / "results"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("research/*.md"))]

NOT_RUN = ("pip install", "make demo", "make test", "make lint", "make docs", "git clone", "cd ", "hf auth login")
"""These install packages, run what CI runs, or ask for a password."""

SHORTENED = {
    "train": ["--profile", "smoke", "--set", "max_steps=2", "--set", "encoder=encoder", "--set", "encoder_layers=1"],
    "adapt": [f"--set={key}=2" for key in ("student_steps", "gold_steps", "teacher_steps")],
    "experiment": ["--dry-run"],
}
"""Added to the commands that take minutes or hours."""

LIFT = """<lift><entry><lexical-unit><form lang="x"><text>cat</text></form></lexical-unit>
<sense><grammatical-info value="Noun"/><gloss lang="en"><text>cat</text></gloss></sense></entry></lift>"""


def blocks(page, languages):
    """Each block's language and text."""
    return re.findall(rf"(?sm)^ *```({languages})\n(.*?)^ *```", page.read_text(encoding="utf-8"))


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
    Path("dictionary.lift").write_text(LIFT)
    Path("tags.tsv").write_text("pos\tupos\nideo\tADV\n")
    Path("texts.csv").write_text("year,text\n1999,the cat sees a dog.\n2001,a bird finds the boat.\n")
    for name in ("talk", "stories"):
        glossed_elan(Path(f"{name}.eaf"))
        glossed_flex(Path(f"{name}.flextext"))
    for name in ("en_ewt-ud-train", "en_ewt-ud-dev", "tr_penn-ud-train"):
        write_conllu(Path("ud-treebanks-v2.14", f"UD_{name[:2]}", f"{name}.conllu"), toy_rows(40))
    for name in ("ud", "glossed"):
        write_conllu(Path(name, "UD_Toy", f"en_{name}-ud-train.conllu"), toy_rows(200))
        Path(name, "MANIFEST.tsv").write_text("treebank\tsplit\tuse\nUD_Toy\ttrain\tship\n")
    Path("ud-treebanks").symlink_to("ud-treebanks-v2.14")
    monkeypatch.setenv("IWRKD_DATA", "ud-treebanks")
    shutil.copytree(trained, "my-parser")
    for name in ("encoder", "google-bert/bert-base-multilingual-cased"):  # a folder comes before a download
        shutil.copytree(encoder_folder, name)
    for name in BUNDLED:
        shutil.copytree(rich, tmp_path / "bundled" / name)
    monkeypatch.setattr("modeling_iwrkd.inference.bundled._CHECKPOINTS", tmp_path / "bundled")


def run_command(iwrkd, line, monkeypatch):
    tool, command, *arguments = shlex.split(without_launcher(line), comments=True)
    if tool == "python":
        monkeypatch.setattr(sys, "argv", [command, *arguments])
        runpy.run_path(str(ROOT / command), run_name="__main__")
        return
    if tool != "iwrkd":
        done = official(tool, command, *arguments)
        assert done.returncode == 0, (line, done.stderr)
        return
    options = command_line().parse_args([command, *arguments])
    if command == "edit" or ("cuda" in arguments and not torch.cuda.is_available()):  # tests/editor runs the server
        return
    if command == "report":  # the dry runs have left no results
        Path(options.folder).mkdir(exist_ok=True)
        shutil.copy(RESULTS / "type-token-ratios.csv", options.folder)
    if command in ("train", "adapt"):  # these want a new folder
        shutil.rmtree(options.output, ignore_errors=True)
    output = Path(getattr(options, "output", None) or "")
    is_early = output.is_file() and arguments.count(str(output)) == 1  # the reader has no such file yet
    theirs = output.rename("theirs") if is_early else None
    done = iwrkd(command, *arguments, *SHORTENED.get(command, []))
    assert done.status == 0, (line, done.err)
    if theirs and command == "suggest":  # and now fills it in
        theirs.replace(output)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sh|python") and page.stem not in ("adapting", "reproduction")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_a_page_runs_from_its_first_example_to_its_last(iwrkd, desk, page, tmp_path, monkeypatch):
    names = {}
    for language, text in blocks(page, "sh|python"):
        text = textwrap.dedent(text)
        if language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                if line and not line.startswith(NOT_RUN):
                    run_command(iwrkd, line, monkeypatch)
        elif "trust_remote_code" in text:  # in this process, the installed classes would stand in for the remote ones
            done = run_process(
                [sys.executable, "-c", text], env={"HF_MODULES_CACHE": str(tmp_path / "code")}, text=True
            )
            assert done.returncode == 0 and "# text = " in done.stdout, done.stderr
        else:
            exec(text, names)
    if page.stem == "experiments":
        assert not names["model"].base_model.embeddings.position_embeddings.weight.any()


def test_the_commands_of_the_reproduction_are_those_that_made_the_committed_results(iwrkd):
    for line in "".join(text for _, text in blocks(ROOT / "research" / "reproduction.md", "sh")).splitlines():
        done = iwrkd(*shlex.split(line, comments=True)[1:], "--output", RESULTS, "--dry-run")
        assert (done.status, done.out.strip()) == (0, ""), (line, done.err)


def test_no_page_has_examples_that_these_tests_leave_out():
    assert [page for page in PAGES if blocks(page, "bash|shell|console|py")] == [ROOT / "README.md"]


def test_the_readmes_first_command_prints_what_it_shows(bundled, iwrkd, tmp_path):
    ((_, example),) = blocks(ROOT / "README.md", "console")
    text, flags, shown = re.fullmatch(r'(?s)\$ echo "(.*?)" \| iwrkd parse(.*?)\n(.*)', example).groups()
    (tmp_path / "in").write_text(text, encoding="utf-8")
    printed = iwrkd("parse", tmp_path / "in", *flags.split(), "--backend", "torch").out
    assert for_reading(printed) == shown + "\n"  # as on a terminal
