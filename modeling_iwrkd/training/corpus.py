"""The checked data of a run, as rows."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..data.morphology import morphology_cells
from ..data.treebanks import Split, read_split
from ..formats.conllu.drafts import in_context, persons_work, without_guesses
from ..formats.conllu.glosses import glosses_of, stems_of, translations
from ..formats.conllu.sentence import Sentence
from ..formats.inputs import InputOptions
from ..runtime.base.errors import InputError
from ..runtime.base.labels import RELATIONS, universal
from ..runtime.base.languages import language_code
from ..runtime.segmentation.marks import spelled
from .sampling import Row, Transform
from .vector_cache import VectorCache

Selection = str | os.PathLike[str]

_UNDIGESTED = ("lemmas", "features", "glosses", "stems", "translations")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """Rows, and the `record` of where they came from.

    Attributes:
        sentences: The rows as they were read, for the segmenter.
        transforms: What is done to each row that training draws.
    """

    rows: list[Row]
    record: dict[str, Any]
    sentences: Sequence[Sentence] = ()
    transforms: Sequence[Transform] = ()

    def digest(self) -> str:
        """Of the words, tags and arcs."""
        rows = [{key: cells for key, cells in row.items() if key not in _UNDIGESTED} for row in self.rows]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()

    def encoded(self, cache: VectorCache | None) -> Corpus:
        """With word vectors, if there is a cache."""
        if cache is None or all("word_vectors" in row for row in self.rows):
            return self
        return replace(self, rows=cache.with_vectors(self.rows, label=self.record["name"]))

    def with_tags_of(self, rows: Sequence[Row]) -> Corpus:
        return replace(self, rows=[own | {"upos": row["upos"]} for own, row in zip(self.rows, rows, strict=True)])

    def without_subtypes(self) -> Corpus:
        rows = [row | {"relations": [name and universal(name) for name in row["relations"]]} for row in self.rows]
        return replace(self, rows=rows)


def read_trees(
    selection: Selection,
    *,
    wanted: Sequence[str],
    partial: bool = False,
    morphology: bool = False,
    language: str | None = None,
) -> Corpus:
    """A person's trees, every one valid. With `partial`, heads and relations may be missing."""
    whole = read_split(selection, wanted=wanted)
    split = _without_drafts(whole, selection, partial=partial)
    code = language or split.record["language"]
    rows = [_as_parsed(sentence.tree_row(partial=partial), code) for sentence in split.sentences]
    if morphology:
        partial = partial or split.sentences != whole.sentences  # where a guess was removed, `_` is unknown
        rows = [
            row | cells for row, cells in zip(rows, morphology_cells(split.sentences, partial=partial), strict=True)
        ]
    return Corpus(rows, split.record, split.sentences)


def _without_drafts(split: Split, selection: Selection, *, partial: bool) -> Split:
    """Whole trees cannot be had of a sentence whose gaps a model has filled."""
    theirs = [
        own
        for sentence in in_context(split.sentences)
        if (own := persons_work(sentence)) and (partial or own is sentence or own.heads() == sentence.heads())
    ]
    advice = "correct them, or add the comment `# checked = yes` to those that are right"
    if not theirs:
        cause = f"all {len(split.sentences)} sentences are a model's guesses that nobody has changed or checked"
        raise InputError(str(selection), None, f"{cause}; {advice}")
    if left_out := len(split.sentences) - len(theirs):
        message = "%s: left out %d of %d sentences, which nobody has changed or checked; %s"
        logger.warning(message, selection, left_out, len(split.sentences), advice)
    return Split(theirs, split.record | {"sentences": len(theirs)})


def read_target(
    selection: Selection, *, can_tag: bool, options: InputOptions | None = None, glosses: bool = False
) -> Corpus:
    """Words and tags of the target language. HEAD and DEPREL are never read, and a test split only when named.

    Of a draft, the tags that a model guessed are left out, unless the model to be trained cannot tag.
    """
    options = options or InputOptions()
    split = read_split(selection, wanted=("train", "dev"), format=options.format, options=options)
    if not can_tag:
        _check_tagged(split)
    record = split.record | {"language": language_code(options.language) or split.record["language"]}
    sentences = map(without_guesses, in_context(split.sentences)) if can_tag else split.sentences
    rows = (sentence.text_row() | (gloss_cells(sentence) if glosses else {}) for sentence in sentences)
    return Corpus([_as_parsed(row, record["language"]) for row in rows], record)


def _as_parsed(row: Row, language: str | None) -> Row:
    """With the words as the parser reads them, without stress marks, vowel points and soft hyphens."""
    return row | {"words": [spelled(word, language) for word in row["words"]]}


def gloss_cells(sentence: Sentence) -> Row:
    """The `glosses`, `stems` and `translations` of a sentence's row, as far as it has them."""
    cells: Row = {"glosses": found, "stems": stems_of(sentence)} if any(found := glosses_of(sentence)) else {}
    return cells | ({"translations": own} if (own := translations(sentence)) else {})


def read_target_trees(selection: Selection) -> Corpus:
    """Gold trees of the target language, for the one recipe that is not zero-shot."""
    corpus = read_trees(selection, wanted=("train", "dev"))
    names = [universal(name) for row in corpus.rows for name in row["relations"]]
    if len(foreign := [name for name in names if name not in RELATIONS]) > len(names) / 50:
        cause = f"relations such as {foreign[0]!r} are not those of UD v2, so their order cannot guide the source's"
        raise InputError(str(selection), None, cause)
    return corpus


def _check_tagged(split: Split) -> None:
    for sentence in split.sentences:
        if None in (tags := sentence.upos()):
            cause = "UPOS is missing, and this model has no tagger; tag the text first, for instance with iwrkd parse"
            raise sentence.error(tags.index(None) + 1, cause)


def relations_in(corpora: Sequence[Corpus]) -> list[str]:
    """The relations that occur, in alphabetical order."""
    return sorted({name for corpus in corpora for row in corpus.rows for name in row["relations"] if name})


def check_has_arcs(corpus: Corpus, selection: Selection) -> None:
    if not any(head for row in corpus.rows for head in row["heads"]):
        raise InputError(str(selection), None, "no word has a head other than the root, so there is nothing to learn")
