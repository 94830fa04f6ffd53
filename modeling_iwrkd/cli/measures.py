"""`iwrkd evaluate` and `iwrkd ttr`."""

from __future__ import annotations

import json
import logging
from argparse import Namespace
from collections.abc import Iterator

from ..analysis.richness import line_tokens, richness
from ..data.treebanks import read_split
from ..evaluation.breakdown import breakdown
from ..evaluation.comparison import check_same_words, file_scores, matched_words
from ..formats.conllu.drafts import in_context, persons_work
from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence
from ..formats.conllu.unaided import as_unaided, is_corrected
from ..formats.inputs import opened_input, sentences_of
from ..formats.outputs import is_among
from ..runtime.base.errors import InputError
from .arguments import input_options

logger = logging.getLogger(__name__)


def evaluate(options: Namespace) -> None:
    files = _fairly(read_split(options.gold, wanted=["test"]).sentences, read_conllu(options.system), options)
    how = {"system_name": options.system, "align": options.align}
    scores = file_scores(*files, **how)
    groups = breakdown(*matched_words(*files, **how)) if options.breakdown else {}
    if options.json:
        print(json.dumps({key: round(value, 4) for key, value in scores.items()} | ({"by": groups} if groups else {})))
        return
    for key, value in scores.items():
        print(f"{key:<13}{value:>7}" if key == "words" else f"{key:<13}{value:>7.2f}")
    for kind, rows in groups.items():
        print(f"\n{kind:<13}" + "".join(f"{column:>10}" for column in next(iter(rows.values()))))
        for name, row in rows.items():
            print(f"{name:<13}" + "".join(f"{_shown(value, '.2f'):>10}" for value in row.values()))


def _fairly(gold: list[Sentence], system: list[Sentence], options: Namespace) -> tuple[list[Sentence], list[Sentence]]:
    """A person's trees and a model's guesses, so that no guess is scored against itself, and no correction either."""
    if is_among(options.system, [options.gold]):
        return gold, system
    system = list(map(as_unaided, system))
    if aided := next(filter(is_corrected, system), None):
        cause = "holds a person's corrections, which would count as the model's; parse it with --retag into a new file"
        if any(map(is_corrected, gold)):
            raise aided.error(1, cause)
        logger.warning("%s", aided.error(1, cause))
    unseen = {place for place, sentence in enumerate(in_context(gold)) if persons_work(sentence) is None}
    if len(unseen) == len(gold):
        logger.warning("%s: nobody has changed or checked these guesses, so the scores show agreement", options.gold)
    elif unseen:
        if options.align:
            raise gold[min(unseen)].error(1, "nobody has changed or checked this guess; check it, or remove it")
        check_same_words(gold, system, system_name=options.system)
        logger.warning("%s: left out %d sentences, which nobody has changed or checked", options.gold, len(unseen))
        gold, system = ([s for place, s in enumerate(file) if place not in unseen] for file in (gold, system))
    return gold, system


def ttr(options: Namespace) -> None:
    found = richness((token for path in options.files for token in _tokens(path, options)), window=options.window)
    if not found.tokens:
        raise InputError(options.files[0], None, "has no words")
    if found.mattr is None:
        logger.warning("%d tokens are too few for a moving average over %d; see --window", found.tokens, found.window)
    if options.json:
        print(json.dumps(found._asdict()))
    else:
        for key, value in found._asdict().items():
            print(f"{key:<8}{_shown(value, '.4f'):>9}")


def _tokens(path: str, options: Namespace) -> Iterator[str]:
    format, lines, source = opened_input(path, format=options.format)
    if format == "tokens":
        return (token for _, line in lines for token in line.split())
    if format in ("text", "lines") and not options.letters:  # NLTK cannot be told of other letters
        return line_tokens((line for _, line in lines), language=options.language)
    return (word for sentence in sentences_of(format, lines, source, input_options(options)) for word in sentence.words)


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style) if isinstance(value, float) else str(value)
