import codecs
import csv
import gzip
import io
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, ROOT, arcs_of, assert_valid_trees, word_rows
from toy import as_conllu

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.inputs import read_input

CLEAN = """# sent_id = 1
# text = Léa said "hi", and won't go.
1	Léa	Léa	PROPN	_	_	2	nsubj	_	_
2	said	say	VERB	_	_	0	root	_	_
3	"	"	PUNCT	_	_	4	punct	_	SpaceAfter=No
4	hi	hi	INTJ	_	_	2	obj	_	SpaceAfter=No
5	"	"	PUNCT	_	_	4	punct	_	SpaceAfter=No
6	,	,	PUNCT	_	_	10	punct	_	_
7	and	and	CCONJ	_	_	10	cc	_	_
8-9	won't	_	_	_	_	_	_	_	_
8	wo	will	AUX	_	_	10	aux	_	_
9	n't	not	PART	_	_	10	advmod	_	_
10	go	go	VERB	_	_	2	conj	_	SpaceAfter=No
11	.	.	PUNCT	_	_	2	punct	_	_

# sent_id = 2
# text = Who came?
1	Who	who	PRON	_	PronType=Int,Rel	2	nsubj	_	_
2	came	come	VERB	_	_	0	root	_	SpaceAfter=No
2.1	came	come	VERB	_	_	_	_	2:conj	_
3	?	?	PUNCT	_	_	2	punct	_	_

"""


