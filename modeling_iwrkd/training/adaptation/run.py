"""`adapt`, from the user's files to a checkpoint."""

from __future__ import annotations

import logging
import os
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import torch

from ...formats.inputs import InputOptions
from ...formats.outputs import check_is_new
from ...inference.bundled import load_model
from ...inference.loading import has_onnx
from ...runtime.base.errors import IWRKDError
from ...runtime.base.languages import language_code
from ...runtime.lexicons.lexicon import Lexicon
from ...runtime.model.modeling_parser import IWRKDForDependencyParsing as Parser
from ...runtime.model.modeling_teacher import PosOrderTeacher
from ...runtime.model.publishing import stored_teacher, write_folder
from ...runtime.segmentation.trained import TrainedSegmenter
from ..corpus import Corpus, Selection, relations_in
from ..guards import held_folder
from ..initial import merged_records
from ..prediction import parse_rows, with_translation_trees
from ..reordering.findings import Finding, findings, findings_table
from ..reordering.student import teacher_of
from ..segmenter.learning import trained_segmenter
from ..settings import TABLE, Settings, settings_for
from ..trainer import has_accelerator, process_state, training_precision
from ..vector_cache import VectorCache
from .glossing import by_forms, usual_glosses, with_belonging_glosses, with_listed_glosses
from .held_out import HeldOut
from .material import Material, read_gold, read_text, read_word_list
from .sources import source_sample
from .stages import Adapter

_MOST_TEXT_WORDS = 20_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Adaptation:
    """What `adapt` made. Printing it shows the table of `findings`, and the scores on `held_out` trees."""

    model: Parser
    teacher: PosOrderTeacher | None
    findings: list[Finding]
    new_relations: list[str]
    held_out: HeldOut | None = None

    def __str__(self) -> str:
        parts = [findings_table(self.findings)] if self.findings else ["The model now carries the word list."]
        parts += [f"New relations: {', '.join(self.new_relations)}"] if self.new_relations else []
        return "\n".join([*parts, *([f"\n{self.held_out}"] if self.held_out else [])])


