"""In an unknown language, a sentence gets hints from the rest of its text, and from nothing else."""

import numpy as np
import pytest
from toy import toy_rows
from transformers import pipeline

from modeling_iwrkd import IWRKDError, load_parser
from modeling_iwrkd.editor.guesser import Guesser
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.inference.chunks import ParseOptions, parsed_drafts
from modeling_iwrkd.runtime.lexicons.statistics import text_statistics

TEXT = [row["words"] for row in toy_rows(60, head_final=True, seed=4)]
OTHER = [[word[::-1] for word in words] for words in TEXT]


@pytest.fixture
def model(rich):
    return load_parser(rich)


def agree(first, second):
    return np.allclose(first.confidences, second.confidences, atol=3e-4) and first.heads == second.heads


def test_they_act_in_an_unknown_language_alone(model):
    for language, is_heeded in (("yrl", True), ("en", False)):
        alone, among = (model.parse(text, language=language)[0] for text in (TEXT[:1], TEXT))
        assert agree(alone, among) != is_heeded


def test_a_short_text_has_none_however_often_it_is_repeated(model):
    assert agree(*(model.parse(text, language="yrl")[0] for text in (TEXT[:1], TEXT[:10] * 20)))


def test_neither_batches_nor_order_nor_other_texts_change_a_tree(model):
    usual = model.parse(TEXT, language="yrl")
    for trees in (
        model.parse(TEXT, language="yrl", batch_size=1),
        model.parse(TEXT[::-1], language="yrl")[::-1],
        model.parse(TEXT + OTHER, language="yrl", documents=["a"] * 60 + ["b"] * 60),
        model.parse(TEXT + OTHER, language=["yrl"] * 60 + ["got"] * 60),
    ):
        assert all(map(agree, usual, trees))


def test_each_text_of_annotate_and_the_pipeline_is_a_document(model):
    texts = [" ".join(" ".join(words).capitalize() for words in text) for text in (TEXT, OTHER)]
    alone = model.annotate(texts[0], language="yrl").sentences
    assert all(map(agree, alone, model.annotate(texts, language="yrl")[0].sentences))
    piped = pipeline("dependency-parsing", model=model)(texts, language="yrl")[0]
    assert np.allclose(piped[0]["confidences"], alone[0].confidences, atol=3e-4)


def test_an_adapted_model_has_the_hints_of_a_new_text_too(model):
    unadapted = model.parse(TEXT, language="yrl")
    model.companions.statistics = text_statistics([[f"x{word}" for word in words] for words in OTHER])
    assert all(map(agree, unadapted, model.parse(TEXT, language="yrl")))


def test_an_adapted_model_keeps_its_own_hints_for_forms_that_it_saw_more_often(model):
    model.companions.statistics = text_statistics(TEXT + TEXT + OTHER)
    assert agree(*(model.parse(text, language="yrl")[0] for text in (TEXT[:1], TEXT)))


def test_a_form_that_a_text_lacks_is_like_its_rarest():
    found = text_statistics([["the", "cat"], ["the", "dog"]])
    assert found[""] == found["cat"] != found["the"]


def test_the_editor_guesses_one_sentence_as_parse_does_among_all(model):
    sentences = [Sentence.from_words(words, source="text", line=1, comments=[]) for words in TEXT]
    guesser = Guesser(model, ParseOptions(language="yrl"), "model")
    guesser.survey(sentences)
    guesser.attest([])
    assert agree(guesser.guess(sentences[0]).tree, model.parse(TEXT, language="yrl")[0])


def test_the_opening_sentences_of_a_stream_get_the_same_hints_as_the_rest(model):
    text = TEXT + OTHER
    sentences = [Sentence.from_words(words, source="text", line=1, comments=[]) for words in text]
    streamed = [tree for _, tree in parsed_drafts(model, sentences, ParseOptions(language="yrl"))]
    assert all(map(agree, streamed, model.parse(text, language="yrl")))


def test_a_label_for_each_sentence_is_needed(model):
    with pytest.raises(IWRKDError, match="documents has 1 entries for 60 sentences"):
        model.parse(TEXT, documents=["a"])