def spreadsheet(text, *, width=10, quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    rows = [line.split("\t") for line in text.split("\n")[:-1]]
    csv.writer(out, delimiter="\t", quoting=quoting).writerows(row + [""] * (width - len(row)) for row in rows)
    return out.getvalue().encode()


def in_rows(change):
    return lambda text: "\n".join(change(line) if line[:1].isdigit() else line for line in text.split("\n")).encode()


def in_column(column, change):
    return in_rows(lambda line: "\t".join(change(c) if n == column else c for n, c in enumerate(line.split("\t"))))


def joined(encode):
    return lambda text: b"".join(encode(sentence) for sentence in text.split("\n\n")[:-1])


# Ways to save a file that give back the very same file.
RESTORED = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "stray blank lines": lambda text: ("\n" + text.replace("\n\n", "\n\n \n\t\n")).encode(),
    "no blank lines": lambda text: text.replace("\n\n", "\n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "cat of files with marks": joined(lambda sentence: (sentence + "\n").encode("utf-8-sig")),
    "cat of unterminated files": joined(str.encode),
    "cat of unterminated files with marks": joined(lambda sentence: sentence.encode("utf-8-sig")),
    "cat of UTF-16 files": joined(lambda sentence: (sentence + "\n\n").encode("utf-16")),
    "cat of gzip files": joined(lambda sentence: gzip.compress((sentence + "\n\n").encode())),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "spaces for tabs": in_rows(lambda line: line.expandtabs(4)),
    "one space for a tab": in_rows(lambda line: line.replace("\t", " ", 1)),
    "indented": in_rows(lambda line: "  " + line),
    "padded cells": in_rows(lambda line: line.replace("\t", " \t ")),
    "trailing spaces": in_rows(lambda line: line + "  "),
    "trailing tab": in_rows(lambda line: line + "\t"),
    "empty cells": in_column(8, lambda cell: "" if cell == "_" else cell),
    "spreadsheet": spreadsheet,
    "wide spreadsheet": lambda text: spreadsheet(text, width=13),
    "all cells quoted": lambda text: spreadsheet(text, quoting=csv.QUOTE_ALL),
    "all cells but the quotes quoted": in_rows(lambda line: re.sub(r'[^\t"]+', r'"\g<0>"', line)),
    "quotes without padding": lambda text: spreadsheet(text, width=0),
}
# Ways that are written back as they came, and give the same trees.
UNDERSTOOD = {
    "lower-case tags": in_column(3, str.lower),
    "UD v1 tags": in_column(3, lambda tag: tag.replace("CCONJ", "CONJ")),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "CoNLL-X": lambda text: conll_x(text, lambda cells: cells[:8] + cells[6:8]),
    "CoNLL-X in eight columns": lambda text: conll_x(text, lambda cells: cells[:8]),
    "cat of unterminated files without comments": lambda text: conll_x(text, list).replace(b"\n\n", b""),
}


def conll_x(text, columns):
    return "".join("".join("\t".join(columns(c)) + "\n" for c in rows) + "\n" for rows in word_rows(text)).encode()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.conllu"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def written_back(path):
    return "".join(sentence.to_conllu() for sentence in read_input(path))


@pytest.mark.parametrize("way", RESTORED)
@pytest.mark.parametrize("name", ["in.conllu", "no-suffix"])
def test_an_ordinary_file_reads_as_the_clean_one(saved, caplog, way, name):
    assert written_back(saved(RESTORED[way](CLEAN), name)) == CLEAN
    repairs = [message.split(": ", 1)[1] for message in caplog.messages]
    assert len(repairs) == len(set(repairs))
    assert repairs or "gzip" in way


def test_a_clean_file_needs_no_repair(saved, caplog):
    assert written_back(saved(CLEAN)) == CLEAN
    assert not caplog.messages


@pytest.fixture(scope="module")
def french(ud):
    """Two real sentences, and a place for their trees, which the first test to need them fills."""
    sentences = read_conllu(next(ud.glob("UD_French-GSD/*-dev.conllu*")))
    with_quotes = next(s for s in sentences if '"' in s.words and len(s.words) < 16)
    with_conjunction = next(s for s in sentences if "et" in s.words and "été" in s.words and len(s.words) < 16)
    return with_quotes.to_conllu() + with_conjunction.to_conllu(), []


@pytest.mark.parametrize("way", RESTORED | UNDERSTOOD)
def test_a_real_sample_saved_again_gives_the_same_trees(iwrkd, bundled, french, saved, monkeypatch, way):
    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", lambda *_, **__: bundled)
    text, expected = french
    if not expected:
        expected += arcs_of(iwrkd("parse", saved(text, "clean.conllu")).out)
    assert len(expected) == 2
    assert arcs_of(iwrkd("parse", saved((RESTORED | UNDERSTOOD)[way](text))).out) == expected


@pytest.mark.parametrize("way", UNDERSTOOD)
def test_other_spellings_give_the_same_words_tags_and_trees(saved, way):
    def rows(path):
        return unicodedata.normalize("NFC", str([sentence.tree_row() for sentence in read_conllu(path)]))

    assert rows(saved(UNDERSTOOD[way](CLEAN))) == rows(saved(CLEAN, "clean.conllu"))


def test_every_real_treebank_is_written_back_byte_for_byte(ud):
    for path in sorted(ud.glob("*/*.conllu*")):
        original = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert written_back(path).encode() == original, path


def test_quotes_that_belong_to_words_stay(saved):
    row = {"words": ['"so"', '""', '","'], "upos": ["X"] * 3, "heads": [0, 1, 1], "relations": ["root", "dep", "dep"]}
    for text in (as_conllu([row]), re.sub("#.*\n", "", as_conllu([row]))):
        assert written_back(saved(text)) == text


def test_comments_are_never_lost(saved):
    assert written_back(saved(CLEAN + "# the end\n")) == CLEAN + "# the end\n"
    moved = written_back(saved(CLEAN.replace("2\tcame", "# unsure\n2\tcame")))
    assert moved == CLEAN.replace("1\tWho", "# unsure\n1\tWho")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN.replace("4\thi", "5\thi"), 6, "word 4 is due"),
        (CLEAN.replace("8-9", "9-Aug"), 10, "into a date"),
        (CLEAN.replace("8-9", "8-19"), 10, "are missing"),
        (CLEAN.replace("\thi\thi", "\t\thi"), 6, "FORM is empty"),
        (CLEAN.replace("\thi\thi", "\thi\tx\thi"), 6, "11 columns"),
        (CLEAN.replace("\thi\thi\tINTJ", "\thi there\tINTJ"), 6, "9 columns"),
        (CLEAN.replace("\thi\thi\tINTJ\t_", "\thi\tINTJ"), 6, "8 columns"),
        (CLEAN.replace("\thi\thi", "\thi you\thi").replace("\t", " "), 6, "separate columns by tabs"),
        (CLEAN.replace("\t", ";"), 3, "commas or semicolons"),
        ("ID\tFORM\tLEMMA\tUPOS\tXPOS\tFEATS\tHEAD\tDEPREL\tDEPS\tMISC\n" + CLEAN, 1, "header row"),
        ("# global.columns = FORM UPOS\na\tX\n", 1, "must include ID and FORM"),
        ("# global.columns = ID FORM UPOS\n1\ta\n", 2, "2 columns where global.columns names 3"),
        (CLEAN.replace("1\tWho", "12\tWho"), 18, "a new sentence starts"),
        (CLEAN.encode("cp1252"), 2, "not valid UTF-8"),
        (CLEAN.replace("hi", "h\0i"), 2, "zero byte"),
        (gzip.compress(CLEAN.encode())[:-30], None, "cut off or damaged"),
        (b"PK\x03\x04....", 1, "workbook"),
    ],
    ids=lambda value: "" if len(str(value)) > 30 else None,
)
def test_an_ambiguous_file_is_refused_at_its_line(saved, content, line, cause):
    with pytest.raises(IWRKDError, match=rf"in\.conllu:{line or '[0-9]+'}: .*{cause}"):
        read_conllu(saved(content))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("INTJ\t_\t_\t2", "INTJ\t_\t_\t12", 6, "out of range"),
        ("INTJ\t_\t_\t2", "INTJ\t_\t_\t-1", 6, "out of range"),
        ("INTJ\t_\t_\t2", "INTJ\t_\t_\t4", 6, "its own head"),
        ("INTJ\t_\t_\t2", "INTJ\t_\t_\ttwo", 6, "HEAD is 'two'"),
        ("2\tobj", "2\t_", 6, "DEPREL is missing"),
        ("say\tVERB\t_\t_\t0", "say\tVERB\t_\t_\t1", 3, "cycle"),
        ("INTJ", "UH", 6, "not a UPOS tag"),
    ],
)
def test_gold_trees_are_checked(saved, old, new, line, cause):
    with pytest.raises(IWRKDError, match=rf"in\.conllu:{line}: .*{cause}"):
        read_conllu(saved(CLEAN.replace(old, new)))[0].tree_row()


