"""A glossed sentence's free translation, as evidence for its tree."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import arcs_of

from modeling_iwrkd import IWRKDError, Tree, load_parser
from modeling_iwrkd.editor.guesser import Guesser
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.inference.chunks import ParseOptions
from modeling_iwrkd.runtime.base.labels import RELATIONS, UPOS
from modeling_iwrkd.runtime.glosses.gloss import analysed
from modeling_iwrkd.runtime.glosses.translation import Translation, closest_translation
from modeling_iwrkd.runtime.heads.head import Scores
from modeling_iwrkd.runtime.inputs.request import new_request
from modeling_iwrkd.runtime.lexicons.lexicon import Lexicon
from modeling_iwrkd.runtime.parsing.projection import with_projections

CONFIG = SimpleNamespace(relations=list(RELATIONS), inventories={"language": ["en"]}, context_size=1)
FORMS, GLOSSES = ["wuka", "tirin", "sapuke"], ["dog", "child", "see-PST"]


def translation(subject, verb, lemma, complement):
    words = ["The", subject, verb, "the", complement]
    tags, relations = ["DET", "NOUN", "VERB", "DET", "NOUN"], ["det", "nsubj", "root", "det", "obj"]
    lemmas = ["the", subject, lemma, "the", complement]
    return Tree(words, tags, [2, 3, 0, 5, 3], relations, [1.0] * 5, lemmas=lemmas)


def projected(tree, language=None, gloss_weight=0.0):
    """Onto scores that prefer nothing."""
    request = new_request(CONFIG, FORMS, {"glosses": GLOSSES}, Lexicon())
    request.translation, request.language = tree, language
    named = {"arc_scores": np.zeros((1, 4, 4)), "upos_scores": np.zeros((1, 3, len(UPOS)))}
    return with_projections(
        Scores(named, lambda *_: np.zeros((1, 3, len(RELATIONS)))), [request], [gloss_weight], CONFIG
    )


@pytest.mark.parametrize(
    ("roles", "relations"), [(("child", "dog"), ["obj", "nsubj"]), (("dog", "child"), ["nsubj", "obj"])]
)
def test_its_tags_arcs_and_relations_go_to_the_words_with_those_glosses_in_any_order(roles, relations):
    scores = projected(translation(roles[0], "saw", "see", roles[1]))
    heads = scores.named["arc_scores"][:, 1:].argmax(axis=2)
    assert heads.tolist() == [[3, 3, 0]]
    assert [RELATIONS[best] for best in scores.relations_for(heads)[0].argmax(axis=1)] == [*relations, "root"]
    assert [UPOS[best] for best in scores.named["upos_scores"][0].argmax(axis=1)] == ["NOUN", "NOUN", "VERB"]


@pytest.mark.parametrize(
    ("tree", "language"),
    [(translation("cat", "ate", "eat", "fish"), None), (translation("dog", "saw", "see", "child"), "en")],
    ids=["of another sentence", "where the forms are enough"],
)
def test_one_that_cannot_help_changes_no_score(tree, language):
    scores = projected(tree, language)
    assert not any(table.any() for table in (*scores.named.values(), scores.relations_for(np.array([[3, 3, 0]]))))


def test_it_counts_in_a_language_that_only_passes_for_a_known_one():
    scores = projected(translation("dog", "saw", "see", "child"), "en", gloss_weight=0.8)
    assert scores.named["arc_scores"][0, 1:].argmax(axis=1).tolist() == [3, 3, 0]


def test_of_several_the_one_in_the_language_of_the_glosses_is_read():
    spanish, english = Translation("es", "Los niños vieron al perro."), Translation("en", "The children saw the dog.")
    assert closest_translation(analysed(FORMS, GLOSSES), [spanish, english]) == english
    assert closest_translation(analysed(FORMS, ["perro", "niño-PL", "ver-PST"]), [english, spanish]) == spanish
    assert closest_translation(analysed(FORMS, GLOSSES), [spanish, Translation("", english.text * 50)]) is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [("A dog.", "takes a string or None"), ([["A", "dog"]], "takes a string or None"), ([], "0 entries for 1")],
)
def test_parse_takes_one_string_for_each_sentence(parser, given, cause):
    with pytest.raises(IWRKDError, match=cause):
        parser.parse([FORMS], glosses=[GLOSSES], translations=given)


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_it_tells_the_bundled_model_who_saw_whom(bundled, backend):
    model = bundled if backend == "torch" else load_parser(backend=backend)
    texts = ["The dog saw the child.", "The child saw the dog.", None]
    trees = model.parse([FORMS] * 3, glosses=[GLOSSES] * 3, translations=texts, language="kgv")
    assert [tree.relations for tree in trees[:2]] == [["nsubj", "obj", "root"], ["obj", "nsubj", "root"]]
    assert trees[2].relations == model.parse([FORMS], glosses=[GLOSSES], language="kgv")[0].relations


def test_the_editor_guesses_with_it_and_offers_other_labels_for_the_sentences_own_words(bundled):
    comments, misc = ["# text_en = The child saw the dog."], [f"Gloss={gloss}" for gloss in GLOSSES]
    sentence = Sentence.from_words(FORMS, source="text", line=1, comments=comments, misc=misc)
    guess = Guesser(bundled, ParseOptions(language="kgv"), "model").guess(sentence)
    assert guess.tree.relations == ["obj", "nsubj", "root"]
    assert "nsubj" in dict(guess.relations[0]) and guess.tags[0][0] == ("NOUN", pytest.approx(1, abs=0.2))


def test_the_command_reads_it_from_a_field_file_unless_glosses_are_off(bundled, iwrkd, tmp_path):
    def parsed(free, *flags):
        path = tmp_path / "text.txt"
        path.write_text(f"\\t wuka tirin sapuke\n\\m wuka tirin sapu-ke\n\\g {' '.join(GLOSSES)}\n\\l {free}\n")
        return arcs_of(iwrkd("parse", path, "--language", "kgv", *flags).out)

    first, second = "The dog saw the child.", "The child saw the dog."
    assert parsed(first) != parsed(second)
    assert parsed(first, "--no-glosses") == parsed(second, "--no-glosses")
