"""`annotate`, its documents, the pipeline and the spaCy component."""

import conllu
import pandas
import pytest
import spacy
from datasets import Dataset
from support import official
from transformers import pipeline

from modeling_iwrkd import Document, IWRKDError, Tree, load_parser
from modeling_iwrkd.inference import spacy_component  # noqa: F401  (an installed package has an entry point for this)
from modeling_iwrkd.runtime.segmentation.protocol import Token

TEXT = "  The cat sees a dog.  A bird\nfinds the boat.\n\nThe child hears a river.\n"


@pytest.fixture(scope="module")
def model(rich):
    return load_parser(rich)


@pytest.fixture
def french():
    text = "Va au port, dis-le."
    words = [("Va",), ("à", "le"), ("port",), (",",), ("dis", "-le"), (".",)]
    spans = [(0, 2), (3, 5), (6, 10), (10, 11), (12, 18), (18, 19)]
    tree = Tree(
        words=[word for token in words for word in token],
        upos="VERB ADP DET NOUN PUNCT VERB PRON PUNCT".split(),
        heads=[0, 4, 4, 1, 6, 1, 6, 1],
        relations="root case det obl punct conj obj punct".split(),
        confidences=[1.0] * 8,
        lemmas="aller à le port , dire lui .".split(),
    )
    return Document.of(text, [[Token(*span, own) for span, own in zip(spans, words, strict=True)]], iter([tree]))


def test_a_document_has_sentences_with_offsets_into_its_text(model, rich):
    document = model.annotate(TEXT)
    assert [len(tree.words) for tree in document.sentences] == [6, 6, 6]
    assert all(tree.tokens == [TEXT[start:end] for start, end in tree.offsets] for tree in document.sentences)
    batched, empty, _ = model.annotate([TEXT, "", "a"])
    assert (batched.to_conllu(), empty) == (document.to_conllu(), Document("", []))
    assert [tree.offsets for tree in batched.sentences] == [tree.offsets for tree in document.sentences]
    assert [tree.heads for tree in load_parser(rich, backend="onnx").annotate(TEXT).sentences] == [
        tree.heads for tree in document.sentences
    ]


def test_its_conllu_is_valid_and_marks_paragraphs(model, french, tmp_path):
    for document in (french, model.annotate(TEXT)):
        (tmp_path / "out.conllu").write_text(document.to_conllu(), encoding="utf-8")
        done = official("udvalidate", "--lang", "ud", "--level", "3", tmp_path / "out.conllu")
        assert done.returncode == 0, done.stderr
    assert ["newpar" in sentence.metadata for sentence in conllu.parse(document.to_conllu())] == [True, False, True]


def test_multiword_tokens_reach_every_format(french):
    (tree,) = french.sentences
    assert tree.tokens == ["Va", "au", "port", ",", "dis-le", "."]
    assert (
        "\n2-3\tau\t_" in french.to_conllu() and "\n6-7\tdis-le" + "\t_" * 7 + "\tSpaceAfter=No\n" in french.to_conllu()
    )
    assert tree.to_conllu().serialize() in french.to_conllu()
    table = french.to_pandas()
    assert list(table.token[1:3]) == ["au", "au"] and list(table.lemma) == tree.lemmas
    doc = french.to_spacy()
    assert doc.text == french.text
    assert [(token.text, token.head.text) for token in doc][1::4] == [("au", "port"), ("-le", "dis")]


def test_spacy_keeps_the_text_with_all_its_white_space(model, rich):
    nlp = spacy.blank("xx")
    nlp.add_pipe("iwrkd", config={"model": str(rich), "backend": "torch"})
    trees = model.annotate(TEXT).sentences
    for doc in (model.annotate(TEXT).to_spacy(), nlp(TEXT), *nlp.pipe([TEXT])):
        assert doc.text == TEXT and len(list(doc.sents)) == 3
        words = [token for token in doc if not token.is_space]
        assert [token.lemma_ for token in words] == [lemma.strip("_") for tree in trees for lemma in tree.lemmas]
        assert [token.idx for token in words] == [start for tree in trees for start, _ in tree.offsets]
    assert (nlp("").text, nlp(" \n").text) == ("", " \n")


def test_the_pipeline_has_the_new_keys_and_takes_tags(model):
    piped = pipeline("dependency-parsing", model=model)
    (sentence,) = piped(["the", "cat", "sees"], upos=[None, "PROPN", None])
    assert sentence["upos"][1] == "PROPN" and sentence["tokens"] == sentence["words"]
    assert Tree.from_dict(sentence).lemmas == sentence["lemmas"] and len(sentence["features"]) == 3


def test_the_pipeline_warns_where_it_guesses_that_a_list_is_words(model, recwarn):
    piped = pipeline("dependency-parsing", model=model)
    assert len(piped(["Great!", "Thanks."], is_split_into_words=False)) == 2 and not recwarn.list
    with pytest.warns(UserWarning, match="words of one sentence"):
        assert len(piped(["Great!", "Thanks."])) == 1
    assert len(model.annotate(["Great!", "Thanks."])) == 2


@pytest.mark.parametrize("table", [Dataset.from_list, pandas.DataFrame, list])
def test_a_table_is_not_read_as_its_column_names(model, table):
    rows = table([{"words": ["a", "cat"], "text": "a cat"}])
    for call in (model.parse, model.annotate, pipeline("dependency-parsing", model=model)):
        with pytest.raises(IWRKDError):
            call(rows)


def test_given_relations_are_read_like_those_in_a_file(model):
    assert model.parse([["a", "cat", "sees"]], relations=[[None, "ROOT", None]])[0].heads[1] == 0
    for relation in (3, "n\tsubj"):
        with pytest.raises(IWRKDError, match=r"word 1: .* cannot stand in relations"):
            model.parse([["a", "cat"]], relations=[[relation, None]])


@pytest.mark.parametrize("word", ["", "a\tb", "a\nb"])
def test_a_word_that_conllu_cannot_hold_is_never_written(model, word):
    with pytest.raises(IWRKDError, match="word 2"):
        model.parse([["a", word]])[0].to_conllu()
