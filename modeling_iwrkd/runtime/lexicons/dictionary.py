"""The lemmas and features that each form had in the training trees, by language."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cache, cached_property, partial
from itertools import accumulate, pairwise, product
from typing import Any

import numpy as np

from ..base.arrays import from_planes, planes
from ..base.sorted_words import NEWLINE, SortedWords
from ..base.unpacking import NO_SHELF, Archive, Shelf, zipped
from ..segmentation.habits import Habits
from ..segmentation.hashing import Table
from ..segmentation.marks import lowered
from ..segmentation.profiles import profile, words_of
from ..segmentation.recognition import Recogniser
from .attested import NOTHING, Attested, Reading
from .feature_sets import FeatureSets
from .lemma_choice import LemmaChoice

ANY_LANGUAGE = "*"
"""Entries that hold in every sentence: those of a model for one language."""

_USUAL_COVERAGE = 0.9
_WHOLE_ENTRIES = 2650
_WORDS, _NUMBERS = ("backwards", "lemmas"), ("change_ids", "cell_ids", "cell_counts")

ByTag = dict[str, Attested]


class Dictionary:
    """A zip archive with three files for each language, which are read when a sentence in it first comes.

    They have the columns of an `Attested` for each tag, so opening a language takes a few milliseconds. The long ones
    stand end to end in `LANGUAGE.words` and `LANGUAGE.numbers`, and `LANGUAGE.json` has their lengths and the others.
    """

    def __init__(self, archive: bytes = b"", shelf: Shelf = NO_SHELF) -> None:
        self.archive, self._files = archive, Archive(archive, shelf)
        self._read: dict[str | None, ByTag] = {}
        self._choices: dict[str | None, LemmaChoice] = {}
        self._sets: dict[tuple[str | None, int], Callable[[str], FeatureSets]] = {}

    def of(self, language: str | None) -> ByTag:
        """The forms of `language`, and those that hold in any."""
        if language not in self._read:
            self._read[language] = _merged(self._stored(language), self._stored(ANY_LANGUAGE))
        return self._read[language]

    @cached_property
    def recogniser(self) -> Recogniser:
        """For a model without a segmenter. It knows which forms a language has, but not how frequent they are."""
        texts = {
            code: " ".join(form for own in self._stored(code).values() for form in own.backwards)[::-1]
            for code in self._languages
        }
        tables = {code: (Table.of_keys([words_of([text]).keys[0]]), *profile(text)[:2]) for code, text in texts.items()}
        return Recogniser({code: Habits(Table(), *own, coverage=_USUAL_COVERAGE) for code, own in tables.items()})

    def choice_of(self, language: str | None) -> LemmaChoice:
        """What gives the lemmas of those forms, and of others."""
        if language not in self._choices:
            self._choices[language] = LemmaChoice(language, self.of(language), is_whole=self._is_whole(language))
        return self._choices[language]

    def sets_of(self, language: str | None, ids: Mapping[str, int]) -> Callable[[str], FeatureSets]:
        """The features that go with a tag. `ids` numbers the model's pairs, to which adapting only ever appends."""
        if (key := (language, len(ids))) not in self._sets:
            attested, is_whole = self.of(language), self._is_whole(language)
            self._sets[key] = cache(lambda tag: FeatureSets(attested.get(tag, NOTHING), ids, is_whole=is_whole))
        return self._sets[key]

    def with_rows(self, rows: Mapping[str, Iterable[Mapping[str, Sequence[str | None]]]]) -> Dictionary:
        """A dictionary that also has the words of `rows`, which are given by language and win over older entries."""
        members: dict[str, str | bytes] = {}
        for language in sorted({*self._languages, *rows}):
            tags = _merged(self._stored(language), _attested_in(rows.get(language, ()), language))
            members |= {f"{language}.{kind}": content for kind, content in _files(tags).items()}
        return Dictionary(zipped(members))

    def _is_whole(self, language: str | None) -> bool:
        """Whether the trees are so many that an auxiliary or a feature which they lack is likelier wrong than new."""
        return sum(len(own.backwards) for own in self.of(language).values()) >= _WHOLE_ENTRIES

    @cached_property
    def _languages(self) -> list[str]:
        return [name.removesuffix(".json") for name in self._files.names if name.endswith(".json")]

    def _stored(self, language: str | None) -> ByTag:
        if language not in self._languages:
            return {}
        stored = json.loads(self._files.read(f"{language}.json"))
        if "entries" in stored:
            return _of_format_2(**stored)
        words, numbers = (self._files.read(f"{language}.{kind}") for kind in ("words", "numbers"))
        tags, separator = stored["tags"].values(), bytes([stored.get("separator", ord(NEWLINE))])
        _fill(tags, _WORDS, partial(SortedWords.several, words, separator))
        joined = from_planes(np.frombuffer(numbers, np.uint8).reshape(4, -1), "<i4")
        _fill(tags, _NUMBERS, lambda sizes: [joined[low:high] for low, high in pairwise(accumulate(sizes, initial=0))])
        return {tag: Attested(**columns) for tag, columns in stored["tags"].items()}


