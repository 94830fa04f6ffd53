"""The segmenter that is learned from treebanks and stored in a checkpoint's folder."""

from __future__ import annotations

import os
import zipfile

import numpy as np

from .errors import CheckpointError
from .segment_rules import RuleSegmenter

SEGMENTER_FILE = "segmenter.npz"


class TrainedSegmenter(RuleSegmenter):
    """A `Segmenter` that corrects the rules. It has no corrections yet."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> TrainedSegmenter:
        try:
            np.load(path, allow_pickle=False).close()
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise CheckpointError(f"{path}: the segmenter is damaged ({error}); fetch the checkpoint again") from None
        return cls()

    def save(self, path: str | os.PathLike[str]) -> None:
        with open(path, "wb") as file:
            np.savez_compressed(file)
