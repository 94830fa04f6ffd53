"""The export's tokenizer, which has a search of its own, against the whole one."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from modeling_iwrkd.inference.onnx.unigram import HashedUnigram, write_pieces
from modeling_iwrkd.runtime.inputs.subwords import SubwordSplitter

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
PIECES = "▁ a b c ▁a ▁b ab bc abc ▁ab ca ▁c é ▁é fi f i < > s cab bb ▁bb".split()


@pytest.fixture(scope="module")
def splitters(tmp_path_factory):
    scored = [(piece, -2 - number * 7 % 11 / 3) for number, piece in enumerate(PIECES)]
    whole = Tokenizer(models.Unigram([*((name, 0.0) for name in SPECIAL), *scored, ("<mask>", 0.0)], 3, False))
    whole.normalizer, whole.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    whole.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    whole.add_special_tokens([*SPECIAL, "<mask>"])
    write_pieces(whole, path := tmp_path_factory.mktemp("pieces") / "pieces.npz")
    options = {"pad_id": 1, "unknown_id": 3, "window": 16, "pooling": "first", "transliterate": True}
    return [SubwordSplitter(backend, **options) for backend in (whole, HashedUnigram(path))]


WORDS = st.lists(st.sampled_from([*"abcé ﬁж\0▁", "<s>", "<mask>", "<unk>"]), min_size=1).map("".join)


@given(st.lists(WORDS | st.text(min_size=1), min_size=1, max_size=5))
@example(["abc<mask>ab", "<unk>bb", "жabc"])
def test_it_gives_the_subwords_of_the_whole_tokenizer(splitters, words):
    whole, hashed = splitters
    assert hashed.split([words]) == whole.split([words])


@pytest.mark.parametrize(
    ("space_marks", "pieces"),
    [("all", "▁ < ▁ f ▁a <unk>"), ("words", "< ▁ f ▁a <unk>"), ("none", "< f ▁a <unk>")],
)
def test_a_lone_space_mark_can_be_left_out_and_no_word_is_left_empty(splitters, space_marks, pieces):
    backend = splitters[1].backend
    splitter = SubwordSplitter(backend, pad_id=1, unknown_id=3, window=16, pooling="mean", space_marks=space_marks)
    [[window]] = splitter.split([["<", "f", "a", "▁"]])
    assert window.input_ids[1:-1] == list(map(backend.token_to_id, pieces.split()))
    assert set(window.word_ids) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(
    ("word", "is_cut"), [("https://ab.ca/cab", True), ("cab.cab.cab.cab@abc.org", True), ("cab.cab@c.ab.ca.fi", False)]
)
def test_the_encoder_reads_only_the_start_of_an_address(splitters, word, is_cut):
    splitter = SubwordSplitter(splitters[0].backend, pad_id=1, unknown_id=3, window=64, pooling="mean")
    whole = splitter.backend.encode(f" {word}", add_special_tokens=False).ids
    assert len(whole) > 8 and splitter.split([[word]])[0][0].input_ids[1:-1] == (whole[:8] if is_cut else whole)


@pytest.mark.parametrize(("added", "cutter"), [("bc", None), ("<mask>", pre_tokenizers.Digits())])
def test_a_tokenizer_that_cuts_within_a_word_still_does(tmp_path, added, cutter):
    scored = [(piece, -1.0) for piece in ["<unk>", added, "▁", "▁a", "▁abc", "▁a1", "1"]]
    whole = Tokenizer(models.Unigram(scored, 0, False))
    whole.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), *[cutter] * bool(cutter)])
    whole.add_special_tokens([added])
    write_pieces(whole, tmp_path / "pieces.npz")
    found = HashedUnigram(tmp_path / "pieces.npz").encode_batch([" abc", " a1"], add_special_tokens=False)
    assert [own.ids for own in found] == [whole.encode(text).ids for text in (" abc", " a1")] != [[4], [5]]


def test_another_kind_of_tokenizer_is_left_whole(tmp_path):
    write_pieces(Tokenizer(models.WordPiece({"[UNK]": 0, "a": 1})), tmp_path / "pieces.npz")
    assert not (tmp_path / "pieces.npz").exists()
