"""The lemmas and features that each form had in the training trees, by language."""

from __future__ import annotations

import io
import json
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from ..segmentation.habits import Habits
from ..segmentation.hashing import Table
from ..segmentation.marks import lowered
from ..segmentation.profiles import profile, words_of
from ..segmentation.recognition import Recogniser
from .feature_sets import FeatureSets
from .lemma_choice import LemmaChoice

ANY_LANGUAGE = "*"
"""Entries that hold in every sentence: those of a model for one language."""

_USUAL_COVERAGE = 0.9
_WHOLE_FORMS = 2500


class Reading(NamedTuple):
    """What a form with one tag was in the trees: its commonest lemma, and every set of features."""

    lemma: str | None
    features: Sequence[str]


Forms = dict[str, dict[str, Reading]]
"""By the form in lower case, and then by the tag."""


class Dictionary:
    """A zip archive with a JSON file for each language, which is read when a sentence in it first comes."""

    def __init__(self, archive: bytes = b"") -> None:
        self.archive = archive
        self._read: dict[str | None, Forms] = {}
        self._choices: dict[str | None, LemmaChoice] = {}
        self._sets: dict[tuple[str | None, str, int], FeatureSets] = {}

    def of(self, language: str | None) -> Forms:
        """The forms of `language`, and those that hold in any."""
        if language not in self._read:
            self._read[language] = _merged(self._stored(language), self._stored(ANY_LANGUAGE))
        return self._read[language]

    @cached_property
    def recogniser(self) -> Recogniser:
        """For a model without a segmenter. It knows which forms a language has, but not how frequent they are."""
        texts = {code: " ".join(entry[0] for entry in self._file(code)["entries"]) for code in self._languages()}
        tables = {code: (Table.of_keys([words_of([text]).keys[0]]), *profile(text)[:2]) for code, text in texts.items()}
        return Recogniser({code: Habits(Table(), *own, coverage=_USUAL_COVERAGE) for code, own in tables.items()})

    def choice_of(self, language: str | None) -> LemmaChoice:
        """What gives the lemmas of those forms, and of others."""
        if language not in self._choices:
            attested: defaultdict[str, dict[str, str]] = defaultdict(dict)
            for form, tags in self.of(language).items():
                for tag, reading in tags.items():
                    if reading.lemma:
                        attested[tag][form] = reading.lemma
            self._choices[language] = LemmaChoice(language, dict(attested), is_whole=self._is_whole(language))
        return self._choices[language]

    def sets_of(self, language: str | None, tag: str, ids: Mapping[str, int]) -> FeatureSets:
        """The features that go with `tag`. `ids` numbers the model's pairs, to which adapting only ever appends."""
        if (key := (language, tag, len(ids))) not in self._sets:
            attested = {form: tags[tag].features for form, tags in self.of(language).items() if tag in tags}
            self._sets[key] = FeatureSets(attested, ids, is_whole=self._is_whole(language))
        return self._sets[key]

    def with_rows(self, rows: Mapping[str, Iterable[Mapping[str, Sequence[str | None]]]]) -> Dictionary:
        """A dictionary that also has the words of `rows`, which are given by language and win over older entries."""
        written = io.BytesIO()
        with zipfile.ZipFile(written, "w") as archive:
            for language in sorted({*self._languages(), *rows}):
                forms = _merged(self._stored(language), _forms_in(rows.get(language, ()), language))
                bundles = sorted({cell for tags in forms.values() for r in tags.values() for cell in r.features})
                ids = {cell: number for number, cell in enumerate(bundles)}
                entries = [
                    [form, tag, lemma, *(ids[cell] for cell in features)]
                    for form in sorted(forms)
                    for tag, (lemma, features) in forms[form].items()
                ]
                text = json.dumps({"features": bundles, "entries": entries}, ensure_ascii=False, separators=(",", ":"))
                archive.writestr(zipfile.ZipInfo(f"{language}.json"), text, zipfile.ZIP_DEFLATED, 9)
        return Dictionary(written.getvalue())

    def _is_whole(self, language: str | None) -> bool:
        """Whether the trees are so many that an auxiliary or a feature which they lack is likelier wrong than new."""
        return len(self.of(language)) >= _WHOLE_FORMS

    def _languages(self) -> list[str]:
        names = zipfile.ZipFile(io.BytesIO(self.archive)).namelist() if self.archive else []
        return [name.removesuffix(".json") for name in names]

    def _file(self, language: str | None) -> dict[str, list[Any]]:
        if language not in self._languages():
            return {"features": [], "entries": []}
        return dict(json.loads(zipfile.ZipFile(io.BytesIO(self.archive)).read(f"{language}.json")))

    def _stored(self, language: str | None) -> Forms:
        stored, forms = self._file(language), Forms()
        # Equal tags, lemmas and lists of features are one object, to save memory.
        strings: dict[str, str] = {}
        features = cache(lambda *ids: [stored["features"][number] for number in ids])
        for form, tag, lemma, *ids in stored["entries"]:
            reading = Reading(form if lemma == form else strings.setdefault(lemma, lemma), features(*ids))
            forms.setdefault(lowered(form, None), {})[strings.setdefault(tag, tag)] = reading
        return forms


def _merged(older: Forms, newer: Forms) -> Forms:
    return older if not newer else older | {form: older.get(form, {}) | tags for form, tags in newer.items()}


def _forms_in(rows: Iterable[Mapping[str, Sequence[str | None]]], language: str) -> Forms:
    lemmas: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    features: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for row in rows:
        columns = (row.get(name) or [None] * len(row["words"]) for name in ("words", "upos", "lemmas", "features"))
        for form, tag, lemma, cell in zip(*columns, strict=True):
            if form and tag:
                form = lowered(unicodedata.normalize("NFC", form), language)
                lemmas[form, tag].update([unicodedata.normalize("NFC", lemma)] if lemma else [])
                features[form, tag].update([cell] if cell else [])
    forms: Forms = {}
    for (form, tag), counts in lemmas.items():
        lemma = counts.most_common(1)[0][0] if counts else None
        forms.setdefault(form, {})[tag] = Reading(lemma, sorted(features[form, tag]))
    return forms
