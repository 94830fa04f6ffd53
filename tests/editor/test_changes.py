import unicodedata

import pytest
from editor_trees import BIRD, CAT, GLOSSED, arcs, bare, conllu
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.editor.guesser import Guesser
from modeling_iwrkd.formats.conllu.drafts import persons_work
from modeling_iwrkd.formats.conllu.origins import is_checked
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.inference.chunks import ParseOptions, parsed_drafts
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS

TOKEN = conllu(
    """
    1 va VERB 0 root
    2-3 au _ _ _
    2 à ADP 4 case
    3 le DET 4 det
    4 port NOUN 1 obl
    """,
    "sent_id = port",
    "text = va au port",
)


def test_the_guesses_are_those_that_parse_makes_around_the_same_cells(desk, parser):
    editor = desk()
    editor.change("head", 1, 4), editor.change("upos", 2, "VERB"), editor.change("relation", 3, "obl:tmod")
    [(again, _)] = parsed_drafts(parser, [editor.saved()], ParseOptions())
    assert again.rows == editor.saved().rows
    assert (again.heads()[0], again.upos()[1], again.relations()[2]) == (4, "VERB", "obl:tmod")


def test_the_encoder_runs_once_and_after_an_arc_only_the_decoder_runs(desk, parser, monkeypatch):
    runs, editor = [], desk()
    for name in ("word_vectors", "score"):
        plain = getattr(parser, name)
        monkeypatch.setattr(parser, name, lambda batch, n=name, f=plain: runs.append(n) or f(batch))
    editor.change("head", 1, 4), editor.change("relation", 1, "dep")
    assert runs == ["word_vectors", "score"]
    editor.change("upos", 1, "X")
    assert runs == ["word_vectors", "score", "score"]


def test_only_a_persons_cells_are_learned_until_the_sentence_is_checked(desk):
    editor = desk()
    editor.change("head", 1, 4)
    assert persons_work(editor.saved()).heads()[:3] == [4, None, None]
    editor.change("check")
    assert None not in persons_work(editor.saved()).heads()
    assert editor.change("uncheck")["sentence"]["words"][1]["own"] == ["lemma", "feats"]
    assert editor.saved().heads()[0] == 4


@pytest.mark.parametrize(("language", "hinted"), [("yrl", {1}), ("en", set())])
def test_checked_tags_are_hints_at_once_unless_the_language_is_known(desk, rich, monkeypatch, language, hinted):
    editor = desk(
        conllu("1 wug INTJ 0 root") + bare("the wug sees"), model=str(rich), options=ParseOptions(language=language)
    )
    network, hints = editor.session._bench.guesser.parser, []
    plain = network.score
    monkeypatch.setattr(network, "score", lambda batch: hints.append(batch["word_hints"][0]) or plain(batch))
    editor.shown(1), editor.change("check")
    hints = [table for table in hints if len(table) == 3]
    assert set((hints[0] != hints[-1]).nonzero()[0]) == hinted
    assert not network.companions.attested


def test_a_checked_sentence_stays_checked_until_a_change_calls_for_a_guess(desk):
    editor = desk(CAT)
    editor.change("check"), editor.change("relation", 5, "obl")
    assert is_checked(editor.saved())
    editor.change("head", 2, 0)
    assert not is_checked(editor.saved())
    assert arcs(editor.saved())[4] == "dog 3 obl"


@pytest.mark.parametrize(
    ("word", "head", "wanted"),
    [(2, 1, ["the 3 nsubj", "cat 1 nsubj", "sees 0 root"]), (3, 1, ["the 0 root", "cat 3 nsubj", "sees 1"])],
)
def test_a_head_that_hung_below_its_word_takes_its_place(desk, word, head, wanted):
    editor = desk(CAT)
    assert "has moved above it" in editor.change("head", word, head)["note"]
    assert all(map(str.startswith, arcs(editor.saved()), wanted))


def test_a_plain_tree_that_was_edited_is_not_guessed_anew_later(desk):
    editor = desk(CAT + BIRD)
    editor.change("head", 1, 5), editor.change("check", place=1), editor.change("lemma", 2, "cat")
    assert arcs(editor.saved())[0] == "the 5 det"
    assert "iwrkd" not in editor.saved().to_conllu()


