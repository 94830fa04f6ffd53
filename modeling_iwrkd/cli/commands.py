"""The commands that need few lines, one function each. Each imports what it needs when it runs."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ..model.errors import InputError, IWRKDError


def train(options: Namespace) -> None:
    from ..training.run import train

    results = train(
        train=options.train,
        dev=options.dev,
        target=options.target,
        output=options.output,
        recipe=options.recipe,
        profile=options.profile,
        seed=options.seed,
        overrides=dict(options.set),
        resume=options.resume,
    )
    for result in results:
        print(f"{result['name']} {result['split'] or 'dev'}: UAS {result['uas']:.2f}, LAS {result['las']:.2f}")


def adapt(options: Namespace) -> None:
    from ..training.adaptation import adapt

    names = ("model", "gold", "source", "format", "language", "seed")
    passed = {name: getattr(options, name) for name in names}
    print(adapt(options.target, options.output, settings=dict(options.set), **passed))


def show(options: Namespace) -> None:
    from ..analysis.tree_page import html_page, svg_sheet
    from ..conllu.reader import read_conllu
    from ..data.outputs import opened_output
    from ..evaluation.comparison import check_same_words

    kind = ".html" if options.output in (None, "-") else Path(options.output).suffix.lower()
    if kind not in (".html", ".htm", ".svg"):
        raise InputError(options.output, None, "name an output that ends in .html or .svg")
    sentences, gold = read_conllu(options.file), None
    if not any(head is not None for sentence in sentences for head in sentence.heads()):
        raise InputError(options.file, None, "has no arcs to draw; run iwrkd parse on it first")
    if options.against:
        gold = read_conllu(options.against)
        check_same_words(gold, sentences, system_name=options.file)
    title = Path(options.file).name
    with opened_output(options.output) as output:
        drawn = svg_sheet(sentences, gold=gold) if kind == ".svg" else html_page(sentences, title=title, gold=gold)
        output.write(drawn.encode())


def export(options: Namespace) -> None:
    from ..data.outputs import check_is_new
    from ..hub.export import export_model

    check_is_new(Path(options.output))
    export_model(options.model, Path(options.output), compact=options.compact, onnx=options.onnx)


def push(options: Namespace) -> None:
    from ..inference.bundled import load_model

    model = load_model(options.model)
    try:
        commit = model.push_to_hub(options.repo_id, private=options.private or None)
    except IWRKDError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:300]
        advice = "check the name and the connection, and log in with `hf auth login`"
        raise IWRKDError(f"{options.repo_id}: the upload failed ({reason}); {advice}") from error
    print(commit.repo_url)
