import csv
import io

import pytest
from support import word_rows

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.runtime.lexicons.lexicon_table import read_lexicon, word_list_bytes

ENTRIES = {("kanu", "NOUN", "kanu"), ("kanu", "VERB", None), ("pirá", "NOUN", None), ('"', "PUNCT", None)}
ROWS = [["kanu", "NOUN", "kanu"], ["kanu", "VERB", ""], ["pirá", "NOUN", ""], ['"', "PUNCT", ""], ["later", "", ""]]
HEADER = ["form", "upos", "lemma"]


def saved(rows, encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode(encoding)


def lexicon(tmp_path, content, tag_map=None):
    (path := tmp_path / "words.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    if tag_map:
        (tmp_path / "tags.txt").write_text(tag_map)
    entries = read_lexicon(path, tag_map=tag_map and tmp_path / "tags.txt")
    return {entry if entry.gloss else entry[:3] for entry in entries}


FILES = {
    "typed": "\n".join(map("\t".join, [HEADER, *ROWS])),
    "excel": saved([HEADER, *ROWS], "utf-8-sig"),
    "semicolons": saved([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
    "unicode text": saved([HEADER, *ROWS], "utf-16", delimiter="\t"),
    "title and empty rows": saved([["Words, by Ana"], [], HEADER, ["", "", ""], *ROWS, HEADER, []]),
    "other columns": saved([["Note", " Lemma", "POS ", "Form"], *(["a,\n;b", *row[::-1]] for row in ROWS)]),
    "abbreviations": 'form;upos;lemma\nKANU;N.;kanu\nkanu;v.tr\npira\u0301;noun;_\n";punc\n',
    "two tags in a cell": 'form\tupos\tlemma\nkanu\tn\tkanu\nkanu\tn/v\npirá\tn\n"\tPUNCT\n',
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_a_list_is_the_same_however_it_was_saved(tmp_path, content):
    assert lexicon(tmp_path, content) == ENTRIES


@pytest.mark.parametrize("content", ["kanu\tn\nwa\tv\nse\t\n", "NOUN,kanu\nVERB,wa\n"])
def test_two_columns_need_no_header(tmp_path, content):
    assert lexicon(tmp_path, content) == {("kanu", "NOUN", None), ("wa", "VERB", None)}


@pytest.mark.parametrize(
    "tag_map", ["My tags\nIDEO;ADV\npro;propn\nclf;_\nn;\n", "UPOS,mine,note\nADV,ideo,loud\nPROPN,pro\n_,clf\n"]
)
def test_a_tag_map_comes_before_the_usual_abbreviations(tmp_path, tag_map):
    found = lexicon(tmp_path, "form,upos\na,ideo\nb,Pro\nc,n\nd,clf\n", tag_map)
    assert found == {("a", "ADV", None), ("b", "PROPN", None), ("c", "NOUN", None)}


@pytest.mark.parametrize(
    ("content", "tag_map", "message"),
    [
        ('form,upos,note\na,n,"two\nlines"\nb,NUON\n', None, r"words.txt:4: 'NUON' is not a UPOS tag.*--tag-map"),
        ("a\tn\nb\tv\nc\tzz\n", None, r"words.txt:3: 'zz' is not"),
        ("a\tn\tdog\n", None, r"words.txt:1: no row names the columns"),
        ("n\tv\n", None, r"words.txt:1: no row names the columns"),
        ("form,upos,upos\n", None, r"words.txt:1: two columns"),
        ("form,upos\n,n\n", None, r"words.txt:2: the form is empty"),
        ("form,upos\n,,PUNCT\n", None, r"words.txt:2: the cells have slipped"),
        ("form\tupos\nkanu NOUN\n", None, r"words.txt:2: form and tag are in one cell"),
        ("form,upos\npirá,n\n".encode("latin-1"), None, r"words.txt:2: is not valid UTF-8"),
        (b"PK\x03\x04", None, r"words.txt: is a workbook"),
        ("form,upos\n", "n\tNOUN\nv\tVREB\n", r"tags.txt:2: 'VREB' is not a UPOS tag"),
        ("form,upos\n", "n\tNOUN\nn\tVERB\n", r"tags.txt:2: 'n' has another tag"),
    ],
)
def test_a_fault_is_refused_at_its_line(tmp_path, content, tag_map, message):
    with pytest.raises(IWRKDError, match=message):
        lexicon(tmp_path, content, tag_map)


@pytest.mark.parametrize(("suffix", "separator"), [(".tsv", "\t"), (".csv", ",")])
def test_a_list_to_fill_in_has_no_formula_and_comes_back_whole(tmp_path, suffix, separator):
    forms = ["=a", "-ka", "+", "@b", "'ara", "'=c", '"', ",", ";", '"a"', "form", "a b"]
    written = word_list_bytes([(form, 2, f'{form} =1+1, "x"\n', "NOUN") for form in forms], suffix=suffix)
    assert lexicon(tmp_path, written) == set()
    header, *rows = csv.reader(io.StringIO(written.decode("utf-8-sig")), delimiter=separator)
    assert header == ["form", "upos", "lemma", "count", "guess", "example"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    filled = saved([header, *([row[0], "v", *row[2:]] for row in rows)], delimiter=separator)
    assert lexicon(tmp_path, filled) == {(form, "VERB", None) for form in forms}


def test_the_command_tags_by_the_list_unless_a_tag_is_given(iwrkd, trained, tmp_path):
    (tmp_path / "words.csv").write_text("form;upos\nCAT;interj\n")
    (tmp_path / "in.conllu").write_text("1\tcat" + "\t_" * 8 + "\n2\tcat\t_\tVERB" + "\t_" * 6 + "\n\n")
    out = iwrkd("parse", tmp_path / "in.conllu", "--model", trained, "--lexicon", tmp_path / "words.csv").out
    assert [cells[3] for cells in word_rows(out)[0]] == ["INTJ", "VERB"]
