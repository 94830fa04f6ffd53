import itertools
import multiprocessing
import os
import random
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers
from safetensors.torch import load_file
from support import ROOT, official_scores, run_process
from toy import toy_rows, write_conllu

from modeling_iwrkd import IWRKDConfig, load_parser
from modeling_iwrkd.cli.main import main
from modeling_iwrkd.training import trainer
from modeling_iwrkd.training.corpus import read_trees
from modeling_iwrkd.training.fitting import Fitting
from modeling_iwrkd.training.loop.plateau import dev_scores
from modeling_iwrkd.training.settings import TABLE, settings_for
from modeling_iwrkd.training.vector_cache import VectorCache


def assert_same_weights(first, second, **tolerance):
    files = sorted(path.relative_to(first) for path in first.rglob("*.safetensors"))
    assert files == sorted(path.relative_to(second) for path in second.rglob("*.safetensors"))
    for file in files:
        torch.testing.assert_close(
            load_file(first / file), load_file(second / file), **tolerance or {"atol": 0, "rtol": 0}
        )


def test_a_smoke_run_learns_its_language(parser):
    assert parser.config.provenance["results"][0]["las"] > 70


@pytest.mark.parametrize("recipe", TABLE["recipes"])
@pytest.mark.parametrize("encoder_training", ["frozen", pytest.param("full", marks=pytest.mark.slow)])
def test_every_recipe_trains(iwrkd, toy, trained, tmp_path, recipe, encoder_training):
    settings = ["--set", f"encoder_training={encoder_training}", "--set", "max_steps=4"]
    if recipe.startswith("multilingual") and encoder_training == "frozen":
        done = iwrkd("train", *toy.arguments, "--recipe", recipe, *settings, "--output", tmp_path)
        assert done.status and "are for an encoder that trains" in done.err
        return
    if "distil_from" in TABLE["recipes"][recipe]:
        settings += ["--set", f"distil_from={trained}", "--set", "encoder=tiny-random", "--set", "encoder_layers=0"]
    target = toy.target_gold if recipe == "subtree-ewr" else toy.target
    done = iwrkd("train", *toy.arguments, "--target", target, "--recipe", recipe, *settings, "--output", tmp_path)
    assert re.fullmatch(r"xx_toy dev: UAS [\d.]+, LAS [\d.]+\n", done.out)
    assert load_parser(tmp_path).config.provenance["recipe"] == recipe
    assert (tmp_path / "teacher" / "model.safetensors").exists() == ("teacher" in TABLE["recipes"][recipe].values())
    assert not (tmp_path / "unfinished").exists()


def test_the_default_recipe_is_the_best_that_the_inputs_allow(iwrkd, toy, parser, tmp_path):
    iwrkd("train", *toy.arguments, "--set", "max_steps=1", "--output", tmp_path)
    assert (load_parser(tmp_path).config.provenance["recipe"], parser.config.provenance["recipe"]) == (
        "shuffled",
        "guided",
    )


@pytest.mark.parametrize(("recipe", "low", "high"), [("direct", 0, 0), ("iwr-kd", 0, 0), ("shuffled", 0.2, 0.4)])
def test_only_a_reordering_recipe_shows_the_parser_objects_before_their_verb(
    iwrkd, toy, parser, tmp_path, monkeypatch, recipe, low, high
):
    step, before = transformers.Trainer.training_step, []

    def watching(self, model, inputs, *rest):
        is_left = torch.arange(1, inputs["head_labels"].shape[1] + 1) < inputs["head_labels"].cpu()
        before.extend(is_left[inputs["relation_labels"].cpu() == parser.config.relations.index("obj")].tolist())
        return step(self, model, inputs, *rest)

    monkeypatch.setattr(transformers.Trainer, "training_step", watching)
    iwrkd("train", *toy.arguments, "--target", toy.target, "--recipe", recipe, "--output", tmp_path)
    assert low <= sum(before) / len(before) <= high  # half are reordered, and 59% of the grammars are head-final


