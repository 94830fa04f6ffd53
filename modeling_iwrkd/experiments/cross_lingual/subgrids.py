"""The parts of the grid, as `grid.toml` gives them."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from ...training.settings import Settings, settings_for
from ..languages import LANGUAGES

GRID = tomllib.loads(files(__package__).joinpath("grid.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Subgrid:
    """Recipes that are trained alike, and so can be compared. A number of sentences of 0 means all.

    Attributes:
        training: The profile of `iwrkd train` that `settings` and `recipe_settings` change.
        few_recipes: Those that run only on the six languages of the paper's Figure 5.
        sources_of: The part whose source parsers and settings this one starts from.
        dev: Source trees by which checkpoints are chosen. Without them a stage ends on its last step.
        overrides: The user's settings.
    """

    name: str
    training: str
    seeds: Sequence[int]
    recipes: Sequence[str] = ()
    few_recipes: Sequence[str] = ()
    languages: Sequence[str] = tuple(LANGUAGES)
    sources_of: str | None = None
    source: str = "en_ewt:train"
    dev: str | None = None
    text_sentences: int = 0
    tagger_sentences: int = 0
    test_sentences: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)
    recipe_settings: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    overrides: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def named(cls, name: str, overrides: Mapping[str, object]) -> Subgrid:
        return cls(name, **GRID["parts"][name], overrides=overrides)

    def settings_of(self, recipe: str) -> Settings:
        inherited = GRID["parts"][self.sources_of]["settings"] if self.sources_of else {}
        own = {**inherited, **self.settings, **self.recipe_settings.get(recipe, {})}
        variant = dict(GRID["variants"].get(recipe, {}))
        return settings_for(variant.pop("recipe", recipe), self.training, own | dict(self.overrides) | variant)

    def source_settings_of(self, recipe: str) -> Settings:
        """The settings of the source parser that `recipe` starts from."""
        part = Subgrid.named(self.sources_of, self.overrides) if self.sources_of else self
        settings = part.settings_of(GRID["source_recipes"].get(recipe, recipe))
        is_plain = settings.recipe == "frozen-pe" and settings.model["encoder_training"] == "frozen"
        return part.settings_of("direct") if is_plain else settings

    def test(self, language: str) -> str:
        return _sliced(LANGUAGES[language].test, 0, self.test_sentences)

    def text(self, language: str) -> str:
        return _sliced(LANGUAGES[language].text, 0, self.text_sentences)

    def more_text(self, language: str) -> str | None:
        """What the tagger of `silver-tags` learns from, beside `text`."""
        has_more = self.tagger_sentences > self.text_sentences > 0
        return _sliced(LANGUAGES[language].text, self.text_sentences, self.tagger_sentences) if has_more else None


def _sliced(split: str, start: int, stop: int) -> str:
    return f"{split}[{start or ''}:{stop}]" if stop else split
