import csv
import io

import pytest
from support import word_rows

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.formats.word_lists import is_table, word_list_bytes, word_list_with
from modeling_iwrkd.runtime.lexicons.lexicon import Entry, Lexicon, folded
from modeling_iwrkd.runtime.lexicons.lexicon_table import read_lexicon

ENTRIES = {("kanu", "NOUN", "kanu"), ("kanu", "VERB", None), ("pirá", "NOUN", None), ('"', "PUNCT", None)}
ROWS = [["kanu", "NOUN", "kanu"], ["kanu", "VERB", ""], ["pirá", "NOUN", ""], ['"', "PUNCT", ""], ["later", "", ""]]
HEADER = ["form", "upos", "lemma"]


def saved(rows, encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode(encoding)


def written(tmp_path, content):
    (path := tmp_path / "words.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lexicon(tmp_path, content, tag_map=None):
    path = written(tmp_path, content)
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
        ("form,upos\nkanu,n\nwa intj\n", None, r"words.txt:3: form and tag are in one cell"),
        ("kanu\tn\nse\tv\nwa intj\n", None, r"words.txt:3: form and tag are in one cell"),
        ("form,upos,lemma\nwa,,intj\n", None, r"words.txt:2: the tag 'intj' is in the column lemma"),
        ("form,upos\na,ideo\nb,n\nc,clf\nd,ideo\n", None, r"words.txt:2: 'ideo' is not.* nor is 'clf' \(line 4\);"),
        ('form,upos\n"ka\nnu",n\n', None, r"words.txt:2: a cell holds a line break"),
        ("form,class,gloss\nkanu,n,canoe\n", None, r"words.txt:1: the column 'class' seems to hold tags"),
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
    empty = word_list_bytes([(form, 2, f'{form} =1+1, "x"\n', "NOUN") for form in forms], suffix=suffix)
    assert lexicon(tmp_path, empty) == set()
    header, *rows = csv.reader(io.StringIO(empty.decode("utf-8-sig")), delimiter=separator)
    assert header == ["form", "upos", "lemma", "count", "guess", "example"]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    filled = saved([header, *([row[0], "v", *row[2:]] for row in rows)], delimiter=separator)
    assert lexicon(tmp_path, filled) == {(form, "VERB", None) for form in forms}


def test_the_command_tags_by_the_list_unless_a_tag_is_given(iwrkd, trained, tmp_path):
    (tmp_path / "words.csv").write_text("form;upos\nCAT;interj\n")
    (tmp_path / "in.conllu").write_text("1\tcat" + "\t_" * 8 + "\n2\tcat\t_\tVERB" + "\t_" * 6 + "\n\n")
    out = iwrkd("parse", tmp_path / "in.conllu", "--model", trained, "--lexicon", tmp_path / "words.csv").out
    assert [cells[3] for cells in word_rows(out)[0]] == ["INTJ", "VERB"]


STRAY_QUOTES = {
    "dittos in the notes": 'form,upos,note\nkanu,n,"\npira,n,\nwa,v,"\nse,v,\n',
    "dittos for tags": 'form,upos\nkanu,n\npira,"\nwa,v\nse,"\n',
    "curled dittos": "form;upos\nkanu;n\npira;”\nwa;v\nse;〃\n",
    "dittos in the first column": 'note,form,upos\n",kanu,n\n",pira,n\n",wa,v\n",se,v\n',
    "an unclosed quote": 'form,upos,note\nkanu,n,"a boat\npira,n,\nwa,v,about 5"\nse,v,\n',
    "after a row that is not filled in": 'form,upos,note\nlater,,"\nkanu,n,"\npira,n,\nwa,v,\nse,v,\n',
    "no header": 'kanu,n\npira,"\nwa,v\nse,"\n',
}


@pytest.mark.parametrize("content", STRAY_QUOTES.values(), ids=STRAY_QUOTES)
def test_stray_quotes_swallow_no_row(tmp_path, content):
    tags = {"kanu": "NOUN", "pira": "NOUN", "wa": "VERB", "se": "VERB"}
    assert lexicon(tmp_path, content) == {(form, tag, None) for form, tag in tags.items()}


def test_dittos_stand_for_the_form_and_in_a_tag_map_for_the_tag(tmp_path):
    found = lexicon(tmp_path, 'form,upos\nwa,a\n",b\n",c\n', 'a,NOUN,"\nb,VERB,"\nc,"\n')
    assert found == {("wa", "NOUN", None), ("wa", "VERB", None)}


@pytest.mark.parametrize("content", ["kanuta\tn\tkanu\nwas\tv\tbe\nse\tv\n", "kanuta,kanu,n\nwas,be,v\nse,,v\n"])
def test_forms_tags_and_lemmas_need_no_header(tmp_path, content):
    assert lexicon(tmp_path, content) == {("kanuta", "NOUN", "kanu"), ("was", "VERB", "be"), ("se", "VERB", None)}


def test_a_typed_row_that_gives_nothing_is_reported(tmp_path, caplog):
    assert len(lexicon(tmp_path, "form,upos,lemma\nkanu,n,\nwa ideo\nsea,,se\nlater,,\n")) == 1
    assert [message.partition("words.txt:")[2][:12] for message in caplog.messages] == ["3: 'wa ideo'", "4: 'sea' has"]


@pytest.mark.parametrize(
    ("listed", "written"),
    [("wa’a", "Wa'a"), ("wa'a", "waʼa"), ("İzmir", "izmir"), ("izmir", "İZMİR"), ("ışık", "Işık"), ("IŞIK", "ışık")],
)
def test_a_form_is_found_with_another_apostrophe_and_in_turkish_letter_case(listed, written):
    once_stored = Lexicon(Lexicon([Entry(listed, "NOUN")]))
    assert (Lexicon([Entry("other", "VERB")]) | once_stored).readings(written) == {"NOUN": None}


def test_letters_that_a_list_tells_apart_stay_apart():
    found = Lexicon([Entry("k'a", "NOUN"), Entry("kʼa", "VERB"), Entry("kır", "NOUN")])
    assert [list(found.readings(form)) for form in ("K'a", "kʼa", "kir")] == [["NOUN"], ["VERB"], []]
    assert folded("İI’") == "i\u0307i’"  # the hashes in trained weights rest on it


def test_a_row_needs_a_tag_or_a_gloss(tmp_path):
    found = read_lexicon(written(tmp_path, "form,pos,gloss\nkanu,n,canoe\nwa,,go.PST\nse,v,\nlater,,\n"))
    assert [(found.gloss(form), list(found.readings(form))) for form in ("kanu", "wa", "se", "later")] == [
        ("canoe", ["NOUN"]), ("go.PST", []), (None, ["VERB"]), (None, []),
    ]  # fmt: skip
    only_glosses = read_lexicon(written(tmp_path, "Gloss;Word\nboat;kanu\n"))
    assert not only_glosses.has_tags and not only_glosses.tag_priors(["kanuta"]).any()
    merged = found | only_glosses | Lexicon([Entry("wa", "AUX")])
    assert (merged.gloss("kanu"), merged.readings("kanu"), merged.gloss("wa")) == ("boat", {"NOUN": None}, "go.PST")


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("Noun.MLY", ["NOUN"]),
        ("stative verb", ["VERB"]),
        ("v (irr.)", ["VERB"]),
        ("V1", ["VERB"]),
        ("vti+pl", ["VERB"]),
        ("n/stative verb", ["NOUN", "VERB"]),
    ],
)
def test_a_qualified_part_of_speech_has_the_tag_of_its_kind(tmp_path, name, tags):
    assert list(read_lexicon(written(tmp_path, f"form,pos\na,{name}\n")).readings("a")) == tags


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("form", "upos", "old", "new"),
    [
        ("Wa", "VERB", 'x ;wa; ;"a\r\nb"', 'x;wa;VERB;"a\nb"'),
        ("se", "ADV", ';se;n\r\n;ko;"\r\n;se;v', ";se;ADV\r\n;ko;n\r\n;se;"),
        ("=na", "PART", ";last;n", ";last;n\r\n;'=na;PART;\r\n"),
        ("last", None, ";last;n", ";last;\r\n"),
    ],
)
def test_writing_a_tag_leaves_the_other_rows_as_they_were(tmp_path, encoding, form, upos, old, new):
    content = (
        'My words\r\nn;form;pos;note\r\n1 ;"kanu"; n\r\nx ;wa; ;"a\r\nb"\r\n\r\n;se;n\r\n;ko;"\r\n;se;v\r\n;last;n'
    )
    path = written(tmp_path, content.encode(encoding))
    assert is_table(path) and old in content
    assert word_list_with(path, form, upos) == content.replace(old, new).encode(encoding)


def test_a_missing_list_is_begun_and_a_dictionary_is_no_table(tmp_path):
    assert lexicon(tmp_path, word_list_with(tmp_path / "new.tsv", "wa", "NOUN/VERB")) == {
        ("wa", "NOUN", None),
        ("wa", "VERB", None),
    }
    assert not any(is_table(written(tmp_path, content)) for content in ("\\lx wa\n\\ps v\n", "form,gloss\nwa,go\n"))
