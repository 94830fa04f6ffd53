import os
import subprocess
import sys

import pytest

# The import is stopped before ONNX Runtime starts, so that nothing is sent whatever the switch says.
WATCHED = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
from modeling_iwrkd import load_parser
load_parser(backend="onnx")
"""


@pytest.mark.parametrize(("chosen", "seen"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_onnx_runtimes_telemetry_is_off_before_it_loads_unless_the_user_chose(chosen, seen):
    env = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"} | chosen
    done = subprocess.run([sys.executable, "-c", WATCHED], env=env, capture_output=True, text=True, timeout=600)
    assert done.stdout == f"{seen}\n", done.stderr


def test_training_and_parsing_with_local_files_open_no_connection(iwrkd, toy, tmp_path, monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network")

    for name in ("socket.getaddrinfo", "socket.socket.connect"):
        monkeypatch.setattr(name, refuse)
    assert iwrkd("train", *toy.arguments, "--set", "max_steps=1", "--output", tmp_path).status == 0
    assert iwrkd("parse", toy.dev, "--model", tmp_path, "--backend", "torch").status == 0
    assert iwrkd("evaluate", toy.dev, toy.dev).status == 0
    assert attempts == []
