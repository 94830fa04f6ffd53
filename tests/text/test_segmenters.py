import csv
import subprocess
import sys
import unicodedata
from dataclasses import replace
from functools import cache
from itertools import count, product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import official

import modeling_iwrkd
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.formats.lines import Source
from modeling_iwrkd.formats.text_reader import line_sentences, text_sentences, token_sentences
from modeling_iwrkd.runtime.base.errors import CheckpointError, InputError, IWRKDError
from modeling_iwrkd.runtime.base.languages import language_code
from modeling_iwrkd.runtime.segmentation import unicode as segment_unicode
from modeling_iwrkd.runtime.segmentation.rules import RuleSegmenter
from modeling_iwrkd.runtime.segmentation.trained import SEGMENTER_FILE, TrainedSegmenter
from modeling_iwrkd.training.segmenter.learning import trained_segmenter

BUNDLED = Path(modeling_iwrkd.__file__).parent / "checkpoints" / "shared" / SEGMENTER_FILE
CASES = Path(__file__).parents[1] / "cases" / "text"
INDEX = list(csv.DictReader((CASES / "INDEX.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"))
BOTH = pytest.mark.parametrize("kind", ["rules", "bundled"])


@cache
def named(kind):
    return RuleSegmenter() if kind == "rules" else TrainedSegmenter.load(BUNDLED)


def words(segmenter, text, **options):
    """Sentences are parted by " / ", and the words of a multiword token by "+"."""
    sentences = segmenter.segment(text, **options)
    return " / ".join(" ".join("+".join(token.words) for token in tokens) for tokens in sentences)


def read(text, reader=text_sentences, **options):
    return list(reader(enumerate(text.split("\n"), 1), Source("in"), count(1), **options))


@BOTH
@pytest.mark.parametrize("case", [case for case in INDEX if case["compare"] != "lemmas"], ids=lambda case: case["file"])
def test_text_as_people_write_it(kind, case):
    path, options = CASES / case["file"], case["options"].split()
    reader = line_sentences if "lines" in options else text_sentences
    language = options[1] if "--language" in options else None
    sentences = read(path.read_text(encoding="utf-8"), reader, language=language, segmenter=named(kind))
    found = [one.comment("text") if case["compare"] == "sentences" else " ".join(one.words) for one in sentences]
    expected = path.with_suffix(".expected").read_text(encoding="utf-8").splitlines()
    assert (found == expected) == (kind == "bundled" or "mwt" not in case["file"])  # the rules split no token


SENTENCES = [
    (None, "Es war kalt.‖Die Sonne schien aufs Haus.‖Dann regnete es."),
    (None, "Было холодно.‖Потом потеплело."),
    (None, "ខ្ញុំទិញត្រី។‖គាត់អានសៀវភៅ។"),
    ("am", "ሰላም ነው:: ‖እንዴት ነህ::‖እሱ መጣ፡፡ ‖ጥሩ"),
    (None, "Բարեւ ձեզ: ‖Ինչպես եք:"),
    ("el", "«Πού είσαι;» ρώτησε. ‖Ήρθες; ‖Ναι."),
    (None, "তিনি এসেছেন| ‖আমি যাব |"),
    ("ru", "— Привет! — сказал он. ‖«Где ты?» спросила она."),
    ("es", "—¿Vienes? —preguntó ella. ‖Nadie respondió."),
    ("ja", "「行こう！」と彼は言った。‖誰も来ない。"),
    (None, '"Stop!" Tom shouted. ‖"Why?" I asked. ‖"Now!" ‖The bus left.'),
    ("ru", "Канал построили вручную.[1][2] ‖Теперь он закрыт.[источник не указан] ‖Жаль."),
    ("en", "He left.¹² ‖It was late.12 ‖So it goes."),
    ("zh", "运河很长。[1]‖今天它是公园。"),
    ("ru", "привет всем. ‖как дела? ‖всё хорошо."),
    ("es", "llegamos tarde. ‖el sr. lópez vino ayer. ‖qué bien."),
    ("de", "Sie kam am 3. Oktober zum 100. Geburtstag. ‖Das war 1990. ‖Gut."),
    ("tr", "Dedem 2. Dünya Savaşı sırasında doğdu. ‖Sonra taşındı."),
    ("cs", "Narodil se 28. října v Praze. ‖Pak odešel."),
    (None, "வ. உ. சிதம்பரம் வந்தார். ‖எம். ஜி. ராமச்சந்திரன் நடித்தார்."),
    (None, "এ. কে. ফজলুল হক এসেছেন। ‖তিনি ভালো।"),
    (None, "वह घर पर है. ‖डॉ. शर्मा आए थे. ‖ठीक है."),
    (None, "جاء د. أحمد اليوم. ‖ثم ذهب."),
    ("fr", "Il a dit : «\u202fViens\u202f!\u202f» ‖« Où ? » demanda-t-elle. ‖Personne ne savait."),
    ("de", "Er ging. ‖»Komm mit!« ‖Sie blieb."),
    ("de", "DER LADEN IST ZU. ‖DR. ROTH KOMMT MORGEN! ‖BIS BALD."),
    (None, "МАГАЗИН ЗАКРЫТ. ‖ПРИХОДИТЕ ЗАВТРА."),
    ("es", "Haz esto: 1. Lava el arroz. ‖2. Hierve el agua. ‖IV. Sirve."),
    ("en", "Bring these.\n‖1) a pen\n‖2) some paper\n‖• glue\n‖• tape."),
    ("de", "Wir kommen am\n3. Oktober zu euch."),
    ("ru", "Он прошёл сорок (!) Римских миль. ‖Его брат [?] Иван остался."),
    (None, "ia paa 3.5 kilo\r\n‖na kiste\r\n‖seli"),
    ("hi", "आज दुकान\nबंद है|"),
    (None, "The first file ends.\ufeff‖The second starts."),
]


@BOTH
@pytest.mark.parametrize(("language", "marked"), SENTENCES)
def test_sentences_end_where_readers_end_them(kind, language, marked):
    text = marked.replace("‖", "")
    found = [text[tokens[0].start : tokens[-1].end] for tokens in named(kind).segment(text, language=language)]
    assert found == [sentence.strip(" \r\n\ufeff") for sentence in marked.split("‖")]


TOKENS = [
    ("nl", "'s Morgens rijden auto's naar 's-Hertogenbosch.", "'s Morgens rijden auto's naar 's-Hertogenbosch ."),
    (None, "Hij komt 's avonds niet met 'mooie' auto's.", "Hij komt 's avonds niet met ' mooie ' auto's ."),
    ("it", "Vorrei un po' di pane.", "Vorrei un po' di pane ."),
    ("el", "Ήρθε απ' το σπίτι.", "Ήρθε απ' το σπίτι ."),
    ("fr", "Oui, dit-il. A-t-elle un rendez-vous ?", "Oui , dit -il . / A -t-elle un rendez-vous ?"),
    (None, "Oui, dit-il.", "Oui , dit -il ."),
    (None, "Xril ri t'ot' pa le b'e.", "Xril ri t'ot' pa le b'e ."),
    ("quc", "Ri t'ot' k'o chila'.", "Ri t'ot' k'o chila' ."),
    (None, "Mikhuni t'antata.", "Mikhuni t'antata ."),
    ("az", "O 2005'də gəldi.", "O 2005'də gəldi ."),
    ("ru", "Смотри #новости (@иван) и #भारत.", "Смотри #новости ( @иван ) и #भारत ."),
    (None, "ສະບາຍດີ\u200bເຈົ້າ", "ສະບາຍດີ ເຈົ້າ"),
    (
        None,
        "Jede*r Lehrer:in hilft Schüler_innen und Kolleg/-innen.",
        "Jede*r Lehrer:in hilft Schüler_innen und Kolleg/-innen .",
    ),
    (None, "བོད་ཡིག་ཡིན།", "བོད་ ཡིག་ ཡིན །"),
    ("uz", "O`zbek tili bo`yicha tog` haqida yozdi.", "O`zbek tili bo`yicha tog` haqida yozdi ."),
    ("fr", "L´homme dort.", "L´ homme dort ."),
    ("ar", "ذهب وزير الدولة للمدرسة وبالسيارة.", "ذهب وزير الدولة ل لمدرسة و ب السيارة ."),
    ("ar", "وَالْمَرْأَةُ", "وَ الْمَرْأَةُ"),
    ("fa", "وقتی بالا رفت", "وقتی بالا رفت"),
    (None, "one\ufefftwo", "one two"),
]


@BOTH
@pytest.mark.parametrize(("language", "text", "expected"), TOKENS)
def test_marks_inside_words_stay_there(kind, language, text, expected):
    assert words(named(kind), text, language=language) == expected


@BOTH
@pytest.mark.parametrize("language", [None, "naq", "en"])
def test_marks_named_as_letters_are_letters(kind, language):
    text = "'ara ka'a' !Gâi tsēs. ||gûb ge khoe!Gâ, | x."
    expected = "'ara ka'a' !Gâi tsēs . / ||gûb ge khoe!Gâ , | x ."
    assert words(named(kind), text, language=language, letters="'!|") == expected
    assert words(named(kind), text, language=language) != expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Im Winter gehen wir zum Bahnhof.", "In+dem Winter gehen wir zu+dem Bahnhof ."),
        ("pt", "Ela deu-lhe o livro do pai às três.", "Ela deu+lhe o livro de+o pai a+as três ."),
        ("it", "Voglio comprarlo e dargli il libro della nonna.", "Voglio comprar+lo e dar+gli il libro di+la nonna ."),
        ("es", "Ella sigue diciéndole que hay que ayudarnos en el campo.",
         "Ella sigue diciendo+le que hay que ayudar+nos en el campo ."),
        ("it", "Chiamami e dimmi se il regalo è arrivato.", "Chiama+mi e dim+mi se il regalo è arrivato ."),
        ("es", "Dámelo ahora y siéntate con los ángeles de la película.",
         "Da+me+lo ahora y sienta+te con los ángeles de la película ."),
        ("he", "הַיֶּלֶד הָלַךְ לְבֵית הַסֵּפֶר.", "הַ+יֶּלֶד הָלַךְ לְ+בֵית הַ+סֵּפֶר ."),
        ("he", "הילד הלך לבית הספר ובערב חזר.", "ה+ילד הלך ל+בית ה+ספר ו+ב+ערב חזר ."),
        ("fr", "Il parle avec des amis au père des enfants.", "Il parle avec des amis à+le père de+les enfants ."),
    ],
)  # fmt: skip
def test_multiword_tokens_are_split_with_or_without_the_language_and_in_any_composition(language, text, expected):
    assert words(named("bundled"), text, language=language) == words(named("bundled"), text) == expected
    decomposed = words(named("bundled"), unicodedata.normalize("NFD", text), language=language)
    assert unicodedata.normalize("NFC", decomposed) == unicodedata.normalize("NFC", expected)


