"""A checkpoint's segmenter, dictionary and word lists, found without loading its model."""

from __future__ import annotations

import json
import os
from collections.abc import Collection
from pathlib import Path

from ..runtime.base.errors import CheckpointError
from ..runtime.inputs.companions import COMPANION_FILES, Companions
from ..runtime.segmentation.protocol import Segmenter
from ..runtime.segmentation.trained import SEGMENTER_FILE
from .bundled import model_location


def load_segmenter(name: str | os.PathLike[str] | None) -> Segmenter | None:
    """The trained segmenter of the model `name`, or None if it has none."""
    return load_companions(model_location(name), files=[SEGMENTER_FILE]).segmenter


def load_companions(location: str, *, files: Collection[str] = COMPANION_FILES) -> Companions:
    """Those of `files` that the checkpoint in the folder or with the Hub id `location` has."""
    try:
        listed = dict(json.loads(checkpoint_file(location, "config.json").read_bytes()).get("companions", {}))
    except (ValueError, AttributeError, TypeError) as error:
        if isinstance(error, CheckpointError):
            raise
        raise CheckpointError(f"{location}: config.json is damaged; copy or download it again") from error
    digests = {file: digest for file, digest in listed.items() if file in files}
    return Companions.load(digests, lambda file: checkpoint_file(location, file), name=location)


def checkpoint_file(location: str, file: str) -> Path:
    """Where a file of a checkpoint lies, after fetching it if `location` is a Hub id."""
    if os.path.isdir(location):
        return Path(location, file)
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(location, file))
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise CheckpointError(f"{location}: not a folder, and the Hub did not give it ({reason})") from error
