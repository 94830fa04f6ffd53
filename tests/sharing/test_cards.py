import ast
import shutil

import pytest
from huggingface_hub import ModelCard
from stand_in_hub import card_faults

from modeling_iwrkd import IWRKDConfig, load_parser
from modeling_iwrkd.runtime.checkpoint.card import model_card
from modeling_iwrkd.runtime.checkpoint.card_licences import dropped_terms, licence_of_weights

HELD_OUT = {
    "sentences": 12,
    "words": 150,
    "before": {"upos": 40.0, "uas": 31.26, "las": 17.0},
    "after": {"upos": 80.0, "uas": 61.0, "las": 42.5},
}


def card_of(**provenance):
    card = model_card(IWRKDConfig(tagger_size=8, provenance=provenance), name="mine")
    assert not list(card_faults(card))
    return ModelCard(card)


def record(name, split="train", licence="CC BY-SA 4.0", **more):
    return {"name": name, "language": name[:2], "split": split, "sentences": 5, "licence": licence} | more


def example_of(card):
    return card.text.split("```python\n")[1].partition("```")[0]


def test_the_card_has_results_languages_licence_and_credits(trained, parser):
    card = ModelCard.load(trained / "README.md")
    (result,) = parser.config.provenance["results"]
    assert {(r.dataset_config, r.metric_type, r.metric_value) for r in card.data.eval_results} >= {
        ("xx_toy", "uas", result["uas"]),
        ("xx_toy", "las", result["las"]),
    }
    assert "xx" in card.data.language
    assert "| UD_Toy-Initial | train | 160 | trees | CC BY-SA 4.0 |" in card.text


@pytest.mark.parametrize(
    ("licences", "expected"),
    [
        (["CC BY 4.0"], "cc-by-4.0"),
        (["CC BY 4.0", "CC BY-SA 3.0"], "cc-by-sa-4.0"),
        (["CC BY-SA 4.0", "CC BY-NC-SA 4.0"], "cc-by-nc-sa-4.0"),
        (["CC BY-SA 4.0", "CC0 1.0"], "cc-by-sa-4.0"),
        (["CC BY-SA 4.0", "GNU GPL"], "other"),
        (["CC BY-SA 4.0", None], "other"),
    ],
)
def test_weights_take_the_strictest_licence(licences, expected):
    assert licence_of_weights([{"licence": licence} for licence in licences]) == expected


def test_users_names_stay_text_in_a_card(trained):
    config, name = IWRKDConfig.from_pretrained(trained), "a|b <script>\n---\nlicense: mit\n```\n[x](y)"
    config.provenance["sources"][0]["title"] = config.provenance["results"][0]["name"] = name
    card = ModelCard(model_card(config, name=name))
    assert card.data.model_name == card.data.eval_results[0].dataset_name == name
    assert card.data.license != "mit"
    assert "<script>" not in card.text and card.text.count("```") == 2
    assert r"| a\|b &lt;script&gt; --- license: mit \`\`\` \[x\](y) | train |" in card.text


def test_export_takes_the_users_licence(iwrkd, trained, tmp_path):
    done = iwrkd("export", "--model", trained, "--output", tmp_path / "out", "--licence", "cc-by-sa-4.0")
    assert (done.status, done.err) == (0, "")
    assert ModelCard.load(tmp_path / "out" / "README.md").data.license == "cc-by-sa-4.0"


def test_a_card_that_a_person_edited_is_kept(iwrkd, trained, tmp_path):
    edited = shutil.copytree(trained, tmp_path / "edited")
    (edited / "README.md").write_text((trained / "README.md").read_text().replace("## Results", "Mine.\n\n## Results"))
    iwrkd("export", "--model", edited, "--output", tmp_path / "kept")
    iwrkd("export", "--model", trained, "--output", tmp_path / "renamed")
    assert "Mine." in (tmp_path / "kept" / "README.md").read_text()
    assert "# renamed" in (tmp_path / "renamed" / "README.md").read_text()


def test_saving_writes_a_card_but_not_over_one_that_a_person_edited(new_parser, tmp_path):
    model, readme = new_parser(), tmp_path / "saved" / "README.md"
    model.save_pretrained(readme.parent)
    assert "# saved" in readme.read_text()
    model.config.provenance = {"language": "eu"}
    model.save_pretrained(readme.parent)
    assert "Basque (eu)" in readme.read_text()
    readme.write_text(mine := readme.read_text().replace("Basque", "Euskara"))
    model.save_pretrained(readme.parent)
    assert readme.read_text() == mine