def test_features_are_put_in_order_and_a_lemma_may_have_a_space(desk):
    editor = desk(CAT)
    editor.change("feats", 2, "Person=3 Case=Nom | Case=Acc"), editor.change("lemma", 2, " wild\tcat\n")
    assert editor.saved().rows[1][2:6] == ["wild cat", "NOUN", "_", "Case=Acc,Nom|Person=3"]


@pytest.mark.parametrize(
    ("action", "word", "value"),
    [
        *[("head", 1, 1), ("head", 1, 7), ("head", 9, 1), ("head", 1, "2"), ("upos", 1, "N"), ("feats", 1, "plural")],
        *[("relation", 1, "subject"), ("relation", 1, "root:x"), ("lemma", 1, "\ud800"), ("lemma", 1, "a" * 9999)],
        *[("split_word", 1, " "), ("join_words", 6, None), ("split_sentence", 1, None), ("join_sentences", 1, None)],
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_a_change_that_makes_no_sense_is_refused_and_changes_nothing(desk, action, word, value):
    editor = desk(CAT)
    with pytest.raises(IWRKDError):
        editor.change(action, word, value)
    assert editor.path.read_text() == CAT


def test_a_clitic_that_is_split_off_takes_its_gloss_along(desk):
    editor = desk(GLOSSED)
    editor.change("split_word", 2, "nimekisoma je")
    assert [row[9] for row in editor.saved().rows[1:3]] == [
        "Gloss=1SG-PRF-7-read|MSeg=ni-me-ki-soma|SpaceAfter=No",
        "Gloss=Q|MSeg=je|SpaceAfter=No",
    ]
    assert [arcs(editor.saved())[at] for at in (0, 1, 3)] == ["kitabu 2 obj", "nimekisoma 0 root", "? 2 punct"]
    editor.change("join_words", 2)
    assert editor.saved().words == ["kitabu", "nimekisomaje", "?"]
    assert editor.saved().misc("MSeg")[1] == "ni-me-ki-soma-je"
    assert editor.saved().comment("text") == "kitabu nimekisomaje?"


def test_words_that_do_not_spell_their_form_become_a_multiword_token(desk):
    editor = desk(TOKEN)
    editor.change("join_words", 2)
    assert (editor.saved().words, editor.saved().multiword_tokens()) == (["va", "au", "port"], [])
    editor.change("split_word", 2, "à le")
    assert (editor.saved().words[1:3], editor.saved().multiword_tokens()) == (["à", "le"], [(2, 3, "au")])
    editor.change("split_word", 4, "quai")
    assert editor.saved().comment("text") == "va au quai"


def test_enhanced_dependencies_and_empty_nodes_are_renumbered(desk):
    rows = CAT.replace("obj\t_", "obj\t3:obj|3.1:obj").replace(
        "4\ta\t", "3.1\tsees\t_\tVERB\t_\t_\t_\t_\t3:conj\t_\n4\ta\t"
    )
    editor = desk(BIRD + rows)
    editor.change("split_word", 1, "th e", place=1), editor.change("join_sentences")
    assert [(row[0], row[8]) for row in editor.saved().rows if row[8] != "_"] == [
        ("7.1", "7:conj"),
        ("9", "7:obj|7.1:obj"),
    ]


def test_joined_sentences_keep_both_translations_and_can_be_split_again(desk):
    editor = desk(CAT + "# newpar\n# speaker = B\n" + BIRD)
    editor.change("join_sentences")
    joined = editor.saved()
    assert [joined.comment(key) for key in ("sent_id", "text", "text_fr", "speaker")] == [
        *["cat+bird", "the cat sees a dog. a bird hears", "le chat voit un chien. un oiseau entend", "B"]
    ]
    assert (arcs(joined)[6:8], joined.misc("NewPar")[6]) == (["a 8 det", "bird 9 nsubj"], "Yes")
    editor.change("split_sentence", 7)
    first, second = read_conllu(editor.path)
    assert (first.comment("text"), second.comment("sent_id")) == ("the cat sees a dog.", "cat+bird+2")
    assert arcs(second) == ["a 2 det", "bird 3 nsubj", "hears 0 root"]


def test_a_broken_tree_can_be_opened_and_what_it_had_is_kept(desk):
    broken = CAT.replace("3\tnsubj", "1\tnsubj").replace("dog\t_\tNOUN", "dog\t_\tn.anim")
    editor = desk(broken)
    assert ["'n.anim' is not a UD tag" in one or "cycle" in one for one in editor.shown()["problems"]] == [True, True]
    assert editor.path.read_text() == broken
    assert editor.change("head", 2, 3)["sentence"]["problems"] == []
    assert (editor.saved().misc("FormerUpos")[4], editor.saved().misc("FormerHead")[0]) == ("n.anim", "2")


@pytest.mark.parametrize(
    ("change", "word", "rule"),
    [
        (("upos", 1, "NOUN"), 1, "must be tagged DET or PRON, not NOUN"),
        (("relation", 5, "nsubj"), 5, "can have only one subject"),
        (("relation", 2, "conj"), 2, "runs from the first part to a later one"),
        (("head", 2, 4), 2, "is det, and so takes no nsubj"),
        (("relation", 4, "obl"), 4, "whose modifier is nmod"),
        (("head", 6, 1), 6, "may not cross another arc"),
        (("relation", 6, "dep"), 6, "must have the relation punct"),
    ],
)
def test_a_broken_rule_is_named_at_its_word(desk, change, word, rule):
    editor = desk(CAT)
    assert not any(one["breaches"] for one in editor.shown()["words"])
    assert rule in " ".join(editor.change(*change)["sentence"]["words"][word - 1]["breaches"])


def test_search_finds_text_translations_and_glosses_without_tone_marks(desk):
    editor = desk(CAT + GLOSSED + bare(unicodedata.normalize("NFD", "Ọmọ náà lọ")))
    found = lambda query: [row["place"] for row in editor.call("list", query=query)["list"]["rows"]]  # noqa: E731
    assert [found(query) for query in ("CHIEN chat", "prf", "omo naa", "lọ", "zebra")] == [[0], [1], [2], [2], []]


@pytest.mark.slow
def test_a_sentence_that_is_read_through_its_glosses_gets_the_tree_of_parse_and_a_ranking(bundled, tmp_path):
    (path := tmp_path / "book.conllu").write_text(bare("zuk blim wa").replace("_\t_\n", "_\tGloss=dog\n"))
    [sentence], options = read_conllu(path), ParseOptions()
    guess = Guesser(bundled, options, "bundled").guess(sentence)
    assert guess.tree == next(parsed_drafts(bundled, [sentence], options)).tree
    assert guess.tree != next(parsed_drafts(bundled, [sentence], ParseOptions(glosses=False))).tree
    assert [ranking[0][0] for ranking in guess.relations] == guess.tree.relations


def test_a_model_without_a_tagger_is_refused(new_parser):
    with pytest.raises(IWRKDError, match="has no tagger"):
        Guesser(new_parser(tagger_size=0, tag_size=8), ParseOptions(), "mine")


CHANGES = st.one_of(
    st.tuples(st.just("head"), st.integers(0, 5)),
    st.tuples(st.just("head"), st.integers(0, 3)),
    st.tuples(st.just("relation"), st.sampled_from(RELATIONS)),
    st.tuples(st.just("upos"), st.sampled_from(UPOS)),
    st.tuples(st.just("split_word"), st.sampled_from(["x y", "ca t", "d o g"])),
    st.tuples(
        st.sampled_from("accept release check uncheck join_words split_sentence join_sentences".split()), st.none()
    ),
)


@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(st.tuples(CHANGES, st.integers(0, 2), st.integers(0, 8)), min_size=5, max_size=14))
def test_any_changes_leave_trees_that_reopen_as_shown_and_undo_to_the_same_bytes(desk, steps):
    content = CAT + TOKEN + bare("the dog finds a boat", "sent_id = boat", "text = the dog finds a boat")
    editor, letters = desk(content), "thecatseesadog.vaauportthedogfindsaboat"
    for (action, value), place, word in steps:
        seen = editor.shown(place)
        word = word % len(seen["words"]) + 1
        try:
            answer = editor.change(action, word, value, seen=seen)
        except IWRKDError as error:
            assert "cannot hold" not in str(error) and "No tree" not in str(error)
            continue
        saved = editor.saved(seen["place"])
        saved.checked_arcs(), saved.checked_arcs(partial=True)
        if action in ("head", "relation", "upos"):
            assert answer["sentence"]["words"][word - 1][action] == value
    saved = read_conllu(editor.path)
    assert "".join(sentence.comment("text") for sentence in saved).replace(" ", "") == letters
    reopened = desk(None)
    for place in range(len(saved)):
        assert reopened.shown(place)["words"] == editor.shown(place)["words"]
    while editor.call("status")["status"]["canUndo"]:
        editor.call("undo")
    assert editor.path.read_text() == content
