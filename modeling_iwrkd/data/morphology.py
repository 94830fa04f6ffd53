"""A treebank's lemmas and features as labels."""

from __future__ import annotations

from collections.abc import Sequence

from ..formats.conllu.sentence import Sentence

_LEAST_SHARE = 0.05


def morphology_cells(sentences: Sequence[Sentence], *, partial: bool = False) -> list[dict[str, list[str | None]]]:
    """The `lemmas` and `features` of each sentence, with None for an unknown cell.

    In FEATS, `_` means that a word has no features only in a treebank that annotates them, and in a `partial` one only
    in a sentence that has some. Elsewhere it is unknown, so that it teaches nothing.
    """
    features = [sentence.features() for sentence in sentences]
    filled = sum(cell is not None for cells in features for cell in cells)
    is_annotated = not partial and filled >= _LEAST_SHARE * sum(map(len, features))
    return [
        {
            "lemmas": sentence.lemmas(),
            "features": [cell or "_" if is_annotated or (partial and any(cells)) else None for cell in cells],
        }
        for sentence, cells in zip(sentences, features, strict=True)
    ]
