import pytest
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_is_tree, official, word_rows
from transformers import pipeline

from modeling_iwrkd import IWRKDError, Tree
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.inputs import read_input
from modeling_iwrkd.runtime.model.pipeline import DependencyParsingPipeline
from modeling_iwrkd.runtime.segmentation import unicode as boundaries
from modeling_iwrkd.runtime.segmentation.rules import RuleSegmenter

SPACED = [
    ("en", "Dr. Lee can't come. She's in the U.S. today.", "Dr. Lee ca n't come . | She 's in the U.S. today ."),
    ("en", 'He said "Stop!" Nobody did... Why?!', 'He said " Stop ! " | Nobody did ... | Why ?!'),
    ("en", "Mail a.b@c.org, see https://c.org/x?y=1.", "Mail a.b@c.org , see https://c.org/x?y=1 ."),
    ("en", "A well-known e-mail costs $1,200.50 at 10:30.", "A well - known e-mail costs $ 1,200.50 at 10:30 ."),
    ("de", "Am 3. Oktober kam z.B. Prof. Roth. Gut.", "Am 3. Oktober kam z.B. Prof. Roth . | Gut ."),
    ("fr", "L'homme qu'elle voit dort aujourd'hui.", "L' homme qu' elle voit dort aujourd'hui ."),
    ("nl", "Twee auto's.", "Twee auto's ."),
    (None, "Кто-то пришёл. Да!", "Кто-то пришёл . | Да !"),
    (None, "Ankara'ya gitti.", "Ankara'ya gitti ."),
    (None, "هل جاء؟ نعم، جاء.", "هل جاء ؟ | نعم ، جاء ."),
    (None, "वह आया। ठीक है।", "वह आया । | ठीक है ।"),
    (None, "A title\r\n \r\nwrapped\r\nline.", "A title | wrapped line ."),
]
UNSPACED = [
    (None, "我喜欢猫。他来了！", "我 喜欢 猫 。 | 他 来 了 ！"),
    (None, "猫が好きです。", "猫 が 好き です 。"),
    (None, "ฉันรักแมว", "ฉัน รัก แมว"),
]


def segmented(text, language=None):
    sentences = RuleSegmenter().segment(text, language=language)
    return " | ".join(" ".join(text[start:end] for start, end, _ in tokens) for tokens in sentences)


@pytest.mark.parametrize(("language", "text", "expected"), SPACED + UNSPACED)
def test_text_is_split_as_ud_does(language, text, expected):
    assert segmented(text, language) == expected


@pytest.mark.parametrize(("language", "text", "expected"), SPACED)
def test_without_icu_scripts_with_spaces_are_split_the_same(monkeypatch, language, text, expected):
    monkeypatch.setattr(boundaries, "HAS_ICU", False)
    with pytest.warns(UserWarning, match="icu4py"):
        assert segmented(text, language) == expected
    with pytest.raises(IWRKDError, match="pip install icu4py"):
        segmented("我喜欢猫")


TEXTS = st.lists(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])) | st.sampled_from(
    [" ", "\n", "\n\n", "\t", ".", "-", "'s", "n't", "Dr", "the ", "😀", "\u0301", "。", "www.", "@", "\u2028", "\x85"]
)).map("".join)  # fmt: skip


@settings(max_examples=300)
@given(text=TEXTS)
def test_raw_text_can_be_rebuilt_from_the_output(tmp_path, text):
    (tmp_path / "in").write_text("Start " + text.replace("\ufeff", " "), encoding="utf-8")
    rebuilt = ""
    for sentence in read_input(tmp_path / "in", format="text"):
        own = "".join(row[1] + " " * (row[9] != "SpaceAfter=No") for row in sentence.rows)
        assert sentence.comments[-1] == f"# text = {own.rstrip(' ')}"
        assert all(word.split() == [word] for word in sentence.words)
        rebuilt += own
    assert rebuilt.split() == ("Start " + text.replace("\ufeff", " ").replace("\u200b", " ")).split()


def test_users_tokens_are_never_split_again(iwrkd, trained, tmp_path):
    (tmp_path / "in").write_text("Don't stop. 42\xa0500 我喜欢猫\n", encoding="utf-8")
    out = iwrkd("parse", tmp_path / "in", "--format", "tokens", "--model", trained).out
    assert [[cells[1] for cells in rows] for rows in word_rows(out)] == [["Don't", "stop.", "42\xa0500", "我喜欢猫"]]


