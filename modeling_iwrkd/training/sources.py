"""The trees that `train` learns from, and those that it is scored on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..data.manifests import MANIFEST, shipped_files
from ..formats.conllu.glosses import glosses_of
from ..runtime.base.errors import IWRKDError
from .corpus import Corpus, Selection, check_has_arcs, read_trees
from .settings import Settings

_LEAST_SENTENCES, _HELD_OUT_SHARE, _MOST_HELD_OUT = 200, 0.04, 40


class Sources(NamedTuple):
    """`glossed` has those sentences of the training files that have glosses, if the model is to read any."""

    trees: list[Corpus]
    glossed: list[Corpus]
    dev: list[Corpus]


def read_sources(train: Sequence[Selection], dev: Sequence[Selection], settings: Settings) -> Sources:
    """A manifest stands for its files. Without `dev`, the end of each large enough file is held out.

    A glossed copy of an earlier file adds only its glosses, and none of those of a held-out sentence.
    """
    trees: list[Corpus] = []
    glossed: list[Corpus] = []
    held_out: list[Corpus] = []
    for selection in (file for given in train for file in _files_of(given)):
        whole = read_trees(selection, wanted=["train"], morphology=settings.morphology)
        check_has_arcs(whole, selection)
        cells = [glosses_of(sentence) for sentence in whole.sentences] if settings.real_gloss_share else []
        if not (any(map(any, cells)) and any(_is_same_file(whole, corpus) for corpus in trees)):
            size = len(whole.rows)
            held = 0 if dev or size < _LEAST_SENTENCES else min(_MOST_HELD_OUT, int(_HELD_OUT_SHARE * size))
            trees.append(_part(whole, slice(size - held), keeps_text=settings.segmenter) if held else whole)
            held_out += [_part(whole, slice(size - held, None), keeps_text=False)] * bool(held)
        unseen = {tuple(row["words"]) for corpus in held_out if _is_same_file(whole, corpus) for row in corpus.rows}
        pairs = zip(whole.rows, cells, strict=False)
        if rows := [row | {"glosses": own} for row, own in pairs if any(own) and (*row["words"],) not in unseen]:
            glossed.append(Corpus(rows, whole.record))
    if not dev and not held_out:
        raise IWRKDError(f"no training file has {_LEAST_SENTENCES} sentences, to hold some out; give trees with --dev")
    trees = trees if settings.subtypes else [corpus.without_subtypes() for corpus in trees]
    return Sources(trees, glossed, [read_trees(selection, wanted=["dev"]) for selection in dev] or held_out)


def _files_of(selection: Selection) -> Sequence[Selection]:
    return shipped_files(Path(selection)) if Path(selection).name == MANIFEST else [selection]


def _is_same_file(first: Corpus, second: Corpus) -> bool:
    return all(first.record[key] == second.record[key] is not None for key in ("name", "split"))


def _part(corpus: Corpus, part: slice, *, keeps_text: bool) -> Corpus:
    rows = corpus.rows[part]
    sentences = corpus.sentences[part] if keeps_text else ()
    return replace(corpus, rows=rows, sentences=sentences, record=corpus.record | {"sentences": len(rows)})
