"""`iwrkd show`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ..runtime.base.errors import InputError


def show(options: Namespace) -> None:
    from ..analysis.tree_page import html_page, svg_sheet
    from ..evaluation.comparison import check_same_words
    from ..formats.conllu.reader import read_conllu
    from ..formats.conllu.unaided import as_unaided
    from ..formats.outputs import opened_output

    kind = ".html" if options.output in (None, "-") else Path(options.output).suffix.lower()
    if kind not in (".html", ".htm", ".svg"):
        raise InputError(options.output, None, "name an output that ends in .html or .svg")
    sentences, gold = read_conllu(options.file), None
    if not any(head is not None for sentence in sentences for head in sentence.heads()):
        raise InputError(options.file, None, "has no arcs to draw; run iwrkd parse on it first")
    if options.against:
        gold, sentences = read_conllu(options.against), list(map(as_unaided, sentences))
        check_same_words(gold, sentences, system_name=options.file)
    title = Path(options.file).name
    with opened_output(options.output, force=options.force, inputs=[options.file, options.against]) as output:
        drawn = svg_sheet(sentences, gold=gold) if kind == ".svg" else html_page(sentences, title=title, gold=gold)
        output.write(drawn.encode())
