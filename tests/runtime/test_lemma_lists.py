"""simplemma's lists count only where they agree with the training trees."""

import pytest

from modeling_iwrkd.runtime.lexicons import lemma_lists
from modeling_iwrkd.runtime.lexicons.lemma_lists import LemmaLists

NOUNS = """apple table chair window river garden letter doctor horse street bottle pencil flower island planet ticket
basket candle engine farmer hammer jacket kitten ladder mirror needle orange pocket rabbit sister tiger valley
""".split()
PLURALS = {f"{noun}s": noun for noun in NOUNS}


def test_a_list_that_agrees_with_the_trees_gives_irregular_lemmas():
    assert LemmaLists("en", {"NOUN": PLURALS}).lemma("geese", "NOUN") == "goose"


@pytest.mark.parametrize(
    ("language", "attested"),
    [
        ("en", {"NOUN": {form: form for form in PLURALS}}),
        ("en", {"NOUN": {"apples": "apple"}}),
        ("en", {"VERB": PLURALS}),
        ("yrl", {"NOUN": PLURALS}),
        (None, {"NOUN": PLURALS}),
    ],
    ids=["other conventions", "too few forms", "another tag", "no list", "no language"],
)
def test_any_other_list_is_not_used(language, attested):
    assert LemmaLists(language, attested).lemma("geese", "NOUN") is None


@pytest.mark.parametrize("language", ["la", "grc"])
def test_lists_for_non_commercial_use_are_never_opened(monkeypatch, language):
    monkeypatch.setattr(lemma_lists, "_lookup", lambda: pytest.fail("the list was opened"))
    assert LemmaLists(language, {"NOUN": PLURALS}).lemma("rosae", "NOUN") is None


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setattr(lemma_lists, "HAS_SIMPLEMMA", False)
    with pytest.warns(UserWarning, match="pip install .simplemma"):
        assert LemmaLists("en", {"NOUN": PLURALS}).lemma("geese", "NOUN") is None