def test_a_latin_word_does_not_hide_that_a_text_is_chinese():
    text = "這個城市的人口在過去十年增加了一倍，面積為20 qx。"
    assert named("bundled").recogniser.languages([text]) == ["zh"]


def test_a_language_without_data_gets_the_rules_even_if_a_relative_has_data():
    catalan = "L'home del barret va al mercat amb els seus fills i hi compra pa, vi i oli per a tota la setmana."
    for language in ("ca", None):
        assert named("bundled").segment(catalan, language=language) == named("rules").segment(
            catalan, language=language
        )


PIECES = [" ", "\n", "\n\n", "\t", ".", "!", "-", "'", '"', "»", "[1]", "'s", "n't", "Dr", "the ", " au ", "dándole ",
          "😀", "\u0301", "\u200b", "\u200d", "\ufeff", "\u0958", "\u1100\u1161", "。", "猫", "แมว", "והבית",
          "|", "www.", "@", "#", "\x00", "\ud800", "İ", "Die"]  # fmt: skip


@BOTH
@settings(max_examples=200)
@given(
    text=st.lists(st.text(max_size=4) | st.sampled_from(PIECES), max_size=30).map("".join),
    language=st.sampled_from([None, "en", "fr", "es", "he", "zh", "th", "de"]),
    letters=st.sampled_from(["", "'!|", "]^-."]),
    one_sentence=st.booleans(),
)
def test_any_text_comes_back_whole_from_its_tokens_and_offsets(kind, text, language, letters, one_sentence):
    sentences = named(kind).segment(text, language=language, letters=letters, one_sentence=one_sentence)
    assert all(sentences) and not (one_sentence and sentences[1:])

    def is_gap(character):
        return character.isspace() or character in "\x7f\u200b\ufeff" or character < " "

    covered = [offset for tokens in sentences for token in tokens for offset in range(token.start, token.end)]
    assert covered == [offset for offset, character in enumerate(text) if not is_gap(character)]
    for start, end, parts in (token for tokens in sentences for token in tokens):
        assert start < end and all(parts) and (len(parts) > 1 or parts == (text[start:end],))


