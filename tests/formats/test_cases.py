"""The inputs in `cases/`, each with the outcome that `EXPECTED.tsv` gives it. Their trees are model-labelled."""

import csv

import pytest
from support import CASES, arcs_of, assert_valid_trees, word_rows

from modeling_iwrkd import load_parser

with (CASES / "EXPECTED.tsv").open(encoding="utf-8") as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
PARSED = [pytest.param(case, id=case["file"]) for case in EXPECTED if case["outcome"] == "parses"]
REFUSED = [pytest.param(case, id=case["file"]) for case in EXPECTED if case["outcome"] == "refused"]
REPAIRED = ("blank-lines", "bom-crlf", "spaces-for-tabs", "spreadsheet", "utf16")


@pytest.fixture(scope="module")
def default_parser(bundled):
    """What the command loads when it is given no flags: the int8 export of the default model."""
    parser = load_parser(backend="auto")
    assert type(parser).__name__ == "OnnxParser"
    return parser


def without_arcs(conllu):
    lines = [line.split("\t") for line in conllu.split("\n") if not line.startswith("# iwrkd_guesses = ")]
    return [cells[:6] + cells[8:] if cells[0].isdigit() else cells for cells in lines]


def test_every_case_is_listed():
    assert {case["file"] for case in EXPECTED} == {path.name for path in CASES.iterdir()} - {"EXPECTED.tsv", "text"}


@pytest.mark.parametrize("case", PARSED)
@pytest.mark.parametrize(
    "model", ["tiny", *(pytest.param(name, marks=pytest.mark.slow) for name in ("bundled", "default back end"))]
)
def test_case_parses_and_keeps_its_lines(iwrkd, request, monkeypatch, case, model):
    parser = request.getfixturevalue({"tiny": "parser", "bundled": "bundled"}.get(model, "default_parser"))
    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", lambda *_, **__: parser)
    path = CASES / case["file"]
    done = iwrkd("parse", path)
    assert done.status == 0
    sentences = word_rows(done.out)
    assert (len(sentences), sum(map(len, sentences))) == (int(case["sentences"]), int(case["words"]))
    assert_valid_trees(done.out)
    assert "\r" not in done.out and "\ufeff" not in done.out
    if path.suffix == ".txt":
        assert [cells[1] for rows in sentences for cells in rows if cells[1] != "."] == path.read_text().replace(
            ".", " "
        ).split()
    elif path.stem in REPAIRED:
        repairs = [line.split(": ", 1)[1] for line in done.err.splitlines() if line.startswith(str(path))]
        assert repairs and len(repairs) == len(set(repairs))
    else:
        assert without_arcs(done.out) == without_arcs(path.read_bytes().decode())


@pytest.mark.parametrize("case", REFUSED)
def test_case_is_refused_at_its_line(iwrkd, trained, toy, tmp_path, case):
    path = CASES / case["file"]
    commands = [
        ["evaluate", path, path],
        ["train", "--train", path, "--dev", toy.dev, "--profile", "smoke", "--output", tmp_path / "out"],
        ["train", "--train", toy.train, "--dev", path, "--profile", "smoke", "--output", tmp_path / "out"],
    ]
    if not path.name.startswith("gold-"):
        commands.append(["parse", path, "--model", trained])
    for command in commands:
        done = iwrkd(*command)
        assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
        assert done.err.startswith(f"{path}:{case['line']}: ")
    assert not (tmp_path / "out").exists()


def test_a_spreadsheets_forms_are_the_real_ones(iwrkd, trained):
    out = iwrkd("parse", CASES / "spreadsheet.conllu", "--model", trained).out
    assert {'"', ",", "1,200"} <= {cells[1] for rows in word_rows(out) for cells in rows}
    assert '# text = She said "later", then left.\n' in out


def test_trees_are_the_same_at_any_batch_size(iwrkd, trained):
    command = ["parse", CASES / "mixed-lengths.conllu", "--model", trained]
    arcs = arcs_of(iwrkd(*command).out)
    assert arcs == arcs_of(iwrkd(*command, "--batch-size", 1).out) == arcs_of(iwrkd(*command, "--batch-size", 7).out)
    assert arcs[4] == arcs[9] == arcs[16]


def test_empty_nodes_and_unseen_labels_are_trained_on_and_scored(iwrkd, tmp_path):
    train, dev = CASES / "empty-nodes.conllu", CASES / "unseen-labels.conllu"
    assert iwrkd("train", "--train", train, "--dev", dev, "--profile", "smoke", "--output", tmp_path).status == 0
    assert '"words": 9' in iwrkd("evaluate", dev, dev, "--json").out
    assert '"words": 11' in iwrkd("evaluate", train, train, "--json").out
