"""The bundled models are as good as their result files say."""

from functools import cache

import pandas as pd
import pytest
from support import ROOT
from udtools.udeval import UNIVERSAL_FEATURES

from modeling_iwrkd import load_parser
from modeling_iwrkd.formats.conllu.reader import read_conllu

TREEBANKS = ("en_ewt", "de_gsd", "es_gsd", "fi_tdt", "ja_gsd", "ko_kaist")
_SAMPLE_WORDS = 700


@cache
def sample(ud, treebank):
    """Evenly spaced sentences of the test split."""
    whole = read_conllu(next(ud.glob(f"*/{treebank}-ud-test.conllu*")))
    return whole[:: sum(len(sentence.words) for sentence in whole) // _SAMPLE_WORDS]


def scores(model, gold):
    """From gold words, with its own tags."""
    right = []
    for sentence, tree in zip(gold, model.parse([one.words for one in gold], subtypes=False), strict=True):
        blank = ["_"] * len(tree.heads)
        found = zip(tree.heads, tree.relations, tree.upos, tree.lemmas or blank, tree.features or blank, strict=True)
        right += [
            ((row[6], row[7].partition(":")[0]) == (str(head), relation), row[3] == tag, row[2] == lemma,
             universal(row[5]) == universal(features))
            for row, (head, relation, tag, lemma, features) in zip(sentence.word_rows, found, strict=True)
        ]  # fmt: skip
    return pd.DataFrame(right, columns=["las", "upos", "lemmas", "ufeats"]).mean() * 100


def universal(features):
    return {pair for pair in (features or "_").split("|") if pair.partition("=")[0] in UNIVERSAL_FEATURES}


def published(name):
    return pd.read_csv(ROOT / "model_cards" / "results" / f"{name}.csv", index_col="treebank")


@pytest.mark.parametrize(("name", "raw_text"), [("iwrkd-multi", "raw-text"), ("iwrkd-small", "raw-text-small")])
def test_every_column_is_as_good_as_published_in_six_languages(bundled, ud, name, raw_text):
    words, raw = published(name), published(raw_text)
    expected = pd.DataFrame({"las": words.own_las, "upos": words.own_upos})
    expected = expected.join(raw[["lemmas", "ufeats"]].div(raw.words, axis=0) * 100)  # of the words that were found
    model = load_parser(name, backend="onnx")
    found = pd.DataFrame({treebank: scores(model, sample(ud, treebank)) for treebank in TREEBANKS}).T
    lost = expected.loc[list(TREEBANKS)] - found
    # A sample's standard error is up to 2 points in one language, and under 1 in their mean.
    assert (lost < 6).all(axis=None) and (lost.mean() < 2).all(), lost.round(1)


def test_the_english_model_is_as_good_as_published(bundled, ud):
    found, expected = scores(load_parser("iwrkd-en"), sample(ud, "en_ewt")), published("iwrkd-en").loc["en_ewt"]
    assert found.las > expected.own_las - 4 and found.upos > expected.own_upos - 2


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


@pytest.mark.parametrize(("name", "threads"), [("iwrkd-multi", 8), ("iwrkd-small", 4)])
def test_a_small_encoder_gets_fewer_threads_unless_they_are_asked_for(bundled, monkeypatch, name, threads):
    monkeypatch.setattr("modeling_iwrkd.inference.ranks.own_cores", lambda: 64)
    monkeypatch.setenv("OMP_NUM_THREADS", "16")
    assert load_parser(name, backend="onnx").threads == 16
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert load_parser(name, backend="onnx").threads == threads
