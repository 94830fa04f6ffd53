"""Lemmas, and the language that they rest on."""

import csv
import re
from functools import cache
from pathlib import Path
from typing import ClassVar

import pytest
from support import official

import modeling_iwrkd
from modeling_iwrkd.runtime.lexicons.attested import Attested, Reading
from modeling_iwrkd.runtime.lexicons.dictionary import Dictionary
from modeling_iwrkd.runtime.lexicons.lemma_choice import Guess, LemmaChoice
from modeling_iwrkd.runtime.segmentation.marks import spelled
from modeling_iwrkd.runtime.segmentation.trained import SEGMENTER_FILE, TrainedSegmenter

CASES = Path(__file__).parents[1] / "cases" / "text"
INDEX = csv.DictReader((CASES / "INDEX.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t")
FRENCH = ["Le gardien a fermé la grille du parc avant la nuit.", "Non.", "Personne ne savait où il était allé."]
CATALAN = ["La casa de la Maria té un jardí amb moltes flors.", "El gat de la casa.", "Els nens hi juguen cada dia."]
ENGLISH = "We have been told that they would not come back before the end of the year."


@cache
def segmenter():
    return TrainedSegmenter.load(Path(modeling_iwrkd.__file__).parent / "checkpoints" / "shared" / SEGMENTER_FILE)


class TestLanguage:
    def test_a_short_sentence_goes_with_its_document(self):
        languages = segmenter().recogniser.languages
        assert languages(FRENCH) == ["fr"] * 3
        assert (languages(CATALAN), languages(CATALAN[1:2])) == (["mis"] * 3, ["es"])

    def test_a_sentence_differs_on_strong_evidence_and_is_split_as_its_own_language(self):
        sentences = segmenter().segment(" ".join([*FRENCH, ENGLISH.replace("would not", "can't"), *FRENCH]))
        assert [tokens.language for tokens in sentences] == ["fr"] * 3 + ["en"] + ["fr"] * 3
        assert [token.words for token in sentences[0]][6] == ("de", "le")

    @pytest.mark.parametrize(
        ("text", "language"),
        [
            ("Децата играят в двора, а майка им чете книга.", "mis"),
            ("बच्चे आज घर पर हैं और उनकी माँ किताब पढ़ रही है।", "mis"),
            ("این کتاب را دیروز از بازار خریدم.", "fa"),
            ("Діти граються. Мама читає книгу.", "uk"),
            ("Děti si hrály. Pak šly domů.", "cs"),
            ("ذهب الولد إلى المدرسة.", "ar"),
            ("Мы лю́бим чита́ть ста́рые кни́ги.", "ru"),
            ("1 2 3", "mis"),
        ],
    )
    def test_a_short_text_is_not_taken_for_a_relatives(self, text, language):
        assert segmenter().recogniser.languages([text]) == [language]

    def test_an_adapted_model_expects_its_language_unless_a_text_is_clearly_in_another(self):
        languages = TrainedSegmenter(segmenter().languages, "ca").recogniser.languages
        assert (languages(CATALAN[1:2]), languages(FRENCH)) == (["ca"], ["fr"] * 3)

    def test_a_model_without_a_segmenter_goes_by_its_dictionary(self):
        rows = {"en": [ENGLISH], "fr": FRENCH}
        trees = {
            code: [{"words": s.split(), "upos": ["X"] * len(s.split())} for s in own] for code, own in rows.items()
        }
        languages = Dictionary().with_rows(trees).recogniser.languages
        assert [*languages(FRENCH[:1]), *languages(["nam akuorkote seli"])] == ["fr", "mis"]


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        ("uk", "чита́ти", "читати"),
        ("ar", "كِتَابٌ", "كتاب"),
        (None, "Kin\xadder", "Kinder"),
        ("uz", "bo`ldi", "bo'ldi"),
        ("he", "_של_", "של"),
        ("he", "ה_", "ה"),
        ("he", "שם_קובץ", "שם_קובץ"),
        ("fr", "_été", "_été"),
        ("ket", "ку́н", "ку́н"),
        ("yi", "פֿאַר", "פֿאַר"),
        ("yo", "ọ̀rọ̀", "ọ̀rọ̀"),
        ("ru", "\xad", "\xad"),
    ],
)
def test_reading_aids_go_and_spelling_stays(language, word, expected):
    assert spelled(word, language) == expected


