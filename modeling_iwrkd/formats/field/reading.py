"""The sentences of a field linguist's file, in any of the formats."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from ...runtime.base.errors import InputError
from ..lines import Source
from .utterances import Utterance

FIELD_FORMATS = ("elan", "flex", "toolbox", "cldf")
MAX_FIELD_BYTES = 200_000_000
"""A file of these formats is held in memory as a whole."""


def check_size(path: str | os.PathLike[str], source: Source) -> None:
    """Refuses a file by its size, before it is read."""
    if os.path.isfile(path) and os.path.getsize(path) > MAX_FIELD_BYTES:
        raise _too_large(source)


def field_utterances(
    format: str, lines: Iterable[tuple[int, str]], source: Source, *, tier: str | None
) -> list[Utterance]:
    """`tier` names ELAN's tier, FLEx's writing system or Toolbox's marker."""
    # Every command imports this module, and most read none of these.
    from .cldf import cldf_utterances
    from .elan import elan_utterances
    from .flex import flex_utterances
    from .toolbox import toolbox_utterances
    from .xml_tree import read_xml

    lines = _limited(lines, source)
    if format == "elan":
        return elan_utterances(read_xml(lines, source), source, tier=tier)
    if format == "flex":
        return list(flex_utterances(read_xml(lines, source), source, writing_system=tier))
    return (
        toolbox_utterances(lines, source, marker=tier) if format == "toolbox" else list(cldf_utterances(lines, source))
    )


def _limited(lines: Iterable[tuple[int, str]], source: Source) -> Iterator[tuple[int, str]]:
    """What comes from a pipe or from gzip has no size to check beforehand."""
    size = 0
    for number, line in lines:
        size += len(line) + 1
        if size > MAX_FIELD_BYTES:
            raise _too_large(source)
        yield number, line


def _too_large(source: Source) -> InputError:
    return source.error(
        None, f"is larger than the limit of {MAX_FIELD_BYTES:,} bytes; export its texts in several files"
    )
