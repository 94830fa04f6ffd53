"""A language that the model never saw: word lists, `adapt` from the user's files alone, and `suggest`."""

import csv
import itertools
import logging
import random
import re

import pytest
from rich_model import with_morphology
from support import word_rows
from toy import WORDS, as_conllu, toy_rows, write_conllu

from modeling_iwrkd import Tree, adapt, load_parser
from modeling_iwrkd.inference.suggestions import most_instructive
from modeling_iwrkd.runtime.base.labels import UPOS
from modeling_iwrkd.runtime.inputs.subwords import SubwordSplitter
from modeling_iwrkd.runtime.lexicons.lexicon import Entry, Lexicon
from modeling_iwrkd.runtime.parsing.guessing import GuessWatch
from modeling_iwrkd.training.mixture.ciphers import enciphered_copies

KEY = str.maketrans("abcdefghijklmnopqrstuvwxyz", "uzxwaqvjeklpnmitsrgdobchyf")


def foreign(count, seed):
    """A head-final language whose words the model has never seen."""
    rows = toy_rows(count, head_final=True, seed=seed)
    return [row | {"words": [word.translate(KEY) for word in row["words"]]} for row in rows]


def scores(model, rows, **options):
    trees = model.parse([row["words"] for row in rows], **options)
    words = [(row, tree, n) for row, tree in zip(rows, trees, strict=True) for n in range(len(tree.words))]
    tags = sum(row["upos"][n] == tree.upos[n] for row, tree, n in words)
    arcs = sum((row["heads"][n], row["relations"][n]) == (tree.heads[n], tree.relations[n]) for row, tree, n in words)
    return 100 * tags / len(words), 100 * arcs / len(words)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listed = [f"{word.translate(KEY).upper()};{tag.lower()}" for tag, words in WORDS.items() for word in words]
    (tmp_path / "words.csv").write_text("\n".join(["Form;UPOS", *listed]))
    (tmp_path / "text.txt").write_text("\n\n".join(" ".join(row["words"]) for row in foreign(60, seed=1)))
    (tmp_path / "gold.conllu").write_text(with_morphology(as_conllu(foreign(25, seed=2))))
    return tmp_path


@pytest.mark.parametrize("backend", ["torch", "onnx"])
@pytest.mark.parametrize("folder", ["rich", "trained"])
def test_a_listed_form_gets_its_tag_in_any_letter_case(request, files, folder, backend):
    model = load_parser(request.getfixturevalue(folder), backend=backend)
    assert scores(model, foreign(20, seed=3))[0] < 90
    assert scores(model, foreign(20, seed=3), lexicon="words.csv")[0] == 100


def test_listed_affixes_favour_their_tag_and_a_list_of_one_kind_says_nothing():
    stems = [first + second for first in "bdgkl" for second in "aeiou"]
    nouns, verbs = [Entry(f"{stem}nt", "NOUN") for stem in stems], [Entry(f"{stem}ya", "VERB") for stem in stems]
    noun, verb, listed = Lexicon(nouns + verbs).tag_priors(["zunt", "ZUYA", "bant"])
    assert (UPOS[noun.argmax()], UPOS[verb.argmax()], noun[UPOS.index("ADJ")]) == ("NOUN", "VERB", 0)
    assert not listed.any() and not Lexicon(nouns).tag_priors(["zunt", "zuya"]).any()


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_list_tags_the_forms_that_end_like_its_own(rich, backend):
    stems = ["".join(letters) for letters in itertools.product("bdgkl", "aeiou", "rs")]
    model, sentences = load_parser(rich, backend=backend), [["the", "cat", "zuya"]]
    for tag, other in (("VERB", "NOUN"), ("NOUN", "VERB")):
        entries = [Entry(stem + ending, own) for stem in stems for ending, own in (("uya", tag), ("int", other))]
        entries += [Entry(stem + "o" * length, "ADV") for stem in stems for length in (1, 2, 3)]
        assert model.parse(sentences, lexicon=Lexicon(entries))[0].upos[2] == tag


