"""`annotate`, its documents, the pipeline and the spaCy component."""

import pickle
from dataclasses import asdict

import conllu
import pandas
import pytest
import spacy
from datasets import Dataset
from datasets.fingerprint import Hasher
from spacy.tokens import Doc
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
    assert list(table.head_form[1:4]) == ["port", "port", "Va"] and table.head_upos.isna()[0]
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
    (sentence,) = piped(["the", "cat", "sees"], is_split_into_words=True, upos=[None, "PROPN", None])
    assert sentence["upos"][1] == "PROPN" and sentence["tokens"] == sentence["words"]
    assert Tree.from_dict(sentence).lemmas == sentence["lemmas"] and len(sentence["features"]) == 3


def test_a_list_of_strings_is_a_list_of_texts(model):
    piped = pipeline("dependency-parsing", model=model)
    assert [sentences[0]["text"] for sentences in piped(["Stop!", "Go."])] == ["Stop!", "Go."]
    assert piped(["Stop!", "Go."], is_split_into_words=True)[0]["words"] == ["Stop!", "Go."]
    with pytest.raises(IWRKDError, match="is_split_into_words=True"):
        piped(["the", "cat"], upos=["DET", None])


def test_annotate_takes_a_series_and_a_language_for_each_text(model, monkeypatch):
    texts, seen, parse = pandas.Series(["a cat", "the dog sees", "a bird"], index=[7, 8, 9]), [], model.parse

    def noting(words, *, language, **options):
        seen.extend(language)
        return parse(words, language=language, **options)

    monkeypatch.setitem(vars(model), "parse", noting)
    documents = model.annotate(texts, language=pandas.Series(["French", None, "de"]))
    assert seen[::2] == ["fr", "de"]
    assert [document.sentences[0].words for document in documents] == [text.split() for text in texts]
    assert [document.text for document in model.annotate(iter(texts))] == list(texts)
    with pytest.raises(IWRKDError, match="row 8: 'Elvish' is not a language"):
        model.annotate(texts, language=["fr", "Elvish", None])
    with pytest.raises(IWRKDError, match="2 entries for 3 texts"):
        model.annotate(texts, language=["fr", "de"])


@pytest.mark.parametrize("dtype", [object, "string", None])
def test_a_missing_text_is_named_by_its_row(model, dtype):
    with pytest.raises(IWRKDError, match="row b: the text is missing"):
        model.annotate(pandas.Series(["a cat", None], index=["a", "b"], dtype=dtype))


@pytest.mark.parametrize("form", ["documents", "dicts", "trees", "pipeline"])
def test_a_dataset_stores_a_multiword_token_that_comes_after_its_first_batch(model, french, form, tmp_path):
    documents = [model.annotate("a cat"), french]
    convert = {"documents": lambda document: document, "dicts": asdict, "trees": lambda document: document.sentences}
    convert["pipeline"] = pipeline("dependency-parsing", model=model).postprocess
    rows = Dataset.from_dict({"place": [0, 1]}).map(
        lambda batch: {"parsed": [convert[form](documents[place]) for place in batch["place"]]},
        batched=True, batch_size=1, new_fingerprint=form,
    )  # fmt: skip
    stored = rows[1]["parsed"]
    assert Document.from_dict(stored if "text" in stored else {"text": french.text, "sentences": stored}) == french
    if form == "documents":
        assert rows.to_parquet(tmp_path / "rows.parquet")


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_parser_hashes_and_pickles_the_same_after_use(rich, backend):
    model = load_parser(rich, backend=backend)
    before, document = Hasher.hash(model), model.annotate(TEXT)
    assert Hasher.hash(model) == before
    assert pickle.loads(pickle.dumps(model)).annotate(TEXT) == document


def test_a_parser_that_pools_layers_is_pickled_after_use(new_parser):
    model = new_parser(pooled_layers=2)
    before, trees = Hasher.hash(model), model.parse([["a", "cat"]])
    assert Hasher.hash(model) == before != Hasher.hash(new_parser(pooled_layers=1))
    assert pickle.loads(pickle.dumps(model)).parse([["a", "cat"]]) == trees == model.parse([["a", "cat"]])


def test_spacy_keeps_given_tokens_tags_and_spans(model, rich):
    nlp = spacy.blank("xx")
    nlp.add_pipe("iwrkd", config={"model": str(rich), "backend": "torch"})
    words = ["the", "big cat", "sees", "\n", "dog."]
    given = Doc(nlp.vocab, words, pos=["", "PROPN", "", "", ""], ents=["B-X", "I-X", "O", "O", "O"])
    given.spans["mine"] = [given[1:3]]
    doc, plain, bare = nlp.pipe([given, "a dog.", Doc(nlp.vocab, ["a", "dog."], [True, False])])
    (tree,) = model.parse([[*words[:3], words[4]]], [[None, "PROPN", None, None]])
    assert [token.text for token in doc] == words and doc[1].pos_ == "PROPN"
    assert [span.text for span in (*doc.ents, *doc.spans["mine"])] == ["the big cat", "big cat sees"]
    assert [token.head.text for token in doc if not token.is_space] == [
        tree.words[head - 1] if head else word for word, head in zip(tree.words, tree.heads, strict=True)
    ]
    assert (len(plain), plain.user_data, len(bare)) == (3, {}, 2)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "PET", "pattern": "cat"}])
    assert [entity.text for entity in nlp("the cat sees a dog.").ents] == ["cat"]


@pytest.mark.parametrize(
    ("rows", "chunks"),
    [
        ("She/PRON/2/nsubj gave/VERB/0/root the/DET/4/det king/NOUN/7/nmod 's/PART/4/case old/ADJ/7/amod "
         "dog/NOUN/2/obj to/ADP/9/case Ann/PROPN/2/obl Lee/PROPN/9/flat ./PUNCT/2/punct",
         ["She", "the king 's old dog", "Ann Lee"]),
        ("la/DET/2/det maison/NOUN/0/root très/ADV/4/advmod grande/ADJ/2/amod de/ADP/6/case Paul/PROPN/2/nmod",
         ["la maison très grande", "Paul"]),
    ],
)  # fmt: skip
def test_noun_chunks_follow_ud_relations(rows, chunks):
    words, tags, heads, relations = map(list, zip(*(row.split("/") for row in rows.split()), strict=True))
    tree = Tree(words, tags, list(map(int, heads)), relations, [1.0] * len(words))
    assert [chunk.text for chunk in tree.to_spacy(spacy.blank("de").vocab).noun_chunks] == chunks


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
