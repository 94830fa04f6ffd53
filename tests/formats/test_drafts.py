"""A model's guesses can be told from a person's work, whatever an editor does to the file."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import conllu
import pytest
from support import arcs_of, assert_valid_trees, word_rows

from modeling_iwrkd import Tree
from modeling_iwrkd.formats.conllu.drafts import Draft, in_context, persons_work, without_guesses
from modeling_iwrkd.formats.conllu.origins import Origin, is_checked, origins, with_cells, with_checked, with_origins
from modeling_iwrkd.formats.conllu.reader import conllu_sentences, read_conllu
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.formats.lines import Source
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS

LEMMA, TAG, FEATS, HEAD, DEPREL, MISC = 2, 3, 5, 6, 7, 9
WORDS = ["the", "cats", "see", "dogs"]
FIRST = Tree(WORDS, ["DET", "NOUN", "VERB", "NOUN"], [2, 3, 0, 3], ["det", "nsubj", "root", "obj"], [0.5] * 4)
FIRST.lemmas, FIRST.features = ["the", "cat", "see", "dog"], ["_", "Gender=Fem|Number=Plur", "_", "Number=Plur"]
LATER = Tree(WORDS, ["X"] * 4, [0, 1, 1, 1], ["root", "dep", "dep", "dep"], [0.25] * 4)
LATER.lemmas, LATER.features = ["later"] * 4, ["Foreign=Yes"] * 4
# As users have it on their disks: the comment's format must not change.
STORED = """# sent_id = 1
# iwrkd_guesses = the/the/DET/_/2/det cats/cat/NOUN/Gender=Fem|Number=Plur/3/nsubj see/see/VERB/_/0/root \
dogs/dog/NOUN/Number=Plur/3/obj (95c18482)
1	the	the	DET	_	_	2	det	_	_
2	cats	cat	NOUN	_	Gender=Fem|Number=Plur	3	nsubj	_	_
3	see	see	VERB	_	_	0	root	_	_
4	dogs	dog	NOUN	_	Number=Plur	3	obj	_	_

"""
FORMAT_1 = re.sub("(?<=guesses = ).*", "uUfuUO_5o2 KyhajpoT6rc3 OcpOct_9Z0 bmh56bElYsy3", STORED)
both_formats = pytest.mark.parametrize("stored", [STORED, FORMAT_1], ids=["format 2", "format 1"])


def read(text):
    (sentence,) = conllu_sentences(enumerate(text.split("\n"), 1), Source("draft"))
    return sentence


def bare(**fields):
    return replace(Sentence.from_words(WORDS, source="text", line=1, comments=["# sent_id = 1"]), **fields)


def edited(*changes, text=STORED):
    sentence = read(text)
    for word, column, value in changes:
        sentence.word_rows[word - 1][column] = value
    return read(sentence.to_conllu())


def kept(sentence):
    """The cells that count as a person's."""
    rows = enumerate(without_guesses(sentence).word_rows, 1)
    return {(word, column, row[column]) for word, row in rows for column in range(2, 10) if row[column] != "_"}


def is_untouched_draft(sentence):
    return persons_work(sentence) is None


def again(sentence, **flags):
    return read(Draft.of(sentence, **flags).with_tree(LATER).to_conllu())


def test_a_draft_is_written_as_users_have_it_stored_and_all_of_it_is_guessed():
    assert Draft.of(bare(from_text=True)).with_tree(FIRST).to_conllu() == STORED
    assert kept(read(STORED)) == set() and is_untouched_draft(read(STORED))
    assert not is_untouched_draft(read(re.sub("# iwrkd.*\n", "", STORED)))


def test_a_later_model_guesses_everything_anew_and_old_confidences_go():
    draft = read(Draft.of(bare(from_text=True)).with_tree(FIRST, confidence=True).to_conllu())
    assert again(draft).to_conllu() == Draft.of(bare(from_text=True)).with_tree(LATER).to_conllu()


