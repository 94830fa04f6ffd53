"""simplemma's lists count only where they agree with the training trees."""

import pytest

from modeling_iwrkd.runtime.lexicons import lemma_lists, list_tries
from modeling_iwrkd.runtime.lexicons.attested import Attested, Reading
from modeling_iwrkd.runtime.lexicons.lemma_lists import LemmaLists

NOUNS = """apple table chair window river garden letter doctor horse street bottle pencil flower island planet ticket
basket candle engine farmer hammer jacket kitten ladder mirror needle orange pocket rabbit sister tiger valley
""".split()


def trees(lemmas):
    return Attested.of({form: Reading(lemma) for form, lemma in lemmas.items()})


PLURALS = trees({f"{noun}s": noun for noun in NOUNS})


def test_a_list_that_agrees_with_the_trees_gives_irregular_lemmas():
    assert LemmaLists("en", {"NOUN": PLURALS}).lemma("geese", "NOUN") == "goose"


@pytest.mark.parametrize(
    ("language", "attested"),
    [
        ("en", {"NOUN": trees({f"{noun}s": f"{noun}s" for noun in NOUNS})}),
        ("en", {"NOUN": trees({"apples": "apple"})}),
        ("en", {"VERB": PLURALS}),
        ("yrl", {"NOUN": PLURALS}),
        (None, {"NOUN": PLURALS}),
    ],
    ids=["other conventions", "too few forms", "another tag", "no list", "no language"],
)
def test_any_other_list_is_not_used(language, attested):
    assert LemmaLists(language, attested).lemma("geese", "NOUN") is None


@pytest.mark.parametrize("language", ["la", "grc", "../en"])
def test_lists_for_non_commercial_use_and_codes_that_are_paths_are_never_opened(monkeypatch, language):
    monkeypatch.setattr(lemma_lists, "word_list", lambda _: pytest.fail("the list was opened"))
    assert LemmaLists(language, {"NOUN": PLURALS}).lemma("rosae", "NOUN") is None


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setattr(list_tries, "SIMPLEMMA", None)
    with pytest.warns(UserWarning, match="pip install .simplemma"):
        assert LemmaLists("en", {"NOUN": PLURALS}).lemma("geese", "NOUN") is None


def test_a_list_gives_what_the_library_gives():
    from simplemma.strategies import DictionaryLookupStrategy

    forms = "geese Geese london went o’clock O'clock xyzzy".split()
    expected = [DictionaryLookupStrategy().get_lemma(form, "en") for form in forms]
    assert list(map(list_tries.word_list("en"), forms)) == expected and expected.count(None) == 1


@pytest.mark.parametrize("fault", ["cut off", "no cache"])
def test_a_list_that_cannot_be_mapped_is_unpacked_again(tmp_path, monkeypatch, fault):
    monkeypatch.setenv("IWRKD_CACHE", str(tmp_path / "cache"))
    opened = list_tries._opened.__wrapped__
    if fault == "no cache":
        (tmp_path / "cache").write_text("a file in the folder's place")
    else:
        opened("id")
        (path,) = tmp_path.glob("cache/lemmas/*/*")
        path.write_bytes(path.read_bytes()[:5000])
    assert opened("id")["membaca"] == [b"baca"]
