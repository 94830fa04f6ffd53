"""LIFT, Toolbox and CLDF dictionaries as word lists."""

import json

import pytest
from support import word_rows

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.runtime.lexicons.lexicon_table import read_lexicon

ENTRIES = {
    ("kanu", "NOUN", "kanu", "canoe"),
    ("kanu", "VERB", "kanu", "paddle"),
    ("esi", "VERB", "esi", "be"),
    ("echi", "VERB", "esi", "be"),
    ("=na", "ADP", "na", "LOC"),
    ("na", "ADP", "na", "LOC"),
    ("tok", None, "tok", "bang"),
}


def form(text, lang="qaa", tag="form"):
    return f'<{tag} lang="{lang}"><text>{text}</text></{tag}>'


def sense(pos, gloss, more=""):
    glosses = form("outro", "pt", "gloss") + form(gloss, "en", "gloss")
    return f'<sense><grammatical-info value="{pos}"/>{glosses}{more}</sense>'


def entry(headword, content, kind="stem", more=""):
    unit = f"<lexical-unit>{form(headword)}{form('a.wav', 'qaa-Zxxx-x-audio')}</lexical-unit>"
    return f'<entry id="{headword[:3]}_1" {more}>{unit}<trait name="morph-type" value="{kind}"/>{content}</entry>\n'


def lift(*entries):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<lift version="0.13">\n{"".join(entries)}</lift>'


COMMON = [
    entry("kan<span>u</span>", sense("Noun", "canoe", f"<example>{form('kanu esi')}</example>") + sense("v", "paddle")),
    entry("kon", sense("Noun", "PL"), "suffix"),
    entry("=na", sense("Postposition", "LOC"), "enclitic"),
    entry("tok", sense("Ideophone", "bang")),
    entry("old", sense("Noun", "gone"), more='dateDeleted="2020-01-01"'),
]
VARIANT = '<relation type="_component-lexeme" ref="esi_1"><trait name="variant-type" value="Free"/></relation>'
MDF = r"""\_sh v3.0  400  MDF 4.0

\lx kanu
\ps n
\ge canoe; boat
\xv kanu
esi
\ps vt
\gn remar
\ge paddle

\lx esi
\a echi
\ps vi
\de to be (somewhere), exist

\lx -kon
\ps n
\ge PL

\lx pe
\ps sfx
\ge ESS

\lx =na
\ps postp
\ge LOC
\se tok
\ge bang
\ps ideo
"""
FLEX_SFM = r"""\lx kanu
\sn 1
\ps_Eng Noun
\g_Mal perahu
\g_Eng canoe
\sn 2
\ps_Eng Transitive verb
\g_Eng paddle
\se kanuesi

\lx kanuesi
\ct comp. of
\mn kanu

\lx echi
\vt sp. var.
\mn esi2

\lx esi
\hm 2
\ps_Eng Verb
\g_Eng be

\lx =na
\ps_Eng Postposition
\g_Eng LOC

\lx *tok
\ps_Eng Ideophone
\g_Eng bang
"""
CLDF = {
    "entries.csv": "ID,Language_ID,Headword,Part_Of_Speech,Variant_Form\n1,x,kanu,Noun,\n2,x,kanu,Verb,\n"
    "3,x,esi,Verb,echi\n4,x,-kon,Noun,\n5,x,=na,postp,\n6,x,tok,Ideophone,\n",
    "senses.csv": 'ID,Description,Entry_ID\na,"canoe, boat",1\nb,to paddle,2\nc,be,3\nd,PL,4\ne,LOC,5\nf,bang,6\n',
}


def table(kind, url, **terms):
    columns = [{"name": name, "propertyUrl": f"http://cldf.clld.org/v1.0/terms.rdf#{t}"} for name, t in terms.items()]
    return {
        "dc:conformsTo": f"http://cldf.clld.org/v1.0/terms.rdf#{kind}",
        "url": url,
        "tableSchema": {"columns": columns},
    }


DESCRIBED = {
    "cldf-metadata.json": json.dumps(
        {"tables": [table("EntryTable", "a.csv", Wort="headword"), table("SenseTable", "b.csv", Of="entryReference")]}
    ),
    "a.csv": CLDF["entries.csv"].replace("Headword", "Wort"),
    "b.csv": CLDF["senses.csv"].replace("Entry_ID", "Of"),
}
FILES = {
    "LIFT with an allomorph": {
        "a.lift": lift(*COMMON, entry("esi", f"<variant>{form('echi')}</variant>{sense('v', 'be')}"))
    },
    "LIFT with a variant entry": {"a.lift": lift(*COMMON, entry("echi", VARIANT), entry("esi", sense("Verb", "be")))},
    "MDF": {"a.db": MDF},
    "MDF from Windows": {"a.txt": "\ufeff" + MDF.replace("\n", "\r\n")},
    "SFM from FLEx": {"a.sfm": FLEX_SFM},
    "CLDF entries": CLDF,
    "CLDF senses": dict(reversed(CLDF.items())),
    "CLDF metadata": DESCRIBED,
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())
    return folder / next(iter(files))


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_a_dictionary_gives_words_with_variants_and_no_affixes(tmp_path, files):
    assert set(read_lexicon(written(tmp_path, files))) == ENTRIES


