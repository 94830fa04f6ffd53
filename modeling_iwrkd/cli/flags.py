"""The flags that several commands share, and the types of their values."""

from __future__ import annotations

import argparse
from collections.abc import Callable

_FORMATS = ("auto", "conllu", "tokens", "lines", "text", "elan", "flex", "toolbox", "cldf", "table")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="M", help="iwrkd-multi (default), iwrkd-small, iwrkd-en, a folder or a Hub id"
    )


def add_input_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=_FORMATS, default="auto", help="tokens and lines have a sentence a line")
    parser.add_argument("--language", metavar="CODE", help="the language of the text, such as de, yrl or Finnish")


def add_text_options(parser: argparse.ArgumentParser) -> None:
    add_tier(parser)
    parser.add_argument("--text-column", metavar="NAME", help="the column of a table that has the texts")
    parser.add_argument("--language-column", metavar="NAME", help="the column that has each row's language")
    parser.add_argument("--tag-map", metavar="FILE", help="a table of your parts of speech, each with its UPOS tag")
    parser.add_argument(
        "--segmenter", choices=("model", "rules"), default="model", help="what splits raw text (default: model)"
    )
    add_letters(parser)


def add_tier(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tier", metavar="NAME", help="ELAN's tier, FLEx's writing system or Toolbox's marker with the text"
    )


def add_letters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--letters", default="", metavar="CHARS", help="marks that are letters in this orthography")


def add_lexicon(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lexicon", metavar="FILE", help="a word list (form, and upos or gloss), or a LIFT, Toolbox or CLDF dictionary"
    )
    parser.add_argument(
        "--no-glosses", dest="glosses", action="store_false", help="do not read glosses or translations"
    )


def add_subtypes(parser: argparse.ArgumentParser) -> None:
    summary = "guess universal relations only, such as nsubj for nsubj:pass"
    parser.add_argument("--no-subtypes", dest="subtypes", action="store_false", help=summary)


def add_output(parser: argparse.ArgumentParser, metavar: str, summary: str) -> None:
    parser.add_argument("--output", metavar=metavar, help=summary)
    parser.add_argument("--force", action="store_true", help="replace the output even if it holds someone's work")


def add_licence(parser: argparse.ArgumentParser) -> None:
    summary = "for the card, such as cc-by-sa-4.0 (default: the strictest of the data's)"
    parser.add_argument("--licence", "--license", metavar="ID", help=summary)


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend", choices=("auto", "torch", "onnx"), default="auto", help="auto takes onnx on a CPU, if installed"
    )


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--seed", type=seed, default=0, metavar="N", help="default: 0")
    add_settings(parser)


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set", type=_setting, action="append", default=[], metavar="KEY=VALUE", help="change a setting"
    )


def listed(kind: Callable[[str], object], text: str) -> list[object]:
    return [kind(item) for item in text.split(",") if item]


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**16:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**16 - 1}")
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key.strip(), value.strip()
