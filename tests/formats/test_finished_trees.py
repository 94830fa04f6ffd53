"""What the commands make of a person's trees: `parse --done`, training and scoring."""

import json
import re
import sys
from pathlib import Path

import pytest
from field_files import glossed_flex
from support import assert_valid_trees, word_rows
from toy import as_conllu, toy_rows, write_conllu

TAG, HEAD, DEPREL, MISC = 3, 6, 7, 9
ROWS = toy_rows(12, head_final=True, seed=5)


@pytest.fixture
def run(iwrkd, beside_model):
    Path("text.tok").write_text("".join(" ".join(row["words"]) + "\n" for row in ROWS))
    iwrkd("parse", "text.tok", "--model", "model", "--output", "draft.conllu")
    return lambda line: iwrkd(*line.split(), *["--model", "model"] * (not line.startswith(("evaluate", "train"))))


def blocks(conllu):
    return [block + "\n\n" for block in conllu.strip("\n").split("\n\n")]


def corrected(block, row):
    """With the tags and arcs of `row`, typed in by a person."""
    lines = [line.split("\t") for line in block.split("\n")]
    for cells, *own in zip(
        (c for c in lines if c[0].isdigit()), row["upos"], row["heads"], row["relations"], strict=True
    ):
        cells[TAG], cells[HEAD], cells[DEPREL] = map(str, own)
    return "\n".join(map("\t".join, lines))


def correct(count, *, checked=0):
    draft = blocks(Path("draft.conllu").read_text())
    draft[:count] = map(corrected, draft[:count], ROWS)
    draft[count : count + checked] = ("# checked = yes\n" + block for block in draft[count : count + checked])
    Path("draft.conllu").write_text("".join(draft))
    return draft


def through_inception(conllu):
    kept = re.sub(r"(?m)^#(?! sent_id| text =).*\n", "", conllu)
    return re.sub(r"(?m)\t[^\t\n]*$", lambda misc: "\tSpaceAfter=No" if "SpaceAfter=No" in misc[0] else "\t_", kept)


def flat(words, name):
    arcs = {"heads": [0] + [1] * (len(words) - 1), "relations": ["root"] + ["flat"] * (len(words) - 1)}
    return as_conllu([{"words": words, "upos": ["X"] * len(words)} | arcs]).replace("id = 1", f"id = {name}")


@pytest.mark.parametrize("editor", [str, through_inception])
def test_corrected_tags_stand_in_the_corpus_over_the_dictionarys(run, editor):
    glossed_flex(Path("talk.flextext"))
    draft = blocks(run("parse talk.flextext").out)
    mended = draft[0].replace("\tNOUN\t", "\tPROPN\t")
    Path("done.conllu").write_text(editor(mended))
    assert run("parse talk.flextext --done done.conllu --retag --output retagged.conllu").status == 0
    assert word_rows(Path("retagged.conllu").read_text())[0][0][TAG] == "PROPN"
    corpus = blocks(run("parse talk.flextext --done done.conllu").out)
    assert word_rows(corpus[0]) == word_rows(mended) != word_rows(draft[0]) and corpus[1] == draft[1]
    assert "The dogs bark." in corpus[0] and "# newdoc" in corpus[0]


def test_a_tree_is_found_by_its_text_when_ids_have_shifted_and_never_by_its_id_alone(run):
    Path("text.tok").write_text("a cat\nthe dog\na cat\nthe bird\n")
    Path("done.conllu").write_text(flat(["a", "cat"], 3) + flat(["the", "bird"], 9) + flat(["the", "fox"], 2))
    done = run("parse text.tok --done done.conllu")
    assert [rows[1][DEPREL] == "flat" for rows in word_rows(done.out)] == [False, False, True, True]
    assert re.findall("sent_id = (.*)", done.out) == list("1234")
    assert "done.conllu:13: 1 finished tree(s)" in done.err


@pytest.mark.parametrize(
    ("trees", "sizes"),
    [
        (["a b", "c d e"], [2, 3, 4, 2]),
        (["a b c d e f g h i"], [9, 2]),
        (["ab c d e"], [4, 4, 2]),
        (["a b c"], [3, 2, 4, 2]),
        (["b c d e f g"], [1, 6, 2, 2]),
        (["c d"], [5, 4, 2]),
    ],
    ids=["split", "joined", "other tokens", "half finished", "other boundaries", "a chance match"],
)
def test_trees_stand_in_although_sentences_were_split_or_joined(run, trees, sizes):
    Path("text.tok").write_text("a b c d e\nf g h i\nj k\n")
    Path("done.conllu").write_text("".join(flat(tree.split(), 1) for tree in trees))
    out = run("parse text.tok --done done.conllu").out
    assert_valid_trees(out)
    assert list(map(len, word_rows(out))) == sizes
    assert "".join(cells[1] for rows in word_rows(out) for cells in rows) == "abcdefghijk"
    assert len(set(re.findall("sent_id = (.*)", out))) == len(sizes)
    if trees != ["c d"]:
        assert all(rows in word_rows(out) for rows in word_rows(Path("done.conllu").read_text()))
        assert "\ta\t" not in run("suggest text.tok --done done.conllu --words 99").out


