"""What each language's training trees say about tags, arcs and relations.

One network serves all languages, and so blurs their words and conventions. These counts give each its own back.
"""

from __future__ import annotations

import io
import json
import zipfile
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from ..base.labels import RELATIONS, UPOS, universal

TAG_WEIGHT, ARC_WEIGHT, RELATION_WEIGHT = 0.6, 0.2, 0.3
"""The factors on the log probabilities, which were chosen on the sentences that iwrkd-multi's training held out."""

_TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}
_RELATION_IDS = {name: number for number, name in enumerate(RELATIONS)}
_ROOT = len(UPOS)
_DISTANCE_CLASSES = np.array([0, 1, 2, 3, 3, 4, 4, 4, 5])
_ARC_SHAPE = (len(UPOS), len(UPOS) + 1, 11)
"""The dependent's tag, the head's tag, and the head's place: the root, or one of five distances on either side."""

_REMEMBERED = 4096
"""Words, and arcs, whose scores are kept for each language."""

_BLOCK_LINES = 16

_Row = Mapping[str, Any]


class LanguageCounts:
    """Log probabilities for one language, which are added to the network's scores.

    `stored` has `arcs`, and `_blocks` for `tags` and for `relations`.
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        remembered = lru_cache(_REMEMBERED)
        # Checkpoints of format 2 have a list of numbers for each context.
        tags, relations = (
            _blocks(own) if isinstance(own, dict) else own for own in (stored["tags"], stored["relations"])
        )
        self._of_word = remembered(partial(_tag_scores, _Smoothed(tags, len(UPOS))))
        self._of_arc = remembered(partial(_relation_scores, _Smoothed(relations, len(RELATIONS))))
        self._arcs = np.array(stored["arcs"], dtype=np.float32).reshape(_ARC_SHAPE) / -10

    def tag_scores(self, words: Sequence[str]) -> np.ndarray:
        """Shape: [words, 17]."""
        return np.array(list(map(self._of_word, words)))

    def arc_scores(self, tags: Sequence[str]) -> np.ndarray:
        """Shape: [words, words + 1], with the root first."""
        return np.asarray(ARC_WEIGHT * self._arcs[_arc_kinds(tags)])

    def relation_scores(self, words: Sequence[str], tags: Sequence[str], heads: Sequence[int]) -> np.ndarray:
        """Shape: [words, 38]. The last column is for relations that UD lacks, and is that of the likeliest."""
        return np.array([self._of_arc(*arc) for arc in _arcs(words, tags, heads)])


class TreeCounts:
    """A zip archive with a JSON file for each language, which is read when a sentence in it first comes."""

    def __init__(self, archive: bytes = b"") -> None:
        self.archive = archive
        self._read: dict[str | None, LanguageCounts | None] = {}

    @classmethod
    def of_rows(cls, rows: Mapping[str, Sequence[_Row]]) -> TreeCounts:
        """From trees by language. Those with an unknown tag, head or relation are left out."""
        whole = {
            language: [r for r in own if None not in (*r["upos"], *r["heads"], *r["relations"])]
            for language, own in sorted(rows.items())
        }
        return cls(_archive((f"{language}.json", _counted(own)) for language, own in whole.items() if own))

    def of(self, language: str | None) -> LanguageCounts | None:
        if self.archive and language not in self._read:
            path = zipfile.Path(io.BytesIO(self.archive), f"{language}.json")
            self._read[language] = LanguageCounts(json.loads(path.read_bytes())) if path.exists() else None
        return self._read.get(language)


def relation_columns(names: Iterable[str]) -> list[int]:
    """The column of `LanguageCounts.relation_scores` for each of a model's relations."""
    return [_RELATION_IDS.get(universal(name), len(RELATIONS)) for name in names]


def _archive(files: Iterable[tuple[str, object]]) -> bytes:
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as archive:
        for name, content in files:
            text = json.dumps(content, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)
    return written.getvalue()


def _tag_contexts(word: str) -> list[str]:
    """From the narrowest to the widest: the form, its last letters with the case of its first, and none."""
    form, case = word.lower(), "^" if word[:1].isupper() else "_"
    return [f"={form}", *(f"{size}{case}{form[-size:]}" for size in (3, 2, 1)), ""]


def _arcs(words: Sequence[str], tags: Sequence[str], heads: Sequence[int]) -> list[tuple[str, str, str, str]]:
    """For each word its form, its tag, the side of its head, and its head's tag."""
    above = ["", *tags]
    return [
        (word.lower(), tag, ">" if head > place else "<", above[head])
        for place, (word, tag, head) in enumerate(zip(words, tags, heads, strict=False))
    ]


