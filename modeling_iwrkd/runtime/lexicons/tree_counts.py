"""What each language's training trees say about tags, arcs and relations.

One network serves all languages, and so blurs their words and conventions. These counts give each its own back.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import by_word, from_planes, planes
from ..base.labels import RELATIONS, UPOS, universal
from ..base.unpacking import NO_SHELF, Archive, Shelf, zipped
from .count_tables import (
    count_table,
    log_chances,
    relation_contexts,
    relation_key,
    relation_keys,
    tag_contexts,
    tag_key,
    tag_keys,
)

TAG_WEIGHT, ARC_WEIGHT, RELATION_WEIGHT = 0.6, 0.2, 0.3
"""The factors on the log probabilities, which were chosen on the sentences that iwrkd-multi's training held out."""

_TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}
_RELATION_IDS = {name: number for number, name in enumerate(RELATIONS)}
_DISTANCE_CLASSES = np.array([0, 1, 2, 3, 3, 4, 4, 4, 5])
_ARC_SHAPE = (len(UPOS), len(UPOS) + 1, 11)
"""The dependent's tag, the head's tag, and the head's place: the root, or one of five distances on either side."""

_Row = Mapping[str, Any]


class LanguageCounts(NamedTuple):
    """Two tables from `count_table`, and each kind of arc's cost in tenths of a log probability."""

    tags: np.ndarray
    relations: np.ndarray
    arcs: np.ndarray

    @classmethod
    def of(cls, tags: Mapping[str, list[int]], relations: Mapping[str, list[int]], arcs: list[int]) -> LanguageCounts:
        """From what a checkpoint of format 2 stores."""
        return cls(
            count_table(tags, tag_key),
            count_table(relations, relation_key),
            np.array(arcs, np.uint64),
        )


_NONE = LanguageCounts(np.zeros(0, np.uint64), np.zeros(0, np.uint64), np.zeros(np.prod(_ARC_SHAPE), np.uint64))


class TreeCounts:
    """A zip archive with a file for each field of each language's counts, which is read when it is first needed."""

    def __init__(self, archive: bytes = b"", shelf: Shelf = NO_SHELF) -> None:
        self.archive, self._files = archive, Archive(archive, shelf)
        self._read: dict[str | None, LanguageCounts | None] = {}

    @classmethod
    def of_rows(cls, rows: Mapping[str, Sequence[_Row]]) -> TreeCounts:
        """From trees by language. Those with an unknown tag, head or relation are left out."""
        members: dict[str, bytes] = {}
        for language, own in sorted(rows.items()):
            if whole := [row for row in own if None not in (*row["upos"], *row["heads"], *row["relations"])]:
                for field, numbers in _counted(whole)._asdict().items():
                    members[f"{language}.{field}"] = planes(numbers, "<u8").tobytes()
        return cls(zipped(members))

    def of(self, language: str | None) -> LanguageCounts | None:
        if language not in self._read:
            self._read[language] = self._stored(language)
        return self._read[language]

    def _stored(self, language: str | None) -> LanguageCounts | None:
        files = self._files
        if f"{language}.json" in files.names:
            return LanguageCounts.of(**json.loads(files.read(f"{language}.json")))
        if f"{language}.tags" not in files.names:
            return None
        stored = (np.frombuffer(files.read(f"{language}.{field}"), np.uint8) for field in LanguageCounts._fields)
        return LanguageCounts(*(from_planes(own.reshape(8, -1), "<u8") for own in stored))


