"""The real page, in Chromium."""

import re
from itertools import pairwise

import pytest
from editor_trees import BIRD, CAT, GLOSSED, arcs, bare, conllu
from toy import as_conllu, toy_rows

from modeling_iwrkd import load_parser
from modeling_iwrkd.formats.conllu.origins import is_checked
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.inputs import read_input
from modeling_iwrkd.inference.chunks import ParseOptions, parsed_drafts

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


def word(page, number, part="form"):
    return page.locator(f'[data-word="{number}"] .{part}')


def settled(page):
    page.wait_for_selector('body[data-pending="0"]')


def press(page, keys):
    """Keys with spaces between them. What stands in quotes is typed."""
    for typed, key in re.findall(r'"([^"]*)"|(\S+)', keys):
        page.keyboard.press(key) if key else page.keyboard.type(typed)
    settled(page)


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def test_a_word_has_its_morphemes_gloss_tag_and_lemma_and_the_sentence_its_translation(desk, visit):
    page = visit(desk(GLOSSED.replace("nimekisomaje\t_", "nimekisomaje\tsoma")))
    shown = [word(page, 2, part).inner_text() for part in ("relation", "form", "morphemes", "gloss", "upos", "lemma")]
    assert shown == ["root", "nimekisomaje", "ni-me-ki-soma=je", "1SG-PRF-7-read=Q", "VERB", "soma"]
    expect(page.locator("#translations")).to_contain_text("How have I read the book?")
    assert page.locator("[data-arc]").count() == 3


def test_a_head_is_picked_by_mouse_and_the_guesses_follow_and_look_different(desk, visit):
    editor = desk(bare("zq vx kk wug blick dax"))
    before, page = editor.shown()["words"], visit(editor)
    root = 1 + [one["head"] for one in before].index(0)
    child = 1 + [one["head"] for one in before].index(root)
    doubtful = page.locator(".arc.doubtful")
    assert doubtful.count() == sum(one["confidence"] < 0.7 for one in before) > 0
    assert style(doubtful.first, "strokeDasharray") != "none"

    word(page, root).click(), word(page, child).click(), settled(page)
    heads = editor.saved().heads()
    assert heads[root - 1] == child and heads.count(0) == 1
    own, moved = page.locator(f'[data-arc="{root}"]'), page.locator(f'[data-arc="{heads.index(0) + 1}"]')
    expect(moved).to_have_class(re.compile("moved"))
    expect(page.locator("#hint")).to_contain_text("The parser changed")
    assert style(own, "strokeDasharray") == "none" and style(own, "color") != style(moved, "color")


def test_dragging_makes_an_arc_and_a_cycle_or_a_second_root_is_never_stored(desk, visit):
    page = visit(editor := desk(CAT))
    word(page, 2).drag_to(word(page, 1)), settled(page)
    assert arcs(editor.saved())[:2] == ["the 3 nsubj", "cat 1 nsubj"]
    word(page, 5).click(), page.get_by_role("button", name="Make root").click(), settled(page)
    expect(page.locator("#hint")).to_contain_text("A tree has one root")
    assert [place for place, head in enumerate(editor.saved().checked_arcs()[0], 1) if not head] == [5]


def test_every_cell_can_be_changed_by_keyboard_alone_and_undone(desk, visit):
    page = visit(editor := desk(CAT))
    press(page, 'ArrowRight Enter 5 Enter r "nmod:mine" Enter t "prop" Enter l "Tom cat" Enter')
    press(page, 'f "Number=Sing Case=Nom" Enter g "feline" Enter m "ca-t" Enter')
    row = "2 cat Tom cat PROPN _ Case=Nom|Number=Sing 5 nmod:mine _ Gloss=feline|MSeg=ca-t"
    assert " ".join(editor.saved().rows[1]) == row
    expect(word(page, 2)).to_be_focused()
    assert style(word(page, 2), "outlineStyle") == "solid"
    press(page, "Control+z " * 7)
    assert editor.path.read_text() == CAT
    press(page, "Control+Shift+z " * 7)
    assert " ".join(editor.saved().rows[1]) == row


def test_keys_work_on_a_keyboard_for_another_script(desk, visit):
    page = visit(desk(CAT))
    word(page, 1).dispatch_event("keydown", {"key": "к", "code": "KeyR", "bubbles": True})
    expect(page.get_by_role("combobox", name="Relation of")).to_be_focused()


def test_the_list_of_labels_has_the_likeliest_first_explains_each_and_filters(desk, visit):
    page = visit(editor := desk(bare("the cat sees a dog .")))
    options = page.locator("#options").get_by_role("option")
    word(page, 2, "relation").click()
    likely = [name for name, _ in editor.shown()["words"][1]["likelyRelations"]]
    assert options.locator("b").all_inner_texts()[: len(likely)] == likely
    assert likely[0] == word(page, 2, "relation").inner_text()
    assert options.count() >= 37 and all(options.locator("span").all_inner_texts())
    press(page, '"spoken to"')
    expect(options).to_have_count(1)
    options.click(), settled(page)
    assert editor.saved().relations()[1] == "vocative"
    press(page, 'f "plural" Enter')
    expect(page.get_by_label("Features of").and_(page.locator("input"))).to_have_value("plural")


