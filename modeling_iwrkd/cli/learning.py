"""`iwrkd train` and `iwrkd adapt`."""

from __future__ import annotations

from argparse import Namespace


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
        licence=options.licence,
    )
    for result in results:
        print(f"{result['name']} {result['split'] or 'dev'}: UAS {result['uas']:.2f}, LAS {result['las']:.2f}")


def adapt(options: Namespace) -> None:
    from ..formats.outputs import renewed_folder
    from ..training.adaptation.run import adapt

    names = "model gold source format language seed lexicon tier tag_map segmenter letters licence example".split()
    names += ["glosses", "text_column", "language_column"]
    passed = {name: getattr(options, name) for name in names}
    with renewed_folder(options.output, inputs=[options.model]) as folder:
        made = adapt(options.target, folder, settings=dict(options.set), **passed)
    print(made)
