"""The checkpoints that come with the package, and what a model's name stands for."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from ..runtime.base.errors import CheckpointError

BUNDLED = ("iwrkd-multi", "iwrkd-small", "iwrkd-en")
DEFAULT_MODEL = BUNDLED[0]

_CHECKPOINTS = Path(__file__).parent.parent / "checkpoints"


def model_location(name: str | os.PathLike[str] | None) -> str:
    """The folder or Hub id behind `name`. A bundled name wins over a folder of that name; `./name` is the folder."""
    if name is None or name in BUNDLED:
        return str(_CHECKPOINTS / (name or DEFAULT_MODEL))
    if os.path.isdir(name):
        if not os.path.isfile(os.path.join(name, "config.json")):
            unfinished = os.path.exists(os.path.join(name, "run.json"))
            cause = "training has not finished; go on with --resume" if unfinished else "has no config.json"
            raise CheckpointError(f"{name}: {cause}")
    elif not re.fullmatch(r"\w[\w.-]*/[\w.-]+", str(name)) or os.path.exists(name):
        raise CheckpointError(f"{name}: not a folder, a Hub id or a bundled model ({', '.join(BUNDLED)})")
    return str(name)


def load_model(name: str | os.PathLike[str] | None) -> Any:
    """The PyTorch parser `name`, with this package's code: the code in a checkpoint is never run."""
    from ..runtime.model.modeling_parser import IWRKDForDependencyParsing

    return IWRKDForDependencyParsing.from_pretrained(model_location(name))
