import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, make_dataclass

import pytest
from support import COMMAND, ROOT, run_process
from toy import toy_rows, write_conllu

from modeling_iwrkd import IWRKDConfig
from modeling_iwrkd.experiments.cross_lingual import CURVES, SCORES
from modeling_iwrkd.experiments.cross_lingual.outcomes import Outcomes
from modeling_iwrkd.experiments.cross_lingual.records import recorded
from modeling_iwrkd.experiments.cross_lingual.resources import Resources
from modeling_iwrkd.experiments.cross_lingual.subgrids import GRID, Subgrid
from modeling_iwrkd.experiments.results import digest_of
from modeling_iwrkd.training.settings import TABLE, Settings

CELLS = 6 * 3 + 3 + 3


def rows_of(folder):
    path = folder / "cross-lingual.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def finished(errors):
    return re.findall(r"^(.*): finished in", errors, re.M)


@pytest.fixture(autouse=True)
def own_data_variable(monkeypatch):
    monkeypatch.setenv("IWRKD_DATA", "set by --data")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("en_ewt", "fr_gsd", "ja_gsd"):
        for seed, split in enumerate(("train", "dev", "test")):
            write_conllu(
                folder / name / f"{name}-ud-{split}.conllu", toy_rows(80, head_final=name[0] == "j", seed=seed)
            )
    return folder


@pytest.fixture(scope="module")
def grid(data, tmp_path_factory):
    """The smoke grid, killed after some cells and then finished by two ranks."""
    folder = tmp_path_factory.mktemp("grid")
    arguments = ["experiment", "cross-lingual", "--profile", "smoke", "--data", str(data), "--output", str(folder)]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, env=os.environ) as run:
        while run.poll() is None and len(rows_of(folder)) < 7:
            time.sleep(0.02)
        run.kill()
        first = run.stderr.read()
    before = rows_of(folder)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
    second = run_process([*launcher, "-m", "modeling_iwrkd", *arguments], text=True)
    assert second.returncode == 0, second.stderr
    return folder, arguments, before, finished(first), finished(second.stderr)


def test_the_smoke_grid_is_killed_and_resumes_without_repeating_a_cell(iwrkd, grid):
    folder, arguments, before, first, second = grid
    assert 7 <= len(before) < CELLS == len(rows_of(folder))
    assert all(row in rows_of(folder) for row in before)
    assert first and len({*first, *second}) == len(first) + len(second)
    assert iwrkd(*arguments).err == "16 of 16 jobs are done\n"


def test_a_cell_is_the_same_alone_and_records_its_settings_and_data(iwrkd, grid, tmp_path):
    folder, arguments, *_ = grid
    assert iwrkd(*arguments[:-1], tmp_path, "--recipes", "guided", "--languages", "ja").status == 0
    (alone,) = rows_of(tmp_path)
    assert alone in rows_of(folder)
    settings = json.loads((tmp_path / "cross-lingual.settings.json").read_text())["settings"][alone["settings"]]
    assert (settings["reordering"], settings["source_recipe"], alone["seed"]) == ("teacher", "shuffled", "0")
    assert len({alone[f"{role}_sha256"] for role in ("source", "target", "test")}) == 3
    right, words = (sum(map(int, alone[name].split())) for name in ("block_right", "block_words"))
    assert float(alone["las"]) == pytest.approx(100 * right / words, abs=1e-3)


def test_a_zero_shot_cell_never_reads_a_target_tree(iwrkd, grid, data, tmp_path):
    shutil.copytree(data, tmp_path / "data")
    rows = [row | {"heads": ["spoilt"] * len(row["words"])} for row in toy_rows(80, head_final=True, seed=1)]
    write_conllu(tmp_path / "data" / "ja_gsd" / "ja_gsd-ud-dev.conllu", rows)
    arguments = [*grid[1][:4], "--data", tmp_path / "data", "--output", tmp_path, "--languages", "ja", "--recipes"]
    assert iwrkd(*arguments, "guided,silver-tags").status == 0
    assert len(rows_of(tmp_path)) == 2 and all(row in rows_of(grid[0]) for row in rows_of(tmp_path))
    assert "spoilt" in iwrkd(*arguments, "subtree-ewr").err


def test_silver_tags_may_come_from_the_users_files(iwrkd, grid, tmp_path):
    rows = [row for seed in (1, 2) for row in toy_rows(80, head_final=True, seed=seed)]
    tagged = write_conllu(tmp_path / "tagged.conllu", [row | {"upos": ["X"] * len(row["words"])} for row in rows])
    assert iwrkd(*grid[1][:-1], tmp_path, "--recipes", "silver-tags", "--tagged", tagged).status == 0
    assert rows_of(tmp_path)[0]["upos"] == "0.000"


