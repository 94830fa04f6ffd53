import copy
import io
import random
from collections import Counter

import numpy as np
import pytest
from support import assert_is_tree
from udtools import Validator

from modeling_iwrkd.runtime.base.arrays import padded
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS
from modeling_iwrkd.runtime.guidelines.candidate import descends
from modeling_iwrkd.runtime.guidelines.keeping import Candidate, conforming_morphology, keep_guidelines
from modeling_iwrkd.runtime.guidelines.rules import TAG_IDS, kind_of
from modeling_iwrkd.runtime.guidelines.suspects import may_break_a_rule
from modeling_iwrkd.runtime.trees.spanning import best_relations, best_tree

VALIDATOR = Validator(lang="ud", level=3, output=None)
SUBTYPES = ("nsubj:pass", "nsubj:outer", "csubj:outer", "obj:lvc", "obl:tmod", "aux:pass", "flat:name", "advmod:emph")
GUESSED_FEATURES = ["_", "_", "ExtPos=ADP", "ExtPos=PROPN|Case=Nom", "NumType=Card|Number=Sing", "Case=Nom,Acc", "a=b"]


def errors(tree, lemmas=None, features=None):
    """The names of the official validator's errors at level 3."""
    size = len(tree.words)
    spaces = tree.spaces or [True] * size
    columns = tree.words, lemmas or "_" * size, tree.upos, "_" * size, features or "_" * size, tree.heads
    rows = zip(range(1, size + 1), *columns, tree.relations, "_" * size, spaces, strict=True)
    lines = ["\t".join([*map(str, row[:-1]), "_" if row[-1] else "SpaceAfter=No"]) for row in rows]
    text = "".join(word + " " * space for word, space in zip(tree.words, spaces, strict=True)).strip()
    state = VALIDATOR.validate_file_handle(io.StringIO("\n".join(["# sent_id = 1", f"# text = {text}", *lines, "\n"])))
    return [incident.testid for incident in state.error_tracker if incident.is_error()]


class Scored:
    """A sentence with random scores, and its best tree. Each has its own favourite labels, so that rules collide."""

    def __init__(self, seed, size, names=RELATIONS):
        rng, self.names = np.random.default_rng(seed), names
        self.arcs = rng.normal(size=(size + 1, size + 1)) * rng.choice([1, 5, 300])
        self.tags = 3 * rng.normal(size=(size, len(UPOS))) + 3 * rng.normal(size=len(UPOS))
        self.as_dependent, self.as_head = 3 * rng.normal(size=(2, size + 1, len(names))) + rng.normal(size=len(names))
        marks = rng.random(size) < rng.choice([0, 0.2, 0.8])
        self.tags[marks, UPOS.index("PUNCT")] += 20
        self.as_dependent[1:][marks] += 20 * (np.array(names) == "punct")
        self.give()

    def give(self, upos=None, heads=None, relations=None):
        upos, heads, relations = (column or [None] * len(self.tags) for column in (upos, heads, relations))
        best = np.array(best_tree(self.arcs, heads=heads, relations=relations))
        guesses = best_relations(self.relations_for(best), best, root_id=self.names.index("root"))
        self.tree = Candidate(
            ["w"] * len(best),
            [kept or UPOS[guess] for kept, guess in zip(upos, self.tags.argmax(axis=1), strict=True)],
            best.tolist(),
            [kept or self.names[guess] for kept, guess in zip(relations, guesses, strict=True)],
            *([kept is not None for kept in column] for column in (upos, heads, relations)),
            self.arcs,
            self.tags,
        )
        return self

    def relations_for(self, heads):
        return self.as_dependent[1:] + self.as_head[heads[: len(self.tags)]]


def mended(*batch):
    width, calls = max(len(one.tags) for one in batch), []

    def relations_for(heads, places=None):
        chosen = batch if places is None else [batch[place] for place in places]
        calls.append(heads)
        rows = [one.relations_for(np.array(row)) for one, row in zip(chosen, heads, strict=True)]
        return np.stack([np.pad(row, ((0, width - len(row)), (0, 0))) for row in rows])

    trees = [one.tree for one in batch]
    scores = relations_for([tree.heads for tree in trees])
    scores = keep_guidelines(trees, relation_names=batch[0].names, relation_scores=scores, relations_for=relations_for)
    assert len(calls) <= 2
    assert np.array_equal(scores, relations_for([tree.heads for tree in trees]))
    return trees


