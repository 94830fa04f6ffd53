"""The segmenter that is learned from treebanks and stored in a checkpoint's folder."""

from __future__ import annotations

import json
import os
import re
import zipfile
import zlib
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Any

import numpy as np

from ..base.arrays import from_planes, planes
from ..base.errors import CheckpointError
from ..base.unpacking import NO_SHELF, Shelf
from .habits import Habits
from .hashing import Table
from .recognition import UNKNOWN, Recogniser
from .rules import RuleSegmenter, Split, joined
from .unicode import Span

SEGMENTER_FILE = "segmenter.npz"
UNNAMED = "und"
"""The code of a language that was learned without one."""

_FORMAT = 1
_PLAIN_END = re.compile(r"[.!?।。](?:(?<=[^\W\d_]{4}[^。]) +(?=[^\W\d_a-zа-яà-ÿ])|(?<=。)(?=\w))")
# What a cut-off or overwritten archive raises, by where the damage lies.
_DAMAGE = (OSError, ValueError, EOFError, KeyError, TypeError, RuntimeError, zipfile.BadZipFile, zlib.error)


class TrainedSegmenter(RuleSegmenter):
    """The rules, corrected by logistic regression for each language that has data. Other languages get the rules.

    Attributes:
        languages: What was learned, by language code.
        default: The language of text that comes without one, unless that is clearly in another.
    """

    def __init__(self, languages: Mapping[str, Habits], default: str | None = None, shelf: Shelf = NO_SHELF) -> None:
        self.languages, self.default, self._shelf = dict(languages), default, shelf

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self.languages, self.default, self._shelf)

    def _passages(self, text: str, spans: list[Span], language: str | None) -> list[tuple[int, int, str | None]]:
        """Without a language, a paragraph is divided where its language changes."""
        if language is not None:
            return super()._passages(text, spans, language)
        pieces = [
            (start, *piece)
            for start, end in spans
            for piece in pairwise([start, *(gap.end() for gap in _PLAIN_END.finditer(text, start, end)), end])
        ]
        codes = self.recogniser.languages([text[low:high] for _, low, high in pieces])
        runs = (list(run) for _, run in groupby(zip(pieces, codes, strict=True), lambda pair: (pair[0][0], pair[1])))
        return [(run[0][0][1], run[-1][0][2], run[0][1]) for run in runs]

    def _split(self, paragraphs: list[str], language: str | None, letters: str, is_one: bool) -> Split:
        named = None if language in (UNKNOWN, UNNAMED) else language
        habits = self.languages.get(language or "")
        if habits is None and named and self.default == UNNAMED:
            habits, named = self.languages[UNNAMED], None
        if habits is None:
            return super()._split(paragraphs, named, letters, is_one)
        return habits.split(*joined(paragraphs, named, letters), named, one_sentence=is_one)

    @classmethod
    def load(cls, path: str | os.PathLike[str], shelf: Shelf = NO_SHELF) -> TrainedSegmenter:
        """Reads what `save` wrote. The archive's checksums find damage."""
        try:
            with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:
                facts = json.loads(archive["index"].tobytes())
                if facts["format"] == _FORMAT:
                    return cls(_stored_habits(archive, facts, shelf), facts["default"], shelf)
        except _DAMAGE as error:
            cause = f"the segmenter cannot be read ({error})"
            raise CheckpointError(f"{path}: {cause}; fetch the checkpoint again") from None
        raise CheckpointError(f"{path}: a newer iwrkd wrote this segmenter; pip install --upgrade iwrkd")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes every table end to end, and an index in JSON.

        The file is not compressed, so that it opens fast. Keys are stored as steps, which a wheel compresses to half.
        """
        learned = self.languages.items()
        tables = [table for _, habits in learned for table in (habits.weights, habits.vocabulary, habits.profile)]
        facts = {
            "format": _FORMAT,
            "default": self.default,
            "sizes": [len(table.keys) for table in tables],
            "languages": {code: _facts(own) for code, own in learned},
        }
        keys, values = (np.concatenate(column) for column in zip(*tables, strict=True))
        steps, index = np.diff(keys, prepend=np.uint32(0)), np.frombuffer(json.dumps(facts).encode(), np.uint8)
        with open(path, "wb") as file:
            np.savez(file, index=index, keys=planes(steps, "<u4"), values=planes(values, "<f2"))


def _stored_habits(archive: Mapping[str, np.ndarray], facts: Mapping[str, Any], shelf: Shelf) -> dict[str, Habits]:
    sizes, learned = facts["sizes"], facts["languages"].items()
    keys = shelf.array("keys", "u4", sum(sizes), lambda: from_planes(archive["keys"], "<u4").cumsum(dtype="u4"))
    values = shelf.array("values", "<f2", sum(sizes), lambda: from_planes(archive["values"], "<f2"))
    if not sum(sizes) == len(keys) == len(values) or len(sizes) != 3 * len(learned):
        raise ValueError("its tables have the wrong sizes")
    tables = (Table(keys[start:end], values[start:end]) for start, end in pairwise(accumulate(sizes, initial=0)))
    return {code: Habits(next(tables), next(tables), next(tables), **rest) for code, rest in learned}


def _facts(habits: Habits) -> dict[str, object]:
    """Forms are sorted, so that their order tells nothing of the text that they came from."""
    fused, endings = (dict(sorted(table.items())) for table in (habits.fused, habits.endings))
    return {"fit": habits.fit, "coverage": habits.coverage, "fused": fused, "endings": endings}