def test_a_run_can_start_from_a_parser_and_hold_its_encoder(iwrkd, toy, encoder_folder, tmp_path):
    common = [*toy.arguments[2:], "--set", f"encoder={encoder_folder}", "--set", "encoder_training=low-rank"]
    iwrkd("train", "--train", toy.train, *common, "--set", "max_steps=5", "--output", tmp_path / "first")
    options = ["--set", f"start_from={tmp_path / 'first'}", "--set", "hold_encoder=true", "--set", "max_steps=5"]
    assert iwrkd("train", "--train", toy.target_gold, *common, *options, "--output", tmp_path / "second").status == 0
    first, second = load_parser(tmp_path / "first"), load_parser(tmp_path / "second")
    assert first.low_rank[0].up.any() and not first.network.root.equal(second.network.root)
    torch.testing.assert_close(first.low_rank.state_dict(), second.low_rank.state_dict(), atol=0, rtol=0)
    assert [source["name"] for source in second.config.provenance["sources"]] == ["target-gold.conllu", "xx_toy"]


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["iwr-kd", "guided"])
def test_scrambling_the_targets_heads_changes_nothing(iwrkd, toy, tmp_path, recipe):
    rng, rows = random.Random(0), toy_rows(40, head_final=True)
    junk = ["_", "0", "1", "99", "-4", "two"]
    scrambled = [row | {key: rng.choices(junk, k=len(row["words"])) for key in ("heads", "relations")} for row in rows]
    for name, target in (("true", rows), ("scrambled", scrambled)):
        path = write_conllu(tmp_path / "target.conllu", target)
        assert (
            iwrkd("train", *toy.arguments, "--target", path, "--recipe", recipe, "--output", tmp_path / name).status
            == 0
        )
    assert_same_weights(tmp_path / "true", tmp_path / "scrambled")


def test_the_seed_decides_the_run(iwrkd, toy, tmp_path):
    for seed in (1, 2):
        iwrkd("train", *toy.arguments, "--seed", seed, "--set", "max_steps=2", "--output", tmp_path / str(seed))
    with pytest.raises(AssertionError, match="not equal"):
        assert_same_weights(tmp_path / "1", tmp_path / "2")


@pytest.mark.slow
def test_the_best_checkpoint_by_dev_las_is_kept(iwrkd, toy, tmp_path, monkeypatch):
    class Spoiler(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, model, **_):
            if state.global_step == state.max_steps:
                for weights in model.network.parameters():
                    weights.data.zero_()

    monkeypatch.setattr(transformers.trainer, "DEFAULT_CALLBACKS", [*transformers.trainer.DEFAULT_CALLBACKS, Spoiler])
    options = ["--recipe", "direct", "--set", "save_steps=10", "--set", "max_steps=30"]
    done = iwrkd("train", "--train", toy.train, "--dev", toy.dev, "--profile", "smoke", *options, "--output", tmp_path)
    along = [float(score) for score in re.findall(r"LAS ([\d.]+)", done.err)]
    assert along[-1] < max(along)
    assert float(done.out.split()[-1]) == max(along)


@pytest.mark.slow
def test_the_plateau_schedule_stops_when_dev_stalls_and_stays_stopped(toy, new_parser, tmp_path):
    source, dev = (read_trees(str(path), wanted=[]) for path in (toy.train, toy.dev))
    settings = settings_for("direct", "smoke", {"schedule": "plateau", "epochs": 90, "save_steps": 10})
    fitting = Fitting([source], dev.rows, settings, seed=0, scratch=tmp_path, work=True, cache=None)
    first, again = new_parser(), new_parser()
    curve = dev_scores(fitting.fit_source(first))
    scores = list(curve.values())
    assert 4 < len(scores) < 100 and scores[0] < scores[-4] >= max(scores) - 0.1
    last = tmp_path / "source" / f"checkpoint-{max(curve)}"
    assert torch.load(last / "optimizer.pt")["param_groups"][0]["lr"] <= settings.learning_rate / 8
    assert dev_scores(fitting.fit_source(again)) == curve
    torch.testing.assert_close(first.state_dict(), again.state_dict())


def killed_run(method, calls, arguments, threads):
    """Runs a command, and dies in so many calls of a method of `Trainer`."""
    original, counted = getattr(transformers.Trainer, method), itertools.count(1)

    def dying(*given, **options):
        if next(counted) == calls:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*given, **options)

    torch.set_num_threads(threads)
    setattr(transformers.Trainer, method, dying)
    main([str(argument) for argument in arguments])


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
@pytest.mark.parametrize(
    ("recipe", "kills"),
    [
        # in the source parser; half-way through writing a checkpoint; in a student
        ("guided", [("training_step", 17), ("_save_rng_state", 2), ("training_step", 29)]),
        # before the first checkpoint of the student
        ("iwr-kd", [("training_step", 42)]),
    ],
)
def test_a_killed_and_resumed_run_equals_an_unbroken_one(iwrkd, toy, tmp_path, recipe, kills):
    arguments = [
        "train",
        *toy.arguments,
        "--target",
        toy.target,
        "--recipe",
        recipe,
        "--set",
        "save_steps=3",
        "--resume",
    ]
    broken = tmp_path / "broken"
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["modeling_iwrkd.training.run"])  # importing takes longer than these runs
    for kill in kills:
        run = processes.Process(
            target=killed_run, args=(*kill, [*arguments, "--output", broken], torch.get_num_threads())
        )
        run.start()
        run.join()
        assert run.exitcode == -signal.SIGKILL
        assert "training has not finished" in iwrkd("parse", toy.dev, "--model", broken).err
    resumed = iwrkd(*arguments, "--output", broken)
    assert "source parser: step" not in resumed.err
    assert resumed.out == iwrkd(*arguments, "--output", tmp_path / "unbroken").out
    assert_same_weights(broken, tmp_path / "unbroken")
    assert "already finished" in iwrkd(*arguments, "--output", broken).err