def test_a_stored_dictionary_gives_back_its_forms_however_they_are_spelled():
    words, lemmas = ["Ab c", "d\u2028e", "f", "g\nh", "𐍈s"], ["Ab", "d\u2028", None, "g", "𐍈"]
    row = {
        "words": words,
        "upos": ["NOUN"] * 4 + ["VERB"],
        "lemmas": lemmas,
        "features": ["A=B", "_", "C=D", "_", None],
    }
    stored = Dictionary(Dictionary().with_rows({"xx": [row], "yy": []}).archive)
    assert {tag: own.readings() for tag, own in stored.of("xx").items()} == {
        "NOUN": {"ab c": ("Ab", ["A=B"]), "d\u2028e": ("d\u2028", ["_"]), "f": (None, ["C=D"]), "g\nh": ("g", ["_"])},
        "VERB": {"𐍈s": ("𐍈", [])},
    }
    assert stored.of("yy") == {}


class TestChoice:
    TREES: ClassVar = {
        "NOUN": {"bani": "Bani", "banis": "Bani", "seros": "Sero", "tulus": "Tulu", "pesa": "Pesa"},
        "VERB": {"kora": "koran", "lumi": "lumin"},
        "AUX": {"wa": "wan"},
    }

    def lemma(self, form, tag, guessed, *, language=None, is_whole=False):
        attested = {
            tag: Attested.of({f: Reading(lemma) for f, lemma in own.items()}) for tag, own in self.TREES.items()
        }
        choice = LemmaChoice(None, attested, is_whole=is_whole)
        return choice.settled(form, tag, language) or choice.likeliest(form, tag, language, Guess(guessed, 1.0))

    def test_a_lemma_has_the_ending_and_the_capital_of_its_tag(self):
        assert self.lemma("Dima", "NOUN", {"diman": 0.9, "dima": 0.1}) == "Dima"
        assert self.lemma("Dima", "VERB", {"diman": 0.1, "dima": 0.9}) == "diman"

    def test_a_sure_network_overrules_the_endings_only_where_the_trees_are_many(self):
        cases = [(0.95, True), (0.95, False), (0.85, True)]
        found = [self.lemma("dima", "VERB", {"dim": sure, "diman": 1 - sure}, is_whole=many) for sure, many in cases]
        assert found == ["dim", "diman", "diman"]

    @pytest.mark.parametrize(("inflected", "expected"), [(1, "dimas"), (20, None)])
    def test_the_network_is_not_asked_about_a_tag_that_does_not_inflect(self, inflected, expected):
        forms = {f"w{number}s": Reading(f"w{number}" + "s" * (number >= inflected)) for number in range(200)}
        assert LemmaChoice(None, {"ADV": Attested.of(forms)}, is_whole=True).settled("dimas", "ADV", None) == expected

    def test_no_auxiliary_is_invented_where_the_trees_have_them_all(self):
        assert self.lemma("was", "AUX", {"wan": 0.1, "wasn": 0.9}, is_whole=True) == "wan"
        assert [self.lemma("ko", "AUX", {"kon": 1.0}, is_whole=whole) for whole in (True, False)] == [None, "kon"]

    def test_turkish_capitals_have_their_own_small_letters(self):
        assert [self.lemma(form, "ADJ", {}, language="tr") for form in ("Ilık", "İyi")] == ["ılık", "iyi"]


@pytest.mark.slow
class TestBundled:
    @pytest.mark.parametrize("case", [row for row in INDEX if row["compare"] == "lemmas"], ids=lambda row: row["file"])
    def test_text_as_people_write_it(self, bundled, case):
        text = (CASES / case["file"]).read_text(encoding="utf-8")
        trees = bundled.annotate(text, language=case["options"].removeprefix("--language ") or None).sentences
        expected = (CASES / case["file"]).with_suffix(".expected").read_text(encoding="utf-8").strip()
        found = "\n".join(" ".join(tree.lemmas) for tree in trees)
        assert re.fullmatch(re.escape(expected).replace(r"\*", r"\S+"), found), found
        assert "".join(word for tree in trees for word in tree.words) == "".join(text.split())

    def test_a_noun_that_looks_inflected_is_its_own_lemma(self, bundled):
        assert bundled.parse([["A", "heron", "flew", "."]], language="en")[0].lemmas[1] == "heron"
        assert bundled.parse([["Der", "Gärtner", "schläft", "."]], language="de")[0].lemmas[1] == "Gärtner"

    def test_a_relatives_lemmas_and_features_are_not_given(self, bundled):
        trees = bundled.parse([sentence[:-1].split() for sentence in CATALAN])
        assert {cell for tree in trees for cell in (*tree.lemmas, *tree.features)} == {"_"}

    def test_czech_keeps_its_own_guidelines(self, bundled, tmp_path):
        text = "Vzhledem k počasí musí děti zůstat doma, i když by chtěly jít s otcem do Prahy."
        (tmp_path / "out").write_text(bundled.annotate(text).to_conllu(), encoding="utf-8")
        done = official("udvalidate", "--lang", "cs", "--level", "5", tmp_path / "out")
        assert done.returncode == 0, done.stderr
