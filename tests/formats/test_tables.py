"""Tables of texts in, and tables of words out."""

import csv
import json
import re
import shlex
from datetime import date
from pathlib import Path

import openpyxl
import pandas
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, official

from modeling_iwrkd import IWRKDError, load_parser, read_conllu
from modeling_iwrkd.formats.inputs import read_input
from modeling_iwrkd.formats.tables.comments import cell_comment, cell_of

TEXTS = pandas.DataFrame(
    {
        "id": ["007", "12", "x"],
        "year": [1999, 2000, 2001],
        "title": ['A, "b"\nc', "none", "Zoë"],
        "text": ["The cat sees a dog.  A bird\nfinds the boat.\n\nThe child hears a river.", None, "a cat"],
    }
)
SAVE = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}
LOAD = {
    "csv": lambda path: pandas.read_csv(path, dtype={"id": str}),
    "tsv": lambda path: pandas.read_csv(path, dtype={"id": str}, sep="\t"),
    "xlsx": lambda path: pandas.read_excel(path, dtype={"id": str}),
    "parquet": pandas.read_parquet,
    "jsonl": lambda path: pandas.read_json(path, lines=True, dtype=False, precise_float=True),
}
TREES = """# newdoc id = fox
# meta::note = =HYPERLINK("x")
# sent_id = a
# text_en = to him
1-2	au	_	_	_	_	_	_	_	_
1	à	à	ADP	_	_	3	case	_	Gloss=to|Mine=1
2	le	le	DET	_	_	3	det	_	_
3	=1+1	@x	NOUN	_	_	0	root	_	Confidence=0.500
3.1	gap	_	_	_	_	_	_	_	_

# newdoc
1	-	#N/A	PUNCT	_	_	_	_	_	_

"""


def saved(path, content):
    path.write_bytes(content.encode())
    return path


def cells_of(frame):
    return [["" if pandas.isna(cell) else cell for cell in row] for row in frame.values.tolist()]


def read(path):
    return [(s.comment("text"), s.comment("meta::year")) for s in read_input(path)]


@pytest.mark.parametrize("kind", SAVE)
def test_a_table_of_texts_gives_the_words_of_annotate_with_its_other_columns(iwrkd, rich, tmp_path, kind):
    texts, words = tmp_path / f"texts.{kind}", tmp_path / f"words.{kind}"
    SAVE[kind](TEXTS, texts)
    done = iwrkd("parse", texts, "--model", rich, "--backend", "torch", "--output", words)
    assert done.status == 0, done.err
    found, kept = LOAD[kind](words), TEXTS.dropna()
    frames = [document.to_pandas() for document in load_parser(rich).annotate(kept.text)]
    expected = pandas.concat(frames, ignore_index=True).rename(columns={"id": "iwrkd_id"})
    same = expected.columns.drop(["sentence", "confidence"])
    assert cells_of(found[same]) == cells_of(expected[same])
    assert list(found.confidence) == pytest.approx(list(expected.confidence), abs=0.001)
    assert list(found.sentence.unique()) == [1, 2, 3, 4]
    own = ["id", "year", "title"]
    assert found[own].values.tolist() == kept.loc[kept.index.repeat([18, 2]), own].values.tolist()