def test_other_settings_and_unknown_names_are_refused(iwrkd, grid):
    arguments = grid[1]
    assert "another student_steps" in iwrkd(*arguments, "--set", "student_steps=7").err
    assert "no 'xx'" in iwrkd(*arguments, "--languages", "xx").err
    assert "no cell" in iwrkd(*arguments, "--languages", "fr", "--recipes", "subtree-ewr").err


def test_the_paper_profile_is_the_papers_grid(iwrkd, tmp_path):
    names = iwrkd("experiment", "cross-lingual", "--profile", "paper", "--output", tmp_path, "--dry-run").out
    assert len(names.splitlines()) == 3 * (4 + 31 * 5)
    settings = Subgrid.named("paper", {}).settings_of("iwr-kd")
    assert (settings.epochs, settings.learning_rate, settings.model["order_weight"]) == (50, 3e-5, 0.001)


def test_a_parser_that_trains_its_encoder_starts_from_the_shared_one_and_leaves_it_alone(data, tmp_path, monkeypatch):
    monkeypatch.setenv("IWRKD_DATA", str(data))
    resources = Resources(part := Subgrid.named("smoke-finetuned", {}), tmp_path)
    frozen, tuned = (
        resources.new_parser(s, 5).encoder for s in (part.source_settings_of("direct"), part.settings_of("direct"))
    )
    for one, other in zip(frozen.parameters(), tuned.parameters(), strict=True):
        assert one.equal(other) and one.data_ptr() != other.data_ptr()
        assert (one.requires_grad, other.requires_grad) == (False, True)


def test_the_report_needs_only_the_result_files(iwrkd, grid, tmp_path):
    for path in grid[0].glob("*.csv"):
        shutil.copy(path, tmp_path)
    done = iwrkd("report", tmp_path)
    assert done.out == (tmp_path / "report" / "report.md").read_text(encoding="utf-8")
    assert all(title in done.out for title in ("Table 1", "Table 2", "Table 3", "Figure 4", "Figure 5"))
    assert re.search(r"\| ja \| 0\.\d\d \(0\.49\) \| [\d.]+ \(20\.9\) \|", done.out)
    assert {"smoke-figure-4.png", "smoke-figure-5.png"} <= {path.name for path in (tmp_path / "report").iterdir()}

    with (tmp_path / "cross-lingual.csv").open("a") as file:
        file.write("smoke,direct,de,0,12")
    assert iwrkd("report", tmp_path).err.startswith(f"{tmp_path / 'cross-lingual.csv'}:{CELLS + 2}: ")
    assert "holds no results" in iwrkd("report", tmp_path / "report").err


def test_the_bootstrap_is_paired(tmp_path):
    def row(recipe, seed, right):
        blocks = {"block_words": " ".join(["100"] * 40), "block_right": " ".join(map(str, right))}
        scores = {"uas": 0, "las": sum(right) / 40, "sentences": 40}
        return {"profile": "p", "recipe": recipe, "language": "fr", "seed": seed} | scores | blocks

    uneven = range(10, 90, 2)
    rows = [row("control", seed, uneven) for seed in (0, 1)]
    rows += [row("steady", seed, [right + 1 + 2 * seed for right in uneven]) for seed in (0, 1)]
    SCORES.add(tmp_path, [*rows, row("noisy", 0, [right + (-1) ** place * 4 for place, right in enumerate(uneven)])])
    steady, noisy = (Outcomes(tmp_path, "p").difference(recipe, "control") for recipe in ("steady", "noisy"))
    assert (steady.by_seed, steady.interval) == ([1, 3], (2, 2))
    assert noisy.interval == pytest.approx((-1.96 * 4 / 40**0.5, 1.96 * 4 / 40**0.5), abs=0.2)


def test_a_languages_gain_compares_the_seeds_that_both_recipes_have(tmp_path):
    shared = {"profile": "p", "language": "fr", "uas": 0, "sentences": 1, "block_words": 100, "block_right": 0}
    scores = [("control", 0, 50), ("control", 1, 60), ("new", 0, 52)]
    SCORES.add(tmp_path, [shared | {"recipe": recipe, "seed": seed, "las": las} for recipe, seed, las in scores])
    assert Outcomes(tmp_path, "p").gain("new", "control", "fr") == 2


def test_the_committed_results_count_as_done_unless_a_setting_differs(iwrkd):
    def left(name, *flags):
        return iwrkd("experiment", name, "--output", ROOT / "model_cards" / "results", "--dry-run", *flags)

    assert left("cross-lingual", "--seeds", "0", "--recipes", "direct,wol,iwr-kd,guided,subtree-ewr").out == "\n"
    assert left("positional-encoding").out == left("glue-permutation").out == "\n"
    assert "another positions" in left("cross-lingual", "--set", "positions=frozen").err
    assert "another longest" in left("positional-encoding", "--set", "longest=20").err