@pytest.mark.parametrize("flags", [{}, {"retag": True}, {"fill": True}])
@pytest.mark.parametrize("change", [(2, TAG, "PROPN"), (2, LEMMA, "cats"), (2, FEATS, "Number=Plur"), (2, FEATS, "_")])
@both_formats
def test_a_correction_survives_round_after_round(change, flags, stored):
    sentence = edited(change, text=stored)
    assert not is_untouched_draft(sentence)
    for _ in range(3):
        sentence = again(sentence, **flags)
        assert sentence.word_rows[1][change[1]] == change[2] != sentence.word_rows[3][change[1]]


def test_every_other_tag_or_relation_is_seen_as_a_change():
    assert all((2, TAG, tag) in kept(edited((2, TAG, tag))) for tag in set(UPOS) - {"NOUN"})
    names = [*RELATIONS, "nsubj:pass", "aux:caus"]
    for guess in names:
        tree = Tree(WORDS, FIRST.upos, FIRST.heads, [guess, *FIRST.relations[1:]], FIRST.confidences)
        draft = Draft.of(bare()).with_tree(tree).to_conllu()
        assert [name for name in names if is_untouched_draft(edited((1, DEPREL, name), text=draft))] == [guess]


@pytest.mark.parametrize(
    ("changes", "accepted"),
    [
        ([(1, HEAD, "4")], [(1, DEPREL, "det")]),
        ([(4, DEPREL, "obl")], [(4, HEAD, "3")]),
        ([(2, HEAD, "0")], []),  # nsubj does not go with the root, and the old root is only a guess
        ([(3, HEAD, "2")], []),
        ([(2, DEPREL, "root")], []),
        ([(1, DEPREL, "amod"), (2, HEAD, "1")], []),  # the old head of word 1 would close a cycle
    ],
)
def test_half_a_changed_arc_keeps_its_other_half_if_a_tree_can_have_both(changes, accepted):
    assert kept(edited(*changes)) == {*changes, *accepted}


def test_retag_replaces_tags_that_came_with_the_input_but_not_corrections_of_them():
    given = bare()
    for row in given.rows:
        row[TAG] = "ADJ"
    draft = edited((2, TAG, "NOUN"), text=Draft.of(given).with_tree(FIRST).to_conllu())
    assert again(draft).upos() == ["ADJ", "NOUN", "ADJ", "ADJ"]
    assert again(again(draft), retag=True).upos() == ["X", "NOUN", "X", "X"]


def test_keep_heads_keeps_guessed_arcs_for_this_run_only():
    draft = Draft.of(read(STORED), keep_heads=True)
    assert draft.given.heads() == FIRST.heads and draft.given.upos() == [None] * 4
    assert is_untouched_draft(read(draft.with_tree(FIRST).to_conllu()))


def test_conllu_keeps_its_lemmas_and_features_unless_they_are_to_be_filled():
    sentence = bare()
    sentence.rows[0][LEMMA] = "mine"
    assert again(again(sentence)).lemmas() == ["mine", None, None, None]
    assert again(sentence).features() == [None] * 4
    assert again(sentence, fill=True).lemmas() == ["mine", "later", "later", "later"]


@both_formats
def test_what_editors_change_of_their_own_accord_is_no_correction(stored):
    sent_id, mark, *rows = stored.replace("\tGender=Fem|Number=Plur", "\tNumber=Plur|Gender=Fem").split("\n")
    assert is_untouched_draft(read("\n".join([mark.replace(" = ", "="), "# user_id = ana", sent_id, *rows])))