def adapt(
    target: Selection | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    model: str | os.PathLike[str] | None = None,
    gold: Selection | None = None,
    source: Selection | Sequence[Selection] | None = None,
    format: str = "auto",
    language: str | None = None,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    lexicon: Selection | Sequence[Selection] | None = None,
    tier: str | None = None,
    tag_map: str | os.PathLike[str] | None = None,
    segmenter: str = "model",
    letters: str = "",
    licence: str | None = None,
    example: str | None = None,
    glosses: bool = True,
    text_column: str | None = None,
    language_column: str | None = None,
) -> Adaptation:
    """Adapts a parser to one language, from any of `target`, `lexicon` and `gold`, and writes it to a new folder.

    Args:
        target: Text of the language, in any format that `iwrkd parse` takes. Its trees are never read.
        output: The new folder, which gets the model and its card.
        model: The parser to start from: a bundled name, a folder or a Hub id. It is left as it is.
        gold: Corrected trees of the language. `_` in any column means unknown.
        source: Treebanks of other languages, which are reordered and trained on too. The default model needs none.
        format: Of `target`, as for `iwrkd parse`. So for `tier`, `tag_map`, `segmenter` and `letters`.
        language: The language's code or English name, for splitting raw text and for the card.
        settings: Overrides, as `--set` takes them.
        lexicon: A word list or a dictionary, or several, of which the later count. The adapted model carries them.
        licence: Of the adapted model, for its card, such as `cc-by-sa-4.0`.
        example: A sentence for the card. The model holds no other.
        glosses: Whether to read the glosses in the text, the trees and the lexicon.
        text_column: Of a `target` that is a table, as for `iwrkd parse`. So for `language_column`.
    """
    if output is None or (target is None and gold is None and not lexicon):
        raise IWRKDError("adapt needs a folder to write (--output), and any of --target, --lexicon and --gold")
    options = InputOptions(format, language, tier, tag_map, None, letters, text_column, language_column)
    language, is_main = language_code(language), process_state().is_main_process
    check_is_new(Path(output))
    with held_folder(Path(output)) if is_main else nullcontext():
        material, added = Material(language=language), defaultdict(list)
        for path in [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon or []:
            listed, record = read_word_list(path, options)
            material.lexicon = Lexicon(material.lexicon | listed)  # sorted, as it will be stored
            added["lexicons"].append(record)
        trees = None if gold is None else read_gold(gold, language)
        parser = load_model(model).to(process_state().device)
        config, companions, before = parser.config, parser.companions, parser.config.provenance
        own_sources = [] if config.context_size or target is None else before.get("sources", [])
        size = adapt_settings(before, settings or {}, has_gold=False, has_sources=True).source_sentences
        sources = source_sample(source, own_sources, sentences=size)
        chosen = adapt_settings(before, settings or {}, has_gold=gold is not None, has_sources=bool(sources))
        if trees is not None:
            material.language = language or trees.record["language"]
            material.trees, added["gold"] = trees.rows, [trees.record | {"language": material.language}]
            companions.segmenter = trained_segmenter([(material.language, trees.sentences)], start=companions.segmenter)
        if target is not None:
            options = replace(options, segmenter=parser.segmenter(segmenter))
            text = read_text(target, options, can_tag="tags" in config.heads, is_alone=not added)
            material.language = material.language or text.record["language"]
            material.text, added["targets"] = text.rows, [text.record]
        elif sources:
            raise IWRKDError("--source is reordered to fit a text; give that with --target")
        if material.language and companions.segmenter:
            companions.segmenter = TrainedSegmenter(companions.segmenter.languages, material.language)

        sources = [c if set(relations_in([c])) <= set(config.relations) else c.without_subtypes() for c in sources]
        new_relations = parser.add_relations(relations_in([*sources, *([trees] if trees else [])]))
        adapter = Adapter(parser, material, chosen, seed, sources)
        encode(adapter, glosses=glosses)
        held_out = adapter.run()

        parsed = [vars(tree) for tree in parse_rows(parser, material.text[:500])]
        gold_trees = [vars(tree) for tree in parse_rows(parser, material.trees, keep_arcs=True)]
        teacher, learned = adapter.teacher or stored_teacher(parser), []
        if parsed or gold_trees:
            teacher = adapter.teacher or teacher_of(parsed, gold_trees, chosen, seed=seed)
            learned = findings(teacher, parsed + gold_trees, [row for corpus in sources for row in corpus.rows])
        config.provenance = before | {key: [*before.get(key, []), *own] for key, own in added.items()} | {
            "adapted_from": before.get("name") or Path(parser.name_or_path).name,
            "name": None,
            "language": material.language or before.get("language"),
            "licence": licence or before.get("licence"),
            **({"example": example, "example_is_chosen": True} if example else {}),
            "sources": merged_records(before.get("sources", []), [corpus.record for corpus in sources]),
            "results": [],
            "held_out": held_out and asdict(held_out),
            "measured": parser.trained_fingerprint(),
            "notes": [f"## Word order that it learned\n\n```\n{findings_table(learned)}\n```"] if learned else [],
        }  # fmt: skip
        if is_main:
            write_folder(parser, output, teacher=teacher)
    return Adaptation(parser, teacher, learned, new_relations, held_out)


def adapt_settings(
    provenance: Mapping[str, object], overrides: Mapping[str, object], *, has_gold: bool, has_sources: bool
) -> Settings:
    """The settings of `recipes.toml` for one kind of material, with the user's `overrides`."""
    if provenance.get("profile") == "smoke":
        chosen = settings_for("guided", "smoke", {"gold_steps": 20} | dict(overrides))
    else:
        kind = "adapt" if has_sources else "adapt-alone"
        chosen = settings_for(
            "guided", "cpu", TABLE[kind] | (TABLE[f"{kind}-gold"] if has_gold else {}) | dict(overrides)
        )
    if has_gold and has_sources and chosen.silver_share + chosen.gold_share > 1:
        raise IWRKDError(
            f"silver_share ({chosen.silver_share}) and gold_share ({chosen.gold_share}) add up to more than 1"
        )
    if fixed := [key for key in overrides if key not in TABLE["adaptable"]]:
        raise IWRKDError(f"adapt cannot change {fixed[0]}; it takes {', '.join(TABLE['adaptable'])}")
    return chosen


def encode(adapter: Adapter, *, glosses: bool = True) -> None:
    """Gives the adapter's rows their word vectors. Of a long text it keeps a sample, and none that has a tree.

    With `glosses`, the rows' commonest gloss of each form joins the word list, and that glosses the other words.
    """
    material, settings = adapter.material, adapter.settings
    in_int8 = settings.int8_vectors and has_onnx() and not has_accelerator()
    precision = torch.int8 if in_int8 else training_precision(settings)
    cache = VectorCache(adapter.parser, precision=precision, state=process_state())
    material.all_words = [row["words"] for row in material.text]
    glosses = glosses and bool(adapter.parser.config.gloss_size)
    if glosses:
        material.text, material.trees = map(with_belonging_glosses, (material.text, material.trees))
        known = adapter.parser.companions.lexicon | material.lexicon
        material.lexicon = Lexicon(usual_glosses([*material.text, *material.trees], known) | material.lexicon)
    prepared = partial(with_listed_glosses, lexicon=adapter.parser.companions.lexicon | material.lexicon)
    if (words := sum(map(len, material.all_words))) > _MOST_TEXT_WORDS:
        logger.info(
            "the whole text gives statistics of its forms; the model trains on about %d words", _MOST_TEXT_WORDS
        )
        material.text = random.Random(0).sample(material.text, len(material.text) * _MOST_TEXT_WORDS // words)
    annotated = {tuple(row["words"]) for row in material.trees}
    text, material.trees = (
        cache.with_gloss_vectors(
            Corpus(list(map(prepared if glosses else by_forms, rows)), {"name": name}).encoded(cache).rows
        )
        for name, rows in (("the text", material.text), ("the trees", material.trees))
    )
    text = [row for row in text if tuple(row["words"]) not in annotated]
    material.text = with_translation_trees(adapter.parser, text, cache)
    adapter.sources = [corpus.encoded(cache) for corpus in adapter.sources]