def columns(tree):
    return tree.upos, tree.heads, tree.relations


def some(column, share, rng):
    return [value if rng.random() < share else None for value in column]


@pytest.mark.parametrize(
    "names",
    [RELATIONS, RELATIONS + SUBTYPES, ("root", "nsubj", "obj", "obl", "cop", "fixed", "punct"), ("aux", "root")],
    ids=["universal", "subtypes", "few", "none that is free"],
)
def test_any_scores_give_a_sentence_that_passes_the_validator(names):
    before = Counter()
    for seed in range(SEEDS := 150):
        rng = random.Random(seed)
        size = rng.randint(1, 25)
        one, lemmas, features = Scored(seed, size, names), None, None
        if seed % 3 == 0:
            one.give(upos=some(one.tree.upos, rng.choice([0.5, 1]), rng))
        before.update(errors(one.tree))
        if seed % 2:
            one.tree.features, one.tree.spaces = [None] * size, [*(rng.random() < 0.7 for _ in range(size - 1)), True]
            lemmas, features = rng.choices(["x", "", " e\u0301  x"], k=size), rng.choices(GUESSED_FEATURES, k=size)
        (tree,) = mended(one)
        given = [False] * size
        conforming_morphology(*columns(tree), lemmas, features, given_lemmas=given, given_features=given)
        assert errors(tree, lemmas, features) == [], seed
    assert before.total() > SEEDS


def test_scores_that_are_not_numbers_still_give_a_valid_tree():
    one = Scored(0, 20)
    one.arcs[::2], one.tags[::3], one.as_dependent[::4], one.as_dependent[1::4] = np.nan, np.nan, np.nan, np.inf
    scores = one.relations_for(np.array(one.tree.heads))[None]
    keep_guidelines([one.tree], relation_names=RELATIONS, relation_scores=scores, relations_for=lambda *_: scores)
    assert errors(one.tree) == []


def test_what_a_person_gave_stands_whatever_rules_it_breaks():
    for seed in range(150):
        rng = random.Random(seed)
        given = [some(column, rng.choice([0.3, 0.7, 1]), rng) for column in columns(Scored(seed + 999, 12).tree)]
        (tree,) = mended(Scored(seed, 12).give(*given))
        assert_is_tree(tree.heads)
        assert [head == 0 for head in tree.heads] == [name == "root" for name in tree.relations]
        for wanted, found in zip(given, columns(tree), strict=True):
            assert all(kept in (None, value) for kept, value in zip(wanted, found, strict=True))


def written(*words):
    """A sentence whose scores favour the given "TAG head relation" of each word by 10, and nothing else."""
    one = Scored(0, len(words))
    for table in (one.arcs, one.tags, one.as_dependent, one.as_head):
        table[:] = 0
    for word, (tag, head, name) in enumerate(map(str.split, words), 1):
        one.arcs[word, int(head)] = one.tags[word - 1, UPOS.index(tag)] = 10
        one.as_dependent[word, RELATIONS.index(name)] = 10
    return one.give()


TWO_SUBJECTS = "NOUN 3 nsubj", "NOUN 3 nsubj", "VERB 0 root", "NOUN 3 advmod"


def test_the_rest_is_mended_around_a_given_fault():
    (tree,) = mended(written(*TWO_SUBJECTS).give(heads=[3, 3, None, None], relations=["nsubj", "nsubj", None, None]))
    assert errors(tree) == ["too-many-subjects"]


def test_guessed_arcs_make_way_for_a_given_mark():
    one = written("VERB 0 root", "PUNCT 4 punct", "NOUN 1 obj", "VERB 1 conj").give(heads=[None, 4, None, None])
    assert errors(one.tree) == ["punct-is-nonproj"]
    (tree,) = mended(one)
    assert (tree.heads, errors(tree)) == ([0, 4, 4, 1], [])


def test_the_change_is_the_one_that_the_model_minds_least():
    one = written(*TWO_SUBJECTS)
    one.as_dependent[1, RELATIONS.index("obj")] = one.tags[3, UPOS.index("ADV")] = 9
    assert columns(*mended(one)) == (["NOUN", "NOUN", "VERB", "ADV"], [3, 3, 0, 3], ["obj", "nsubj", "root", "advmod"])
    one = written(*TWO_SUBJECTS)
    one.arcs[2, 1] = one.as_dependent[4, RELATIONS.index("obl")] = 9
    one.as_head[1, RELATIONS.index("nmod")] = 20
    assert columns(*mended(one)) == (["NOUN", "NOUN", "VERB", "NOUN"], [3, 1, 0, 3], ["nsubj", "nmod", "root", "obl"])