@pytest.mark.parametrize(
    ("rows", "theirs"),
    [
        ("the the DET _ 3 det; old _ ADJ _ 3 amod; cats cat NOUN P 4 nsubj; see see VERB _ 0 root; "
         "dogs dog NOUN Number=Plur 4 obj", {(2, TAG, "ADJ"), (2, HEAD, "3"), (2, DEPREL, "amod")}),
        ("the the DET _ 2 det; old _ _ _ _ _; cats cat NOUN P 3 nsubj; see see VERB _ 0 root; "
         "dogs dog NOUN Number=Plur 3 obj", set()),
        ("cats cat NOUN P 2 nsubj; see see VERB _ 0 root; dogs dog NOUN Number=Plur 2 obj", set()),
        ("the the DET _ 2 det; cats cat NOUN P 3 nsubj; see see VERB _ 0 root; dog _ NOUN _ 3 obj; s _ _ _ _ _",
         {(4, TAG, "NOUN"), (4, HEAD, "3"), (4, DEPREL, "obj")}),
        ("thecats _ NOUN _ _ _; see see VERB _ 0 root; dogs dog NOUN Number=Plur 2 obj", {(1, TAG, "NOUN")}),
        ("the the DET _ 2 det; kats cat NOUN P 3 nsubj; see see VERB _ 0 root; dogs dog NOUN Number=Plur 3 obj", set()),
    ],
    ids=["inserted", "inserted without renumbering", "removed", "split", "merged", "respelled"],
)  # fmt: skip
@both_formats
def test_after_words_have_changed_the_others_are_still_guesses(rows, theirs, stored):
    cells = enumerate((row.replace(" P ", " Gender=Fem|Number=Plur ").split() for row in rows.split("; ")), 1)
    lines = ["\t".join([str(number), *row[:3], "_", *row[3:], "_", "_"]) for number, row in cells]
    assert kept(read("\n".join([*stored.split("\n")[:2], *lines]))) == theirs


@pytest.mark.parametrize("damage", ["?? 12", "", "the/the/DET/_/2/det cats/cat/NO", "a/b/c/d/e/f (00000000)"])
def test_a_damaged_record_loses_nothing_and_teaches_nothing(damage):
    sentence = read(re.sub("(?<=guesses = ).*", damage, STORED))
    for _ in range(2):
        assert is_untouched_draft(sentence)
        sentence = again(sentence)
        assert sentence.rows == read(STORED).rows
    assert not is_untouched_draft(edited((1, DEPREL, "amod"), text=sentence.to_conllu()))


def test_a_search_and_replace_that_also_changes_the_record_is_kept():
    assert again(read(STORED.replace("nsubj", "nsubj:pass"))).relations()[1] == "nsubj:pass"


@both_formats
def test_a_relation_whose_old_code_was_that_of_the_guess_is_a_correction(stored):
    assert again(edited((4, DEPREL, "aux:caus"), text=stored)).relations() == ["root", "dep", "dep", "aux:caus"]


def test_a_draft_of_format_1_opens_with_its_guesses_corrections_and_given_cells():
    untouched, corrected, glossed = read_conllu(Path(__file__).with_name("draft-of-format-1.conllu"))
    assert kept(untouched) == {(5, MISC, "SpaceAfter=No")} and is_untouched_draft(untouched)
    assert kept(corrected) == {(3, TAG, "PROPN"), (6, MISC, "SpaceAfter=No")} and not is_untouched_draft(corrected)
    assert kept(glossed) == {(1, LEMMA, "bird"), (1, TAG, "NOUN"), (1, MISC, "Gloss=bird-PL")}


@pytest.mark.parametrize(
    "odd", ["a b", "/", "%20", "(", "(x)", "[you]", "[x?]", "=", "_", "a\u2028\xa0b", "e\u0301", '"', "\u00e9" * 600]
)
def test_any_form_or_lemma_is_recorded_and_survives_other_tools(odd):
    sentence = bare(from_text=True)
    sentence.rows[1][1] = sentence.rows[2][LEMMA] = odd
    text = Draft.of(sentence).with_tree(replace(FIRST, lemmas=[odd] * 4)).to_conllu()
    assert " = " not in text.split("\n")[1].partition(" = ")[2]
    for saved in (text, unicodedata.normalize("NFD", text), conllu.parse(text)[0].serialize()):
        assert {cell[:2] for cell in kept(read(saved))} == ({(3, LEMMA)} if odd != "_" else set())
    assert (1, LEMMA, odd + "x") in kept(edited((1, LEMMA, odd + "x"), text=text))


