import numpy as np

from modeling_iwrkd.runtime.lexicons.attested import Attested, Reading
from modeling_iwrkd.runtime.lexicons.feature_sets import FeatureSets, Pick, likeliest_sets

PAIRS = ["Case=Nom", "Gender=Fem", "Gender=Masc", "Number=Dual"]
FEMININE, MASCULINE = "Case=Nom|Gender=Fem", "Case=Nom|Gender=Masc"
STEMS = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "eiu"]


def sets(**more):
    attested = {stem + "na": [FEMININE] for stem in STEMS} | {stem + "no": [MASCULINE] for stem in STEMS} | more
    return FeatureSets(
        Attested.of({form: Reading(None, own) for form, own in attested.items()}),
        {pair: place for place, pair in enumerate(PAIRS)},
    )


def pick(scores):
    """The network's own choice is the pairs with a score above 0."""
    pairs = tuple(np.flatnonzero(scores > 0).tolist())
    return Pick(pairs, "|".join(PAIRS[pair] for pair in pairs), is_sure=False)


def best(sets, form, scores):
    return likeliest_sets([(sets, form, pick(scores))], scores[None])[0]


def test_a_feature_that_the_network_left_out_comes_from_the_ending():
    scores = np.array([2.0, -1.0, -1.0, -9.0])
    assert [best(sets(), form, scores) for form in ("zona", "zono")] == [FEMININE, MASCULINE]


def test_a_form_keeps_the_features_that_it_had_against_its_ending():
    scores = np.array([2.0, -1.0, -1.0, -9.0])
    assert best(sets(mano=[FEMININE]), "mano", scores) == FEMININE


def test_a_sure_network_gives_a_set_that_the_trees_never_had():
    assert best(sets(), "zona", np.array([-9.0, -9.0, -9.0, 9.0])) == "Number=Dual"


def test_without_attested_features_the_networks_choice_stands():
    assert best(FeatureSets(Attested.of({"zona": Reading("zona")}), {}), "zona", np.ones(4)) == "|".join(PAIRS)


def test_words_with_different_tables_get_together_what_each_gets_alone():
    rng = np.random.default_rng(0)
    makers = [sets, lambda: sets(mano=[FEMININE, "_"], ba=["Number=Dual"]), lambda: FeatureSets(Attested.of({}), {})]
    words = [(rng.integers(3), str(rng.choice(["zona", "zono", "mano", "a", "ba", "xyz", ""]))) for _ in range(200)]
    scores, tables = rng.normal(size=(200, 4)).astype(np.float32) * 3, [make() for make in makers]
    together = likeliest_sets(
        [(tables[n], form, pick(row)) for (n, form), row in zip(words, scores, strict=True)], scores
    )
    assert together == [best(makers[n](), form, row) for (n, form), row in zip(words, scores, strict=True)]


def test_a_choice_is_settled_by_the_forms_only_set_or_by_a_sure_network():
    known = sets(both=[FEMININE, MASCULINE])
    sure, unsure = (Pick((0, 1), FEMININE, is_sure) for is_sure in (True, False))
    assert known.is_settled("bena", unsure) and known.is_settled("both", sure)
    assert not any([known.is_settled("both", unsure), known.is_settled("beno", sure), known.is_settled("zona", sure)])
