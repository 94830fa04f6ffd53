import gzip
import re

import pytest
from field_files import Elan, flex_file, flex_marks, flex_word, glossed_elan, glossed_flex, item
from support import official

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.formats.inputs import InputOptions, read_input


def read(path, **options):
    return list(read_input(path, options=InputOptions(**options)))


def words(path, **options):
    return [" ".join(sentence.words) for sentence in read(path, **options)]


@pytest.fixture(params=["talk.eaf", "talk.flextext"])
def talk(request, tmp_path):
    return (glossed_elan if request.param.endswith("eaf") else glossed_flex)(tmp_path / request.param)


def test_everything_reaches_conllu_under_uds_keys(talk):
    (dogs,) = (sentence for sentence in read(talk) if sentence.comment("speaker_id") == "Ana")
    found = [dogs.comment(key) for key in ("text", "text_en", "ref", "sound_url")]
    assert found == ["Kanuta miwa.", "The dogs bark.", "talk.001", "./talk.wav"]
    assert [(row[1], row[3], row[4], row[9]) for row in dogs.rows] == [
        ("Kanuta", "NOUN", "n", "AlignBegin=500|Gloss=dog-PL|MGloss=dog-PL|MSeg=kanu-ta"),
        ("miwa", "VERB", "v", "Gloss=3PL-bark|MGloss=3PL-bark|MSeg=mi-wa|SpaceAfter=No"),
        (".", "PUNCT", "_", "AlignEnd=1900"),
    ]


def test_an_unknown_part_of_speech_is_reported_and_left_to_the_model_or_the_map(talk, tmp_path, caplog):
    (tmp_path / "tags.tsv").write_text("ideo\tADV\n")
    for tag_map, tag in ((None, None), (tmp_path / "tags.tsv", "ADV")):
        assert ["PRON", tag, "PUNCT"] in [sentence.upos() for sentence in read(talk, tag_map=tag_map)]
    assert caplog.text.count("ideo (1)") == 1


def test_the_format_is_told_by_content_in_any_encoding(talk, tmp_path):
    (tmp_path / "unnamed").write_bytes(gzip.compress(("\n" + talk.read_text("utf-8")).encode("utf-16")))
    assert [s.to_conllu() for s in read(tmp_path / "unnamed")] == [s.to_conllu() for s in read(talk)]


def test_a_parsed_folder_passes_the_validator_as_one_corpus(iwrkd, trained, tmp_path):
    for folder in ("a b", "a/b"):
        (tmp_path / "in" / folder).mkdir(parents=True)
        glossed_elan(tmp_path / "in" / folder / "talk.eaf")
        glossed_flex(tmp_path / "in" / folder / "tale.flextext")
        (tmp_path / "in" / folder / "talk.pfsx").write_text('<?xml version="1.0"?><preferences/>')
        (tmp_path / "in" / folder / "story.txt").write_text("The cat sees a dog.")
    assert iwrkd("parse", tmp_path / "in", "--model", trained, "--output", tmp_path / "out").status == 0
    files = sorted((tmp_path / "out").rglob("*.conllu"))
    assert [file.name for file in files] == ["story.conllu", "tale.conllu", "talk.conllu"] * 2
    (corpus := tmp_path / "all.conllu").write_text("".join(file.read_text() for file in files))
    assert len(set(re.findall("# sent_id = (.*)", corpus.read_text()))) == 10
    done = official("udvalidate", "--lang", "ud", "--level", "2", corpus)
    assert done.returncode == 0, done.stderr


def test_speakers_take_turns_by_time_and_tier_picks_among_them(tmp_path):
    path = glossed_elan(tmp_path / "talk.eaf")
    both = ["Se nalu ?", "Kanuta miwa ."]
    assert all(words(path, tier=tier) == both for tier in (None, "tx", "word", "tx@Ana,tx@Bo"))
    assert words(path, tier="tx@Ana") == both[1:]
    assert words(path, tier="ft-eng@Bo") == ["Who rustles ?"]
    with pytest.raises(IWRKDError, match=r"has no tier 'xt'.*tx@Ana \(1: 'Kanuta miwa.'\)"):
        read(path, tier="xt")


