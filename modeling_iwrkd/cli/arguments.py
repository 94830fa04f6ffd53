"""The commands and their flags. Nothing heavy is imported here, so `--help` is quick."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING

from .. import __version__
from . import flags

if TYPE_CHECKING:
    from ..formats.inputs import InputOptions

_TREEBANK = (
    "T is a file, a folder or a treebank's name such as en_ewt. T:dev names a split, T:dev[:100] a part of it. "
    "en_ewt@2.14 names a UD release."
)
_STUDIES = ("cross-lingual", "positional-encoding", "glue-permutation")


def command_line() -> argparse.ArgumentParser:
    """The parser of the whole command line."""
    parser = argparse.ArgumentParser(
        prog="iwrkd", description="A dependency parser for languages that have no treebank.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"iwrkd {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog, allow_abbrev=False)

    parse = command("parse", "give trees to text, CoNLL-U, tables, or the texts of ELAN, FLEx, Toolbox and CLDF")
    parse.add_argument("inputs", nargs="*", default=["-"], metavar="INPUT", help="files or folders (default: stdin)")
    flags.add_model(parse)
    flags.add_input_format(parse)
    flags.add_output(parse, "PATH", "CoNLL-U, a table such as X.csv, or a folder for folders (default: stdout)")
    parse.add_argument("--done", metavar="FILE", help="corrected trees, which take the place of guesses")
    flags.add_backend(parse)
    parse.add_argument("--device", metavar="D", help="such as cuda (default: cpu)")
    parse.add_argument("--batch-size", type=flags.positive, metavar="N", help="the most sentences in one batch")
    parse.add_argument(
        "--workers", type=flags.positive, default=1, metavar="N", help="processes, each with its own model"
    )
    parse.add_argument("--retag", action="store_true", help="replace given tags with the model's, but for corrections")
    parse.add_argument("--keep-heads", action="store_true", help="keep the heads and relations that are filled in")
    parse.add_argument("--confidence", action="store_true", help="write each arc's probability to MISC")
    flags.add_text_options(parse)
    flags.add_lexicon(parse)
    flags.add_subtypes(parse)
    parse.add_argument("--fill", action="store_true", help="in CoNLL-U input, fill LEMMA and FEATS where they are _")

    train = command("train", "train a parser on treebanks", _TREEBANK)
    train.add_argument(
        "--train", nargs="+", action="extend", required=True, metavar="T", help="source trees, or a MANIFEST.tsv"
    )
    train.add_argument("--dev", nargs="+", action="extend", default=[], metavar="T", help="source trees to choose by "
                       "(default: the last 4%% of each training file, and at most 40 sentences)")  # fmt: skip
    train.add_argument("--target", metavar="T", help="text of the target language; its trees are never read")
    train.add_argument("--recipe", metavar="R", help="such as direct or iwr-kd; docs/training.md has all (default: "
                       "guided with a target, else shuffled)")  # fmt: skip
    train.add_argument("--profile", choices=("paper", "cpu", "smoke"), help="default: paper with a GPU, else cpu")
    flags.add_run_options(train)
    train.add_argument("--resume", action="store_true", help="go on with the run in the output folder")
    flags.add_licence(train)

    adapt = command("adapt", "adapt a parser to a language, from text, a word list or trees", _TREEBANK)
    adapt.add_argument("--target", metavar="T", help="text of the language, tagged or not")
    adapt.add_argument("--gold", metavar="T", help="trees of the language, from 10 upward; _ is an unknown head")
    flags.add_model(adapt)
    adapt.add_argument(
        "--source", nargs="+", action="extend", metavar="T", help="trees of other languages to train on too"
    )
    flags.add_input_format(adapt)
    flags.add_run_options(adapt)
    flags.add_text_options(adapt)
    flags.add_lexicon(adapt)
    flags.add_licence(adapt)
    adapt.add_argument("--example", metavar="TEXT", help="a sentence that the model's card may show")

    suggest = command("suggest", "choose the sentences to correct next, or the word forms to tag next", _TREEBANK)
    suggest.add_argument("text", metavar="TEXT", help="a file or folder, in any format that parse takes")
    flags.add_model(suggest)
    flags.add_lexicon(suggest)
    flags.add_subtypes(suggest)
    suggest.add_argument("--done", metavar="T", help="the trees that are corrected already")
    amount = suggest.add_mutually_exclusive_group(required=True)
    amount.add_argument("--words", type=flags.positive, metavar="N", help="write parsed sentences with N words in all")
    amount.add_argument("--forms", type=flags.positive, metavar="N", help="write a word list of N forms to fill in")
    flags.add_output(suggest, "FILE", "X.conllu, or for --forms X.tsv or X.csv (default: stdout)")
    suggest.add_argument("--seed", type=flags.seed, default=0, metavar="N", help="default: 0")
    flags.add_backend(suggest)
    flags.add_input_format(suggest)
    flags.add_text_options(suggest)

    evaluate = command("evaluate", "give the official attachment scores")
    evaluate.add_argument("gold", metavar="GOLD", help="the right trees")
    evaluate.add_argument("system", metavar="SYSTEM", help="the trees to score")
    evaluate.add_argument("--align", action="store_true", help="allow other tokens and sentences, as from raw text")
    evaluate.add_argument("--json", action="store_true", help="print the scores as JSON")
    evaluate.add_argument("--breakdown", action="store_true", help="add scores by relation, direction and arc length")

    order = command("order", "give a treebank's word order, or the distance between two", _TREEBANK)
    order.add_argument("first", metavar="A", help="trees")
    order.add_argument("second", nargs="?", metavar="B", help="trees to compare with")
    order.add_argument("--model", metavar="M", help="show the order that this model predicts for the arcs of A")
    order.add_argument("--predictor", choices=("teacher", "student"), help="default: the teacher, if M has one")
    flags.add_output(order, "X.png|X.svg", "also draw a plot")
    order.add_argument("--json", action="store_true", help="print the figures as JSON")

    ttr = command("ttr", "give the type-token ratio of texts, a measure of morphological richness")
    ttr.add_argument("files", nargs="+", metavar="FILE", help="text or CoNLL-U; the files are pooled")
    flags.add_input_format(ttr)
    ttr.add_argument(
        "--window", type=flags.positive, default=500, metavar="N", help="of the moving average (default: 500)"
    )
    ttr.add_argument("--json", action="store_true", help="print the figures as JSON")
    flags.add_tier(ttr)
    flags.add_letters(ttr)

    show = command("show", "draw trees")
    show.add_argument("file", metavar="FILE", help="trees in CoNLL-U")
    show.add_argument("--against", metavar="GOLD", help="mark the differences from these trees")
    flags.add_output(show, "X.html|X.svg", "default: HTML on standard output")

    table = command("table", "turn trees into a table with a row for each word")
    table.add_argument("file", metavar="FILE", help="trees in CoNLL-U")
    flags.add_output(table, "FILE", "X.csv, X.tsv, X.xlsx, X.parquet or X.jsonl (default: stdout)")

    edit = command("edit", "correct trees in a browser")
    edit.add_argument("file", metavar="FILE", help="CoNLL-U, to which every change is saved")
    edit.add_argument("--text", metavar="T", help="a text from which to take further sentences")
    flags.add_model(edit)
    flags.add_lexicon(edit)
    flags.add_subtypes(edit)
    edit.add_argument("--port", type=flags.port, default=0, metavar="N", help="default: a free one")
    edit.add_argument("--no-browser", dest="browser", action="store_false", help="only print the page's address")
    flags.add_backend(edit)
    flags.add_input_format(edit)
    flags.add_text_options(edit)

    export = command("export", "write a self-contained folder, ready for the Hub")
    flags.add_model(export)
    export.add_argument("--output", required=True, metavar="DIR", help="a new folder")
    export.add_argument("--compact", action="store_true", help="leave out an encoder that can be downloaded")
    export.add_argument("--onnx", action="store_true", help="add int8 graphs for ONNX Runtime, in DIR/onnx")
    flags.add_licence(export)

    push = command("push", "upload a parser to the Hub")
    flags.add_model(push)
    push.add_argument("repo_id", metavar="REPO_ID", help="such as your-name/your-parser")
    push.add_argument("--private", action="store_true", help="make a new repository private")
    flags.add_licence(push)

    experiment = command("experiment", "run a paper's study, or go on with it")
    experiment.add_argument("name", choices=_STUDIES, metavar="NAME", help=", ".join(_STUDIES))
    experiment.add_argument("--profile", default="cpu", metavar="P", help="paper, cpu (default) or smoke")
    experiment.add_argument("--data", metavar="DIR", help="default: IWRKD_DATA, then the Hub")
    experiment.add_argument("--output", required=True, metavar="DIR", help="for the results; may hold earlier ones")
    for name, kind in (("languages", str), ("recipes", str), ("tasks", str), ("seeds", flags.seed)):
        listed = partial(flags.listed, kind)
        experiment.add_argument(f"--{name}", nargs="+", action="extend", default=[], type=listed, help="only these")
    flags.add_settings(experiment)
    experiment.add_argument(
        "--tagged", nargs="+", action="extend", default=[], metavar="FILE", help="your tagger's output, for silver-tags"
    )
    experiment.add_argument("--dry-run", action="store_true", help="list the jobs that are left, and run none")

    report = command("report", "make the papers' tables and figures from the results of experiments")
    report.add_argument("folder", metavar="DIR", help="the output of iwrkd experiment")
    flags.add_output(report, "DIR", "for report.md and its figures (default: DIR/report)")
    return parser


def input_options(options: argparse.Namespace) -> InputOptions:
    """How a command's flags say that its input is read. A command without `--segmenter` splits text by the rules."""
    from ..formats.inputs import InputOptions
    from ..inference.segmenters import ModelSegmenter
    from ..runtime.base.languages import language_code
    from ..runtime.lexicons.tag_map import TagMap

    tag_map = getattr(options, "tag_map", None)
    language_code(options.language), TagMap(tag_map)  # so that a fault in either is reported at once
    given = {name: getattr(options, name) for name in ("format", "language", "tier", "letters")}
    given |= {name: getattr(options, name, None) for name in ("text_column", "language_column")}
    segmenter = ModelSegmenter(options.model) if getattr(options, "segmenter", None) == "model" else None
    return InputOptions(**given, tag_map=tag_map, segmenter=segmenter)
