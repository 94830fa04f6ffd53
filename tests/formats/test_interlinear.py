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
        ("a", b'[\n {"text": "Hi."}]', "JSON"),
        ("a.json", b"[1]", "JSON"),
        ("a", b'{"text": "Hi."}\n{"text": "Ho."}', "JSON Lines; give --text-column"),
        ("a", b"id,text\n1,Hi there.\n2,Ho.", "table; give --text-column"),
        ("a.txt", b'File type = "ooTextFile"\n', "TextGrid"),
        ("a.txt", b"1\n00:00:01,000 --> 00:00:02,000\nHi.", "subtitles"),
        ("a", b"WEBVTT\n", "subtitles"),
        ("a", b"@UTF8\n@Begin\n", "CHAT"),
        ("a", b"\\documentclass{article}\n", "LaTeX"),
        ("a.ods", b"PK\x03\x04", "save it as CSV"),
    ],
)
def test_other_documents_are_refused_by_name(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(IWRKDError, match=f"{name}:1: .*{kind}"):
        read(tmp_path / name)


@pytest.mark.parametrize("start", ["<laughs>", "[laughs]", "{laughs}", "Ana,Bo\n\n", "\\o/"])
def test_a_transcript_may_start_like_a_structured_file(tmp_path, start):
    (tmp_path / "a.txt").write_text(f"{start} Se nalu?\n")
    assert "Se nalu ?" in " ".join(words(tmp_path / "a.txt"))


def test_format_has_a_structured_file_parsed_as_text(tmp_path):
    (tmp_path / "a.json").write_text('{"se": "nalu"}')
    assert "nalu" in " ".join(words(tmp_path / "a.json", format="text"))


def test_elan_files_that_came_from_flex_are_read_whatever_their_language_codes(tmp_path):
    elan = Elan()
    for speaker, begin, forms in (("B", 10, ["wa", "."]), ("A", 0, ["se", "?"])):
        phrase = elan.timed(f"{speaker}_phrase-segnum-id", begin, begin + 9, "1", speaker="***")
        elan.under(phrase, f"{speaker}_phrase-gls-id", "Siapa?")
        word, _ = elan.parts(phrase, f"{speaker}_word-txt-gn", forms)
        elan.under(word, f"{speaker}_word-pos-id", "pro")
    found = [(s.comment("text"), s.comment("text_id"), s.upos()[0]) for s in read(elan.save(tmp_path / "a.eaf"))]
    assert found == [("se?", "Siapa?", "PRON"), ("wa.", "Siapa?", "PRON")]


@pytest.mark.parametrize(
    ("location", "written"),
    [
        ("file:///home/ana/talk.wav", "talk.wav"),
        ("C:\\Users\\ana\\talk.wav", "talk.wav"),
        ("//server/ana/talk.wav", "talk.wav"),
        ("~/ana/talk.wav", "talk.wav"),
        ("../../home/ana/talk.wav", "talk.wav"),
        ("../audio/talk.wav", "../audio/talk.wav"),
        ("https://example.org/talk.wav?key=1", "https://example.org/talk.wav"),
    ],
)
def test_the_recording_is_named_without_the_users_folders(talk, location, written):
    talk.write_text(talk.read_text("utf-8").replace("./talk.wav", location), "utf-8")
    assert {sentence.comment("sound_url") for sentence in read(talk)} == {written}


@pytest.mark.parametrize("named", [True, False])
def test_a_file_past_the_size_limit_is_refused_before_it_is_read(talk, named):
    talk.write_text(talk.read_text("utf-8") + "\n" * 200, "utf-8")
    path = talk if named else talk.rename(talk.with_suffix(""))
    with path.open("r+b") as file:
        file.truncate(200_000_001)  # reading on would meet zero bytes, and give another message
    with pytest.raises(IWRKDError, match="larger than the limit of 200,000,000 bytes"):
        read(path)


def flex_morphs(form, *morphs, status=""):
    parts = (
        item("txt", m) + item("cf", m) + item("gls", gloss, "en") + item("msa", pos, "en") for m, gloss, pos in morphs
    )
    inner = "".join(f"<morph>{part}</morph>" for part in parts)
    return f"<word>{item('txt', form)}<morphemes {status}>{inner}</morphemes></word>"


def test_derivation_changes_the_part_of_speech_and_a_guess_of_flex_gives_none(tmp_path):
    bark, dog = ("wa", "bark", "vi"), ("kanu", "dog", "n")
    guessed = flex_morphs("wa", bark, status='analysisStatus="guess"')
    found = [
        flex_morphs("wari", bark, ("-ri", "NMLZ", "v>n")),
        flex_morphs("mikanuri", ("mi-", "VBZ", "n>v"), dog, ("-ri", "ADVZ", "v>adv")),
        flex_morphs("wata", bark, ("-ta", "PL", "v:Any")),
        guessed.replace("</word>", '<item type="pos" lang="en" analysisStatus="guess">vi</item></word>'),
    ]
    (sentence,) = read(flex_file(tmp_path / "a.flextext", [f"<phrase><words>{''.join(found)}</words></phrase>"]))
    assert sentence.upos() == ["NOUN", "ADV", "VERB", None]
    assert sentence.rows[3][2:] == [*"_" * 7, "Analysis=Guess|Gloss=bark"]


def test_pauses_and_labels_are_no_words_or_sentences(tmp_path):
    elan = Elan()
    turns = [
        ("<p:>", ["<p:>"], "<p:>"),
        ("Se miwa.", ["<<fs>se>", "<p:>", "<<fp>>", "mi", "<<wip>>", "wa"], "Who barks?"),
    ]
    turns += [("263", ["263"], ""), ("BI-402", ["BI-402"], ""), ("25", ["25"], "twenty-five"), ("****", ["****"], "")]
    for place, (text, forms, translation) in enumerate(turns):
        tx = elan.timed("tx", 1000 * place, 1000 * place + 900, text)
        elan.parts(tx, "wd", forms)
        elan.under(tx, "ft", translation)
    assert words(elan.save(tmp_path / "a.eaf")) == ["Se miwa .", "25"]


def test_a_segmented_word_tier_analyses_the_text_and_does_not_replace_it(tmp_path):
    elan = Elan()
    text = elan.under(elan.timed("utterance_id", 0, 9, "tale_1"), "utterance", "Kanutaka, miwa.")
    cells = [("##", "#"), ("kanu-ta", "dog-PL"), ("=ka", "=ERG"), ("#rc", "#"), ("ZERO", "0_he"), ("mi-wa", "3-bark")]
    for word, (_, gloss) in zip(elan.parts(text, "grammatical_words", dict(cells)), cells, strict=True):
        elan.under(word, "gloss", gloss)
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert (sentence.comment("text"), sentence.words) == ("Kanutaka, miwa.", ["Kanutaka", ",", "miwa", "."])
    assert sentence.misc("MSeg")[::2] + sentence.misc("MGloss")[::2] == ["kanu-ta=ka", "mi-wa", "dog-PL=ERG", "3-bark"]


def test_nested_readings_give_a_lemma_and_a_tag_where_they_agree(tmp_path):
    elan = Elan()
    readings = [{"kanu": ["N"]}, {"wa": ["V"], "miwa": ["V"]}, {"se": ["N", "Adv"]}]
    found = elan.parts(elan.timed("orth", 0, 9, "Kanuta miwa se"), "word", ["Kanuta", "miwa", "se"])
    for word, lemmas in zip(found, readings, strict=True):
        for lemma, tags in zip(elan.parts(word, "lemma", lemmas), lemmas.values(), strict=True):
            elan.parts(lemma, "pos", tags)
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert (sentence.lemmas(), sentence.upos()) == (["kanu", None, "se"], ["NOUN", "VERB", None])


def test_a_morpheme_without_text_keeps_its_gloss(tmp_path):
    elan = Elan()
    for word in elan.parts(elan.timed("A_phrase-txt-qaa", 0, 9, "Kanuta se"), "A_word-txt-qaa", ["Kanuta", "se"])[:1]:
        for morph, gloss in zip(elan.parts(word, "A_morph-txt-qaa", ["", ""]), ["dog", "PL"], strict=True):
            elan.under(morph, "A_morph-gls-en", gloss)
    assert read(elan.save(tmp_path / "a.eaf"))[0].misc("Gloss") == ["dog-PL", None]


@pytest.mark.parametrize("names", [("tx", "mb", "ge"), ("ref", "to", "ot")])
@pytest.mark.parametrize(
    "lines", [("kanu–ta\tmi–wa", "wild dog–PL\t3PL–bark"), ("kanu     -ta mi-  wa", "wild dog -PL 3PL- bark")]
)
def test_whole_lines_of_morphemes_and_glosses_go_to_their_words(tmp_path, names, lines):
    elan = Elan()
    text = elan.timed(names[0], 0, 9, "Kanuta miwa.")
    for name, line in zip(names[1:], lines, strict=True):
        elan.under(text, name, line)
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert sentence.misc("MSeg") + sentence.misc("MGloss") == [
        "kanu-ta",
        "mi-wa",
        None,
        "wild dog-PL",
        "3PL-bark",
        None,
    ]
    assert len(sentence.comments) == 2


@pytest.mark.parametrize(
    ("names", "begin", "expected"),
    [
        (("tx@A", "tx@B"), 0, [("Se wa", "A"), ("Nalu wa", "B")]),
        (("Transcription 1", "Transcription 2"), 5000, [("Se wa", "Ana"), ("Nalu wa", "Ana")]),
        (("Transcription", "Text in IPA"), 0, [("Se wa", "Ana")]),
    ],
)
def test_two_tiers_may_have_one_participant(tmp_path, names, begin, expected):
    elan = Elan()
    elan.timed(names[0], 0, 900, "Se wa", speaker="Ana")
    elan.timed(names[1], begin, begin + 900, "Nalu wa", speaker="Ana")
    assert [(s.comment("text"), s.comment("speaker_id")) for s in read(elan.save(tmp_path / "a.eaf"))] == expected


def test_tiers_named_after_languages_are_the_text_and_its_translation(tmp_path):
    elan = Elan()
    elan.timed("English", 0, 900, "Who barks?")
    elan.timed("Kanu", 0, 900, "Se wa?")
    (sentence,) = read(elan.save(tmp_path / "a.eaf"))
    assert (sentence.comment("text"), sentence.comment("text_en")) == ("Se wa?", "Who barks?")


def test_a_tier_hangs_from_the_annotations_that_it_refers_to(tmp_path):
    path = glossed_elan(tmp_path / "a.eaf")
    expected = [sentence.rows for sentence in read(path)]
    path.write_text(path.read_text().replace('PARENT_REF="mb@Ana"', 'PARENT_REF="tx@Ana"'))
    assert [sentence.rows for sentence in read(path)] == expected
