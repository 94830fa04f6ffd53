"""Glosses as the model's input: with a tiny model for the ways in, and the bundled one for what they are worth."""

import codecs
import random

import numpy as np
import pytest
import torch
from support import arcs_of, without_our_package, word_rows
from toy import toy_rows

from modeling_iwrkd import IWRKDError, ParserCollator, adapt, load_parser
from modeling_iwrkd.runtime.heads.head import Scores
from modeling_iwrkd.runtime.inputs.glosses import MARKS, GlossInput
from modeling_iwrkd.runtime.parsing.glossed import blended
from modeling_iwrkd.training.mixture.ciphers import Letters
from modeling_iwrkd.training.mixture.disguises import Disguises
from modeling_iwrkd.training.mixture.made_glosses import Metalanguage

ROWS = toy_rows(30, seed=5)  # too few words for the hints from a whole text, which would tag the forms too
FORMS = [[codecs.encode(word, "rot13") for word in row["words"]] for row in ROWS]
GLOSSES = [row["words"] for row in ROWS]
READ, UNREAD = 0.9, 0.85
"""Shares of right tags. The tiny tagger has nearly all on its own words, and about 0.75 on enciphered ones."""


@pytest.fixture(scope="module")
def glossing(rich, tmp_path_factory):
    """The folder of a model that knows the toy language as a metalanguage."""
    model = load_parser(rich)
    model.config.gloss_size, model.config.gloss_weight = 8, 1.0
    model.config.inventories |= {"glosses": list(MARKS)}
    torch.manual_seed(0)
    (reader,) = model.network.add_layers([GlossInput(model.config)])
    torch.nn.init.normal_(reader.output, std=0.02)
    model.save_pretrained(folder := tmp_path_factory.mktemp("glossing") / "model")
    return folder


def right_tags(tags):
    pairs = [pair for row, own in zip(ROWS, tags, strict=True) for pair in zip(row["upos"], own, strict=True)]
    return sum(wanted == found for wanted, found in pairs) / len(pairs)


def glossed_file(path, key="Gloss", glosses=GLOSSES):
    blocks = (
        "".join(f"{n}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{key}={gloss}\n" for n, (form, gloss) in enumerate(words, 1))
        for words in map(zip, FORMS, glosses)
    )
    path.write_text("\n".join(blocks) + "\n")
    return path


def test_glosses_stand_in_for_unknown_forms_on_both_back_ends(glossing):
    model, export = load_parser(glossing), load_parser(glossing, backend="onnx")
    trees = model.parse(FORMS, glosses=GLOSSES)
    assert [tree.words for tree in trees] == FORMS
    assert right_tags(t.upos for t in trees) > READ > UNREAD > right_tags(t.upos for t in model.parse(FORMS))
    assert [tree.heads for tree in export.parse(FORMS, glosses=GLOSSES)] == [tree.heads for tree in trees]


def test_a_sentence_without_glosses_is_untouched_by_the_reader_and_by_its_neighbours(glossing, rich):
    trees = load_parser(glossing).parse(FORMS[:6], glosses=[GLOSSES[0], None, ["_"] * len(FORMS[2]), *GLOSSES[3:6]])
    assert trees[1:3] == load_parser(rich).parse(FORMS[:6])[1:3]


def test_scores_from_glosses_are_doubted_until_adapt_has_set_the_weight(glossing):
    config = load_parser(glossing).config
    table = np.random.default_rng(0).normal(size=(2, 3, 3))
    scores, weights = Scores({"arc_scores": table}, lambda *_: table), np.array([0, 0.7])
    assert (blended(scores, scores, weights, config).named["arc_scores"] == table).all()
    config.gloss_weight = 0.0
    doubted = blended(scores, scores, weights, config)
    for unglossed, glossed in (doubted.named["arc_scores"], doubted.relations_for(None)):
        assert (unglossed == table[0]).all() and (abs(glossed) < abs(table[1])).all()
        assert (glossed.argmax(axis=1) == table[1].argmax(axis=1)).all()


def test_remote_code_reads_glosses(glossing, tmp_path):
    code = f"""
from transformers import AutoModel
model = AutoModel.from_pretrained({str(glossing)!r}, trust_remote_code=True)
print(json.dumps([tree.upos for tree in model.parse({FORMS}, glosses={GLOSSES})]))
"""
    assert right_tags(without_our_package(code, tmp_path)) > READ


@pytest.mark.parametrize("spoil", [lambda line: line[1:] + line[:1], lambda line: ["thing"] * len(line)])
def test_glosses_that_do_not_belong_to_their_words_change_nothing(glossing, caplog, spoil):
    model, spoilt = load_parser(glossing), list(map(spoil, GLOSSES))
    assert model.parse(FORMS, glosses=spoilt) == model.parse(FORMS)
    assert "out of step" in caplog.text
    assert model.parse(FORMS[:2], glosses=spoilt[:2]) != model.parse(FORMS[:2])  # too few words to tell


def test_a_paradigm_with_one_form_for_many_labels_keeps_its_glosses(glossing):
    stems = {"ka": "go", "mu": "eat", "si": "see"}
    cells = [f"{person}{number}.{tense}" for person in "123" for number in ("SG", "PL") for tense in ("PST", "FUT")]
    words = [(form, f"{stem}.{cell}") for form, stem in stems.items() for cell in cells]
    forms, glosses = ([[cell] for cell in column] for column in zip(*words, strict=True))
    trees = load_parser(glossing).parse(forms, glosses=glosses, upos=[["VERB"]] * len(forms), language="kgv")
    assert trees[-1].features == ["Number=Plur|Person=3|Tense=Fut"]