def test_a_licence_that_is_asked_for_reaches_an_edited_card(hub, trained, tmp_path):
    edited = shutil.copytree(trained, tmp_path / "edited")
    (edited / "README.md").write_text("---\nlicense: other\nlicense_name: old\n---\nMine.\n")
    load_parser(edited).push_to_hub("me/parser", license="CC BY-SA 4.0")
    card = ModelCard(hub.repos["me/parser"]["README.md"].decode())
    assert (card.data.to_dict(), card.text) == ({"license": "cc-by-sa-4.0"}, "Mine.\n")


def test_an_adapted_models_card_has_its_language_data_scores_and_example():
    card = card_of(
        language="yrl",
        example="Aé uputari nheẽ.",
        sources=[record("en_ewt")],
        targets=[{"name": "notes.eaf", "sentences": 300}],
        lexicons=[{"name": "words.tsv", "forms": 200}],
        held_out=HELD_OUT,
    )
    assert card.data.language[0] == "yrl" and "parser for Nhengatu (yrl)" in card.text
    assert 'model.annotate("Aé uputari nheẽ.", language="yrl")' in example_of(card)
    assert "| before adaptation | 40.0 | 31.3 | 17.0 |\n| after adaptation | 80.0 | 61.0 | 42.5 |" in card.text
    assert {result.metric_type: result.metric_value for result in card.data.eval_results} == HELD_OUT["after"]
    assert "| notes.eaf |  | 300 |" in card.text and "words.tsv (200 forms)" in card.text


@pytest.mark.parametrize("tagger_size", [0, 8])
def test_the_example_in_a_card_runs(new_parser, tmp_path, monkeypatch, capsys, tagger_size):
    new_parser(tagger_size=tagger_size).save_pretrained(tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    exec(example_of(ModelCard.load(tmp_path / "mine" / "README.md")))
    assert "root" in capsys.readouterr().out


def test_a_users_example_stays_a_string():
    example = 'a")\nimport os ``` <b> \\ \u2028 𐌰'
    (call,) = [
        node
        for node in ast.walk(ast.parse(example_of(card_of(example=example))))
        if "annotate(" in ast.unparse(node)[:15]
    ]
    assert [argument.value for argument in call.args] == [example]


def test_held_out_scores_leave_the_card_when_the_weights_change(new_parser, tmp_path):
    model = new_parser()
    model.config.provenance = {"held_out": HELD_OUT, "measured": model.trained_fingerprint()}
    model.save_pretrained(tmp_path)
    assert "42.5" in (tmp_path / "README.md").read_text()
    model.network.root.data += 1
    model.save_pretrained(tmp_path)
    assert "42.5" not in (tmp_path / "README.md").read_text()


def test_the_card_credits_contributors_and_warns_against_scoring_on_what_was_learned():
    small = record("no_small", "test", release="2.17", contributors="Doe, Jo")
    card = card_of(sources=[record("en_ewt"), small], results=[record("en_ewt", "test", uas=90, las=88, own_las=85)])
    assert card.data.language == ["en", "no", "multilingual"]
    assert "as it learned from them:** no_small." in card.text
    assert "| no_small | test | 5 | trees | CC BY-SA 4.0 | 2.17 | Doe, Jo |" in card.text
    assert "| en_ewt | test | 90.0 | 88.0 | 85.0 |" in card.text


@pytest.mark.parametrize(
    ("language", "codes"), [("pt_BR", ["pt"]), ("zh-Hant-TW", ["zh"]), ("EN", ["en"]), ("English", [])]
)
def test_only_iso_codes_are_given_as_languages(language, codes):
    assert card_of(targets=[record("text", language=language)]).data.language == [*codes, "multilingual"]


def test_non_commercial_terms_show_when_the_licence_cannot_be_told_or_is_the_users():
    sources = [record("en_gum", licence="CC BY-NC-SA 4.0"), record("xx_mine", licence=None)]
    derived, chosen = card_of(sources=sources), card_of(sources=sources, licence="Our Community's Terms")
    assert derived.data.license == chosen.data.license == "other"
    assert chosen.data.license_name == "our-community-s-terms"
    assert "non-commercial use only" in derived.text and "non-commercial use only" in chosen.text


@pytest.mark.parametrize(
    ("chosen", "dropped"),
    [
        ("cc-by-nc-sa-4.0", []),
        ("CC BY-SA 4.0", ["non-commercial use only"]),
        ("mit", ["non-commercial use only", "share-alike"]),
    ],
)
def test_a_laxer_licence_is_noticed(chosen, dropped):
    assert dropped_terms(chosen, [{"licence": "CC BY-NC-SA 3.0"}, {"licence": None}]) == dropped