def test_a_new_setting_renames_no_stored_source_parser_until_it_is_changed(monkeypatch):
    first = [Subgrid.named(part, {}).settings_of("direct") for part in ("cpu", "paper")]
    # As the first release named them.
    assert [digest_of(recorded(settings)) for settings in first] == ["d84a76e632d6", "82e02b52a4ec"]
    monkeypatch.setitem(TABLE["defaults"], "novelty", 0)
    later = make_dataclass("Later", ["novelty"], bases=(Settings,), frozen=True)
    assert recorded(later(**asdict(first[0]), novelty=0)) == recorded(first[0])
    assert recorded(later(**asdict(first[0]), novelty=1)) == recorded(first[0]) | {"novelty": 1}


@pytest.mark.parametrize(
    ("name", "like"),
    [("cpu", "cpu"), ("cpu-control", "cpu"), ("weights-frozen", "cpu"), ("weights-finetuned", "cpu-finetuned")],
)
def test_the_control_and_the_variants_differ_from_iwr_kd_in_the_order_weight_alone(name, like):
    part, plain = Subgrid.named(name, {}), Subgrid.named(like, {})
    wanted = asdict(plain.settings_of("iwr-kd"))
    default = {"order_weight": IWRKDConfig.order_weight}
    for recipe, weight in {"no-order-loss": 0, "iwr-kd": 0.001, "iwr-kd-0.1": 0.1, "iwr-kd-1": 1}.items():
        found = asdict(part.settings_of(recipe))
        assert found | {"model": default | found["model"]} == wanted | {
            "model": wanted["model"] | {"order_weight": weight}
        }
        assert part.source_settings_of(recipe) == plain.source_settings_of("iwr-kd")


@pytest.mark.slow
def test_the_control_is_the_same_whichever_target_its_one_student_had(iwrkd, data, tmp_path, monkeypatch):
    monkeypatch.setitem(GRID["parts"]["smoke"], "recipes", ["no-order-loss"])
    found = []
    for languages in ("fr,ja", "ja"):
        options = "--recipes", "no-order-loss", "--languages", languages, "--output", tmp_path / languages
        assert iwrkd("experiment", "cross-lingual", "--profile", "smoke", "--data", data, *options).status == 0
        found += [row for row in SCORES.read(tmp_path / languages) if row["language"] == "ja"]
    assert found[0]["target_sha256"] != found[1]["target_sha256"]
    assert (found[0]["uas"], found[0]["block_right"]) == (found[1]["uas"], found[1]["block_right"])


@pytest.mark.slow
def test_the_weights_profile_runs_and_is_reported(iwrkd, data, tmp_path, monkeypatch):
    smoke = {key: value for key, value in GRID["parts"]["smoke-finetuned"].items() if key != "few_recipes"}
    monkeypatch.setitem(GRID["parts"], "weights-finetuned", GRID["parts"]["weights-finetuned"] | smoke)
    done = iwrkd("experiment", "cross-lingual", "--profile", "weights-finetuned", "--data", data, "--output", tmp_path)
    assert done.status == 0, done.err
    assert iwrkd("report", tmp_path).out.count("− `no-order-loss` |") == 3


@pytest.mark.slow
def test_a_part_with_dev_trees_stops_on_a_plateau_and_reports_its_curve(iwrkd, data, tmp_path, monkeypatch):
    small = {"training": "smoke", "settings": {"schedule": "plateau", "epochs": 50, "student_start": "scratch"}}
    monkeypatch.setitem(GRID["parts"], "cpu-converged", GRID["parts"]["cpu-converged"] | small)
    chosen = "--profile", "cpu-converged", "--languages", "en", "--data", data
    done = iwrkd("experiment", "cross-lingual", *chosen, "--output", tmp_path)
    assert done.status == 0, done.err
    (row,) = CURVES.read(tmp_path)
    scores = [float(las) for las in row["dev_las"].split()]
    assert 3 < len(scores) < 50 and scores[0] < max(scores)
    line = rf"`self-attention` \| 0 \| {len(scores)} \| {scores[0]:.1f} \(step \d+\) \| {max(scores):.1f} "
    assert re.search(line, iwrkd("report", tmp_path).out)
    assert (tmp_path / "report" / "cpu-converged-dev.png").exists()


def test_the_report_gives_iwr_kd_minus_its_control_with_a_confidence_interval(iwrkd, tmp_path):
    shared = {"profile": "p", "language": "fr", "uas": 0, "sentences": 1, "block_words": 100}
    scores = [
        (recipe, seed, 50 + gain * (1 + seed))
        for recipe, gain in (("no-order-loss", 0), ("iwr-kd", 1))
        for seed in range(3)
    ]
    SCORES.add(tmp_path, [shared | {"recipe": r, "seed": s, "las": las, "block_right": las} for r, s, las in scores])
    # Gains of 1, 2 and 3. Student's t for two degrees of freedom is 4.303, and 4.303 * 1 / sqrt(3) = 2.48.
    assert (
        "| `iwr-kd` − `no-order-loss` | +2.00 ± 1.00 | -0.48 to +4.48 | +2.00 to +2.00 |"
        in iwrkd("report", tmp_path).out
    )
