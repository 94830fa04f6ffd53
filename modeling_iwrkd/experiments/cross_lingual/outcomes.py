"""One profile's results, arranged for comparing recipes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import stats

from ...analysis.word_order import order_distance
from ...runtime.base.errors import InputError
from ..languages import LANGUAGES
from ..results import Record
from . import ORDERS, SCORES

_DRAWS = 2000


class Difference(NamedTuple):
    """Of two recipes' mean LAS, on the languages and seeds that both have.

    Attributes:
        interval: 95%, by a paired bootstrap over stretches of each test split. It leaves out the seeds' spread.
    """

    languages: list[str]
    by_seed: list[float]
    interval: tuple[float, float]

    @property
    def seed_interval(self) -> tuple[float, float] | None:
        """95%, by Student's t over the seeds, which covers the luck of training. One seed gives none."""
        if len(self.by_seed) < 2:
            return None
        margin = float(stats.t.ppf(0.975, len(self.by_seed) - 1) * stats.sem(self.by_seed))
        return fmean(self.by_seed) - margin, fmean(self.by_seed) + margin


class Outcomes:
    """The rows of `profile` in `folder`."""

    def __init__(self, folder: Path, profile: str) -> None:
        self.profile = profile
        self._rows: dict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
        self._orders: dict[tuple[str, str], list[Record]] = defaultdict(list)
        tests: dict[str, tuple[str, str]] = {}
        for row in (row for row in SCORES.read(folder) if row["profile"] == profile):
            self._rows[row["recipe"], row["language"]][row["seed"]] = row
            test = row.get("test_sha256", ""), row["block_words"]
            if tests.setdefault(row["language"], test) != test:
                cause = (
                    f"the {profile} results for {row['language']} are from different test data; rerun the older ones"
                )
                raise InputError(str(SCORES.path(folder)), None, cause)
        for row in (row for row in ORDERS.read(folder) if row["profile"] == profile):
            self._orders[row["predictor"], row["language"]].append(row)
        self.recipes = {recipe for recipe, _ in self._rows}
        self._known = list(dict.fromkeys([*LANGUAGES, *sorted(tests)]))

    def languages(self, *recipes: str) -> list[str]:
        """Those that all of `recipes` have, in the paper's order."""
        return [code for code in self._known if all((recipe, code) in self._rows for recipe in recipes)]

    def seeds(self, recipes: Sequence[str], languages: Sequence[str]) -> list[str]:
        """Those that every one of these cells has."""
        found = [set(self._rows[recipe, code]) for recipe in recipes for code in languages]
        return sorted(set.intersection(*found)) if found else []

    def score(self, recipe: str, language: str, metric: str = "las") -> float | None:
        """The mean over seeds."""
        rows = self._rows.get((recipe, language))
        return fmean(float(row[metric]) for row in rows.values()) if rows else None

    def means(self, recipe: str, languages: Sequence[str], seeds: Sequence[str], metric: str = "las") -> list[float]:
        """For each seed, the mean over languages."""
        return [fmean(float(self._rows[recipe, code][seed][metric]) for code in languages) for seed in seeds]

    def difference(self, recipe: str, control: str) -> Difference | None:
        languages = self.languages(recipe, control)
        seeds = self.seeds([recipe, control], languages)
        if not seeds:
            return None
        rng, draws = np.random.default_rng(0), np.zeros(_DRAWS)
        for code in languages:
            right = [[_numbers(self._rows[r, code][seed]["block_right"]) for seed in seeds] for r in (recipe, control)]
            gains = np.mean(right[0], axis=0) - np.mean(right[1], axis=0)
            words = _numbers(self._rows[recipe, code][seeds[0]]["block_words"])
            drawn = rng.integers(len(words), size=(_DRAWS, len(words)))
            draws += 100 * gains[drawn].sum(axis=1) / words[drawn].sum(axis=1) / len(languages)
        by_seed = np.subtract(self.means(recipe, languages, seeds), self.means(control, languages, seeds))
        low, high = np.percentile(draws, [2.5, 97.5])
        return Difference(languages, by_seed.tolist(), (float(low), float(high)))

    def gain(self, recipe: str, control: str, language: str) -> float:
        """On the seeds that both have, or on all if they share none."""
        if seeds := self.seeds([recipe, control], [language]):
            return fmean(self.means(recipe, [language], seeds)) - fmean(self.means(control, [language], seeds))
        return (self.score(recipe, language) or 0.0) - (self.score(control, language) or 0.0)

    def shares(self, predictor: str, language: str) -> list[np.ndarray]:
        """The left shares of the common triples, once for each seed."""
        return [_numbers(row["left_shares"]) for row in self._orders.get((predictor, language), [])]

    def distances(self, predictor: str, language: str) -> list[float]:
        """From the language's gold order, for each seed."""
        golds = self.shares("gold", language)
        return [order_distance(found, gold) for gold in golds for found in self.shares(predictor, language)]

    def distance_from_english(self, language: str) -> float | None:
        pairs = zip(self.shares("gold", "en"), self.shares("gold", language), strict=False)
        return next((order_distance(*pair) for pair in pairs), None)

    def richness(self, language: str) -> float | None:
        """The moving-average type-token ratio of the scored sentences."""
        return next((float(row["mattr"]) for row in self._orders.get(("gold", language), []) if row.get("mattr")), None)


def _numbers(cell: str) -> np.ndarray:
    return np.array(cell.split(), dtype=float)
