"""What `train` teaches beyond tags and arcs, where its treebanks have it: lemmas, features, languages, segmentation."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..runtime.base.labels import default_heads
from ..runtime.heads.features import FeatureHead
from ..runtime.heads.language import OTHER
from ..runtime.heads.lemmas import LemmaHead
from ..runtime.heads.subtypes import SubtypeHead
from ..runtime.inputs.companions import Companions
from ..runtime.inputs.glosses import MARKS
from ..runtime.lexicons.dictionary import ANY_LANGUAGE, Dictionary
from ..runtime.lexicons.tree_counts import TreeCounts
from .conventions import like_the_favoured
from .corpus import Corpus
from .mixture.ciphers import enciphered_copies
from .mixture.simulated_hints import SimulatedHints
from .sampling import Row
from .segmenter.learning import trained_segmenter
from .settings import Settings

MORPHOLOGY_HEADS = (FeatureHead, LemmaHead)

_LEAST_WORDS = 2000
"""A language with fewer words of trees is not taken as known, and one with fewer lemmas gets none."""


def morphology_size(lstm_size: int) -> int:
    """The width of the layer below the lemma and feature heads, where no setting gives it."""
    return min(256, 4 * lstm_size)


def with_columns(settings: Settings, sources: Sequence[Corpus]) -> Settings:
    """`settings` whose model has a head, with its labels, for each column that `sources` can teach."""
    model, rows = settings.model, [row for corpus in sources for row in corpus.rows]
    inventories = {head.name: labels for head in MORPHOLOGY_HEADS if (labels := head.inventory_for(rows))}
    size = model.get("morphology_size") or morphology_size(model["lstm_size"])
    fields = {"morphology_size": size if inventories else 0, "keeps_guidelines": settings.guidelines}
    heads = [*default_heads(tagger_size=model["tagger_size"], order_size=model["order_size"]), *inventories]
    if settings.knows_languages:
        inventories |= {f"{name}_languages": _languages_with(name, sources) for name in inventories}
        inventories["language"] = [OTHER, *_languages_with("words", sources)]
        heads.append("language")
        fields["count_weight"] = model.get("count_weight", 1.0)
        if settings.shared_subtypes and (subtypes := shared_subtypes(sources, inventories["language"], settings)):
            inventories |= subtypes
            heads.append(SubtypeHead.name)
    if model.get("gloss_size"):
        inventories["glosses"] = list(MARKS)
    return replace(settings, model=model | fields | {"heads": heads, "inventories": inventories})


def training_corpora(sources: Sequence[Corpus], settings: Settings) -> list[Corpus]:
    """`sources` with their languages and simulated hints, and their enciphered copies, as `settings` ask."""
    found = []
    for corpus in sources:
        if settings.model.get("context_size"):
            corpus = replace(corpus, transforms=[SimulatedHints(corpus.rows)])
        found.append(_in_language(corpus, corpus.record["language"]) if settings.knows_languages else corpus)
        plain = [row["words"] for row in corpus.rows]
        for words_wanted, in_latin in ((settings.cipher_words, False), (settings.romanised_words, True)):
            copies = enciphered_copies(plain, words=words_wanted, in_latin=in_latin)
            rows = [
                corpus.rows[index]
                | {"words": words, "plain_words": corpus.rows[index]["words"], "lemmas": None, "features": None}
                for index, words in copies.items()
            ]
            found += [_in_language(replace(corpus, rows=rows), OTHER)] * bool(rows)
    return found


def companions_from(sources: Sequence[Corpus], settings: Settings, *, seed: int) -> Companions:
    """The dictionary, the counts and the segmenter that `sources` give."""
    companions = Companions()
    if settings.model["inventories"]:
        rows: defaultdict[str, list[Row]] = defaultdict(list)
        for corpus in like_the_favoured(sources, settings.favours):
            rows[(corpus.record["language"] or OTHER) if settings.knows_languages else ANY_LANGUAGE] += corpus.rows
        known = settings.model["inventories"].get("language", [OTHER, ANY_LANGUAGE])[1:]
        companions.dictionary = Dictionary().with_rows({language: rows[language] for language in known})
        if settings.knows_languages:
            companions.counts = TreeCounts.of_rows({language: rows[language] for language in known})
    if settings.segmenter:
        companions.segmenter = trained_segmenter([(c.record["language"], c.sentences) for c in sources], seed=seed)
    return companions


def shared_subtypes(sources: Sequence[Corpus], languages: Sequence[str], settings: Settings) -> dict[str, list[str]]:
    """The inventories of `SubtypeHead` for `languages`."""
    treebanks: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for corpus in sources:
        if (language := corpus.record["language"]) in languages:
            treebanks[language][corpus.record["name"]].update(name for row in corpus.rows for name in row["relations"])
    relations = {language: own.values() for language, own in treebanks.items()}
    return SubtypeHead.inventories_for(relations, least_languages=settings.shared_subtypes)


def _languages_with(column: str, sources: Sequence[Corpus]) -> list[str]:
    words: Counter[str] = Counter()
    for corpus in sources:
        words[corpus.record["language"]] += sum(cell is not None for row in corpus.rows for cell in row.get(column, ()))
    return sorted(language for language, count in words.items() if language and count >= _LEAST_WORDS)


def _in_language(corpus: Corpus, language: str | None) -> Corpus:
    """Numbers and punctuation belong to no language."""
    votes = ([language if any(map(str.isalpha, word)) else None for word in row["words"]] for row in corpus.rows)
    return replace(corpus, rows=[row | {"languages": own} for row, own in zip(corpus.rows, votes, strict=True)])