def test_the_official_validator_accepts_multiword_tokens_and_their_text(tmp_path):
    text = "Il parle (au) voisin\u200bdu, euh,\xa0facteur.Elle va aux\nhalles.\n\nAu revoir!"
    sentences = read(text, language="fr", segmenter=named("bundled"))
    assert sentences[0].comment("text") == "Il parle (au) voisin du, euh, facteur."
    assert [(row[0], row[1], row[9]) for row in sentences[0].rows[3:6]] == [
        ("4-5", "au", "SpaceAfter=No"), ("4", "à", "_"), ("5", "le", "_")
    ]  # fmt: skip
    for row in (row for sentence in sentences for row in sentence.word_rows):
        row[3], row[6:8] = "X", ["0", "root"] if row[0] == "1" else ["1", "dep"]
    (tmp_path / "out").write_text("".join(sentence.to_conllu() for sentence in sentences), encoding="utf-8")
    done = official("udvalidate", "--lang", "ud", "--level", "2", tmp_path / "out")
    assert done.returncode == 0, done.stderr


def test_a_long_paragraph_is_read_in_pieces_with_the_same_result():
    sentences = read("Nous allons au marché. " * 5000, language="fr", segmenter=named("bundled"))
    assert [sentence.words for sentence in sentences] == [["Nous", "allons", "à", "le", "marché", "."]] * 5000