def test_only_another_script_gets_romanised_copies():
    assert not enciphered_copies([["Kedi", "köpeği", "gördü"]], words=10, in_latin=True)
    (copy,) = enciphered_copies([["Кошка", "видит", "пса", "."]], words=10, in_latin=True).values()
    assert " ".join(copy).isascii() and copy[0].istitle() and copy[3] == "." and copy[1] != "vidit"


def test_a_form_with_several_tags_gets_one_of_them_and_a_given_tag_wins(rich, files):
    (files / "two.tsv").write_text("form\tupos\tlemma\ncat\tVERB\tto-cat\ncat\tADJ\tcatty\n")
    free, given = load_parser(rich).parse([["a", "cat"]] * 2, [None, [None, "NOUN"]], lexicon="two.tsv")
    assert (free.upos[1], free.lemmas[1]) in (("VERB", "to-cat"), ("ADJ", "catty"))
    assert given.upos[1] == "NOUN"


@pytest.mark.slow
def test_a_model_adapted_to_a_list_alone_carries_it(rich, files):
    adapt(output="listed", model=rich, lexicon="words.csv")
    rows = [row["words"] for row in foreign(10, seed=3)]
    for backend in ("torch", "onnx"):
        assert scores(load_parser("listed", backend=backend), foreign(10, seed=3))[0] == 100
    expected = load_parser(rich).parse(rows, lexicon="words.csv")
    assert [tree.heads for tree in load_parser("listed").parse(rows)] == [tree.heads for tree in expected]


@pytest.mark.parametrize("text", [None, "text.txt"])
@pytest.mark.slow
def test_trees_teach_spelling_order_and_morphology_without_any_treebank(rich, files, monkeypatch, text):
    monkeypatch.setattr("modeling_iwrkd.training.adaptation.sources.read_trees", None)
    settings = {"student_learning_rate": 1e-2, "gold_steps": 60}
    made = adapt(
        text, "new", model=rich, gold="gold.conllu", language="Nheengatu", licence="cc-by-4.0", settings=settings
    )
    model, test = load_parser("new"), foreign(20, seed=3)
    tags, arcs = scores(model, test)
    assert tags > 95 and arcs > scores(load_parser(rich), test)[1] + 20
    (tree,) = model.parse([test[0]["words"]])
    assert (tree.lemmas[-2], tree.features[-2]) == (tree.words[-2][:-1], "Person=3|Tense=Pres")
    assert made.held_out.sentences == 5 and made.held_out.after["las"] > made.held_out.before["las"]
    card = (files / "new" / "README.md").read_text()
    assert "yrl" in card and "license: cc-by-4.0" in card and f"{made.held_out.after['las']:.1f}" in card
    assert [model.parse([row["words"]])[0].heads for row in test] == [
        t.heads for t in model.parse([r["words"] for r in test])
    ]


@pytest.mark.slow
def test_text_alone_leaves_a_known_language_as_it_is(rich, rich_treebank, files, iwrkd):
    rows = toy_rows(30, seed=4)
    done = iwrkd("adapt", "--model", rich, "--target", write_conllu(files / "known.conllu", rows), "--output", "new")
    assert done.status == 0 and "knows this language well" in done.err
    words = [row["words"] for row in rows]
    assert load_parser("new").parse(words) == load_parser(rich).parse(words)


def test_adapt_needs_something_to_learn_from_and_refuses_an_untouched_draft(rich, files, iwrkd):
    assert "any of --target, --lexicon and --gold" in iwrkd("adapt", "--model", rich, "--output", "new").err
    iwrkd("suggest", "text.txt", "--model", rich, "--words", 60, "--output", "draft.conllu")
    done = iwrkd("adapt", "--model", rich, "--gold", "draft.conllu", "--output", "new")
    assert done.status == 1 and "nobody has changed or checked" in done.err and not (files / "new").exists()


