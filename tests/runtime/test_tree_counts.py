import gc

import numpy as np
import pytest

from modeling_iwrkd import adapt, load_parser
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS
from modeling_iwrkd.runtime.heads.head import ScoredBatch
from modeling_iwrkd.runtime.lexicons.tree_counts import LanguageCounts, TreeCounts, relation_columns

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


def test_they_favour_what_the_trees_had(counts):
    own, tags = counts.of("en"), OTHER_CONVENTIONS["upos"]
    assert [UPOS[best] for best in own.tag_scores(WORDS).argmax(axis=1)] == tags
    assert UPOS[own.tag_scores(["flees"]).argmax()] == "VERB"
    assert own.arc_scores(tags).argmax(axis=1).tolist() == OTHER_CONVENTIONS["heads"]
    relations = own.relation_scores(WORDS, tags, OTHER_CONVENTIONS["heads"])
    assert [RELATIONS[relations[word].argmax()] for word in (0, 1, 4)] == ["det", "obj", "nsubj"]


def test_a_subtype_counts_as_its_relation_and_one_outside_ud_is_not_held_back(counts):
    scores = counts.of("en").relation_scores(WORDS, OTHER_CONVENTIONS["upos"], OTHER_CONVENTIONS["heads"])[0]
    assert np.all(scores[relation_columns(["det:poss", "own"])] == scores.max())


def test_every_form_is_found_among_many_and_no_other():
    forms = [f"{'x' * size}{number}" for size in range(1, 4) for number in range(40)] + ["x y", "ẞ", "~"]
    rows = [
        {"words": [form], "upos": [UPOS[place % 17]], "heads": [0], "relations": ["root"]}
        for place, form in enumerate(forms)
    ]
    own = TreeCounts.of_rows({"en": rows * 3}).of("en")
    assert own.tag_scores(forms).argmax(axis=1).tolist() == [place % 17 for place in range(len(forms))]
    assert np.array_equal(*own.tag_scores(["x", "\t"]))


def test_the_counts_of_a_format_2_checkpoint_give_the_same_scores():
    arcs, numbers = [0] * (17 * 18 * 11), {"": [0, 2, 7, 5], "=cat": [7, 5], "1_t": [0, 1, 7, 5]}
    old = LanguageCounts({"tags": numbers, "relations": {}, "arcs": arcs})
    lines = ["\n\t0 2 7 5\n1_t\t0 1 7 5", "\n=cat\t7 5"]
    new = LanguageCounts({"tags": lines, "relations": [], "arcs": arcs})
    assert np.array_equal(old.tag_scores(WORDS), new.tag_scores(WORDS))
    assert old.tag_scores(["cat"])[0, 7] > old.tag_scores(["hat"])[0, 7] > old.tag_scores(["dog"])[0, 7]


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