def test_saved_conllu_is_valid_and_gives_the_same_table(iwrkd, rich, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAVE["csv"](TEXTS, "texts.csv")
    inputs = "texts.csv", saved(tmp_path / "more.txt", "the dog")
    for name in ("trees.conllu", "direct.parquet"):
        assert iwrkd("parse", *inputs, "--model", rich, "--backend", "torch", "--output", name).status == 0
    assert iwrkd("table", "trees.conllu", "--output", "later.parquet").status == 0
    assert official("udvalidate", "--lang", "ud", "--level", "2", "trees.conllu").returncode == 0
    assert re.findall("# newdoc.*", Path("trees.conllu").read_text()) == [
        "# newdoc id = 007",
        "# newdoc id = x",
        "# newdoc",
    ]
    assert pyarrow.parquet.read_table("later.parquet") == pyarrow.parquet.read_table("direct.parquet")
    frame = read_conllu("trees.conllu").to_pandas()
    assert frame.year.dropna().tolist() == [1999] * 18 + [2001] * 2 and len(frame) == 22
    assert frame.form.tolist() == pandas.read_parquet("direct.parquet").form.tolist()


def test_typed_cells_keep_their_types_and_a_late_key_gets_a_column(iwrkd, rich, tmp_path):
    rows = [{"body": "a", "zip": "1999", "big": 2**60 + 1}, {"body": "cat", "zip": "", "tags": ["x"], "new": True}]
    texts = saved(tmp_path / "texts.jsonl", "\n".join(map(json.dumps, rows)))
    iwrkd(
        "parse",
        texts,
        "--text-column",
        "body",
        "--model",
        rich,
        "--backend",
        "torch",
        "--output",
        tmp_path / "w.parquet",
    )
    assert pyarrow.parquet.read_table(tmp_path / "w.parquet", columns=["zip", "big", "tags", "new"]).to_pydict() == {
        "zip": ["1999", ""], "big": [2**60 + 1, None], "tags": [None, ["x"]], "new": [None, True]
    }  # fmt: skip


def test_each_row_is_parsed_in_its_own_language(iwrkd, rich, tmp_path, monkeypatch):
    from modeling_iwrkd.runtime.parsing import starting

    seen, start = [], starting.start_requests

    def noting(backend, requests, **options):
        seen.extend(request.language for request in requests)
        return start(backend, requests, **options)

    monkeypatch.setattr(starting, "start_requests", noting)
    texts = saved(tmp_path / "texts.csv", "lang,text\nFrench,a cat\n,a dog\n")
    command = "parse", texts, "--model", rich, "--backend", "torch", "--language", "de", "--language-column"
    assert iwrkd(*command, "lang").status == 0 and seen == ["fr", "de"]
    assert "no column 'tongue'" in iwrkd(*command, "tongue").err
    saved(texts, "lang,text\nfr,a cat\nElvish,a dog\n")
    assert iwrkd(*command, "lang").err.startswith(f"{texts}:3: 'Elvish' is not a language")


@given(
    st.text(min_size=1),
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.dates()
    | st.datetimes() | st.text() | st.text('0123456789.-e"[] ') | st.lists(st.text()),
)  # fmt: skip
def test_any_cell_comes_back_from_its_comment(name, value):
    (line,) = cell_comment(name, value).splitlines()
    key, _, text = line[1:].partition("=")
    found = cell_of(key.strip(), text.strip())
    assert found == (name, value) and type(found[1]) is type(value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '\ufeffsep=;\r\nMy texts;\r\n;\r\nyear; Text \r\n1999;"""Go"", he said"\r\n;\r\n2000;\r\n'),
        ("a.csv", 'year, text\n1999, """Go"", he said"\nyear, text\n'),
        ("a.tsv", 'year\ttext\n1999\t"Go", he said\n'),
        ("a.jsonl", '{"year": 1998}\n\n{"year": 1999, "text": "\\"Go\\", he said"}\n'),
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, name, content):
    assert read(saved(tmp_path / name, content)) == [('"Go", he said', "1999")]


def test_every_sheet_of_texts_is_read_and_an_uncalculated_formula_is_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the corpus"])
    for row in ([date(1999, 1, 2), "=a cat"], [2000, 42]):
        sheet = book.create_sheet()
        sheet.append(["year", "text"])
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [("=a cat", "1999-01-02"), ("42", "2000")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,type,body\n1,text,Hello\n", ":1: .*--text-column: 'id', 'type', 'body'"),
        ("a.jsonl", '{"id": 1, "body": "Hello"}\n', ":1: .*--text-column: 'id', 'body'"),
        ("a.csv", "id,text\n1,Hello, you\n", ":2: the row has 3 cell"),
        ("a.csv", "id,text\n1,Hello\nyou\n", ":3: the row has 1 cell"),
        ("a.csv", 'id,text\n1,"Hello\n2,you\n', ':2: a cell opens with "'),
        ("a.csv", "id,id,text\n1,2,Hello\n", ":1: 2 columns are called 'id'"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', ":2: this is not JSON Lines"),
        ("a.jsonl", '{"text": ["a"]}\n', ":1: 'text' holds list"),
        ("a.jsonl", '{"text": "a\\ud83d"}\n', ":1: .*surrogate"),
        ("a.xlsx", "text\nHello\n", ": cannot be read as an XLSX workbook"),
        ("a.parquet", "text\nHello\n", ": cannot be read as Parquet"),
    ],
)
def test_a_table_that_cannot_be_read_rightly_is_refused(tmp_path, name, content, message):
    with pytest.raises(IWRKDError, match=re.escape(name) + message):
        read(saved(tmp_path / name, content))


