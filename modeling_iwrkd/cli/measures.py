"""`iwrkd evaluate` and `iwrkd ttr`."""

from __future__ import annotations

import json
import logging
from argparse import Namespace
from collections.abc import Iterator

from ..analysis.richness import line_tokens, richness
from ..data.treebanks import read_split
from ..evaluation.breakdown import breakdown
from ..evaluation.comparison import file_scores, matched_words
from ..formats.conllu.reader import read_conllu
from ..formats.inputs import opened_input, sentences_of
from ..runtime.base.errors import InputError
from .arguments import input_options

logger = logging.getLogger(__name__)


def evaluate(options: Namespace) -> None:
    files = read_split(options.gold, wanted=["test"]).sentences, read_conllu(options.system)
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