def test_words_and_sentences_are_split_and_joined(desk, visit):
    page = visit(editor := desk(CAT + BIRD))
    press(page, '2 s Control+a "ca t" Enter')
    assert page.locator(".form").all_inner_texts()[:4] == ["the", "ca", "t", "sees"]
    press(page, "j"), press(page, "Shift+J")
    assert [sentence.comment("text") for sentence in read_conllu(editor.path)] == ["the cat sees a dog. a bird hears"]
    press(page, "4 Shift+S")
    expect(page.locator("#list .text")).to_have_text(["the cat sees", "a dog. a bird hears"])


def test_checking_goes_on_counts_words_and_shows_in_the_list_which_can_be_searched(desk, visit):
    page = visit(editor := desk(CAT + BIRD + GLOSSED))
    page.get_by_role("button", name="Checked, next").dblclick(), settled(page)
    assert list(map(is_checked, read_conllu(editor.path))) == [True, False, False]
    expect(page.locator("#running")).to_have_text("a bird hears")
    press(page, "c")
    expect(page.locator("#counter")).to_have_text("9 words checked")
    expect(page.locator("#list").get_by_role("img", name="Checked", exact=True)).to_have_count(2)
    press(page, '/ "oiseau"')
    expect(page.locator("#list .text")).to_have_text(["a bird hears"])
    press(page, "Enter")
    expect(page.locator("#running")).to_have_text("a bird hears")
    page.locator("#search").clear(), page.get_by_label("Sentences to list").select_option("To check")
    expect(page.locator("#list .text")).to_have_text(["kitabu nimekisomaje?"])


def test_a_broken_rule_is_shown_at_its_word(desk, visit):
    page = visit(desk(CAT))
    press(page, 't "verb" Enter')
    expect(page.locator("#breaches")).to_contain_text("must be tagged DET or PRON, not VERB")
    assert page.locator(".word:has(.flag) .form").all_inner_texts() == ["the"]


def test_right_to_left_text_runs_that_way_and_so_do_the_arrow_keys(desk, visit):
    page = visit(desk(bare("قَرَأَ الوَلَدُ كِتَابًا جَدِيدًا .")))
    places = [word(page, number).bounding_box()["x"] for number in range(1, 6)]
    assert places == sorted(places, reverse=True)
    tip, label = page.locator('[data-arc="2"] .tip').bounding_box(), word(page, 2, "relation").bounding_box()
    assert tip["x"] + tip["width"] / 2 == pytest.approx(label["x"] + label["width"] / 2, abs=2)
    press(page, "ArrowLeft")
    expect(word(page, 2)).to_be_focused()


def test_a_hundred_words_scroll_inside_the_page_and_far_words_can_be_joined_by_an_arc(desk, visit):
    page = visit(editor := desk(bare("the ọ̀lẹ̀ cat sees " * 25)))
    assert page.evaluate("document.documentElement.scrollWidth") == 1024
    boxes = page.locator(".word").evaluate_all("words => words.map((word) => word.getBoundingClientRect().toJSON())")
    assert all(left["right"] <= right["left"] for left, right in pairwise(boxes))
    page.locator('#running [data-pick="99"]').click()
    expect(word(page, 99)).to_be_in_viewport()
    page.locator('#running [data-pick="4"]').click(), settled(page)
    assert editor.saved().heads()[98] == 4


def test_a_long_list_comes_in_stretches(desk, visit):
    page = visit(desk(as_conllu(toy_rows(400))))
    page.get_by_role("button", name="280 sentences after").click()
    page.locator('#list [data-place="170"]').click()
    expect(page.locator("#place")).to_have_text("171 of 400")
    page.reload()
    expect(page.locator("#place")).to_have_text("171 of 400")


def test_users_text_stays_text(desk, visit):
    markup = "<img/src=x/onerror=alert(1)>"
    page = visit(desk(conllu(f"1 {markup} _ _ _ Gloss={markup}", f"sent_id = {markup}", f"text_en = {markup}")))
    assert word(page, 1).inner_text() == word(page, 1, "gloss").inner_text() == markup
    press(page, "t Escape")
    page.get_by_role("button", name="Word list").click()
    expect(page.locator("#forms th")).to_have_text(markup)
    assert page.locator("img").count() == 0


def test_it_has_a_dark_look_and_a_name_for_every_control(desk, visit):
    page = visit(desk(GLOSSED))
    light = style(page.locator("body"), "backgroundColor")
    page.emulate_media(color_scheme="dark")
    dark = style(page.locator("body"), "backgroundColor")
    assert int(re.findall(r"\d+", dark)[0]) < 50 < 200 < int(re.findall(r"\d+", light)[0])
    controls = re.findall(r"- '?(?:button|combobox|searchbox)(.*)", page.locator("body").aria_snapshot())
    assert len(controls) > 30 and all(name.startswith(' "') for name in controls)
    for name in ("Checked, next", "Learn", "Uncheck"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)


