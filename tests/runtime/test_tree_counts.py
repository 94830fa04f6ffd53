import gc
import io
import json
import zipfile

import numpy as np
import pytest

from modeling_iwrkd import adapt, load_parser
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS
from modeling_iwrkd.runtime.heads.head import ScoredBatch
from modeling_iwrkd.runtime.lexicons.tree_counts import BatchCounts, TreeCounts, relation_columns

WORDS = ["the", "cat", "sees", "a", "dog", "."]
OTHER_CONVENTIONS = {
    "words": WORDS,
    "upos": ["PRON", "NOUN", "VERB", "PRON", "NOUN", "PUNCT"],
    "heads": [2, 3, 0, 5, 3, 3],
    "relations": ["det:poss", "obj", "root", "det:poss", "nsubj", "punct"],
}


@pytest.fixture
def counts():
    return TreeCounts.of_rows({"en": [OTHER_CONVENTIONS] * 50})


def tag_ids(tags):
    return np.array([[len(UPOS), *map(UPOS.index, tags)]])


def tag_scores(counts, words):
    return BatchCounts(counts, ["en"], [words]).tag_scores()[0]


def relation_scores(counts):
    heads = np.array([OTHER_CONVENTIONS["heads"]])
    return BatchCounts(counts, ["en"], [WORDS]).relation_scores(tag_ids(OTHER_CONVENTIONS["upos"]), heads, [0])[0]


def test_they_favour_what_the_trees_had(counts):
    tags = OTHER_CONVENTIONS["upos"]
    assert [UPOS[best] for best in tag_scores(counts, [*WORDS, "flees"]).argmax(axis=1)] == [*tags, "VERB"]
    arcs = BatchCounts(counts, ["en"], [WORDS]).arc_scores(tag_ids(tags))[0]
    assert arcs.argmax(axis=1).tolist() == OTHER_CONVENTIONS["heads"]
    assert [RELATIONS[relation_scores(counts)[word].argmax()] for word in (0, 1, 4)] == ["det", "obj", "nsubj"]


def test_a_subtype_counts_as_its_relation_and_one_outside_ud_is_not_held_back(counts):
    scores = relation_scores(counts)[0]
    assert np.all(scores[relation_columns(["det:poss", "own"])] == scores.max())


def test_each_sentence_of_a_batch_gets_its_own_languages_and_none_gets_zeros():
    french = OTHER_CONVENTIONS | {"upos": ["X"] * 6}
    counts = TreeCounts.of_rows({"en": [OTHER_CONVENTIONS], "fr": [french]})
    english, none, french = BatchCounts(counts, ["en", "de", "fr"], [WORDS[:2], WORDS, WORDS]).tag_scores()
    assert np.allclose(english[:2], tag_scores(counts, WORDS[:2])) and not none.any()
    assert set(french.argmax(axis=1)) == {UPOS.index("X")}


def test_every_form_is_found_among_many_and_no_other():
    forms = [f"{'x' * size}{number}" for size in range(1, 4) for number in range(40)] + ["x y", "ẞ", "~"]
    rows = [
        {"words": [form], "upos": [UPOS[place % 17]], "heads": [0], "relations": ["root"]}
        for place, form in enumerate(forms)
    ]
    own = TreeCounts.of_rows({"en": rows * 3})
    assert tag_scores(own, forms).argmax(axis=1).tolist() == [place % 17 for place in range(len(forms))]
    assert np.array_equal(*tag_scores(own, ["x", "\t"]))


def test_the_counts_of_a_format_2_checkpoint_are_smoothed_from_the_form_to_all_words():
    tags, relations = {"": [0, 2, 7, 6], "=cat": [7, 5]}, {"=cat NOUN>VERB": [RELATIONS.index("obj"), 3]}
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("en.json", json.dumps({"tags": tags, "relations": relations, "arcs": [0] * (17 * 18 * 11)}))
    old, of_any_word = TreeCounts(stored.getvalue()), (6 + 2 / 17) / (8 + 2)
    assert np.exp(tag_scores(old, ["dog", "Cat"])[:, 7] / 0.6) == pytest.approx([of_any_word, (5 + of_any_word) / 6])
    assert np.exp(relation_scores(old)[:2].max(axis=1) / 0.3) == pytest.approx([1 / 37, (3 + 1 / 37) / 4], rel=1e-5)


def test_partial_trees_and_other_languages_have_none():
    counts = TreeCounts.of_rows({"en": [OTHER_CONVENTIONS], "fr": [OTHER_CONVENTIONS | {"heads": [None] * 6}]})
    assert counts.of("en") and [counts.of(code) for code in ("fr", "de", None)] == [None] * 3


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_train_stores_them_and_they_act_in_their_language_alone(rich, counts, backend):
    parser = load_parser(rich, backend=backend)
    assert parser.config.count_weight == 1 and parser.companions.counts.of("en")
    (usual,) = parser.parse([WORDS], language="en")
    parser.companions.counts, parser.config.count_weight = counts, 50.0
    (known,), (unknown,) = (parser.parse([WORDS], language=code) for code in ("en", "yrl"))
    assert (known.upos[0], known.relations[1], known.relations[4]) == ("PRON", "obj", "nsubj")
    assert (unknown.upos, unknown.relations) == (usual.upos, usual.relations)
    assert parser.parse([WORDS], [usual.upos], language="en")[0].upos == usual.upos


def test_unknown_doubt_lowers_the_confidences_of_other_languages_and_changes_no_tree(rich):
    parser = load_parser(rich)
    before = parser.parse([WORDS] * 2, language=["en", "yrl"])
    parser.config.unknown_doubt = 1.0
    known, unknown = parser.parse([WORDS] * 2, language=["en", "yrl"])
    assert known == before[0] and (unknown.heads, unknown.relations) == (before[1].heads, before[1].relations)
    assert sum(unknown.confidences) < sum(before[1].confidences) - 0.01


def test_a_batchs_scores_are_freed_without_the_garbage_collector(rich):
    parser = load_parser(rich)
    gc.collect()
    gc.disable()
    try:
        parser.parse([WORDS], language="en")
        assert not any(type(kept) is ScoredBatch for kept in gc.get_objects())
    finally:
        gc.enable()


def test_trees_with_other_conventions_lower_their_weight_and_a_list_does_not(rich, tmp_path):
    rows = enumerate(zip(*OTHER_CONVENTIONS.values(), strict=True), 1)
    lines = [f"{n}\t{word}\t_\t{tag}\t_\t_\t{head}\t{name}\t_\t_\n" for n, (word, tag, head, name) in rows]
    (tmp_path / "gold.conllu").write_text("".join(lines) + "\n")
    (tmp_path / "words.tsv").write_text("form\tupos\ncat\tNOUN\n")
    trees = adapt(None, tmp_path / "a", model=rich, gold=tmp_path / "gold.conllu", settings={"gold_steps": 2})
    listed = adapt(None, tmp_path / "b", model=rich, lexicon=tmp_path / "words.tsv")
    assert trees.model.config.count_weight < 0.5 and listed.model.config.count_weight == 1