def joined(*, records):
    """The draft twice, as one sentence whose second root was attached by a person."""
    other = Sentence.from_words(["a", "bird", "hears", "it"], source="text", line=1, comments=[])
    other = Draft.of(replace(other, from_text=True)).with_tree(FIRST)
    for row in other.rows:
        row[0], row[HEAD] = str(int(row[0]) + 4), str(int(row[HEAD]) + 4)
    other.rows[2][HEAD : DEPREL + 1] = "3", "parataxis"
    comments = [read(STORED).comments[-1], other.comments[-1]]
    return read(
        replace(other, comments=[comments[n] for n in records], rows=read(STORED).rows + other.rows).to_conllu()
    )


def test_joined_sentences_keep_their_guesses_apart_from_the_new_arc():
    assert kept(joined(records=[0, 1])) == {(7, HEAD, "3"), (7, DEPREL, "parataxis")}


@pytest.mark.parametrize("record", [0, 1])
def test_of_joined_sentences_with_one_record_the_other_is_kept_and_not_taken_for_a_persons(record):
    sentence = joined(records=[record])
    lost, known = (slice(4, 8), slice(4))[:: -1 if record else 1]
    assert {origin for word in origins(sentence)[lost] for origin in word.values()} <= {Origin.UNSURE, Origin.GUESSED}
    assert Draft.of(sentence).given.rows[lost] == sentence.rows[lost]
    assert Draft.of(sentence).given.upos()[known] == [None] * 4


def test_the_second_half_of_a_split_sentence_is_still_a_draft():
    first, second = edited((2, HEAD, "_"), (2, DEPREL, "_")), read(STORED)
    first.rows[2:], second.rows[:2] = [], []
    second.rows[0][0], second.rows[1][0], second.rows[1][HEAD] = "1", "2", "1"
    halves = in_context([read(first.to_conllu()), read(replace(second, comments=[]).to_conllu())])
    assert [kept(half) for half in halves] == [set(), set()]


def test_a_word_that_could_be_either_of_two_is_kept():
    sentence = Sentence.from_words(["no", "no", "see", "dogs"], source="text", line=1, comments=[])
    draft = Draft.of(sentence).with_tree(FIRST)
    del draft.rows[0]
    for number, (row, head) in enumerate(zip(draft.rows, "202", strict=True), 1):
        row[0], row[HEAD] = str(number), head
    draft.rows[0][TAG] = "DET"  # what was guessed for the other one
    assert Draft.of(read(draft.to_conllu())).given.upos() == ["DET", None, None]


def test_a_word_that_is_inserted_beside_its_twin_is_kept():
    rows = [row.copy() for row in read(STORED).rows]
    rows.insert(1, ["", "the", "_", "DET", *"_" * 6])
    for number, (row, head) in enumerate(zip(rows, "3_404", strict=True), 1):
        row[0], row[HEAD] = str(number), head
    assert Draft.of(read(replace(read(STORED), rows=rows).to_conllu())).given.upos() == ["DET", "DET", None, None, None]


@pytest.mark.parametrize(
    "mark", ["# checked = yes", "#Checked=Yes", "# checked: true", "# checked = no\n# checked = y"]
)
def test_a_checked_sentence_is_all_a_persons_and_comes_out_as_it_went_in(mark):
    sentence = read(f"{mark}\n{STORED}")
    assert persons_work(sentence).rows == sentence.rows
    assert again(sentence, retag=True, fill=True).to_conllu() == sentence.to_conllu()
    assert is_untouched_draft(with_checked(sentence, False))