def test_tagging_a_form_writes_the_word_list_and_changes_the_guesses(desk, visit, tmp_path):
    rows = "1 wug _ _ _ Gloss=oh\n2 sees _ _ _\n3 wug _ _ _"
    page = visit(desk(conllu(rows, "text_en = Oh, look!"), lexicon=tmp_path / "words.tsv"))
    page.get_by_role("button", name="Word list").click()
    expect(page.locator("#forms th")).to_have_text(["wug", "sees"])
    expect(page.locator("#forms tr").first).to_contain_text(re.compile("oh.*Oh, look!"))
    press(page, 'Enter "intj" Enter')
    assert "wug\tINTJ" in (tmp_path / "words.tsv").read_text()
    expect(page.get_by_role("button", name="Tag of sees")).to_be_focused()
    page.get_by_role("button", name="Trees").click()
    expect(word(page, 3, "upos")).to_have_text("INTJ")


def test_a_new_file_gets_its_sentences_from_the_text(desk, visit, toy, monkeypatch):
    monkeypatch.setattr("modeling_iwrkd.editor.rounds._NEW_WORDS", 1)
    page = visit(editor := desk(None, text=list(read_input(toy.target))))
    press(page, "c")
    expect(page.locator("#place")).to_contain_text("2 of 2")
    first, second = read_conllu(editor.path)
    assert is_checked(first) and not is_checked(second) and first.words != second.words


def test_a_second_tab_follows_and_cannot_overwrite_what_it_has_not_seen(desk, visit):
    first, second = visit(editor := desk(CAT)), visit(editor)
    press(second, 't "x"')
    press(first, 't "pron" Enter')
    press(second, "Enter")
    expect(second.locator("#hint")).to_contain_text("had just changed elsewhere")
    assert word(second, 1, "upos").inner_text() == editor.saved().upos()[0] == "PRON"
    press(second, 't "num" Enter')
    expect(word(first, 1, "upos")).to_have_text("NUM")


def test_the_page_tells_of_another_programs_change_and_of_a_stopped_editor(desk, visit):
    page = visit(editor := desk(CAT))
    press(page, 't "pron" Enter')
    editor.path.write_text(BIRD)
    expect(page.get_by_role("alert")).to_contain_text("trees-before-1.conllu")
    expect(page.locator("#running")).to_have_text("a bird hears")
    page.stop_server()
    press(page, 't "x" Enter')
    expect(page.get_by_role("alert")).to_contain_text("The editor has stopped")
    expect(word(page, 1, "upos")).to_have_text("DET")


def test_learn_runs_beside_editing_shows_its_scores_and_guesses_the_unchecked_anew(desk, visit, parser, toy):
    drafts = parsed_drafts(parser, read_conllu(toy.target)[:20], ParseOptions(confidence=True))
    drafts = "".join(draft.to_conllu() for draft, _ in drafts)
    checked = as_conllu(toy_rows(30, head_final=True, seed=7)).replace("# text", "# checked = yes\n# text")
    page = visit(editor := desk(drafts + checked))
    page.get_by_role("button", name="Learn").click()
    panel = page.get_by_role("region", name="Learning")
    expect(panel).to_contain_text("Learning from 30 sentences")
    expect(panel.get_by_role("progressbar")).to_be_visible()
    press(page, 't "intj" Enter')
    before = read_conllu(editor.path)

    expect(panel).to_contain_text("trees-model-1", timeout=600_000)
    learned = load_parser(editor.path.with_name("trees-model-1"))
    scores = learned.config.provenance["held_out"]
    expect(panel.locator("tr").last).to_contain_text(f"{scores['before']['las']:.1f}%{scores['after']['las']:.1f}%")
    after = read_conllu(editor.path)
    assert after[0].upos()[0] == "INTJ" and editor.path.read_text().endswith(checked)
    anew = [arcs(draft) for draft, _ in parsed_drafts(learned, before[:20], ParseOptions())]
    assert list(map(arcs, after[:20])) == anew != list(map(arcs, before[:20]))


def test_learn_needs_checked_sentences_and_can_be_stopped(desk, visit, monkeypatch):
    monkeypatch.setattr("modeling_iwrkd.editor.learning._SECONDS_TO_STOP", 1)
    page = visit(editor := desk())
    page.get_by_role("button", name="Learn").click()
    expect(page.locator("#learning")).to_contain_text("Check some sentences first")
    press(page, "c")
    page.get_by_role("button", name="Learn").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Learn")).to_be_enabled()
    expect(page.locator("#learning")).to_be_hidden()
    assert [path.name for path in editor.path.parent.iterdir()] == ["trees.conllu"]
