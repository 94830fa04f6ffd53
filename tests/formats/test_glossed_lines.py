"""Toolbox texts, four-line files and CLDF's examples."""

import csv
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.formats.inputs import InputOptions, read_input

# Each word is (form, [(morpheme, gloss, part of speech), ...]). No hyphen ties "sörökü" together.
FIRST = [
    ("Kañütä", [("kañü", "wild dog", "n"), ("-tä", "-PL", "-sfx")]),
    ("Ana", [("Ana", "", "")]),
    ("sörökü", [("sörö", "this", "dem"), ("kü", "one", "dem")]),
]
SECOND = [("me'ẽ̱yan.", [("m-", "2-", "pfx-"), ("ẽ̱si", "be", "vi"), ("=yan", "=Q", "=clit")])]
EXPECTED = [
    ("Kañütä", "NOUN", "wild dog-PL", "kañü-tä"),
    ("Ana", None, None, None),
    ("sörökü", "DET", "this-one", "sörö-kü"),
    ("me'ẽ̱yan", "VERB", "2-be=Q", "m-ẽ̱si=yan"),
    (".", "PUNCT", None, None),
]
WIDTHS = {
    "bytes": lambda text: len(text.encode()),
    "characters": len,
    "as seen": lambda text: sum(not unicodedata.combining(character) for character in text),
}
HEADER = "ID,Language_ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text"


def bundle(words, width):
    lines = ["", "", "", ""]
    for form, morphs in words:
        for place, morph in enumerate(morphs):
            lines = [line + cell for line, cell in zip(lines, [form * (place == 0), *morph], strict=True)]
            end = max(map(width, lines[place < len(morphs) - 1 :])) + 1
            lines = [line + " " * (end - width(line)) for line in lines]
    return "".join(f"\\{name} {line.rstrip()}\n" for name, line in zip(("tx", "mb", "ge", "ps"), lines, strict=True))


@pytest.fixture
def read(tmp_path):
    def read(content, name="in.txt", **options):
        (tmp_path / name).write_bytes(content.encode())
        return list(read_input(tmp_path / name, options=InputOptions(**options)))

    return read


def rows(sentence):
    return list(zip(sentence.words, sentence.upos(), sentence.misc("Gloss"), sentence.misc("MSeg"), strict=True))


def glossed(sentence):
    return [(form, gloss) for form, _, gloss, _ in rows(sentence)]


def examples(*cells, separator=","):
    csv.writer(out := io.StringIO(), delimiter=separator).writerows([HEADER.split(","), *cells])
    return out.getvalue()


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("width", WIDTHS)
def test_toolbox_is_aligned_by_column_and_wrapped_into_bundles(read, width, form):
    text = (
        "\\_sh v3.0  400  Text\n\n\\id Tale\n\\ref tale.1\n\\ELANBegin 00:01:02.500\n\\ELANEnd 64\n"
        "\\ELANParticipant Bo\n\\sound C:\\Users\\ana\\tale.wav\n"
        f"{bundle(FIRST, WIDTHS[width])}\n{bundle(SECOND, WIDTHS[width])}\n\\ft Are you\nthe dogs?\n\\checked yes\n"
        "\\ref tale.2\n\\tx Se\nnalu?\n\\ft\n\\ref tale.3\n\\tx\n"
    )
    first, second = read(unicodedata.normalize(form, text).replace("\n", "\r\n"))
    assert rows(first) == [tuple(cell and unicodedata.normalize("NFC", cell) for cell in row) for row in EXPECTED]
    keys = ("title", "ref", "speaker_id", "sound_url", "translation", "checked")
    assert list(map(first.comment, keys)) == ["Tale", "tale.1", "Bo", "tale.wav", "Are you the dogs?", None]
    assert (first.misc("AlignBegin")[0], first.misc("AlignEnd")[-1]) == ("62500", "64000")
    assert (second.words, second.comment("ref")) == (["Se", "nalu", "?"], "tale.2")


def test_four_line_files_have_a_sentence_for_each_text_line(read):
    first, second, third = read(
        "\\t Kanuta, miwa .\n\\m kanu-ta, mi-wa .\n\\p N-SUF PRS-VI .\n\\g dog-PL, 3PL-bark .\n\\l Dogs bark.\n\n"
        "\\t Se nalu\n\\g who rustle-PST\n\n\\t Se-ka\n\\g\n\\l\xa0Who?\n"
    )
    assert rows(first) == [
        ("Kanuta", "NOUN", "dog-PL", "kanu-ta"),
        (",", "PUNCT", None, None),
        ("miwa", "VERB", "3PL-bark", "mi-wa"),
        (".", "PUNCT", None, None),
    ]
    assert glossed(second) == [("Se", "who"), ("nalu", "rustle-PST")] and third.comment("translation") == "Who?"


def test_toolbox_leaves_stars_and_lone_hyphens_that_are_no_morphemes(read):
    (sentence,) = read("\\ref 1\n\\tx gamaclis          ira\n\\mb gamac - *l  -is  *ira\n\\ge stone - *** -GEN ***\n")
    assert rows(sentence) == [("gamaclis", None, "stone-_-GEN", "gamac-l-is"), ("ira", None, None, None)]