def test_the_wrong_number_of_glosses_names_the_sentence(glossing):
    with pytest.raises(IWRKDError, match="sentence 1: 1 glosses for 2 words"):
        load_parser(glossing).parse([["a", "b"]], glosses=[["dog"]])


@pytest.mark.parametrize("source", ["Gloss", "MGloss", "lexicon"])
def test_the_command_reads_glosses_unless_told_not_to(iwrkd, glossing, tmp_path, source):
    command = ["parse", glossed_file(tmp_path / "text.conllu", source), "--model", glossing, "--backend", "torch"]
    if source == "lexicon":
        pairs = {pair for words in map(zip, FORMS, GLOSSES) for pair in words}
        (tmp_path / "words.tsv").write_text("form\tgloss\n" + "".join(f"{form}\t{gloss}\n" for form, gloss in pairs))
        command += ["--lexicon", tmp_path / "words.tsv"]
    read, unread = (word_rows(iwrkd(*command, *flag).out) for flag in ([], ["--no-glosses"]))
    assert right_tags([row[3] for row in rows] for rows in read) > READ
    assert right_tags([row[3] for row in rows] for rows in unread) < UNREAD


def test_a_dictionary_is_asked_for_the_stem_unless_the_word_is_derived(iwrkd, glossing, tmp_path):
    (tmp_path / "words.tsv").write_text("form\tupos\tlemma\nkam\tINTJ\tkamu\n")
    misc = ["MSeg=kam-i|MGloss=see-PST", "MSeg=kam-o|MGloss=see-NMLZ", "MSeg=lu-ka|MGloss=dog-PL.ERG"]
    lines = (f"{n}\tword{n}\t_\t_\t_\t_\t_\t_\t_\t{entry}\n" for n, entry in enumerate(misc, 1))
    (tmp_path / "text.conllu").write_text("".join(lines) + "\n")
    flags = [
        "--model",
        glossing,
        "--backend",
        "torch",
        "--language",
        "kgv",
        "--fill",
        "--lexicon",
        tmp_path / "words.tsv",
    ]
    ((listed, derived, unlisted),) = word_rows(iwrkd("parse", tmp_path / "text.conllu", *flags).out)
    assert listed[2:4] == ["kamu", "INTJ"] and derived[3] != "INTJ"
    assert (unlisted[2], unlisted[5]) == ("lu", "Case=Erg|Number=Plur")


def test_a_model_adapted_to_glossed_text_parses_text_without_glosses(glossing, tmp_path):
    made = adapt(glossed_file(tmp_path / "text.conllu"), tmp_path / "model", model=glossing, language="kgv")
    assert made.model.companions.lexicon.gloss("qbt") == "dog"
    assert right_tags(tree.upos for tree in load_parser(tmp_path / "model").parse(FORMS)) > READ
    blind = adapt(tmp_path / "text.conllu", tmp_path / "blind", model=glossing, language="kgv", glosses=False)
    assert not blind.model.companions.lexicon
    shifted = glossed_file(tmp_path / "shifted.conllu", glosses=[line[1:] + line[:1] for line in GLOSSES])
    misled = adapt(shifted, tmp_path / "misled", model=glossing, language="kgv")
    assert misled.model.parse(FORMS) == blind.model.parse(FORMS)


def test_made_glosses_keep_the_tree_and_train_the_reader(glossing):
    rows = [row | {"lemmas": row["words"], "features": [None] * len(row["words"])} for row in ROWS]
    disguises, rng = Disguises(Letters(GLOSSES), {Metalanguage(rows): 1}), random.Random(0)
    made = [disguises.with_made_glosses(row, rng) for row in rows]
    for row, own in zip(rows, made, strict=True):
        assert own["heads"] == row["heads"] and own["words"] != row["words"] and "lemmas" not in own
        assert len(own["glosses"]) == len(row["words"])
    model = load_parser(glossing).train()
    model.network.glosses.requires_grad_(True)
    model(**ParserCollator(model)(made)).loss.backward()
    assert model.network.glosses.marks.weight.grad[:, MARKS.index("PST")].any()


@pytest.mark.parametrize("name", ["iwrkd-multi", "iwrkd-small"])
def test_a_bundled_model_follows_case_labels_in_any_order(bundled, name):
    model, forms = load_parser(name, backend="onnx"), ["kuwaŋa", "ɓitsi", "ŋoloɓeɗa"]
    lines = [["woman-ERG", "dog.ABS", "see-PST-3SG"], ["dog-ACC", "woman-NOM", "see-PST-3SG"]]
    first, second = model.parse([forms] * 2, glosses=lines)
    assert (first.relations, second.relations) == (["nsubj", "obj", "root"], ["obj", "nsubj", "root"])
    assert first.features[0] == "Case=Erg"


def test_wrong_glosses_change_nothing_in_a_known_language(iwrkd, bundled, tmp_path):
    words = "The old fisherman sold his boat to a neighbour .".split()
    lines = (f"{n}\t{word}\t_\t_\t_\t_\t_\t_\t_\tGloss=run-PST\n" for n, word in enumerate(words, 1))
    (tmp_path / "text.conllu").write_text("".join(lines) + "\n")
    read, unread = (iwrkd("parse", tmp_path / "text.conllu", "--fill", *flag).out for flag in ([], ["--no-glosses"]))
    assert word_rows(read) == word_rows(unread) and arcs_of(read)[0][2] == (4, "nsubj")