PIECES = st.sampled_from([b"\t", b"\n", b"\r", b" ", b'"', b"#", b"_", b"-", b".", b"0", b"1", b"99", b"\xef\xbb\xbf"])
EDITS = st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 3) | st.integers(0, 60), PIECES | st.binary(max_size=3))


@settings(max_examples=400)
@given(edits=st.lists(EDITS, min_size=1, max_size=3), flags=st.sampled_from([[], ["--keep-heads"], ["--retag"]]))
def test_any_mutation_gives_a_result_or_our_own_error(iwrkd, parser, saved, monkeypatch, edits, flags):
    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", lambda *_, **__: parser)
    content = CLEAN.encode()
    for start, length, replacement in edits:
        content = content[:start] + replacement + content[start + length :]
    path, clean = saved(content), saved(CLEAN, "clean.conllu")
    for command in (
        ["parse", path, *flags],
        ["evaluate", clean, path],
        ["evaluate", path, clean, "--align"],
        ["show", path],
    ):
        done = iwrkd(*command)  # any other exception fails the test
        if done.status:
            assert done.err.split("\n")[-2].startswith((f"{path}:", f"{clean}:"))
        elif command[0] == "parse":
            assert_valid_trees(done.out)


FORMS = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r\0"), min_size=1)


@given(words=st.lists(FORMS, min_size=1, max_size=8))
def test_any_forms_come_through_a_file_unchanged(iwrkd, parser, saved, monkeypatch, words):
    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", lambda *_, **__: parser)
    done = iwrkd("parse", saved("".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))))
    assert [[cells[1] for cells in rows] for rows in word_rows(done.out)] == [words]
    assert_valid_trees(done.out)


def test_the_examples_and_cases_are_told_apart_without_their_names(saved):
    for path, words in ((CASES / "uneven-spaces.tok.txt", 18), (CASES / "wrapped-lines.raw.txt", 20)):
        assert sum(len(sentence.words) for sentence in read_input(saved(path.read_bytes(), "input"))) == words
    sample = ROOT / "examples" / "sample.conllu"
    assert written_back(saved(sample.read_bytes(), "input")) == sample.read_text(encoding="utf-8")
