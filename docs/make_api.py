"""Writes `api.md` from the docstrings of `modeling_iwrkd.__all__` and from the commands' flags: make docs"""

from __future__ import annotations

import argparse
import ast
import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import modeling_iwrkd
from modeling_iwrkd.cli.arguments import command_line

PAGE = Path(__file__).with_name("api.md")

_INTERNAL = {"train", "score", "splitter", "batch_subwords", "evaluating", "inferring", "stored_file", "device", "of",
             "trained_fingerprint", "network_outputs", "name_relations"}  # fmt: skip
"""Members that PyTorch or our own back ends call, and users do not."""


def reference() -> str:
    """The whole page."""
    parts = ["# API reference", "`make docs` makes this page from the docstrings and the flags.", "## Python"]
    parts.append("Import these from `modeling_iwrkd`. Any other name may change.")
    parts.append(", ".join(f"[`{name}`](#{name.lower()})" for name in modeling_iwrkd.__all__))
    for name in modeling_iwrkd.__all__:
        parts += _entry(name, getattr(modeling_iwrkd, name))
    parts.append("## Commands")
    (commands,) = (action for action in command_line()._actions if isinstance(action, argparse._SubParsersAction))
    for name, command in commands.choices.items():
        parts += _command(name, command)
    return "\n\n".join(filter(None, parts)) + "\n"


def _entry(name: str, value: object) -> Iterator[str]:
    yield f"### `{name}`"
    if not callable(value):
        yield _constants_docstring(name)
        return
    if not _is_documented_by_fields(value):
        yield _signature(name, value)
    yield _markdown(value.__doc__)
    if not inspect.isclass(value):
        return
    if _is_documented_by_fields(value):
        yield _fields(value)
    members = {key: member for kind in reversed(value.__mro__) if _is_ours(kind) for key, member in vars(kind).items()}
    for key, member in members.items():
        function = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
        if inspect.isfunction(function) and function.__doc__ and key[0] != "_" and key not in _INTERNAL:
            yield f"#### `{name}.{key}`"
            yield "" if isinstance(member, property) else _signature(key, function)
            yield _markdown(function.__doc__)


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("modeling_iwrkd")


def _is_documented_by_fields(value: object) -> bool:
    """Configs take too many arguments for a signature."""
    return hasattr(value, "model_type") and dataclasses.is_dataclass(value)


def _fields(config: type) -> str:
    own = {name for kind in config.__mro__ if _is_ours(kind) for name in inspect.get_annotations(kind)}
    plain = (field for field in dataclasses.fields(config) if field.default is not dataclasses.MISSING)
    return "Defaults: " + ", ".join(f"`{field.name}={field.default!r}`" for field in plain if field.name in own) + "."


def _signature(name: str, function: object) -> str:
    if not callable(function) or (inspect.isclass(function) and issubclass(function, BaseException)):
        return ""
    signature = inspect.signature(function)
    shown = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name not in ("self", "cls")]
    returns = None if inspect.isclass(function) else signature.return_annotation
    arrow = f" -> {returns}" if isinstance(returns, str) and returns != "Any" else ""
    lines = textwrap.wrap(
        f"{name}{inspect.Signature(shown)}{arrow}", 110, subsequent_indent="    ", break_on_hyphens=False
    )
    return "\n".join(["```python", *lines, "```"])


def _markdown(docstring: str | None) -> str:
    """Sections such as `Args:` become lists."""

    def as_list(section: re.Match[str]) -> str:
        entries = re.split(r"\n(?=\S)", textwrap.dedent(section[1]).strip())
        pairs = (" ".join(entry.split()).partition(": ") for entry in entries)
        return "\n".join(f"- `{name}`: {meaning}" for name, _, meaning in pairs)

    return re.sub(r"(?m)^(?:Args|Attributes|Options):((?:\n    .*)+)", as_list, inspect.cleandoc(docstring or ""))


def _constants_docstring(name: str) -> str:
    """The string that follows its assignment."""
    module = inspect.getsource(import_module(f"modeling_iwrkd.{modeling_iwrkd._HOMES[name]}"))
    body = ast.parse(module).body
    place = next(place for place, node in enumerate(body) if re.match(rf"{name}\b", ast.unparse(node)))
    return _markdown(ast.literal_eval(ast.unparse(body[place + 1])))


def _command(name: str, command: argparse.ArgumentParser) -> Iterator[str]:
    summary = command.description or ""
    yield f"### `iwrkd {name}`"
    yield f"{summary[:1].upper()}{summary[1:]}. {command.epilog or ''}".strip()
    rows = [("argument", "meaning"), ("---", "---")]
    for action in command._actions:
        if not isinstance(action, argparse._HelpAction) and action.help != argparse.SUPPRESS:
            is_required = action.required and bool(action.option_strings)
            meaning = [(action.help or "").replace("%%", "%"), "(required)" * is_required]
            rows.append((f"`{_usage(action)}`", " ".join(filter(None, meaning))))
    yield "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)


def _usage(action: argparse.Action) -> str:
    value = str(action.metavar or "|".join(action.choices or ()) or action.dest.upper())
    value = {"0": "", "?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}.get(str(action.nargs), value)
    return f"{', '.join(action.option_strings)} {value}".strip()


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