def _files(tags: ByTag) -> dict[str, str | bytes]:
    tables = {tag: {field.name: getattr(tags[tag], field.name) for field in fields(Attested)} for tag in sorted(tags)}
    words, numbers = ([own[name] for own in tables.values() for name in names] for names in (_WORDS, _NUMBERS))
    short = {tag: own | {name: len(own[name]) for name in _WORDS + _NUMBERS} for tag, own in tables.items()}
    text, separator = SortedWords.joined(words)
    return {
        "json": json.dumps({"tags": short, "separator": ord(separator)}, ensure_ascii=False, separators=(",", ":")),
        "words": text,
        "numbers": planes(np.concatenate([[], *numbers]), "<i4").tobytes(),
    }


def _fill(tables: Iterable[dict[str, Any]], names: Sequence[str], cut: Callable[[list[int]], Sequence[Any]]) -> None:
    """Puts each of the columns `names` in the place of its length. `cut` makes them from their lengths."""
    places = list(product(tables, names))
    for (columns, name), column in zip(places, cut([columns[name] for columns, name in places]), strict=True):
        columns[name] = column


def _of_format_2(features: Sequence[str], entries: Iterable[Sequence[Any]]) -> ByTag:
    readings: defaultdict[str, dict[str, Reading]] = defaultdict(dict)
    for form, tag, lemma, *ids in entries:
        readings[tag][lowered(form, None)] = Reading(lemma, [features[number] for number in ids])
    return {tag: Attested.of(own) for tag, own in readings.items()}


def _merged(older: ByTag, newer: ByTag) -> ByTag:
    shared = older.keys() & newer.keys()
    return older | newer | {tag: Attested.of(older[tag].readings() | newer[tag].readings()) for tag in shared}


def _attested_in(rows: Iterable[Mapping[str, Sequence[str | None]]], language: str) -> ByTag:
    lemmas: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    features: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for row in rows:
        columns = (row.get(name) or [None] * len(row["words"]) for name in ("words", "upos", "lemmas", "features"))
        for form, tag, lemma, cell in zip(*columns, strict=True):
            if form and tag:
                form = lowered(unicodedata.normalize("NFC", form), language)
                lemmas[form, tag].update([unicodedata.normalize("NFC", lemma)] if lemma else [])
                features[form, tag].update([cell] if cell else [])
    readings: defaultdict[str, dict[str, Reading]] = defaultdict(dict)
    for (form, tag), counts in lemmas.items():
        readings[tag][form] = Reading(counts.most_common(1)[0][0] if counts else None, sorted(features[form, tag]))
    return {tag: Attested.of(own) for tag, own in readings.items()}
