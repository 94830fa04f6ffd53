"""The word list that is tagged in the page, and the forms that it lacks."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from ..formats.conllu.sentence import Sentence
from ..formats.outputs import whole_file
from ..formats.word_lists import is_table, word_list_with
from ..inference.suggestions import forms_to_tag
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.labels import UPOS
from ..runtime.lexicons.lexicon import Lexicon, folded
from ..runtime.lexicons.lexicon_table import read_lexicon
from .cells import typed
from .guesser import Guesser
from .store import stamp_of
from .views import example_view

_EXAMPLES, _EXAMPLE_WORDS = 2, 7


class WordList:
    """The `given` list, which need not exist yet. A dictionary is only read, and tags then go to `otherwise`.

    Attributes:
        path: The file that gets the tags.
        fault: Why the file, as another program has left it, cannot be read.
    """

    def __init__(self, given: str | None, otherwise: Path, *, tag_map: str | None = None) -> None:
        self._tag_map = tag_map
        self.path = Path(given) if given and is_table(given, tag_map=tag_map) else otherwise
        self._sources = list(dict.fromkeys([Path(given or otherwise), self.path]))
        self._stamps = list(map(stamp_of, self._sources))
        self._lists = list(map(self._read, self._sources))
        self.fault: str | None = None

    @property
    def files(self) -> list[Path]:
        """Those that have any entry."""
        return [path for path, lexicon in zip(self._sources, self._lists, strict=True) if lexicon]

    def lexicon(self) -> Lexicon:
        return reduce(operator.or_, self._lists)

    def catch_up(self) -> bool:
        """Reads what has changed on the disk, and says whether anything had."""
        has_changed = False
        for place, path in enumerate(self._sources):
            if (stamp := stamp_of(path)) != self._stamps[place]:
                self._stamps[place] = stamp
                try:
                    self._lists[place], self.fault, has_changed = self._read(path), None, True
                except InputError as error:
                    self.fault = f"The word list cannot be read, so the guesses follow it as it was before. {error}"
        return has_changed

    def tag(self, form: object, tags: object) -> None:
        """Makes `tags` the only ones of `form`, in the file as it is now."""
        if not typed(form) or not isinstance(tags, list) or not all(tag in UPOS for tag in tags):
            raise IWRKDError("A form takes UD’s tags.")
        data = word_list_with(self.path, typed(form), "/".join(tags) or None, tag_map=self._tag_map)
        with whole_file(self.path) as file:
            file.write(data)

    def _read(self, path: Path) -> Lexicon:
        is_empty = not path.exists() or (path.is_file() and not path.stat().st_size)
        return Lexicon() if is_empty else read_lexicon(path, tag_map=self._tag_map)


def untagged_forms(
    guesser: Guesser, text: Sequence[Sentence], tagged: Sequence[Sentence], count: int
) -> list[dict[str, Any]]:
    """The most frequent forms of `text` that neither a list nor `tagged` has a tag for, each with examples."""
    found = forms_to_tag(guesser.parser, text, tagged, guesser.options, forms=count)
    examples: dict[str, list[dict[str, Any]]] = {folded(row.form): [] for row in found}
    for sentence in sorted(text, key=lambda sentence: abs(len(sentence.words) - _EXAMPLE_WORDS)):
        for form, place in {folded(word): place for place, word in enumerate(sentence.words)}.items():
            if form in examples and len(examples[form]) < _EXAMPLES:
                examples[form].append(example_view(sentence, place))
    return [
        {"form": row.form, "uses": row.uses, "guess": row.guess, "examples": examples[folded(row.form)]}
        for row in found
    ]