def test_a_run_is_neither_overwritten_nor_resumed_with_other_arguments(iwrkd, toy, tmp_path):
    arguments = ["train", *toy.arguments, "--set", "max_steps=1", "--output", tmp_path]
    iwrkd(*arguments)
    assert "add --resume" in iwrkd(*arguments).err
    assert "another seed" in iwrkd(*arguments, "--resume", "--seed", 3).err
    assert "another lstm_size" in iwrkd(*arguments, "--resume", "--set", "lstm_size=4").err
    assert "another train data" in iwrkd(*arguments, "--resume", "--train", toy.dev).err


def test_a_run_that_failed_at_once_does_not_block_its_folder(iwrkd, toy, tmp_path):
    arguments = ["train", *toy.arguments, "--set", "max_steps=1", "--output", tmp_path]
    assert "pooled_layers must be" in iwrkd(*arguments, "--set", "pooled_layers=9").err
    assert iwrkd(*arguments).status == 0


@pytest.mark.parametrize("content", ['{"mine": 1}', "not JSON"])
@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_a_users_own_run_json_is_left_alone(iwrkd, toy, tmp_path, content, flags):
    (tmp_path / "run.json").write_text(content)
    assert "choose a new folder" in iwrkd("train", *toy.arguments, *flags, "--output", tmp_path).err
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


REPORTING_RUN = """
import os, sys, torch, transformers
from modeling_iwrkd.cli.main import run
original, seen = transformers.Trainer.training_step, []
def reporting(self, model, inputs, *rest):
    seen.append(inputs["word_vectors"].abs().sum().item())
    weights = [weight.detach().clone() for weight in model.parameters()]
    report = {"world": self.args.world_size, "seen": seen, "weights": weights}
    torch.save(report, f"{sys.argv[1]}/{os.environ['RANK']}.pt")
    return original(self, model, inputs, *rest)
transformers.Trainer.training_step = reporting
run(sys.argv[2:])
"""


@pytest.mark.slow
def test_two_processes_under_torchrun_train_as_one(iwrkd, toy, tmp_path, monkeypatch):
    (tmp_path / "reporting.py").write_text(REPORTING_RUN)
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        2,
    ]
    arguments = ["train", *toy.arguments, "--target", toy.target, "--output", tmp_path / "out"]
    done = run_process(
        [*launcher, tmp_path / "reporting.py", tmp_path, *arguments], text=True, env={"CUDA_VISIBLE_DEVICES": ""}
    )
    assert done.returncode == 0, done.stderr
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1))
    assert first["world"] == second["world"] == 2
    assert len(first["seen"]) == 2 * 160 // 8 + 12  # as many steps as one process takes
    assert first["seen"] != second["seen"]
    torch.testing.assert_close(first["weights"], second["weights"], atol=0, rtol=0)
    assert done.stdout.count("LAS") == 1
    iwrkd("parse", toy.dev, "--model", tmp_path / "out", "--backend", "torch", "--output", tmp_path / "dev.conllu")
    las = official_scores(toy.dev, tmp_path / "dev.conllu")["las"]
    assert float(done.stdout.split()[-1]) == pytest.approx(las, abs=0.01)  # the saved model is the one that was scored
    step, alone = transformers.Trainer.training_step, []

    def watching(self, model, inputs, *rest):
        alone.append(inputs["word_vectors"].abs().sum().item())
        return step(self, model, inputs, *rest)

    monkeypatch.setattr(transformers.Trainer, "training_step", watching)
    iwrkd(*arguments[:-1], tmp_path / "alone")
    # In each of the source parser's steps, the two have between them the very sentences that one process has.
    together = [one + other for one, other in zip(first["seen"], second["seen"], strict=True)]
    assert together[:40] == pytest.approx(alone[:40], rel=1e-4)
    assert las > 30


@pytest.mark.slow
def test_the_script_runs_under_accelerate(toy, tmp_path):
    launcher = [sys.executable, "-m", "accelerate.commands.launch", "--cpu", "--num_processes", 1]
    done = run_process(
        [*launcher, ROOT / "train.py", *toy.arguments, "--set", "max_steps=2", "--output", tmp_path], text=True
    )
    assert done.returncode == 0, done.stderr
    assert load_parser(tmp_path).config.provenance["settings"]["max_steps"] == 2