class BatchCounts:
    """Log probabilities to add to the network's scores for `sentences`, and 0 where a language has no counts.

    `tags` has the shape [batch, words + 1]: `len(UPOS)` for the root, and then each word's place in `UPOS`.
    """

    def __init__(self, counts: TreeCounts, languages: Sequence[str | None], sentences: Sequence[Sequence[str]]) -> None:
        numbers = {language: number for number, language in enumerate(set(languages))}
        self._counts, self._sentences = [counts.of(language) or _NONE for language in numbers], sentences
        self._owners = np.array([numbers[language] for language in languages])
        self.is_counted = np.array([own is not _NONE for own in self._counts])[self._owners]

    def tag_scores(self) -> np.ndarray:
        """Shape: [batch, words, 17]."""
        return TAG_WEIGHT * self._log_chances("tags", self._keys, len(UPOS), slice(None))

    def arc_scores(self, tags: np.ndarray) -> np.ndarray:
        """Shape: [batch, words, words + 1], with the root first."""
        scores = ARC_WEIGHT / -10 * np.array([own.arcs for own in self._counts], np.float32)
        return np.asarray(scores.take(_arc_kinds(tags) + scores.shape[1] * self._owners[:, None, None]))

    def relation_scores(self, tags: np.ndarray, heads: np.ndarray, rows: slice | list[int]) -> np.ndarray:
        """For the `heads` of `rows`. Shape: [rows, words, 38]. The last, for one that UD lacks, is the best."""
        tags, is_before = tags[rows], heads > np.arange(heads.shape[1])
        keys = relation_keys(self._keys[rows, :, 0], tags[:, 1:], is_before, np.take_along_axis(tags, heads, 1))
        scores = RELATION_WEIGHT * self._log_chances("relations", keys, len(RELATIONS), rows)
        return np.concatenate([scores, scores.max(axis=2, keepdims=True)], axis=2)

    @cached_property
    def _keys(self) -> np.ndarray:
        return by_word(tag_keys, self._sentences, dtype=np.uint32)

    def _log_chances(self, field: str, keys: np.ndarray, labels: int, rows: slice | list[int]) -> np.ndarray:
        found = log_chances([getattr(own, field) for own in self._counts], self._owners[rows], keys, labels)
        return np.asarray(found * self.is_counted[rows, None, None])


def relation_columns(names: Iterable[str]) -> list[int]:
    """The column of `BatchCounts.relation_scores` for each of a model's relations."""
    return [_RELATION_IDS.get(universal(name), len(RELATIONS)) for name in names]


def _arc_kinds(tags: np.ndarray) -> np.ndarray:
    """For each word and each head that it could have, the place in a flat table of `_ARC_SHAPE`."""
    offsets = np.arange(tags.shape[-1]) - np.arange(1, tags.shape[-1])[:, None]
    places = _DISTANCE_CLASSES[np.minimum(abs(offsets), len(_DISTANCE_CLASSES) - 1)] + 5 * (offsets > 0)
    places[:, 0] = 0
    return np.asarray((tags[..., 1:, None] * _ARC_SHAPE[1] + tags[..., None, :]) * _ARC_SHAPE[2] + places)


def _counted(rows: Iterable[_Row]) -> LanguageCounts:
    tags: defaultdict[str, Counter[int]] = defaultdict(Counter)
    relations: defaultdict[str, Counter[int]] = defaultdict(Counter)
    pairs, arcs = np.zeros(_ARC_SHAPE), np.zeros(_ARC_SHAPE)
    for row in rows:
        words, upos, heads = row["words"], row["upos"], row["heads"]
        kinds = _arc_kinds(np.array([len(UPOS), *(_TAG_IDS[tag] for tag in upos)]))
        np.add.at(pairs.ravel(), kinds[~np.eye(len(words), len(words) + 1, 1, dtype=np.bool_)], 1)
        np.add.at(arcs.ravel(), kinds[np.arange(len(words)), heads], 1)
        for place, (word, tag, head, name) in enumerate(zip(words, upos, heads, row["relations"], strict=True)):
            for context in tag_contexts(word):
                tags[context][_TAG_IDS[tag]] += 1
            if head and universal(name) in _RELATION_IDS:
                for context in relation_contexts(word, tag, "<>"[head > place], upos[head - 1]):
                    relations[context][_RELATION_IDS[universal(name)]] += 1
    # The forms that occur once would take more room than all the rest.
    repeated = {context: own for context, own in relations.items() if own.total() > 1 or not context.startswith("=")}
    usual = (arcs.sum(axis=(0, 1)) + 0.1) / (pairs.sum(axis=(0, 1)) + 1)
    costs = -10 * np.log((arcs + 2 * usual) / (pairs + 2))
    return LanguageCounts.of(_flat(tags), _flat(repeated), costs.round().astype(int).ravel().tolist())


def _flat(counts: Mapping[str, Counter[int]]) -> dict[str, list[int]]:
    return {context: list(chain(*own.items())) for context, own in counts.items()}