def test_in_a_folder_only_the_files_with_new_finished_trees_are_parsed_again(run):
    Path("in").mkdir()
    Path("in/a.txt").write_text("a cat\n")
    Path("in/b.txt").write_text("the dog\n")
    run("parse in --output out")
    Path("done.conllu").write_text(flat(["the", "dog"], 2))
    assert "skipping 1 file" in run("parse in --output out --done done.conllu").err
    assert Path("out/b.conllu").read_text().startswith("# newpar\n# sent_id = b-1\n")
    assert word_rows(Path("out/b.conllu").read_text()) == word_rows(Path("done.conllu").read_text())


def test_finished_trees_do_not_overrule_other_corrections_in_place(run):
    draft = correct(0, checked=1)
    Path("done.conllu").write_text(flat(ROWS[1]["words"], 2))
    for _ in range(2):
        assert run("parse draft.conllu --done done.conllu --output draft.conllu").status == 0
    Path("done.conllu").write_text(flat(ROWS[0]["words"], 1))
    assert "would be lost" in run("parse draft.conllu --done done.conllu --output draft.conllu").err
    assert word_rows(Path("draft.conllu").read_text())[0] == word_rows(draft[0])[0]


def test_corrections_survive_an_editor_that_drops_the_record(run):
    draft = "".join(correct(3))
    Path("draft.conllu").write_text(through_inception(draft))
    assert run("parse draft.conllu --output draft.conllu").status == 0
    assert word_rows(Path("draft.conllu").read_text()) == word_rows(draft)


def test_the_draft_tells_which_sentences_of_an_export_without_comments_were_changed(run):
    untouched = Path("draft.conllu").read_text()
    Path("export.conllu").write_text(through_inception("".join(correct(3))))
    Path("draft.conllu").write_text(untouched)
    assert run("parse draft.conllu --done export.conllu --output draft.conllu").status == 0
    assert "left out 9 of 12" in run("adapt --gold draft.conllu --output new --set gold_steps=1").err


def test_a_sentence_that_lost_its_record_among_drafts_is_kept_and_not_learned_from(run):
    draft = blocks(run("parse text.tok --confidence").out)
    draft[0] = re.sub("# iwrkd.*\n", "", corrected(draft[0], ROWS[0]))
    Path("draft.conllu").write_text("".join(draft))
    assert word_rows(run("parse draft.conllu").out)[0] == [[*cells[:9], "_"] for cells in word_rows(draft[0])[0]]
    assert "all 12 sentences" in run("adapt --gold draft.conllu --output new").err


@pytest.mark.parametrize("command", ["adapt --gold", "train --profile smoke --dev draft.conllu --train"])
def test_nothing_is_learned_from_an_untouched_draft(run, command):
    done = run(f"{command} draft.conllu --output new")
    assert (done.status, done.err.count("\n")) == (1, 1) and not Path("new").exists()
    assert done.err.startswith("draft.conllu: all 12 sentences") and "# checked = yes" in done.err


def test_adapt_learns_from_changed_checked_and_plain_sentences_alone(run):
    Path("draft.conllu").write_text("".join(correct(3, checked=2)) + as_conllu(toy_rows(1)))
    assert "left out 7 of 13 sentences" in run("adapt --gold draft.conllu --output new --set gold_steps=1").err
    assert json.loads(Path("new/config.json").read_text())["provenance"]["gold"][-1]["sentences"] == 6


def test_a_checked_guess_stays_under_another_word_list(run):
    draft = correct(0, checked=1)
    Path("list.tsv").write_text("the\tINTJ\na\tINTJ\n")
    again = blocks(run("parse draft.conllu --lexicon list.tsv").out)
    assert again[0] == draft[0] and "\tINTJ\t" in again[1]


def test_a_guessed_tag_does_not_keep_a_form_off_the_word_list(run):
    assert run("suggest text.tok --forms 5 --done draft.conllu").out == run("suggest text.tok --forms 5").out


def test_a_corrected_draft_scores_a_model_as_the_same_trees_in_plain_conllu_do(run):
    correct(8)
    write_conllu(Path("plain.conllu"), ROWS[:8])
    scores = []
    for name in ("plain", "draft"):
        assert run(f"parse {name}.conllu --retag --output parsed.conllu").status == 0
        scores.append(json.loads(run(f"evaluate {name}.conllu parsed.conllu --json").out))
    assert scores[0] == scores[1] and scores[0]["las"] < 90

    Path("parsed.conllu").write_text(run("parse draft.conllu").out)
    done = run("evaluate draft.conllu parsed.conllu")
    assert (done.status, done.out) == (1, "") and "--retag" in done.err


def test_a_terminal_gets_a_short_comment_which_keeps_a_copy_from_passing_for_a_persons(run, monkeypatch):
    correct(0, checked=1)
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    shown = blocks(run("parse draft.conllu --retag").out)
    assert not any("iwrkd" in block for block in shown)
    assert [re.findall("# checked.*", block) for block in shown[:2]] == [["# checked = yes"], ["# checked = no"]]
    Path("copy.conllu").write_text("".join(shown[1:]))
    assert "all 11 sentences" in run("adapt --gold copy.conllu --output new").err