def test_a_line_is_one_sentence_up_to_the_limit():
    assert [len(one.words) for one in read("Yes. No.\n\u200b\n" + "a, " * 300, line_sentences)] == [4, 600]
    with pytest.raises(InputError, match=r"in:2: .* more than the limit"):
        read("Fine.\n" + "a," * 20_000, line_sentences)


def test_tokens_that_only_no_break_spaces_part_are_reported(caplog):
    assert read("a\xa0cat\xa0sleeps", token_sentences)[0].words == ["a\xa0cat\xa0sleeps"]
    assert "in:1: kept no-break spaces" in caplog.text


def test_without_icu_the_trained_segmenter_still_splits_scripts_with_spaces(monkeypatch):
    monkeypatch.setattr(segment_unicode, "HAS_ICU", False)
    with pytest.warns(UserWarning, match="icu4py"):
        assert words(named("bundled"), "L'ami va au lit. Bien.", language="fr") == "L' ami va à+le lit . / Bien ."
    with pytest.raises(IWRKDError, match="pip install icu4py"):
        named("bundled").segment("我喜欢猫")


def tree(spec):
    """A sentence without `# text`, from tokens such as `mo=ma+lo`. A token that ends in ~ has no space after it."""
    rows, number = [], 1
    for token in spec.split():
        form, _, parts = token.rstrip("~").partition("=")
        misc, parts = "SpaceAfter=No" if token.endswith("~") else "_", parts.split("+") if parts else []
        rows.append([f"{number}-{number + len(parts) - 1}" if parts else str(number), form, *"_" * 7, misc])
        rows += [[str(place), word, *"_" * 8] for place, word in enumerate(parts, number)]
        number += len(parts) or 1
    return Sentence("gold", [], rows, [1] * len(rows))


# An invented language: ! is a letter, "mo" is fused, -ku is a clitic, a hyphen is a token, and "tal." is short.
NOUNS = ["bani", "sero", "!hama", "tulu", "!oren", "pesa"]
INVENTED = [
    tree(f"Wa {a} mo=ma+lo {b}ku={b}+ku tal. Rin {a}~ -~ {b}~ .") for a, b in product(NOUNS[:5], NOUNS[3:]) if a != b
]
TEXT, WORDS = (
    "Wa !gari mo dimaku tal. Sen lumi-kora. Wa sero.",
    "Wa !gari ma+lo dima+ku tal. Sen lumi - kora . / Wa sero .",
)