@pytest.mark.parametrize("files", [CLDF, DESCRIBED])
def test_a_cldf_folder_is_read(tmp_path, files):
    assert set(read_lexicon(written(tmp_path, files).parent)) == ENTRIES


def test_a_cldf_word_list_is_glossed_by_its_concepts(tmp_path):
    files = {"forms.csv": "ID,Language_ID,Parameter_ID,Form\n1,x,7,kanu\n", "parameters.csv": "ID,Name\n7,canoe\n"}
    assert set(read_lexicon(written(tmp_path, files))) == {("kanu", None, "kanu", "canoe")}


def test_unknown_parts_of_speech_are_reported_at_once_and_force_no_homonyms_tag(tmp_path, caplog):
    records = [("a", "ideo"), ("b", "ideo"), ("c", "clf"), ("c", "n")]
    path = written(tmp_path, {"a.db": "".join(f"\\lx {lx}\n\\ps {ps}\n\\ge it\n" for lx, ps in records)})
    assert not read_lexicon(path).has_tags
    (message,) = caplog.messages
    assert "a.db: unknown parts of speech: 'ideo' (2), 'clf' (1)" in message
    mapped = read_lexicon(path, tag_map=written(tmp_path, {"tags.tsv": "ideo\tADV\nclf\tPART\n"}))
    assert [list(mapped.readings(form)) for form in "ac"] == [["ADV"], ["PART", "NOUN"]] and len(caplog.messages) == 1


def test_a_words_own_entry_comes_before_a_clitics_and_a_variants(tmp_path):
    content = "\\lx =a\n\\ps prt\n\\ge FOC\n\\lx ah\n\\va a\n\\ps intj\n\\ge oh\n\\lx a\n\\lc aka\n\\ps v\n\\ge go\n"
    found = read_lexicon(written(tmp_path, {"a.db": content}))
    assert (found.gloss("a"), found.readings("a")) == ("go", {"VERB": "aka", "INTJ": "ah"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.lift", lift(*COMMON)[:-20], r"a.lift:7: is not well-formed XML"),
        ("a.lift", '<!DOCTYPE lift [<!ENTITY a "b">]><lift/>', r"a.lift: defines XML entities"),
        ("a.flextext", '<?xml version="1.0"?><document/>', r"a.flextext: is XML, but no LIFT"),
        ("a.txt", "\\ref 1\n\\tx kanu esi\n", r"a.txt: has no \\lx field"),
        ("a.json", "[1]", r"a.json: is not the metadata of a CLDF"),
        ("entries.csv", 'ID,Headword\n1,"a\n2,b\n', r"entries.csv:3: is not valid CSV"),
        ("forms.csv", "ID,Language_ID,Parameter_ID,Form\n1,x,7,a\n2,y,7,b\n", r"forms.csv: lists 2 languages"),
    ],
)
def test_what_is_no_sound_dictionary_is_refused(tmp_path, name, content, message):
    with pytest.raises(IWRKDError, match=message):
        read_lexicon(written(tmp_path, {name: content}))


def test_the_command_tags_by_a_dictionary_and_suggests_only_what_nobody_has_tagged(iwrkd, trained, tmp_path):
    cells = [("echi", "_", "_"), ("mo", "PRON", "_"), ("tok", "_", "_"), ("siwa", "_", "Gloss=go-PST")]
    cells += [("kanuta", "_", "MGloss=canoe-PL|MSeg=kanu-ta")]
    rows = (f"{n}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n" for n, (form, tag, misc) in enumerate(cells, 1))
    text = written(tmp_path, {"in.conllu": "".join(rows) + "\n", "a.db": MDF})
    options = "--model", trained, "--lexicon", tmp_path / "a.db", "--backend", "torch"
    assert word_rows(iwrkd("parse", text, *options).out)[0][0][3] == "VERB"
    header, *asked = (line.split("\t") for line in iwrkd("suggest", text, "--forms", 9, *options).out.splitlines())
    assert {row[0]: row[header.index("gloss")] for row in asked} == {"tok": "bang", "siwa": "go-PST"}
