"""Runs `adapt` in a process of its own, so that editing goes on, and follows its progress."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..formats.conllu.sentence import Sentence, conllu_bytes
from ..runtime.base.errors import IWRKDError

_BAR = re.compile(r"(.+?): +(\d+)%\|")
_STAGES = {"gold trees": "Learning your trees", "held-out trees": "Learning the held-out trees too"}
_SECONDS_TO_STOP = 5


class Learning:
    """One run, which starts at once. `arguments` are those of `adapt`, and `then` is called with the model's folder.

    Attributes:
        report: For the page. Its `state` is `running`, `done`, `failed` or `stopped`.
    """

    def __init__(
        self, trees: Sequence[Sentence], name: str, arguments: Mapping[str, Any], then: Callable[[str], None]
    ) -> None:
        self.report: dict[str, Any] = {"state": "running", "stage": "Starting", "share": None}
        self.report |= {"sentences": len(trees), "folder": arguments["output"]}
        self._scratch, self._is_stopped = tempfile.TemporaryDirectory(), False
        gold = Path(self._scratch.name, f"{name}.conllu")  # the card names it
        gold.write_bytes(conllu_bytes(trees))
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [sys.executable, "-m", f"{__package__}.lesson"]
        self._child = subprocess.Popen(command, **pipes, encoding="utf-8", errors="replace", env=_environment())
        print(json.dumps({**arguments, "gold": str(gold)}), file=self._child.stdin, flush=True)
        self._follower = threading.Thread(target=self._follow, args=(then,), daemon=True)
        self._follower.start()

    @property
    def is_running(self) -> bool:
        return bool(self.report["state"] == "running")

    def stop(self) -> None:
        """The process removes what it had begun to write."""
        self._is_stopped = True
        if self._child.stdin:
            self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_STOP)
        self._child.kill()
        self._follower.join(_SECONDS_TO_STOP)

    def _follow(self, then: Callable[[str], None]) -> None:
        result: dict[str, Any] = {"error": "It ended early, perhaps for lack of memory."}
        with self._scratch, self._child:
            for line in self._child.stdout or ():
                if bar := _BAR.match(line):
                    stage = _STAGES.get(bar[1]) or re.sub("^round", "Learning from the text, round", bar[1])
                    self.report = self.report | {"stage": stage, "share": int(bar[2]) / 100}
                elif line.startswith(('{"heldOut"', '{"error"')):
                    result = json.loads(line)
                elif re.match(r"[\w.]+Error\b", line):
                    result = {"error": line.strip()}
        if "error" not in result:
            self.report = self.report | {"stage": "Guessing the unchecked sentences anew", "share": None}
            try:
                then(self.report["folder"])
            except IWRKDError as error:
                result = {"error": f"The model is saved in {self.report['folder']}, but: {error}"}
        state = "done" if "error" not in result else "stopped" if self._is_stopped else "failed"
        self.report = self.report | result | {"state": state}


def _environment() -> dict[str, str]:
    """In which the child finds this very package, also where it is not installed."""
    paths = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONSAFEPATH": "1"}
