"""The tags of the ablation `silver-tags`: from files that the user has tagged, or else from a tagger of our own."""

from __future__ import annotations

from collections.abc import Sequence

from ...formats.inputs import InputOptions
from ...runtime.base.errors import InputError
from ...training.baselines.silver_tags import cross_tagged, silver_tagged
from ...training.corpus import read_target
from ...training.sampling import Row
from ..results import digest_of
from .resources import Resources


class UserTags:
    """The tags in some CoNLL-U files, found by a sentence's words."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        rows = [row for path in paths for row in read_target(path, can_tag=False, options=InputOptions("conllu")).rows]
        self.tags = {tuple(row["words"]): row["upos"] for row in rows}
        self.digest = digest_of(rows) if rows else ""

    def covers(self, rows: Sequence[Row]) -> bool:
        """A few short sentences, such as a lone date, may be in any language's files."""
        return 2 * sum(tuple(row["words"]) in self.tags for row in rows) > len(rows)

    def tagged(self, rows: Sequence[Row], selection: str) -> list[Row]:
        for number, row in enumerate(rows, 1):
            if tuple(row["words"]) not in self.tags:
                cause = (
                    f"sentence {number} is in none of the --tagged files; tag the dev and the test split, as they are"
                )
                raise InputError(selection, None, cause)
        return [row | {"upos": self.tags[tuple(row["words"])]} for row in rows]


def silver_rows(resources: Resources, language: str, given: UserTags, *, seed: int) -> tuple[list[Row], list[Row]]:
    """A language's text and its test split, with silver tags. Our tagger learns from the dev split alone."""
    selections = resources.part.text(language), resources.part.test(language)
    text, test = (resources.rows(selection, "text", vectors=False) for selection in selections)
    if given.covers(text) or given.covers(test):
        return given.tagged(text, selections[0]), given.tagged(test, selections[1])
    text, test = (resources.rows(selection, "text", vectors=True) for selection in selections)
    more = resources.rows(selection, "text", vectors=True) if (selection := resources.part.more_text(language)) else []
    return cross_tagged(text, more=more, seed=seed), silver_tagged(test, learn_from=[*text, *more], seed=seed)
