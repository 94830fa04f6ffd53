"""What a user brings to `adapt`, read and checked."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...formats.inputs import InputOptions
from ...runtime.base.errors import InputError
from ...runtime.lexicons.lexicon import Lexicon
from ...runtime.lexicons.lexicon_table import read_lexicon
from ..corpus import Corpus, Selection, check_has_arcs, gloss_cells, read_target, read_trees
from ..sampling import Row

LEAST_SENTENCES, ADVISED_SENTENCES, ADVISED_TREES = 20, 200, 10

logger = logging.getLogger(__name__)


@dataclass
class Material:
    """Text and trees as rows, and a word list. Any of them may be empty.

    Attributes:
        all_words: The sentences of the whole text, of which `text` may be a sample.
    """

    text: list[Row] = field(default_factory=list)
    trees: list[Row] = field(default_factory=list)
    lexicon: Lexicon = field(default_factory=Lexicon)
    language: str | None = None
    all_words: list[list[str]] = field(default_factory=list)


def read_text(selection: Selection, options: InputOptions, *, can_tag: bool, is_alone: bool) -> Corpus:
    """The target text. If it `is_alone`, it must be enough to learn from."""
    text = read_target(selection, can_tag=can_tag, options=options, glosses=True)
    size = sum(len(row["words"]) > 1 for row in text.rows)
    if size < LEAST_SENTENCES and is_alone:
        cause = f"{size} sentences of two words or more are too few to learn a word order from"
        raise InputError(str(selection), None, f"{cause}; give at least {LEAST_SENTENCES}, and better a few hundred")
    if size < ADVISED_SENTENCES:
        logger.warning("%s: only %d sentences; a few hundred give a surer word order", selection, size)
    return text


def read_gold(selection: Selection, language: str | None = None) -> Corpus:
    """Corrected trees, which may be partial. Sentences that nobody has changed or checked are left out."""
    corpus = read_trees(selection, wanted=("train", "dev"), partial=True, morphology=True, language=language)
    check_has_arcs(corpus, selection)
    pairs = zip(corpus.rows, corpus.sentences, strict=True)
    rows = [row | gloss_cells(sentence) for row, sentence in pairs if any(head is not None for head in row["heads"])]
    if len(rows) < len(corpus.rows):
        logger.warning(
            "%s: %d sentences have no head at all, and teach nothing", selection, len(corpus.rows) - len(rows)
        )
    if len(rows) < ADVISED_TREES:
        logger.warning("%s: only %d trees; %d or more are advised", selection, len(rows), ADVISED_TREES)
    return replace(corpus, rows=rows, record=corpus.record | {"sentences": len(rows)})


def read_word_list(path: str | os.PathLike[str], options: InputOptions) -> tuple[Lexicon, dict[str, str | int]]:
    """The lexicon, and what a card says about it."""
    lexicon = read_lexicon(path, tag_map=options.tag_map)
    return lexicon, {"name": Path(path).name, "forms": len(lexicon)}