def test_other_markers_are_told_by_their_place_or_named(read):
    assert glossed(read("\\n 1\n\\kan se wa\n\\ge who bark\n\\n 2\n\\kan wa\n\\ge bark\n")[1]) == [("wa", "bark")]
    text = "\\ref 1\n\\kan se wa\n\\xyz who barks\n"
    with pytest.raises(IWRKDError, match="give --tier with one of: ref, kan, xyz"):
        read(text)
    assert read(text, tier="kan")[0].comment("xyz") == "who barks"


def test_a_record_that_is_not_glossed_yet_has_its_text_in_another_field(read):
    text = "\\sp A\n\\t Se wa.\n\\tx se wa\n\\ge who bark\n\\sp B\n\\t Nalu.\n"
    assert [(s.comment("text"), s.comment("speaker_id")) for s in read(text)] == [("se wa", "A"), ("Nalu.", "B")]


def test_a_line_that_is_out_of_step_glosses_no_word_and_is_kept(read, caplog):
    (sentence,) = read("\\t se mi wa\n\\g who bark\n")
    assert sentence.misc("Gloss") == [None] * 3 and sentence.comment("gloss") == "who bark"
    assert "in.txt:1: the gloss line" in caplog.text


@pytest.mark.parametrize(
    ("text", "analysis", "gloss", "expected"),
    [
        ("Kara wa.", "ka|=at|=a|wa|.", "2SG|=OBJ|FOC|call out|", "Kara/2SG=OBJ=FOC wa/call out ./None"),
        ("Ana garugaru wa", "Ana|garu|garu|wa", "|talk|talk|go", "Ana/None garugaru/talk-talk wa/go"),
        ("Se kanu ta", "se|kanu=ta", "who|dog=PL", "Se/who kanu/dog ta/PL"),
        ("Oh, kanuta miwa", "kanu-ta|mi-wa", "dog-$pl|3-bark", "Oh/None ,/None kanuta/dog-PL miwa/3-bark"),
        ("Канута мива", "kanu-ta|mi-wa", "dog-PL|3-bark", "Канута/dog-PL мива/3-bark"),
        ("我们走了", "我-们|走|了", "1-PL|go|PFV", "我们/1-PL 走/go 了/PFV"),
        ("Zyx", "kanu-ta|wa", "dog-PL|bark", "kanuta/dog-PL wa/bark"),
        ("", "kanu-ta-Ø|wa", "dog-PL-NOM|bark", "kanuta/dog-PL-NOM wa/bark"),
    ],
)
@pytest.mark.parametrize("tab", ["\t", "\\t"])
def test_cldfs_analyses_go_to_the_words_of_the_primary_text(read, text, analysis, gloss, expected, tab):
    (sentence,) = read(examples(["1", "x", text, analysis.replace("|", tab), gloss.replace("|", tab), "So."]), "a.csv")
    assert " ".join(f"{form}/{gloss}" for form, gloss in glossed(sentence)) == expected
    assert list(map(sentence.comment, ("ref", "translation", "language_id"))) == ["1", "So.", "x"]


def test_morphemes_and_their_glosses_have_the_same_separators(read):
    cells = ["1", "x", "bibili wanaka", "bi~bili\twa-na\t=ka", "IPFV~buy\twent\tyes-no", ""]
    (sentence,) = read(examples(cells, separator=";"))
    assert (sentence.misc("MSeg"), sentence.misc("MGloss")) == (["bi~bili", "wa_na=ka"], ["IPFV~buy", "went=yes.no"])


@pytest.mark.parametrize(
    ("row", "cause"), [("2,x,Se, wa,se,who,Who", "more cells"), ('2,x,"Se wa,se,who,Who', "quotation marks")]
)
def test_a_broken_row_is_refused_at_its_line(read, row, cause):
    with pytest.raises(IWRKDError, match=f"a.csv:4: .*{cause}"):
        read(f'{HEADER}\n1,x,"Se\nwa",,,\n{row}\n', "a.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\\_sh v3.0  400  MDF 4.0\n\n\\lx wa\n\\ps v\n\\ge bark\n\\xv Se wa?\n"),
        ("a.db", "\\lx wa\n\\g_Eng bark\n"),
        ("a.xml", '<?xml version="1.0"?>\n<!-- FLEx -->\n<lift version="0.13"></lift>'),
        ("entries.csv", "ID,Language_ID,Headword,Part_Of_Speech\n1,x,wa,Verb\n"),
    ],
)
def test_a_dictionary_is_refused_as_a_text(read, name, content):
    with pytest.raises(IWRKDError, match=f"{name}:1: .*dictionary.*--lexicon"):
        read(content, name)


LINE = st.lists(st.sampled_from([*"aö-=~.(*#Ø|", " ", " ", "  ", "\t", "***", "ZERO", "ka", "\xa0"]), max_size=9).map(
    "".join
)


@settings(max_examples=150)
@given(lines=st.tuples(LINE, LINE, LINE, LINE))
def test_any_lines_give_words_that_make_up_their_text(read, lines):
    for sentence in read("\\t {}\n\\m {}\n\\g {}\n\\p {}\n".format(*lines), format="toolbox"):
        assert all(sentence.words) and "".join(sentence.words).replace(" ", "") == sentence.comment("text").replace(
            " ", ""
        )
        for forms, glosses in zip(sentence.misc("MSeg"), sentence.misc("MGloss"), strict=True):
            assert not (forms and glosses) or [c for c in forms if c in "-=~"] == [c for c in glosses if c in "-=~"]