class TestTraining:
    @pytest.mark.parametrize("language", [None, "qaa"])
    @pytest.mark.parametrize("start", [None, "bundled"])
    def test_a_dozen_trees_teach_conventions_that_then_hold_by_default(self, tmp_path, language, start):
        trained_segmenter([(language, INVENTED)], start=start and named(start)).save(tmp_path / "file")
        segmenter = TrainedSegmenter.load(tmp_path / "file")
        assert words(segmenter, TEXT) == words(segmenter, TEXT, language="qaa") == WORDS != words(named("rules"), TEXT)
        assert words(segmenter, "Va au lit.", language="fr") == ("Va à+le lit ." if start else "Va au lit .")

    def test_a_few_trees_of_a_known_language_add_to_what_was_known(self):
        trees = [tree(f"Il va chul=chez+le {noun}~ .") for noun in ("voisin", "facteur", "boulanger")]
        segmenter = trained_segmenter([("French", trees)], start=named("bundled"))
        assert words(segmenter, "Elle va chul maire du coin.") == "Elle va chez+le maire de+le coin ."
        assert words(named("bundled"), "chul", language="fr") == "chul"

    def test_trees_without_spacing_do_not_teach_that_marks_stay_on_words(self):
        unspaced = [replace(one, rows=[[*row[:9], "_"] for row in one.rows]) for one in INVENTED]
        found = words(trained_segmenter([(None, unspaced)]), "Wa !gari mo dimaku, (sero). Wa sero.")
        assert found == "Wa !gari ma+lo dima+ku , ( sero ) . / Wa sero ."

    def test_units_of_several_sentences_do_not_teach_that_a_full_stop_ends_none(self):
        tweets = [tree(f"Wa {a}nari~ . Ko {b}nari~ . Si {a}~ .") for a, b in product(NOUNS[:2] * 3, NOUNS[3::2] * 2)]
        assert words(trained_segmenter([(None, tweets)]), "Wa baninari. Ko tulu.") == "Wa baninari . / Ko tulu ."

    def test_one_treebanks_conventions_are_kept_from_clearly_foreign_text(self):
        segmenter = trained_segmenter([("qaa", INVENTED)])
        text = "Кто-то пришёл сюда вчера вечером и долго стучал в дверь."
        assert segmenter.segment(text) == named("rules").segment(text)

    def test_nothing_is_learned_from_nothing(self):
        assert trained_segmenter([]) is trained_segmenter([("fr", [])]) is None
        assert trained_segmenter([(None, [])], start=named("bundled")) is named("bundled")

    @pytest.mark.parametrize(
        "damage", [lambda data: data[:-40], lambda data: data[:300] + bytes(50) + data[350:], lambda _: b""]
    )
    def test_a_damaged_file_is_refused(self, tmp_path, damage):
        trained_segmenter([(None, INVENTED)]).save(tmp_path / "file")
        (tmp_path / "file").write_bytes(damage((tmp_path / "file").read_bytes()))
        with pytest.raises(CheckpointError, match="file: the segmenter cannot be read"):
            TrainedSegmenter.load(tmp_path / "file")


class TestLanguages:
    @pytest.mark.parametrize(
        ("code", "names"),
        [
            ("fr", ["fr", "FR", "fra", "fre", "fr-CA", "fr_FR", "French", "french"]),
            ("no", ["nb", "nob", "nb-NO", "Norwegian", "Norwegian Bokmål"]),
            ("zh", ["cmn", "zho", "zh-Hant-TW", "Mandarin", "Chinese"]),
            ("yue", ["zh-yue", "Cantonese"]),
            ("kmr", ["ku", "kmr", "Northern Kurdish"]),
            ("tl", ["fil", "tgl", "Tagalog"]),
            ("sme", ["se", "North Sami"]),
            ("he", ["iw", "heb"]),
            ("quc", ["quc", "K'iche'", "Kiche"]),
            ("mn", ["mon"]),
            ("mnw", ["Mon"]),
            (None, [None, "und", "xx"]),
        ],
    )
    def test_codes_tags_and_names_give_uds_code(self, code, names):
        assert [language_code(name) for name in names] == [code] * len(names)

    def test_the_codes_of_the_bundled_languages_stay_as_they_are(self):
        assert [language_code(code) for code in named("bundled").languages] == list(named("bundled").languages)

    @BOTH
    def test_segmenters_take_any_name_and_refuse_nonsense(self, kind):
        for name in ("eng", "English"):
            assert words(named(kind), "A well-known fact", language=name) == "A well - known fact"
        for name in ("Frensh", "zz", "12", "fr fr"):
            with pytest.raises(IWRKDError, match="is not a language"):
                named(kind).segment("", language=name)

    def test_a_usual_code_loads_no_tables(self):
        check = "from modeling_iwrkd.runtime.base.languages import *; language_code('pt-BR'); "
        check += "assert 'iso639' not in sys.modules"
        subprocess.run([sys.executable, "-c", f"import sys; {check}"], check=True)


@BOTH
@pytest.mark.parametrize(
    ("language", "paragraphs"),
    [
        ("en", ["I don't know", "Mr.", " Smith can't (go. He", "said so) e-mail", "x " * 70 + "Then it ends", "."]),
        ("fr", ["Il va au", "du", "marché des amis. L'", "eau"]),
        ("zh", ["我们今天去北", "京。他说", "好"]),
    ],
)
def test_a_paragraph_is_split_the_same_alone_and_among_others(kind, language, paragraphs):
    alone = " / ".join(words(named(kind), paragraph, language=language) for paragraph in paragraphs)
    assert words(named(kind), "\n\n".join(paragraphs), language=language) == alone
