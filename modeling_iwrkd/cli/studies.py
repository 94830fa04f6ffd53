"""`iwrkd experiment` and `iwrkd report`."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from ..runtime.base.errors import InputError


def experiment(options: Namespace) -> None:
    from ..experiments.grid import Choice, run_grid
    from ..experiments.studies import study

    if options.data is not None:
        if not os.path.isdir(options.data):
            raise InputError(options.data, None, "no such folder")
        os.environ["IWRKD_DATA"] = options.data
    lists = {name: getattr(options, name) for name in ("languages", "recipes", "tasks", "seeds")}
    lists = {name: list(dict.fromkeys(item for group in groups for item in group)) for name, groups in lists.items()}
    choice = Choice(options.profile, Path(options.output), **lists, settings=dict(options.set), tagged=options.tagged)
    run_grid(study(options.name, choice), choice.output, dry_run=options.dry_run)


def report(options: Namespace) -> None:
    from ..experiments.report import write_report

    output = Path(options.output or Path(options.folder, "report"))
    print(write_report(Path(options.folder), output, force=options.force), end="")
