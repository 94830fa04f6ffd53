"""The ten languages that the encoder never saw, and what a speaker would make from each one's pool."""

from __future__ import annotations

import copy
import csv
import os
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from modeling_iwrkd import IWRKDForDependencyParsing as Parser
from modeling_iwrkd.runtime.lexicons.lexicon import Entry, Lexicon, folded
from modeling_iwrkd.training.adaptation.glossing import GLOSS_COLUMNS
from modeling_iwrkd.training.adaptation.material import Material
from modeling_iwrkd.training.adaptation.run import adapt_settings, encode
from modeling_iwrkd.training.adaptation.stages import Adapter
from modeling_iwrkd.training.corpus import Corpus, relations_in
from modeling_iwrkd.training.sampling import Row

LISTED_FORMS = 200


def unseen() -> dict[str, dict[str, str]]:
    """By code: the `language`, and the paths of its `pool` and `test` files, from `ud/UNSEEN.tsv` in `IWRKD_DATA`."""
    folder = Path(os.environ["IWRKD_DATA"], "ud")
    with (folder / "UNSEEN.tsv").open(encoding="utf-8", newline="") as file:
        return {
            row["language_code"]: {"language": row["language"]}
            | {part: str(folder / row[f"{part} file"]) for part in ("pool", "test")}
            for row in csv.DictReader(file, delimiter="\t")
        }


def word_list(pool: Sequence[Row]) -> Lexicon:
    """The most frequent forms, each with its commonest tag."""
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in pool:
        for word, tag in zip(row["words"], row["upos"], strict=True):
            tags[folded(word)][tag] += 1
    forms = sorted(tags, key=lambda form: -tags[form].total())[:LISTED_FORMS]
    return Lexicon(Entry(form, tags[form].most_common(1)[0][0]) for form in forms)


def random_trees(pool: Sequence[Row], words: int, seed: int = 0) -> list[Row]:
    """Random sentences, until they have so many words or the pool is used up."""
    trees: list[Row] = []
    for row in random.Random(seed).sample(list(pool), len(pool)):
        if words > 0:
            trees.append(row)
            words -= len(row["words"])
    return trees


def twin(model: Parser, lexicon: Lexicon | None = None) -> Parser:
    """A copy that shares the encoder, which `adapt` never changes."""
    own = copy.copy(model)
    own._modules = dict(model._modules)
    own.network = copy.deepcopy(model.network)
    own.config = own.network.config
    own.companions = replace(model.companions, lexicon=lexicon or model.companions.lexicon)
    return own


def adapted(
    model: Parser,
    text: Sequence[Row],
    lexicon: Lexicon | None = None,
    trees: Sequence[Row] = (),
    *,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
) -> Parser:
    """What `adapt` makes of the words of `text`, a list and trees, without its reading and writing of files."""
    parser = twin(model)
    read = ("words", "word_vectors", *GLOSS_COLUMNS)
    plain = [{key: row[key] for key in read if key in row} | {"upos": [None] * len(row["words"])} for row in text]
    arcs = [{key: row[key] for key in (*read, "upos", "heads", "relations") if key in row} for row in trees]
    parser.add_relations(relations_in([Corpus(arcs, {})]))
    chosen = adapt_settings(parser.config.provenance, settings or {}, has_gold=bool(trees), has_sources=False)
    adapter = Adapter(parser, Material(plain, arcs, lexicon or Lexicon()), chosen, seed)
    encode(adapter)
    adapter.run()
    return parser
