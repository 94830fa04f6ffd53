"""What each language's training trees say about tags, arcs and relations.

One network serves all languages, and so blurs their words and conventions. These counts give each its own back.
"""

from __future__ import annotations

import io
import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .labels import RELATIONS, UPOS, universal

TAG_WEIGHT, ARC_WEIGHT, RELATION_WEIGHT = 0.6, 0.2, 0.3
"""The factors on the log probabilities, which were chosen on the sentences that iwrkd-multi's training held out."""

_TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}
_RELATION_IDS = {name: number for number, name in enumerate(RELATIONS)}
_ROOT = len(UPOS)
_DISTANCE_CLASSES = np.array([0, 1, 2, 3, 3, 4, 4, 4, 5])
_ARC_SHAPE = (len(UPOS), len(UPOS) + 1, 11)
"""The dependent's tag, the head's tag, and the head's place: the root, or one of five distances on either side."""

_Row = Mapping[str, Any]


class LanguageCounts:
    """Log probabilities for one language, which the heads add to the network's scores.

    `stored` has `tags` and `relations`, each with a list of label ids and counts in turn for each context, and `arcs`.
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._tags, self._relations = stored["tags"], stored["relations"]
        self._arcs = np.array(stored["arcs"], dtype=np.float32).reshape(_ARC_SHAPE) / -10

    def tag_scores(self, words: Sequence[str]) -> np.ndarray:
        """Shape: [words, 17]."""
        return TAG_WEIGHT * np.log([_chances(self._tags, _tag_contexts(word), len(UPOS)) for word in words])

    def arc_scores(self, tags: Sequence[str]) -> np.ndarray:
        """Shape: [words, words + 1], with the root first."""
        return np.asarray(ARC_WEIGHT * self._arcs[_arc_kinds(tags)])

    def relation_scores(self, words: Sequence[str], tags: Sequence[str], heads: Sequence[int]) -> np.ndarray:
        """Shape: [words, 38]. The last column is for relations that UD lacks, and is that of the likeliest."""
        contexts = (_relation_contexts(words, tags, place, heads[place]) for place in range(len(words)))
        chances = (_chances(self._relations, own, len(RELATIONS)) for own in contexts)
        return RELATION_WEIGHT * np.log([[*own, max(own)] for own in chances])


class TreeCounts:
    """A zip archive with a JSON file for each language, which is read when a sentence in it first comes."""

    def __init__(self, archive: bytes = b"") -> None:
        self.archive = archive
        self._read: dict[str | None, LanguageCounts | None] = {}

    @classmethod
    def of_rows(cls, rows: Mapping[str, Sequence[_Row]]) -> TreeCounts:
        """From trees by language. Those with an unknown tag, head or relation are left out."""
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w") as archive:
            for language in sorted(rows):
                whole = [r for r in rows[language] if None not in (*r["upos"], *r["heads"], *r["relations"])]
                if whole:
                    text = json.dumps(_counted(whole), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
                    archive.writestr(zipfile.ZipInfo(f"{language}.json"), text, zipfile.ZIP_BZIP2, 9)
        return cls(written.getvalue())

    def of(self, language: str | None) -> LanguageCounts | None:
        if self.archive and language not in self._read:
            path = zipfile.Path(io.BytesIO(self.archive), f"{language}.json")
            self._read[language] = LanguageCounts(json.loads(path.read_bytes())) if path.exists() else None
        return self._read.get(language)


def relation_columns(names: Iterable[str]) -> list[int]:
    """The column of `LanguageCounts.relation_scores` for each of a model's relations."""
    return [_RELATION_IDS.get(universal(name), len(RELATIONS)) for name in names]


def _tag_contexts(word: str) -> list[str]:
    """From the narrowest to the widest: the form, its last letters with the case of its first, and none."""
    form, case = word.lower(), "^" if word[:1].isupper() else "_"
    return [f"={form}", *(f"{size}{case}{form[-size:]}" for size in (3, 2, 1)), ""]


def _relation_contexts(words: Sequence[str], tags: Sequence[str], place: int, head: int) -> list[str]:
    """From the narrowest to the widest. Those with the form start with `=`."""
    form, tag, side = words[place].lower(), tags[place], ">" if head > place else "<"
    above = tags[head - 1] if head else ""
    return [f"={form} {tag}{side}{above}", f"={form} {tag}{side}*", f"{tag}{side}{above}", tag, ""]


def _arc_kinds(tags: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word and each head that it could have, the place in a table of `_ARC_SHAPE`."""
    ids = np.array([_ROOT, *(_TAG_IDS[tag] for tag in tags)])
    offsets = np.arange(len(ids)) - np.arange(1, len(ids))[:, None]
    places = _DISTANCE_CLASSES[np.minimum(abs(offsets), len(_DISTANCE_CLASSES) - 1)] + 5 * (offsets > 0)
    places[:, 0] = 0
    return ids[1:, None], ids[None, :], places


def _chances(counts: Mapping[str, Sequence[int]], contexts: Iterable[str], labels: int) -> list[float]:
    """With Witten-Bell smoothing from each context to the next."""
    chances, left = [0.0] * labels, 1.0
    for context in contexts:
        if seen := counts.get(context):
            left /= sum(seen[1::2]) + len(seen) // 2
            for label, count in zip(seen[::2], seen[1::2], strict=True):
                chances[label] += left * count
            left *= len(seen) // 2
    return [chance + left / labels for chance in chances]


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
        for place, (word, tag, head, name) in enumerate(zip(words, upos, heads, row["relations"], strict=True)):
            for context in _tag_contexts(word):
                tags[context][_TAG_IDS[tag]] += 1
            if head and universal(name) in _RELATION_IDS:
                for context in _relation_contexts(words, upos, place, head):
                    relations[context][_RELATION_IDS[universal(name)]] += 1
    # The forms that occur once would take more room than all the rest.
    repeated = {context: own for context, own in relations.items() if own.total() > 1 or not context.startswith("=")}
    usual = (arcs.sum(axis=(0, 1)) + 0.1) / (pairs.sum(axis=(0, 1)) + 1)
    costs = -10 * np.log((arcs + 2 * usual) / (pairs + 2))
    return {"tags": _flat(tags), "relations": _flat(repeated), "arcs": costs.round().astype(int).ravel().tolist()}


def _flat(counts: Mapping[str, Counter[int]]) -> dict[str, list[int]]:
    return {context: [number for pair in sorted(own.items()) for number in pair] for context, own in counts.items()}