def assert_validates(iwrkd, model, inputs, output):
    assert iwrkd("parse", *inputs, "--format", "text", "--model", model, "--confidence", "--output", output).status == 0
    done = official("udvalidate", "--lang", "ud", "--level", "2", output)
    assert done.returncode == 0, done.stderr


def test_the_official_validator_accepts_output_from_several_files(iwrkd, trained, tmp_path):
    (tmp_path / "in").write_text("\n\n".join(text for _, text, _ in SPACED + UNSPACED), encoding="utf-8")
    assert_validates(iwrkd, trained, [tmp_path / "in"] * 2, tmp_path / "out")


@pytest.mark.parametrize("name", ["en_ewt", "de_gsd", "ru_gsd", "ar_pud", "zh_gsd", "ja_gsd"])
def test_the_official_validator_accepts_output_from_real_text(iwrkd, ud, trained, tmp_path, name):
    sentences = read_conllu(sorted(ud.glob(f"*/{name}-ud-*"))[0])[:150]
    (tmp_path / "in").write_text("\n".join(sentence.comment("text") for sentence in sentences), encoding="utf-8")
    assert_validates(iwrkd, trained, [tmp_path / "in"], tmp_path / "out")


class TestPipeline:
    @pytest.fixture
    def pipe(self, parser):
        return DependencyParsingPipeline(parser, device="cpu")

    def test_a_string_gives_sentences_with_offsets(self, pipe):
        text = "😀 A cat\nsees. The dog, too."
        first, second = pipe(text)
        assert (second["text"], second["start"], second["end"]) == ("The dog, too.", 14, 27)
        for sentence in (first, second):
            assert [text[start:end] for start, end in sentence["offsets"]] == sentence["words"]
            assert_is_tree(sentence["heads"])

    def test_every_kind_of_input_gives_the_same_trees(self, pipe, parser):
        texts = ["a cat sees a dog", "the bird hears the river"]
        words = [text.split() for text in texts]
        expected = [pipe(text) for text in texts]
        data = Dataset.from_dict({"text": texts, "words": words})
        assert pipe(words[0], is_split_into_words=True) == expected[0]
        for inputs in (texts, words, [texts[0], words[1]], data["text"], data["words"]):
            assert pipe(inputs) == expected
        assert list(pipe(text for text in texts)) == expected
        assert expected[0][0]["heads"] == parser.parse(words)[0].heads

    def test_a_flat_list_can_be_declared_words_or_texts(self, pipe):
        assert pipe(["Sinh viên", "đến"], is_split_into_words=True)[0]["words"] == ["Sinh viên", "đến"]
        assert len(pipe(["Yes.", "No."], is_split_into_words=False)) == len(pipe(["我喜欢猫。", "他来了。"])) == 2
        assert pipe("") == pipe([]) == []

    @pytest.mark.parametrize("inputs", [None, 3, [3], {"text": "a"}])
    def test_other_input_is_refused(self, pipe, inputs):
        with pytest.raises(IWRKDError, match="a list of words"):
            pipe(inputs)

    def test_transformers_builds_it_with_options(self, trained):
        pipe = pipeline("dependency-parsing", model=str(trained), trust_remote_code=True, language="nl", batch_size=2)
        assert pipe("Twee auto's.")[0]["words"] == ["Twee", "auto's", "."]

    def test_trees_convert_to_conllu_and_spacy(self, pipe):
        tree = Tree.from_dict(pipe("The cat, too.")[0])
        tokens = tree.to_conllu()
        assert [(t["form"], t["head"], t["deprel"]) for t in tokens] == list(
            zip(tree.words, tree.heads, tree.relations, strict=True)
        )
        assert tokens.serialize().startswith("# text = The cat, too.\n1\tThe\t")
        doc = tree.to_spacy()
        assert doc.text == "The cat, too."
        assert [0 if token.dep_ == "ROOT" else token.head.i + 1 for token in doc] == tree.heads
        assert [token.pos_ for token in doc] == tree.upos
