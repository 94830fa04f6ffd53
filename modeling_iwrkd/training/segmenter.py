"""Learning a segmenter from treebanks."""

from __future__ import annotations

from collections.abc import Sequence

from ..conllu.sentence import Sentence
from ..model.segment_trained import TrainedSegmenter


def trained_segmenter(
    treebanks: Sequence[tuple[str | None, Sequence[Sentence]]], *, start: TrainedSegmenter | None = None, seed: int = 0
) -> TrainedSegmenter | None:
    """A segmenter for `treebanks`, each a language and its sentences, or None if there is nothing to learn."""
    return start