def test_an_ambiguous_file_gets_a_list_of_its_tiers(tmp_path, caplog):
    elan = Elan()
    elan.timed("first", 0, 9, "Se nalu")
    elan.timed("second", 0, 9, "Who rustles")
    with pytest.raises(IWRKDError, match=r"--tier with one of: first \(1: 'Se nalu'\), second \(1: 'Who rustles'\)"):
        read(path := elan.save(tmp_path / "a.eaf"))
    assert words(path, tier="first") == ["Se nalu"] and "left out the tiers second" in caplog.text


def test_a_translation_in_a_tier_of_its_own_is_matched_by_time(tmp_path):
    elan = Elan()
    for begin, text, translation in ((1000, "Wa,\n'ara!", "Bark!"), (0, "Se?", "Who?"), (2000, " ", "Nothing")):
        elan.timed("Transcription", begin, begin + 900, text)
        elan.timed("Translation", begin + 50, begin + 950, translation)
    sentences = read(elan.save(tmp_path / "a.eaf"), letters="'")
    assert [(s.words, s.comment("translation")) for s in sentences] == [
        (["Se", "?"], "Who?"),
        (["Wa", ",", "'ara", "!"], "Bark!"),
    ]


@pytest.mark.parametrize("kind", ["timed", "inside"])
def test_words_with_times_of_their_own_keep_them(tmp_path, kind):
    elan = Elan()
    edges = [elan.eaf.generate_ts_id(time) for time in (0, 300, None if kind == "timed" else 600, 900)]
    elan.timed("text", *((edges[0], edges[3]) if kind == "timed" else (0, 950)), "se mi wa")
    for place in (2, 0, 1):
        word = elan.timed("words", edges[place], edges[place + 1], ["se", "mi", "wa"][place], kind=kind, parent="text")
        elan.under(word, "gloss", ["who", "3|PL", "bark"][place])
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert sentence.misc("Gloss") == ["who", r"3\pPL", "bark"]
    assert sentence.misc("AlignEnd") == ["300", None if kind == "timed" else "600", "900"]


def test_a_file_from_toolbox_has_its_words_in_tx_and_its_tags_on_morphemes(tmp_path):
    elan = Elan()
    ref = elan.timed("ref", 0, 9, "tale 1")
    elan.under(ref, "nt", "said twice")
    _, word = elan.parts(ref, "tx", ["“Se,", "miwa...”"])
    for morph, pos in zip(elan.parts(word, "mb", ["mi=", "wa"]), ["pro", "vi"], strict=True):
        elan.under(morph, "ps", pos)
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert sentence.words == ["“", "Se", ",", "miwa", "...", "”"] and sentence.comment("text") == "“Se, miwa...”"
    assert (sentence.upos()[3], sentence.misc("MSeg")[3], sentence.comment("note")) == ("VERB", "mi=wa", "said twice")


@pytest.mark.parametrize(
    ("text", "listed", "found", "original"),
    [
        ("Kasa a, wa.", ["a", "wa"], "Kasa a , wa .", None),
        ("Se miwa", ["se", "mi", "wa"], "Se mi wa", None),
        ("Se miwa", ["se", "mi"], "se mi", "Se miwa"),
        ("S' miwa", ["se", "miwa"], "se miwa", "S' miwa"),
    ],
)
def test_nothing_is_lost_where_words_and_utterance_differ(tmp_path, text, listed, found, original):
    elan = Elan()
    elan.parts(elan.timed("tx", 0, 9, text), "words", listed)
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert (" ".join(sentence.words), sentence.comment("text_orig")) == (found, original)


