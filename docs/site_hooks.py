"""MkDocs' hooks: the site mirrors the repository, so that a link works in both, and `api.md` gets its entries."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import modeling_iwrkd
from modeling_iwrkd.cli.arguments import command_line

ROOT = Path(__file__).parent.parent

_LINKED = ("*.md", "LICENSE", "docs/*", "research/*", "examples/*", "model_cards/**/*", "benchmarks/*.py",
           "modeling_iwrkd/**/*.py", "modeling_iwrkd/**/*.toml")  # fmt: skip
_RETURNED = ["formats.tables.corpus.Corpus"]
"""Classes that users get and do not import."""


def on_files(files: Files, config: MkDocsConfig) -> Files:
    theme = [file for file in files if file.src_dir != config.docs_dir]
    paths = (path.relative_to(ROOT) for pattern in _LINKED for path in sorted(ROOT.glob(pattern)) if path.is_file())
    return Files([*theme, *(File(str(path), str(ROOT), config.site_dir, config.use_directory_urls) for path in paths)])


def on_page_markdown(markdown: str, **_: Any) -> str:
    names = "".join(map(_entry, (*modeling_iwrkd.__all__, *_RETURNED)))
    return markdown.replace("<!-- names -->", names).replace("<!-- commands -->", _commands())


def _entry(name: str) -> str:
    """A config has no signature to show its defaults, so it shows its source."""
    options = "    options: {show_source: true, merge_init_into_class: false}\n" * name.endswith("Config")
    return f"::: modeling_iwrkd.{name}\n{options}\n"


def _commands() -> str:
    (commands,) = (action for action in command_line()._actions if isinstance(action, argparse._SubParsersAction))
    return "".join(
        f"### `iwrkd {name}`\n\n```text\n{own.format_help()}```\n\n" for name, own in commands.choices.items()
    )
