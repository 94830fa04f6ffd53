"""The arguments of `parse`, checked."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.errors import IWRKDError, excerpt
from ..base.labels import UPOS, canonical_upos
from ..glosses.gloss import Gloss, analysed, analysis
from ..lexicons.lexicon import Lexicon
from ..lexicons.statistics import Statistics
from ..trees.spanning import tree_fault
from ..trees.tree import Tree
from .subwords import MAX_WORDS

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

Tags = Sequence[Sequence[str | None] | None] | None
Heads = Sequence[Sequence[int | None] | None] | None

GIVEN_COLUMNS = ("upos", "heads", "relations", "lemmas", "features")


@dataclass
class Request:
    """A sentence to parse. None stands for a cell that is left to the model.

    Attributes:
        listed: For each word, the tags that the lexicon has for it, each with its lemma if that is listed too.
        document: A label that the sentences of one text share, and `statistics` how forms behave in that text.
        subtypes: Whether a guessed relation may have a subtype.
        tag_priors: [words, 17], what the lexicon's similar forms add to the tagger's scores.
        glosses: Each word's own, or else the lexicon's. None if no word has one.
        stems: Each word's stem, where its morphemes are known.
        translation: The tree of its free translation, if that is read.
        vectors: [words, size], which stand in for the encoder. So do `gloss_vectors`, when it reads the glosses.
        hints: [words, HINT_SIZE], which stand in for those of the lexicon and the text statistics.
    """

    words: list[str]
    upos: list[str | None]
    heads: list[int | None]
    relations: list[str | None]
    lemmas: list[str | None]
    features: list[str | None]
    listed: list[dict[str, str | None]]
    language: str | None = None
    document: Hashable = None
    statistics: Statistics | None = None
    subtypes: bool = True
    tag_priors: np.ndarray | None = None
    glosses: list[Gloss | None] | None = None
    stems: list[str | None] | None = None
    translation: Tree | None = None
    vectors: np.ndarray | None = None
    gloss_vectors: np.ndarray | None = None
    hints: np.ndarray | None = None


def new_request(config: IWRKDConfig, words: Sequence[str], given: Mapping[str, Any], lexicon: Lexicon) -> Request:
    """From cells that are known to be sound. A model that reads no hints is given each form's one listed tag.

    The lexicon's glosses count only if `given` has the key `glosses`, though it may hold None.
    """
    cells: dict[str, Any] = {name: list(given.get(name) or [None] * len(words)) for name in GIVEN_COLUMNS}
    stems, glosses = (list(given.get(name) or [None] * len(words)) for name in ("stems", "glosses"))
    if lexicon and "glosses" in given:
        glosses = lexicon.with_glosses(words, stems, glosses)
    read = analysed(words, glosses) if any(glosses) else [None] * len(words)
    each = zip(words, stems, read, strict=True)
    listed = [_listed(lexicon, *word) for word in each] if lexicon else [{} for _ in words]
    cells |= {"glosses": read if any(read) else None, "stems": stems}
    if lexicon and not config.context_size:
        pairs = zip(cells["upos"], listed, strict=True)
        cells["upos"] = [tag or (next(iter(tags)) if len(tags) == 1 else None) for tag, tags in pairs]
    priors = lexicon.tag_priors(words) if lexicon and config.context_size else None
    return Request(list(words), **cells, listed=listed, tag_priors=priors)


def _listed(lexicon: Lexicon, word: str, stem: str | None, gloss: Gloss | None) -> dict[str, str | None]:
    """The readings of the word, or else of its stem. Among homonyms, those with the word's own gloss win."""
    form = word if lexicon.readings(word) or not stem or (gloss and gloss.is_derived) else stem
    readings = lexicon.readings(form)
    if gloss and len(readings) > 1:
        alike = {e.upos for e in lexicon.entries(form) if (own := analysis(e.gloss or "")) and own.words == gloss.words}
        return {tag: lemma for tag, lemma in readings.items() if tag in alike and gloss.words} or readings
    return readings


def needs_tags(config: IWRKDConfig) -> bool:
    """Whether the model reads tags and cannot predict them."""
    return bool(config.tag_size) and "tags" not in config.heads


def checked_requests(
    config: IWRKDConfig,
    sentences: Sequence[Sequence[str]],
    columns: Mapping[str, Tags | Heads],
    lexicon: Lexicon,
) -> list[Request]:
    """The arguments of `parse` as requests, or an error that names the sentence at fault."""
    if isinstance(sentences, str):
        raise IWRKDError(
            "parse takes a list of sentences, each a list of words; for raw text, use the pipeline or annotate"
        )
    sentences = list(sentences)
    given = {name: list(column) for name, column in columns.items() if column is not None}
    for name, column in given.items():
        if len(column) != len(sentences):
            raise IWRKDError(f"{name} has {len(column)} entries for {len(sentences)} sentences")
    requests = []
    for place, words in enumerate(sentences):
        try:
            cells = dict.fromkeys(columns) | _checked_cells(words, {name: own[place] for name, own in given.items()})
            requests.append(request := new_request(config, words, cells, lexicon))
            if None in request.upos and needs_tags(config):
                word = request.upos.index(None) + 1
                raise IWRKDError(f"word {word} has no tag, and this model has no tagger; give upos")
            if fault := tree_fault(request.heads, request.relations):
                raise IWRKDError(f"word {fault[0]}: {fault[1]}")
        except IWRKDError as error:
            raise IWRKDError(f"sentence {place + 1}: {error}") from None
    return requests


def _checked_cells(words: Sequence[str], columns: Mapping[str, Iterable[object] | None]) -> dict[str, list[object]]:
    if isinstance(words, Mapping):
        raise IWRKDError('this is a row, not a list of words; give its column, as in parse(dataset["words"])')
    if isinstance(words, str) or not isinstance(words, Sized) or not all(isinstance(word, str) for word in words):
        raise IWRKDError('a sentence is a list of strings, as in parse([["It", "works", "."]])')
    if len(words) > MAX_WORDS:
        raise IWRKDError(f"{len(words)} words are more than the limit of {MAX_WORDS}; split the sentence")
    checked = {name: list(column) for name, column in columns.items() if column is not None}
    for name, cells in checked.items():
        if len(cells) != len(words):
            kind = "tags" if name == "upos" else name
            raise IWRKDError(f"{len(cells)} {kind} for {len(words)} words; give None for one that is unknown")
        cells[:] = [cell if cell is None else _checked_cell(name, cell, word) for word, cell in enumerate(cells, 1)]
    return checked


def _checked_cell(column: str, cell: object, word: int) -> object:
    if column == "heads":
        if not isinstance(cell, int | np.integer):
            raise IWRKDError("a head is a whole number, or None if it is unknown")
        return cell
    if column == "upos":
        try:
            return canonical_upos(cell)  # type: ignore[arg-type]
        except (KeyError, AttributeError):
            raise IWRKDError(f"word {word}: {excerpt(str(cell))} is not a UPOS tag ({' '.join(UPOS)})") from None
    if column in ("glosses", "stems") and isinstance(cell, str):
        return cell
    if not isinstance(cell, str) or any(mark in cell for mark in "\t\r\n" + " " * (column != "lemmas")):
        raise IWRKDError(f"word {word}: {excerpt(str(cell))} cannot stand in {column}; give a plain string, or None")
    if cell == "" or (cell == "_" and column != "features"):
        return None
    return cell.lower() if column == "relations" and cell.isupper() else cell