def test_flex_has_runs_of_punctuation_decomposed_accents_and_several_writing_systems(tmp_path):
    fish = flex_word("pira\u0301", "***", [("pira\u0301", "fish"), ("-ta", "PL")])
    fish = fish.replace("<morphemes>", item("txt", "пира", "qaa-Cyrl") + "<morphemes>")
    phrases = [f"<phrase><words>{flex_marks('“')}{fish}{flex_marks('1,995?!”')}</words></phrase>"]
    phrases += ["<phrase><words/></phrase>", f"<phrase>{item('txt', 'Se wa.')}<words/></phrase>"]
    path = flex_file(tmp_path / "a.flextext", phrases)
    first, _ = read(path)
    assert (first.comment("text"), first.lemmas()[1], first.upos()[1:4]) == (
        "“pirá 1,995?!”",
        "pirá",
        [None, None, "PUNCT"],
    )
    assert words(path, tier="qaa-Cyrl") == ["“ пира 1,995 ? ! ”", "Se wa ."]
    with pytest.raises(IWRKDError, match="give --tier: qaa, qaa-Cyrl"):
        read(path, tier="ipa")


@pytest.mark.parametrize("entity", ['"aaaa"', 'SYSTEM "secret.txt"'])
def test_entities_are_refused(talk, entity):
    declaration, rest = talk.read_text("utf-8").split("\n", 1)
    talk.write_text(f"{declaration}\n<!DOCTYPE a [<!ENTITY e {entity}>]>\n{rest.replace('nalu', '&e;')}", "utf-8")
    with pytest.raises(IWRKDError, match=rf"{talk.name}:2: .*entities"):
        read(talk)


def test_a_cut_off_file_is_refused_at_its_line(talk):
    talk.write_text("\n".join(talk.read_text("utf-8").split("\n")[:12]), "utf-8")
    with pytest.raises(IWRKDError, match=rf"{talk.name}:12: the XML is damaged or cut off"):
        read(talk)


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ('ANNOTATION_REF="a2"', 'ANNOTATION_REF="gone"', "no annotation 'gone'"),
        ('TIME_SLOT_REF1="ts2"', 'TIME_SLOT_REF1="gone"', "time slot"),
        ('TIME_VALUE="500"', 'TIME_VALUE="0.5"', "milliseconds"),
        ('PARENT_REF="ref@Ana"', 'PARENT_REF="tx@Ana"', "circular"),
    ],
)
def test_a_broken_reference_is_refused_at_its_line(tmp_path, before, after, cause):
    text = (path := glossed_elan(tmp_path / "a.eaf")).read_text()
    path.write_text(text.replace(before, after, 1))
    line = text[: text.index(before)].count("\n") + 1
    with pytest.raises(IWRKDError, match=rf"a.eaf:{line}: .*{cause}"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.txt", b'<?xml version="1.0"?>\n<TEI><p>Hi.</p></TEI>', "XML"),
        ("a", b"<text>\n<s>Hi.</s>\n</text>", "XML"),
        ("a", b"<!doctype html>\n<title>Hi</title>", "HTML"),
        ("a.htm", b"Hi.<br>", "HTML"),
        ("a.eaf", b"<TEI/>", "no ELAN file"),
        ("a.flextext", b"<lift/>", "no FLEx export"),
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("a.docx", b"PK\x03\x04", "Word"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Word"),
        ("a.rtf", b"{\\rtf1 Hi.}", "RTF"),
    ],
)
def test_other_documents_are_refused_by_name(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(IWRKDError, match=f"{name}:1: .*{kind}"):
        read(tmp_path / name)


def test_a_transcript_may_start_with_an_angle_bracket(tmp_path):
    (tmp_path / "a.txt").write_text("<laughs> Se nalu?\n")
    assert "Se nalu ?" in words(tmp_path / "a.txt")[0]


def test_elan_files_that_came_from_flex_are_read_whatever_their_language_codes(tmp_path):
    elan = Elan()
    for speaker, begin, forms in (("B", 10, ["wa", "."]), ("A", 0, ["se", "?"])):
        phrase = elan.timed(f"{speaker}_phrase-segnum-id", begin, begin + 9, "1", speaker="***")
        elan.under(phrase, f"{speaker}_phrase-gls-id", "Siapa?")
        word, _ = elan.parts(phrase, f"{speaker}_word-txt-gn", forms)
        elan.under(word, f"{speaker}_word-pos-id", "pro")
    found = [(s.comment("text"), s.comment("text_id"), s.upos()[0]) for s in read(elan.save(tmp_path / "a.eaf"))]
    assert found == [("se?", "Siapa?", "PRON"), ("wa.", "Siapa?", "PRON")]
