"""The errors that a user can act on. The command prints them as one line, with no traceback."""

from __future__ import annotations


class IWRKDError(ValueError):
    """Something that the caller gave cannot be used. The message says what to do."""


class InputError(IWRKDError):
    """A fault in a file, as ``file:line: cause``."""

    def __init__(self, source: str, line: int | None, cause: str) -> None:
        super().__init__(source, line, cause)
        self.source, self.line, self.cause = source, line, cause

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.cause}"


class CheckpointError(IWRKDError):
    """A checkpoint that cannot be loaded whole."""


def excerpt(text: str, *, width: int = 40) -> str:
    """`text` quoted for a one-line message: shortened, with control characters escaped."""
    return repr(text if len(text) <= width else text[:width] + "…")