def test_the_paper_profile_has_the_papers_settings(new_parser):
    settings = settings_for("iwr-kd", "paper")
    config = IWRKDConfig(**settings.model)
    assert (settings.encoder, settings.encoder_layers) == ("google-bert/bert-base-multilingual-cased", 0)
    assert (config.encoder_training, config.trained_layers) == ("full", 0)
    assert (config.pooling, config.pooled_layers, config.window, config.tag_size) == ("first", 1, 512, 50)
    assert (config.projection_size, config.tagger_size, config.lstm_layers, config.lstm_size) == (0, 0, 3, 600)
    assert config.arc_size == config.relation_size == config.order_size == 600
    assert (config.arc_loss, config.order_loss, config.relation_weight, config.order_weight) == ("bce", "mse", 1, 0.001)
    assert (settings.epochs, settings.batch_size, settings.schedule, settings.reordering) == (
        50,
        32,
        "constant",
        "none",
    )
    assert (settings.student_start, settings.rounds, settings.silver_share) == ("scratch", 1, 0)
    optimizer = trainer._optimizer(model := new_parser(), settings, settings.learning_rate)
    assert type(optimizer) is torch.optim.Adam
    assert (optimizer.defaults["betas"], optimizer.defaults["weight_decay"]) == ((0.9, 0.9), 1e-5)
    assert [group["lr"] for group in optimizer.param_groups] == pytest.approx([3e-5, 1e-5])
    assert len(optimizer.param_groups[1]["params"]) == len(list(model.encoder.parameters()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--recipe", "iwr-kd"], "give its text with --target"),
        (["--recipe", "best"], "choose from direct, wol"),
        (["--set", "epoch=3"], "did you mean epochs?"),
        (["--set", "epochs=many"], "must be a whole number"),
        (["--set", "dropout=2"], "between 0 and 1"),
        (["--set", "pooling=max"], "one of first, mean"),
        (["--train", "no/such/file"], "no such file or folder"),
    ],
)
def test_bad_options_get_one_line_before_anything_is_written(iwrkd, toy, tmp_path, options, message):
    done = iwrkd("train", *toy.arguments, *options, "--output", tmp_path / "out")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert message in done.err
    assert not (tmp_path / "out").exists()


class TestVectorCache:
    @pytest.fixture(autouse=True)
    def empty_cache(self, tmp_path, monkeypatch):
        monkeypatch.setenv("IWRKD_CACHE", str(tmp_path))

    @staticmethod
    def vectors(model, rows):
        return torch.cat(
            [row["word_vectors"] for row in VectorCache(model, precision=torch.float32).with_vectors(rows, label="")]
        )

    def test_vectors_are_computed_once(self, new_parser, monkeypatch):
        first = self.vectors(new_parser(), toy_rows(5))
        monkeypatch.setattr(VectorCache, "_encoded", None)
        assert torch.equal(self.vectors(new_parser(), toy_rows(5)), first)

    def test_other_words_settings_or_weights_get_other_vectors(self, new_parser, tmp_path):
        for fields in ({}, {"pooling": "mean"}, {"pooled_layers": 2}, {"encoder_training": "low-rank"}):
            self.vectors(new_parser(**fields), toy_rows(5))
        self.vectors(new_parser(), toy_rows(5, seed=1))
        assert len({path.read_bytes() for path in tmp_path.rglob("*.safetensors")}) == 5

    @pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + b"\1" * 9])
    def test_a_damaged_shard_is_noticed_and_rebuilt(self, new_parser, tmp_path, caplog, damage):
        expected = self.vectors(new_parser(), toy_rows(5))
        (shard,) = tmp_path.rglob("*.safetensors")
        whole = shard.read_bytes()
        shard.write_bytes(damage(whole))
        assert torch.equal(self.vectors(new_parser(), toy_rows(5)), expected)
        assert shard.read_bytes() == whole and "damaged" in caplog.text

    def test_a_cache_that_cannot_be_written_stops_nothing(self, new_parser, tmp_path, caplog):
        (tmp_path / "vectors").write_text("a file in the way")
        assert len(self.vectors(new_parser(), toy_rows(5))) == sum(len(row["words"]) for row in toy_rows(5))
        assert "going on without the cache" in caplog.text

    def test_two_runs_can_fill_one_cache_at_once_and_encode_nothing_twice(self, new_parser, tmp_path, monkeypatch):
        models, rows, sizes, encoded = [new_parser(), new_parser()], toy_rows(2100), [], VectorCache._encoded
        monkeypatch.setattr(VectorCache, "_encoded", lambda *given: sizes.append(len(given[1])) or encoded(*given))
        with ThreadPoolExecutor() as pool:
            first, second = pool.map(lambda model: self.vectors(model, rows), models)
        torch.testing.assert_close(first, second)
        assert [path.suffix for path in (tmp_path / "vectors").iterdir()] == [".safetensors"] * 3
        assert sum(sizes) == len(rows)
