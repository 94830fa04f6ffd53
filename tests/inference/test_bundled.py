"""The bundled models are as good as their result files say."""

import csv

import pytest
from support import ROOT

from modeling_iwrkd import load_parser
from modeling_iwrkd.formats.conllu.reader import read_conllu

TEXT_CASES = ROOT / "tests" / "cases" / "text"


def sample_las(model, path, sentences):
    """With its own tags, on evenly spaced sentences."""
    whole = read_conllu(path)
    gold = whole[:: len(whole) // sentences]
    right = [
        (row[6], row[7].partition(":")[0]) == (str(head), relation)
        for sentence, tree in zip(gold, model.parse([sentence.words for sentence in gold]), strict=True)
        for row, head, relation in zip(sentence.word_rows, tree.heads, tree.relations, strict=True)
    ]
    return 100 * sum(right) / len(right)


@pytest.mark.parametrize(
    ("name", "treebank"),
    [("iwrkd-en", "en_ewt"), ("iwrkd-multi", "en_ewt"), ("iwrkd-multi", "fi_tdt"), ("iwrkd-small", "en_ewt")],
)
def test_a_model_that_lost_five_points_would_be_noticed(bundled, ud, name, treebank):
    with (ROOT / "model_cards" / "results" / f"{name}.csv").open(encoding="utf-8") as file:
        (published,) = (float(row["own_las"]) for row in csv.DictReader(file) if row["treebank"] == treebank)
    model = bundled if name == "iwrkd-multi" else load_parser(name)
    assert sample_las(model, next(ud.glob(f"*/{treebank}-ud-test.conllu*")), 150) == pytest.approx(published, abs=2.5)


@pytest.mark.parametrize(
    "number", [0, pytest.param(1, marks=pytest.mark.xfail(strict=True, reason="the noun `leaves` gets `leave`"))]
)
def test_irregular_forms_get_their_lemmas(bundled, number):
    document = bundled.annotate((TEXT_CASES / "lemma.txt").read_text(encoding="utf-8"), language="en")
    expected = (TEXT_CASES / "lemma.expected").read_text(encoding="utf-8").splitlines()
    assert " ".join(document.sentences[number].lemmas) == expected[number]


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("Ayer vimos los mejores cuadros de la ciudad con nuestros amigos.", "ciudad"),
        ("Die Kinder beobachteten die Störche auf den Dächern.", "Storch"),
        ("Børnene købte to knive, og de gik ud af huset uden at sige noget.", "købe"),
    ],
)
def test_lemmas_need_no_language_code(bundled, text, lemma):
    (tree,) = bundled.annotate(text).sentences
    assert lemma in tree.lemmas
    assert tree.lemmas[-1] == "."