def test_a_tag_that_the_lexicon_rules_out_is_never_taken():
    one = written("VERB 0 root", "NOUN 1 advmod")
    one.tags[1, np.array(UPOS) != "NOUN"], one.as_dependent[2, RELATIONS.index("advmod")] = -np.inf, 1000
    (tree,) = mended(one)
    assert (tree.upos, errors(tree)) == (["VERB", "NOUN"], [])


@pytest.mark.parametrize(
    "words",
    [
        ("VERB 0 root", "NOUN 1 obj", "AUX 2 cop", "NOUN 2 obl"),
        ("NOUN 4 obj", "VERB 0 root", "NOUN 2 nsubj", "VERB 2 xcomp", "PUNCT 2 punct"),
        ("PUNCT 3 punct", "ADJ 4 amod", "VERB 0 root", "NOUN 3 obj"),
        ("PUNCT 0 root", "PUNCT 1 punct"),
    ],
)
def test_a_valid_tree_is_left_alone(words):
    one = written(*words)
    assert errors(one.tree) == []
    assert copy.deepcopy(columns(one.tree)) == columns(*mended(one))


@pytest.mark.parametrize("given", [None, "ExtPos=ADV"])
def test_a_fixed_expression_keeps_its_tag_and_relation_through_extpos(given):
    one, features = written("VERB 0 root", "ADP 1 advmod", "NOUN 2 fixed"), ["_", given or "_", "_"]
    one.tree.features = [None, given, None]
    (tree,) = mended(one)
    conforming_morphology(*columns(tree), None, features, given_lemmas=None, given_features=[False, bool(given), False])
    assert (tree.upos[1], tree.relations[1], features) == ("ADP", "advmod", ["_", "ExtPos=ADV", "_"])


def test_a_split_word_has_its_morphology_on_its_first_part_unless_a_person_says_otherwise():
    one = written("NOUN 0 root", "X 1 goeswith", "X 1 goeswith").give(relations=[None, "goeswith", "goeswith"])
    lemmas, features, given = ["a", "b", "c"], ["Number=Sing"] * 3, [False, False, True]
    conforming_morphology(*columns(*mended(one)), lemmas, features, given_lemmas=given, given_features=given)
    assert (lemmas, features) == (["a", "_", "c"], ["Number=Sing|Typo=Yes", "_", "Number=Sing"])


def test_a_tree_is_the_same_alone_and_in_a_batch():
    alone = [columns(*mended(Scored(seed, 1 + seed))) for seed in range(20)]
    assert alone == [columns(tree) for tree in mended(*(Scored(seed, 1 + seed) for seed in range(20)))]


@pytest.mark.slow
def test_a_sentence_of_two_thousand_words_is_mended():
    assert errors(*mended(Scored(1, 2000))) == []


def test_the_quick_check_passes_most_mended_trees_and_none_that_would_change():
    """Each mended tree is also tried with one word's tag, head or relation changed."""
    rng, batch = random.Random(0), [Scored(seed, 1 + seed % 9) for seed in range(400)]
    clean = len(mended(*batch)) // 4
    for one in batch[clean:]:
        tree, word = one.tree, rng.randrange(len(one.tags))
        heads = [head for head in range(1, len(tree.heads) + 1) if not descends(tree.heads, head, word + 1)]
        column, values = rng.choice([(tree.upos, UPOS), (tree.heads, heads), (tree.relations, RELATIONS[:34])])
        column[word] = rng.choice(values) if heads else column[word]
    trees = [one.tree for one in batch]
    suspects = may_break_a_rule(
        padded([[0, *tree.heads] for tree in trees]),
        padded([list(map(kind_of, ["dep", *tree.relations])) for tree in trees]),
        padded([[TAG_IDS[tag] for tag in ["_", *tree.upos]] for tree in trees]),
        padded([[False] + [True] * len(tree.heads) for tree in trees], dtype=bool),
    )
    before = copy.deepcopy(list(map(columns, trees)))
    changed = np.array([columns(tree) != old for tree, old in zip(mended(*batch), before, strict=True)])
    assert changed.sum() > 50 and suspects[changed].all() and suspects[:clean].mean() < 0.1
