"""What a gloss says, whatever its letter case and separators."""

import pytest

from modeling_iwrkd.formats.conllu.glosses import glosses_of, stems_of
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.runtime.glosses.features import features_of
from modeling_iwrkd.runtime.glosses.gloss import analysed, analysis
from modeling_iwrkd.runtime.inputs.glosses import gloss_line


@pytest.mark.parametrize(
    "gloss",
    ["go-3SG.PST", "go-3sg.pst", "go-3Sg.Pst", "GO-3SG.PST", "go=3SG:PST", "go\\3.SG;PST", "go-3SG_PST", "go<3SG>PST",
     "go[3SG]~PST", "go-3ꜱɢ.ᴘꜱᴛ", "go (3SG) PST", "go‐3SG‐PST", "go; walk away, leave-3SG; PST"],
)  # fmt: skip
def test_letter_case_and_separators_change_nothing(gloss):
    (found,) = analysed(["wa"], [gloss])
    assert (found.words, found.labels) == (["go"], ["3", "SG", "PST"])


def test_the_encoder_reads_stems_and_english_words_for_labels():
    glosses = ["1PL", "top-LOC", "sing-PST", "=LOC", "1SG.POSS", "I", "3sgS-COP", "SURP", "***", None, "PUNCT"]
    forms = [*"abcdefghij", "."]
    assert gloss_line(forms, analysed(forms, glosses)) == "we top sing at my I is surp i j .".split()


@pytest.mark.parametrize(
    ("gloss", "tag", "features"),
    [
        ("dog-PL-ERG", "NOUN", "Case=Erg|Number=Plur"),
        ("1SG.POSS-house-PL", "NOUN", "Number=Plur|Number[psor]=Sing|Person[psor]=1"),
        ("1sgS-3plO-see-PST", "VERB", "Number=Sing|Number[obj]=Plur|Person=1|Person[obj]=3|Tense=Past"),
        ("1PL.EXCL", "PRON", "Clusivity=Ex|Number=Plur|Person=1|PronType=Prs"),
        ("3SG.ERG-hit", "VERB", "Number=Sing|Person=3"),
        ("3>2SG-call-NEG", "VERB", "Polarity=Neg"),
        ("AUG-3.tree", "NOUN", "_"),
        ("1.PROX", "PRON", "Deixis=Prox|PronType=Dem"),
        ("1S-help-PFV", "VERB", "Aspect=Perf"),
        ("run-XYZ", "VERB", "_"),
        ("past", "NOUN", "_"),
    ],
)
def test_labels_give_features(gloss, tag, features):
    assert features_of(analysis(gloss), tag) == features


def test_a_gloss_that_starts_with_a_comma_keeps_its_word():
    assert analysis(", and").words == analysis("; and").words == ["and"]


def test_only_an_uninflected_word_is_its_own_lemma():
    glosses = ["dog", "3.tree", "1SG", "go.PST", "they will go", "dog-PL"]
    assert [analysis(gloss).is_of_a_stem for gloss in glosses] == [True] * 3 + [False] * 3


def test_glosses_and_stems_come_from_misc():
    misc = [
        "Gloss=shoot|MGloss=shoot-SUP.PST|MSeg=wo-se",
        "MGloss=1SG-see=NEG|MSeg=n-lab=ta",
        "Gloss=they_left|MSeg=ba-gend-a",
        "Gloss=dog|MGloss=_",
        "_",
    ]
    sentence = Sentence.from_words(list("abcde"), source="", line=1, comments=[], misc=misc)
    assert glosses_of(sentence) == ["shoot-SUP.PST", "1SG-see=NEG", "they_left", "dog", None]
    assert stems_of(sentence) == ["wo", "lab", None, None, None]