def test_a_gap_in_a_checked_sentence_is_filled_and_stays_a_guess():
    filled = again(edited((4, DEPREL, "_"), text=f"# checked = yes\n{STORED}"))
    assert filled.relations() == ["det", "nsubj", "root", "dep"] and not is_checked(filled)
    assert persons_work(again(filled, retag=True)).rows == edited((4, DEPREL, "_")).rows


def test_a_corrected_tree_teaches_its_tags_and_arcs_but_no_lemmas_that_nobody_read():
    work = persons_work(edited((1, DEPREL, "amod")))
    assert (work.upos(), work.heads(), work.lemmas()) == (FIRST.upos, FIRST.heads, [None] * 4)
    assert persons_work(edited((2, LEMMA, "kat"))).lemmas() == ["the", "kat", "see", "dog"]
    assert persons_work(edited((1, DEPREL, "amod"), text=f"# checked = no\n{STORED}")).heads() == [2, None, None, None]


def test_cells_that_are_set_are_exactly_a_persons_even_with_the_guessed_value():
    sentence = read(with_cells(read(STORED), {(1, HEAD): "4", (2, TAG): "NOUN"}).to_conllu())
    assert kept(sentence) == {(1, HEAD, "4"), (2, TAG, "NOUN")}
    whose = origins(sentence)
    whose[0][HEAD] = Origin.GUESSED
    assert kept(read(with_origins(sentence, whose).to_conllu())) == {(2, TAG, "NOUN")}


def test_a_confidence_without_the_mark_goes_only_if_its_arc_changes():
    sentence = read(re.sub("# iwrkd.*\n", "", STORED))
    for row in sentence.rows:
        row[MISC] = "Confidence=0.900|Mine=1"
    tree = Tree(WORDS, FIRST.upos, [3, 3, 0, 3], FIRST.relations, FIRST.confidences, columns={"size": list("abcd")})
    misc = [row[MISC] for row in Draft.of(sentence).with_tree(tree).rows]
    assert misc[:2] == ["Mine=1|Size=a", "Confidence=0.900|Mine=1|Size=b"]


def test_the_command_parses_a_draft_as_its_words_and_keeps_corrections(iwrkd, trained, tmp_path):
    (tmp_path / "in.tok").write_text("the cats see dogs\n")
    (path := tmp_path / "draft.conllu").write_text(FORMAT_1)
    afresh = iwrkd("parse", tmp_path / "in.tok", "--model", trained).out
    assert iwrkd("parse", path, "--model", trained).out == afresh.replace("# text = the cats see dogs\n", "")

    path.write_text(edited((1, HEAD, "0"), (1, DEPREL, "root"), (3, TAG, "INTJ"), (4, DEPREL, "mine")).to_conllu())
    out = iwrkd("parse", path, "--model", trained, "--retag").out
    assert_valid_trees(out)
    assert (arcs_of(out)[0][0], arcs_of(out)[0][3], word_rows(out)[0][2][TAG]) == ((0, "root"), (3, "mine"), "INTJ")


def test_text_gets_every_column_and_conllu_only_with_fill(iwrkd, rich, tmp_path):
    def noun_and_verb(name, *flags):
        rows = word_rows(iwrkd("parse", tmp_path / name, "--model", rich, "--language", "en", *flags).out)[0]
        return [(cells[LEMMA], cells[FEATS]) for cells in rows[1:3]]

    words = ["the", "cat", "sees", "a", "dog", "."]
    (tmp_path / "in.txt").write_text("the cat sees a dog.")
    sentence = Sentence.from_words(words, source="", line=1, comments=[])
    sentence.rows[1][LEMMA] = "mine"
    (tmp_path / "in.conllu").write_text(sentence.to_conllu())
    verb = ("see", "Person=3|Tense=Pres")
    assert noun_and_verb("in.txt") == [("cat", "Number=Sing"), verb]
    assert noun_and_verb("in.conllu") == [("mine", "_"), ("_", "_")]
    assert noun_and_verb("in.conllu", "--fill") == [("mine", "Number=Sing"), verb]