def test_the_suggested_word_list_is_read_back_as_it_is(rich, files, iwrkd):
    assert iwrkd("suggest", "text.txt", "--model", rich, "--forms", 5, "--output", "list.csv").status == 0
    rows = list(csv.DictReader((files / "list.csv").read_text(encoding="utf-8-sig").splitlines()))
    words = (files / "text.txt").read_text().split()
    assert [int(row["count"]) for row in rows] == sorted(map(words.count, set(words) - {"."}), reverse=True)[:5]
    assert all(row["form"] in row["example"].split() and row["guess"] and not row["upos"] for row in rows)
    filled = (
        (files / "list.csv")
        .read_text(encoding="utf-8-sig")
        .replace(f"\n{rows[0]['form']},,", f"\n{rows[0]['form']},x,")
    )
    (files / "list.csv").write_text(filled)
    more = iwrkd("suggest", "text.txt", "--model", rich, "--forms", 4, "--lexicon", "list.csv").out
    assert [line.split("\t")[0] for line in more.splitlines()[1:]] == [row["form"] for row in rows[1:]]
    assert (
        "is also an input"
        in iwrkd("suggest", "text.txt", "--forms", 4, "--lexicon", "list.csv", "--output", "list.csv").err
    )


def test_suggested_sentences_are_parsed_keep_their_ids_and_are_not_done_yet(rich, files, iwrkd):
    def blocks(conllu):
        return {re.search(r"sent_id = (.*)", block)[1]: word_rows(block) for block in conllu.strip().split("\n\n")}

    whole = blocks(iwrkd("parse", "text.txt", "--model", rich, "--confidence").out)
    iwrkd("suggest", "text.txt", "--model", rich, "--words", 40, "--output", "first.conllu")
    first = blocks((files / "first.conllu").read_text())
    second = blocks(iwrkd("suggest", "text.txt", "--model", rich, "--words", 40, "--done", "first.conllu").out)
    assert not set(first) & set(second)
    for chosen in (first, second):
        assert 40 <= sum(len(rows[0]) for rows in chosen.values()) < 55
        for name, rows in chosen.items():
            assert [cells[:8] for cells in rows[0]] == [cells[:8] for cells in whole[name][0]]


def tree_of(words, confidence):
    size = len(words)
    return Tree(list(words), ["NOUN"] * size, list(range(size)), ["root"] + ["dep"] * (size - 1), [confidence] * size)


def test_the_choice_prefers_doubt_and_avoids_repeating_itself():
    trees = [tree_of("abc", 0.99), tree_of("def", 0.2), tree_of("fed", 0.2), tree_of("ghi", 0.3)]
    assert most_instructive(trees, [], words=6, seed=0) in ([1, 3], [2, 3])
    assert most_instructive(trees, [trees[1]] * 3, words=3, seed=0) == [3]


def test_guessing_is_reported_once(caplog):
    with caplog.at_level(logging.WARNING):
        for confidence in (0.9, 0.2):
            watch = GuessWatch()
            for _ in range(100):
                watch.add([tree_of("abcde", confidence)])
            watch.finish()
    assert len(caplog.records) == 1 and "about 20%" in caplog.text and "--lexicon" in caplog.text


def test_a_script_that_the_encoder_lacks_is_read_in_latin_letters(parser):
    own = parser.splitter
    shape = {"pad_id": own.pad_id, "unknown_id": own.unknown_id, "window": 64, "pooling": "mean"}
    splitter = SubwordSplitter(own.backend, **shape, transliterate=True)
    assert splitter.split([["дом"]]) == own.split([["dom"]]) != own.split([["дом"]])


def test_a_cipher_keeps_the_shape_of_words_and_what_is_alike():
    rng = random.Random(0)
    sentences = [[rng.choice(["Tana", "tana", "mirok", "7", "."]) for _ in range(9)] for _ in range(5)]
    copies = enciphered_copies(sentences, words=45, in_latin=False)
    pairs = {pair for index, words in copies.items() for pair in zip(sentences[index], words, strict=True)}
    key = dict(pairs)
    assert len(pairs) == len(key) == 5 and (key["7"], key["."]) == ("7", ".")
    assert key["Tana"] == key["tana"].capitalize() != "Tana" and key["tana"][1] == key["tana"][3] in "aio"