def _relation_contexts(form: str, tag: str, side: str, above: str) -> list[str]:
    """From the narrowest to the widest. Those with the form start with `=`."""
    return [f"={form} {tag}{side}{above}", f"={form} {tag}{side}*", f"{tag}{side}{above}", tag, ""]


def _arc_kinds(tags: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word and each head that it could have, the place in a table of `_ARC_SHAPE`."""
    ids = np.array([_ROOT, *(_TAG_IDS[tag] for tag in tags)])
    offsets = np.arange(len(ids)) - np.arange(1, len(ids))[:, None]
    places = _DISTANCE_CLASSES[np.minimum(abs(offsets), len(_DISTANCE_CLASSES) - 1)] + 5 * (offsets > 0)
    places[:, 0] = 0
    return ids[1:, None], ids[None, :], places


class _Smoothed:
    """The chances of `labels` labels, with Witten-Bell smoothing from each context to the next."""

    def __init__(self, blocks: Sequence[str], labels: int) -> None:
        self._blocks, self._even = blocks, np.full(labels, 1 / labels)
        self._without_form: dict[str, np.ndarray] = {}

    def chances(self, contexts: Sequence[str]) -> np.ndarray:
        """A context decides those behind it. The ones without a form are few and have many labels, so they are kept."""
        if not contexts:
            return self._even
        if (known := self._without_form.get(contexts[0])) is not None:
            return known
        chances = self.chances(contexts[1:])
        if seen := _numbers_of(contexts[0], self._blocks):
            total = sum(seen[1::2]) + len(seen) // 2
            chances = chances * (len(seen) // 2 / total)
            for label, count in zip(seen[::2], seen[1::2], strict=True):
                chances[label] += count / total
            if not contexts[0].startswith("="):
                self._without_form[contexts[0]] = chances
        return chances


def _tag_scores(tags: _Smoothed, word: str) -> np.ndarray:
    return TAG_WEIGHT * np.log(tags.chances(_tag_contexts(word)))


def _relation_scores(relations: _Smoothed, *arc: str) -> np.ndarray:
    chances = relations.chances(_relation_contexts(*arc)).tolist()
    return RELATION_WEIGHT * np.log([*chances, max(chances)])


def _counted(rows: Iterable[_Row]) -> dict[str, object]:
    tags: defaultdict[str, Counter[int]] = defaultdict(Counter)
    relations: defaultdict[str, Counter[int]] = defaultdict(Counter)
    pairs, arcs = np.zeros(_ARC_SHAPE), np.zeros(_ARC_SHAPE)
    for row in rows:
        words, upos, heads = row["words"], row["upos"], row["heads"]
        kinds = np.broadcast_arrays(*_arc_kinds(upos))
        is_pair = ~np.eye(len(words), len(words) + 1, 1, dtype=np.bool_)
        np.add.at(pairs, tuple(kind[is_pair] for kind in kinds), 1)
        np.add.at(arcs, tuple(kind[np.arange(len(words)), heads] for kind in kinds), 1)
        for word, tag, head, name, arc in zip(
            words, upos, heads, row["relations"], _arcs(words, upos, heads), strict=True
        ):
            for context in _tag_contexts(word):
                tags[context][_TAG_IDS[tag]] += 1
            if head and universal(name) in _RELATION_IDS:
                for context in _relation_contexts(*arc):
                    relations[context][_RELATION_IDS[universal(name)]] += 1
    # The forms that occur once would take more room than all the rest.
    repeated = {context: own for context, own in relations.items() if own.total() > 1 or not context.startswith("=")}
    usual = (arcs.sum(axis=(0, 1)) + 0.1) / (pairs.sum(axis=(0, 1)) + 1)
    costs = -10 * np.log((arcs + 2 * usual) / (pairs + 2))
    return {"tags": _flat(tags), "relations": _flat(repeated), "arcs": costs.round().astype(int).ravel().tolist()}


def _flat(counts: Mapping[str, Counter[int]]) -> list[str]:
    return _blocks({context: list(chain(*sorted(own.items()))) for context, own in counts.items()})


def _blocks(numbers: Mapping[str, Sequence[int]]) -> list[str]:
    """A line for each context, with its label ids and counts in turn. Sorted and joined, they need no unpacking."""
    lines = sorted(f"\n{context}\t{' '.join(map(str, own))}" for context, own in numbers.items())
    return ["".join(lines[start : start + _BLOCK_LINES]) for start in range(0, len(lines), _BLOCK_LINES)]


def _numbers_of(context: str, blocks: Sequence[str]) -> list[int]:
    start = f"\n{context}\t"
    place = bisect_left(blocks, f"{start}~")  # which sorts behind any digit
    return list(map(int, blocks[place - 1].partition(start)[2].partition("\n")[0].split())) if place else []