def test_conllu_gives_a_row_for_each_word_with_its_head_beside_it(tmp_path):
    frame = read_conllu(saved(tmp_path / "a.conllu", TREES)).to_pandas()
    columns = ["doc_id", "sentence", "token", "head_form", "head_upos", "confidence", "gloss", "misc", "text_en"]
    assert cells_of(frame[columns]) == [
        ["fox", 1, "au", "=1+1", "NOUN", "", "to", "Mine=1", "to him"],
        ["fox", 1, "au", "=1+1", "NOUN", "", "", "", "to him"],
        ["fox", 1, "=1+1", "", "", 0.5, "", "", "to him"],
        ["", 2, "-", "", "", "", "", "", ""],
    ]
    assert "head_form" in read_conllu(saved(tmp_path / "empty.conllu", "")).to_pandas()
    with pytest.raises(IWRKDError, match=":6: HEAD is 9"):
        read_conllu(saved(tmp_path / "a.conllu", TREES.replace("3\tcase", "9\tcase"))).to_pandas()


def test_no_cell_becomes_a_formula(iwrkd, tmp_path):
    trees = saved(tmp_path / "a.conllu", TREES.replace("to him", "to\x07_x0041_"))
    for name in ("w.csv", "w.xlsx"):
        assert iwrkd("table", trees, "--output", tmp_path / name).status == 0
    rows = list(csv.DictReader((tmp_path / "w.csv").read_text(encoding="utf-8").splitlines()))
    assert [rows[2]["form"], rows[2]["lemma"], rows[2]["note"], rows[3]["form"]] == [
        "'=1+1", "'@x", "'=HYPERLINK(\"x\")", "-"
    ]  # fmt: skip
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "w.xlsx").active for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s", "n"} and {"=1+1", "#N/A"} <= {cell.value for cell in cells}


def test_what_a_sheet_cannot_hold_is_refused_and_so_is_a_persons_file(iwrkd, tmp_path, monkeypatch):
    trees, sheet = saved(tmp_path / "a.conllu", TREES.replace("to him", "o" * 40_000)), tmp_path / "w.xlsx"
    assert "'text_en' has more than the 32,767" in iwrkd("table", trees, "--output", sheet).err
    monkeypatch.setattr("modeling_iwrkd.formats.tables.writing.MAX_SHEET_WORDS", 3)
    assert "no more than 3 words" in iwrkd("table", trees, "--output", sheet).err and not sheet.exists()
    mine = saved(tmp_path / "mine.csv", "my work")
    assert iwrkd("table", trees, "--output", mine).status == 1 and mine.read_text() == "my work"


@pytest.mark.slow
def test_the_page_for_corpus_linguists_gives_lemmas_by_year_and_objects_before_their_verb(
    bundled, iwrkd, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", lambda *_, **__: bundled)
    page, names = (ROOT / "docs" / "tables.md").read_text(encoding="utf-8"), {}
    first = {kind: re.search(rf"(?s)```{kind}\n(.*?)```", page)[1] for kind in ("csv", "sh", "python")}
    saved(tmp_path / "texts.csv", first["csv"])
    assert iwrkd(*shlex.split(first["sh"], comments=True)[1:]).status == 0
    exec(first["python"], names)
    assert names["frequencies"][1999, "Hund"] == 2 and names["frequencies"][2001, "Hund"] == 1
    assert names["early"][["form", "head_form"]].values.tolist() == [["Katze", "gesehen"], ["Buch", "liest"]]
