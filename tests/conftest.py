import gc
import os
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub.constants
import huggingface_hub.hf_api
import pytest
import torch
from hypothesis import HealthCheck, settings
from stand_in_hub import stand_in_hub
from toy import toy_rows, without_trees, write_conllu

from modeling_iwrkd import IWRKDError, IWRKDForDependencyParsing, load_parser
from modeling_iwrkd.cli.main import main
from modeling_iwrkd.training.tiny_encoder import tiny_encoder

pytest_plugins = ["rich_model"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # for tests that import ONNX Runtime themselves

SMALL = {"lstm_layers": 1, "lstm_size": 8, "arc_size": 8, "relation_size": 8, "order_size": 8, "tagger_size": 8}

SLOW_FIXTURES = {"bundled", "ud", "grid"}
"""The downloaded encoder, real treebanks and a whole experiment. Any other slow test has the marker where it stands."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    # Every `Trainer.train` collects garbage, which would otherwise go through all the imported modules each time.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    if "PYTEST_XDIST_WORKER" in os.environ and os.name == "posix":  # so that the workers export a bundled model once
        (exports := tmp_path_factory.getbasetemp().parent / "onnx").mkdir(exist_ok=True)
        (cache / "onnx").symlink_to(exports)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IWRKD_CACHE", str(cache))
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setattr(
            os, "fsync", lambda _: None
        )  # a smoke run waits for the disk 600 times, and no test cuts the power
        yield


@pytest.fixture
def iwrkd(capfd):
    """Runs a command in this process, and gives its status and what it printed."""

    def run(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A stand-in Hub with an empty cache. This process uses it, and so does one that is started with `hub.env`."""
    with stand_in_hub(tmp_path) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        address = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"ENDPOINT": server.url, "HUGGINGFACE_CO_URL_TEMPLATE": address, "HF_HUB_OFFLINE": False}
        settings |= {"HF_HUB_CACHE": server.env["HF_HUB_CACHE"], "HF_HUB_DISABLE_XET": True}
        for name, value in (settings | {"HF_HUB_DISABLE_TELEMETRY": True}).items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", server.url)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)
        yield server


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Files of the made-up languages, and the arguments that train on them."""
    folder = tmp_path_factory.mktemp("toy")
    train = write_conllu(folder / "UD_Toy-Initial" / "xx_toy-ud-train.conllu", toy_rows(160))
    dev = write_conllu(folder / "UD_Toy-Initial" / "xx_toy-ud-dev.conllu", toy_rows(24, seed=1))
    (train.parent / "LICENSE.txt").write_text("https://creativecommons.org/licenses/by-sa/4.0/")
    return SimpleNamespace(
        folder=folder,
        train=train,
        dev=dev,
        target=write_conllu(folder / "target.conllu", without_trees(toy_rows(60, head_final=True, seed=2))),
        target_gold=write_conllu(folder / "target-gold.conllu", toy_rows(40, head_final=True, seed=3)),
        arguments=["--train", str(train), "--dev", str(dev), "--profile", "smoke"],
    )


@pytest.fixture(scope="session")
def trained(toy):
    """The folder of a tiny parser with a teacher."""
    folder = toy.folder / "model"
    options = ["--target", str(toy.target), "--set", "epochs=12", "--set", "silver_share=0"]
    assert main(["train", *toy.arguments, *options, "--output", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def parser(trained):
    return load_parser(trained)


@pytest.fixture
def beside_model(trained, parser, tmp_path, monkeypatch):
    """A new working folder with the tiny parser as `model`, which commands need not load again."""
    monkeypatch.chdir(tmp_path)
    for module in ("inference.loading", "cli.suggest"):
        monkeypatch.setattr(f"modeling_iwrkd.{module}.load_parser", lambda *_, **__: parser)
    Path("model").symlink_to(trained)


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)  # or its weights would depend on which tests ran before
    for part in tiny_encoder():
        part.save_pretrained(folder)
    return folder


@pytest.fixture
def new_parser(encoder_folder):
    """Makes an untrained parser with random scorers, so that its trees depend on every weight."""

    def make(encoder=encoder_folder, **fields):
        torch.manual_seed(0)
        model = IWRKDForDependencyParsing.from_encoder(encoder, **SMALL | fields)
        for weight in (*model.network.parameters(), *model.low_rank.parameters()):
            torch.nn.init.normal_(weight, std=0.5)
        return model.eval()

    return make


@pytest.fixture(scope="session")
def ud():
    """Real treebanks, for those who have them."""
    data = Path(os.environ.get("IWRKD_DATA", "no such folder"))
    found = next(data.glob("**/UD_English-EWT"), None)
    if found is None:
        pytest.skip("IWRKD_DATA names no folder of UD treebanks")
    return found.parent


@pytest.fixture(scope="session")
def bundled():
    """The default parser, whose encoder is a download."""
    try:
        return load_parser()
    except IWRKDError as error:
        if "cannot be loaded from the cache or downloaded" not in str(error) or os.environ.get("CI"):
            raise
        pytest.skip("the bundled models' encoder cannot be downloaded")
