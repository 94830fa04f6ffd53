import json
import shutil
import sys

import pytest
from huggingface_hub import ModelCard
from stand_in_hub import stand_in_hub
from support import CASES, COMMAND, ROOT, arcs_of, run_process, without_our_package
from toy import toy_rows

from modeling_iwrkd import PosOrderTeacher, load_parser
from modeling_iwrkd.model.card import licence_of_weights, model_card

ROWS = toy_rows(4, seed=7)
WORDS = [row["words"] for row in ROWS]


@pytest.fixture
def hub(tmp_path):
    with stand_in_hub(tmp_path) as server:
        yield server


def succeeds(arguments, env):
    done = run_process(arguments, env=env, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def compact(hub, new_parser, encoder_folder, trained, tmp_path):
    """A checkpoint with a teacher, whose encoder is on the Hub."""
    hub.repos["org/encoder"] = {path.name: path.read_bytes() for path in encoder_folder.iterdir()}
    model = new_parser(encoder_training="frozen")
    model.config.encoder_name = "org/encoder"
    model.save_pretrained(tmp_path / "compact")
    shutil.copytree(trained / "teacher", tmp_path / "compact" / "teacher")
    return model, tmp_path / "compact"


def test_a_pushed_model_gives_the_same_trees_without_our_package(hub, compact, trained, tmp_path):
    model, folder = compact
    assert (
        succeeds([*COMMAND, "push", "--model", folder, "me/parser", "--private"], hub.env) == f"{hub.url}/me/parser\n"
    )
    files = hub.repos["me/parser"]
    assert {"README.md", "tokenizer.json", "model.safetensors", "pipeline.py", "teacher/model.safetensors"} <= set(
        files
    )
    assert hub.private["me/parser"]
    assert ModelCard(files["README.md"].decode()).data.base_model == "org/encoder"
    code = f"""
from transformers import AutoModel, pipeline
model = AutoModel.from_pretrained("me/parser", trust_remote_code=True)
piped = pipeline("dependency-parsing", model="me/parser", trust_remote_code=True)({WORDS})
teacher = AutoModel.from_pretrained("me/parser", subfolder="teacher", trust_remote_code=True)
model.push_to_hub("me/copy")
trees = [vars(tree) for tree in model.parse({WORDS})]
print(json.dumps([trees, [sentences[0]["heads"] for sentences in piped], teacher.right_probabilities({ROWS})]))
"""
    trees, piped, chances = without_our_package(code, tmp_path, env=hub.env)
    assert trees == [vars(tree) for tree in model.parse(WORDS)]
    assert piped == [tree["heads"] for tree in trees]
    assert chances[0] == pytest.approx(
        PosOrderTeacher.from_pretrained(trained / "teacher").right_probabilities(ROWS)[0]
    )
    assert set(hub.repos["me/copy"]) == set(files)


def test_offline_use_works_once_the_encoder_is_cached_and_says_so_before(hub, compact, toy):
    _, folder = compact
    hub.repos["me/parser"] = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    offline = hub.env | {"HF_HUB_OFFLINE": "1"}
    refused = run_process([*COMMAND, "parse", toy.dev, "--model", folder], env=offline, text=True)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "the encoder org/encoder is needed" in refused.stderr and "hf download org/encoder" in refused.stderr
    by_id = [*COMMAND, "parse", toy.dev, "--model", "me/parser"]
    online = succeeds(by_id, hub.env)
    assert len(arcs_of(online)) == 24
    assert succeeds(by_id, offline) == online


def test_a_release_goes_to_parquet_and_back_unchanged(hub, tmp_path):
    folder = tmp_path / "release" / "UD_Toy-Cases"
    folder.mkdir(parents=True)
    cases = {"train": "empty-nodes.conllu", "dev": "multiword-tokens.conllu", "test": "comments-and-misc.conllu"}
    for split, case in cases.items():
        shutil.copyfile(CASES / case, folder / f"xx_cases-ud-{split}.conllu")
    (folder / "LICENSE.txt").write_text("Attribution-NonCommercial-ShareAlike 4.0 International")
    name = "universal-dependencies/universal_dependencies"
    script = ROOT / "data_scripts" / "build_parquet.py"
    succeeds([sys.executable, script, folder.parent, tmp_path / "parquet", "--push", name], hub.env)
    assert b"| xx_cases | UD_Toy-Cases | CC BY-NC-SA 4.0 |" in hub.repos[name]["README.md"]
    assert "parquet/xx_cases/LICENSE.txt" in hub.repos[name]
    code = f"""
import json
from modeling_iwrkd import IWRKDError, load_treebank
found = [load_treebank("xx_cases"), load_treebank({str(tmp_path / "parquet")!r}, "xx_cases")]
try:
    load_treebank("xx_absent")
except IWRKDError as error:
    print(json.dumps([[{{split: "".join(data[split]["conllu"]) for split in data}} for data in found], str(error)]))
"""
    (from_hub, from_folder), error = json.loads(succeeds([sys.executable, "-c", code], hub.env))
    expected = {split: (CASES / case).read_text(encoding="utf-8") for split, case in cases.items()}
    assert from_hub == from_folder
    assert (from_hub["train"], from_hub["dev"]) == (expected["train"], expected["dev"])
    assert from_hub["test"].replace("# ", "#") == expected["test"].replace("# ", "#")  # the layout has no "#"
    assert error.startswith("xx_absent: not in IWRKD_DATA") and "universaldependencies.org" in error


def test_the_card_has_results_languages_licence_and_credits(trained, parser):
    card = ModelCard.load(trained / "README.md")
    (result,) = parser.config.provenance["results"]
    assert {(r.dataset_config, r.metric_type, r.metric_value) for r in card.data.eval_results} == {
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
        (["CC BY-SA 4.0", "GNU GPL"], "other"),
        (["CC BY-SA 4.0", None], "other"),
    ],
)
def test_weights_take_the_strictest_licence(licences, expected):
    assert licence_of_weights([{"licence": licence} for licence in licences]) == expected


def test_users_names_stay_text_in_a_card(trained):
    config, name = load_parser(trained).config, "a|b <script>\n---\nlicense: mit\n```\n[x](y)"
    config.provenance["sources"][0]["title"] = config.provenance["results"][0]["name"] = name
    card = ModelCard(model_card(config, name=name))
    assert card.data.model_name == card.data.eval_results[0].dataset_name == name
    assert card.data.license != "mit"
    assert "<script>" not in card.text and card.text.count("```") == 2
    assert r"| a\|b &lt;script&gt; --- license: mit \`\`\` \[x\](y) | train |" in card.text


def test_a_card_that_a_person_edited_is_kept(iwrkd, trained, tmp_path):
    edited = shutil.copytree(trained, tmp_path / "edited")
    (edited / "README.md").write_text((trained / "README.md").read_text().replace("## Results", "Mine.\n\n## Results"))
    iwrkd("export", "--model", edited, "--output", tmp_path / "kept")
    iwrkd("export", "--model", trained, "--output", tmp_path / "renamed")
    assert "Mine." in (tmp_path / "kept" / "README.md").read_text()
    assert "# renamed" in (tmp_path / "renamed" / "README.md").read_text()
