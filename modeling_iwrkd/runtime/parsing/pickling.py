"""Pickles a parser the same before and after use, so that `Dataset.map` finds its cache and can start workers."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ..inputs.companions import Companions

_OF_USE = ("_watch", "_evaluators", "_resumes_training", "_splitter")


class Picklable:
    """Leaves out all that a parser has noted or cached while it parsed. Its companions go as their files."""

    def __getstate__(self) -> dict[str, Any]:
        _remove_capturing_hooks(getattr(self, "encoder", None))
        state = {name: value for name, value in vars(self).items() if name not in _OF_USE}
        with tempfile.TemporaryDirectory() as folder:
            digests = state["companions"].save(Path(folder))
            state["companions"] = digests, {name: Path(folder, name).read_bytes() for name in digests}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        digests, files = state["companions"]
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            companions = Companions.load(digests, Path(folder).joinpath, name="the pickled parser")
        vars(self).update(state, companions=companions, _splitter=None)


def _remove_capturing_hooks(encoder: Any) -> None:
    """transformers adds these to get at the layers' states, and again when they are gone. They hold a `ContextVar`."""
    for module in encoder.modules() if hasattr(encoder, "modules") else ():
        vars(module).pop("_output_capturing_hooks_installed", None)
        for key, hook in list(module._forward_hooks.items()):
            if getattr(hook, "__name__", "") == "output_capturing_hook":
                del module._forward_hooks[key]
