import pytest
import torch

from modeling_iwrkd.training.guards import held_folder


@pytest.mark.parametrize("rate", ["2e5", "1e30"])
def test_diverged_training_saves_no_model(iwrkd, toy, tmp_path, rate):
    done = iwrkd("train", *toy.arguments, "--set", f"learning_rate={rate}", "--output", tmp_path / "out")
    assert done.status == 1 and "diverged" in done.err
    assert not (tmp_path / "out" / "model.safetensors").exists()


def test_diverged_adaptation_saves_no_model(iwrkd, trained, toy, tmp_path):
    options = "--model", trained, "--target", toy.target, "--set", "student_learning_rate=3e4"
    done = iwrkd("adapt", *options, "--output", tmp_path / "out")
    assert done.status == 1 and "diverged" in done.err
    assert not (tmp_path / "out").exists()


def test_a_folder_that_another_run_holds_is_refused_and_left_alone(iwrkd, trained, toy, tmp_path):
    with held_folder(tmp_path / "out"):
        for command in (["train", *toy.arguments, "--resume"], ["adapt", "--model", trained, "--target", toy.target]):
            done = iwrkd(*command, "--output", tmp_path / "out")
            assert done.status == 1 and "another run is writing here" in done.err
        assert len(list((tmp_path / "out").iterdir())) == 1
    assert not (tmp_path / "out").exists()


def test_adapt_finds_that_it_cannot_write_before_it_loads_anything(iwrkd, toy, tmp_path):
    (tmp_path / "file").touch()
    done = iwrkd("adapt", "--model", "no-such-model", "--target", toy.target, "--output", tmp_path / "file" / "out")
    assert done.status == 1 and "cannot be written" in done.err


@pytest.mark.parametrize("name", ["model.safetensors", "optimizer.pt", "trainer_state.json"])
def test_resuming_from_a_truncated_checkpoint_names_the_file(iwrkd, toy, tmp_path, monkeypatch, name):
    def stop(*_, **__):
        raise KeyboardInterrupt

    command = ["train", *toy.arguments, "--set", "max_steps=2", "--resume", "--output", tmp_path]
    with monkeypatch.context() as patch:
        patch.setattr("modeling_iwrkd.training.run.calibrate", stop)
        assert iwrkd(*command).status == 130
    (path,) = tmp_path.glob(f"unfinished/*/checkpoint-2/{name}")
    path.write_bytes(path.read_bytes()[:100])
    done = iwrkd(*command)
    assert done.status == 1 and done.err.splitlines()[-1].startswith(f"{path}: is missing, truncated or damaged")


def test_running_out_of_gpu_memory_in_training_is_one_line(iwrkd, toy, tmp_path, monkeypatch):
    def full(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr("transformers.Trainer.training_step", full)
    done = iwrkd("train", *toy.arguments, "--output", tmp_path)
    assert done.status == 1 and done.err.endswith("out of memory; lower batch_size with --set\n")
