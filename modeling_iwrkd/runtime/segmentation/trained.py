"""The segmenter that is learned from treebanks and stored in a checkpoint's folder."""

from __future__ import annotations

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from ..base.errors import CheckpointError
from .habits import Habits
from .hashing import Table
from .protocol import Token
from .recognition import Recogniser, is_foreign
from .rules import RuleSegmenter, draft

SEGMENTER_FILE = "segmenter.npz"
UNNAMED = "und"
"""The code of a language that was learned without one."""

_FORMAT = 1
_FACTS = ("fit", "coverage", "fused", "endings")
# What a cut-off or overwritten archive raises, by where the damage lies.
_DAMAGE = (OSError, ValueError, EOFError, KeyError, TypeError, RuntimeError, zipfile.BadZipFile, zlib.error)


class TrainedSegmenter(RuleSegmenter):
    """The rules, corrected by logistic regression for each language that has data. Other languages get the rules.

    Attributes:
        languages: What was learned, by language code.
        default: The language of text that comes without one. If None, each paragraph's language is recognised.
    """

    def __init__(self, languages: Mapping[str, Habits], default: str | None = None) -> None:
        self.languages, self.default = dict(languages), default

    def recognised(self, text: str) -> str | None:
        """The one of `languages` that `text` is clearly in."""
        return self._recogniser.language(text)

    def evidence(self, texts: Sequence[str], codes: Sequence[str]) -> np.ndarray:
        """How typical of each language the spelling of each text is, or 0 if it is unknown. Shape: [texts, codes]."""
        columns = {code: column for column, code in enumerate(self.languages)}
        return np.pad(self._recogniser.evidence(texts), ((0, 0), (0, 1)))[:, [columns.get(code, -1) for code in codes]]

    @cached_property
    def _recogniser(self) -> Recogniser:
        return Recogniser(self.languages)

    def _sentences(self, paragraph: str, language: str | None, letters: str, one_sentence: bool) -> list[list[Token]]:
        code = self._chosen(paragraph, language)
        if code is None:
            return super()._sentences(paragraph, language, letters, one_sentence)
        guessed = language is None and self.default is None
        rules = draft(paragraph, None if code == UNNAMED else code, letters, guessed=guessed)
        return self.languages[code].sentences(paragraph, rules, one_sentence=one_sentence)

    def _chosen(self, paragraph: str, language: str | None) -> str | None:
        if language in self.languages:
            return language
        if language is not None and self.default != UNNAMED:
            return None
        if self.default is None:
            return self.recognised(paragraph)
        # A parser that was trained on one treebank is often meant for other languages.
        return (
            None if len(self.languages) == 1 and is_foreign(paragraph, self.languages[self.default]) else self.default
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> TrainedSegmenter:
        """Reads what `save` wrote. The archive's checksums find damage."""
        try:
            with zipfile.ZipFile(path) as archive:
                index, steps, planes = (_array(archive, name) for name in ("index", "keys", "values"))
            facts = json.loads(index.tobytes())
            if facts["format"] == _FORMAT:
                keys, values = _from_planes(steps, "<u4").cumsum(dtype=np.uint32), _from_planes(planes, "<f2")
                edges = pairwise(accumulate(facts["sizes"], initial=0))
                tables = (Table(keys[start:end], values[start:end]) for start, end in edges)
                if not sum(facts["sizes"]) == len(keys) == len(values) or len(facts["sizes"]) != 3 * len(
                    facts["languages"]
                ):
                    raise ValueError("its tables have the wrong sizes")
                learned = facts["languages"].items()
                languages = {code: Habits(next(tables), next(tables), next(tables), **rest) for code, rest in learned}
                return cls(languages, facts["default"])
        except _DAMAGE as error:
            cause = f"the segmenter cannot be read ({error})"
            raise CheckpointError(f"{path}: {cause}; fetch the checkpoint again") from None
        raise CheckpointError(f"{path}: a newer iwrkd wrote this segmenter; pip install --upgrade iwrkd")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes every table end to end, and an index in JSON. Keys are stored as steps, which compress better."""
        learned = self.languages.items()
        tables = [table for _, habits in learned for table in (habits.weights, habits.vocabulary, habits.profile)]
        facts = {
            "format": _FORMAT,
            "default": self.default,
            "sizes": [len(table.keys) for table in tables],
            "languages": {code: {name: getattr(own, name) for name in _FACTS} for code, own in learned},
        }
        keys, values = (np.concatenate(column) for column in zip(*tables, strict=True))
        steps, index = np.diff(keys, prepend=np.uint32(0)), np.frombuffer(json.dumps(facts).encode(), np.uint8)
        with open(path, "wb") as file:
            np.savez_compressed(file, index=index, keys=_planes(steps, "<u4"), values=_planes(values, "<f2"))


def _planes(numbers: np.ndarray, dtype: str) -> np.ndarray:
    """Every number's first byte, then every second one, and so on. Shape: [bytes of a number, numbers]."""
    return np.ascontiguousarray(numbers.astype(dtype)[:, None].view(np.uint8).T)


def _from_planes(planes: np.ndarray, dtype: str) -> np.ndarray:
    return np.stack(list(planes), axis=1).view(dtype)[:, 0]


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
