"""Runs a command, and turns what can go wrong into one line and an exit status."""

from __future__ import annotations

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from ..runtime.base.errors import IWRKDError
from .arguments import command_line

_MODULES = dict.fromkeys(("train", "adapt"), "learning") | dict.fromkeys(("export", "push"), "sharing")
_MODULES |= dict.fromkeys(("experiment", "report"), "studies") | dict.fromkeys(("evaluate", "ttr"), "measures")
"""A command that is not here has a module of its own name. Each imports what it needs when it runs."""


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status of one command."""
    options = command_line().parse_args(arguments)
    try:
        with _messages_on_stderr():
            module = import_module(f"{__package__}.{_MODULES.get(options.command, options.command)}")
            getattr(module, options.command)(options)
            sys.stdout.flush()
    except IWRKDError as error:
        return _failed(str(error))
    except BrokenPipeError:
        # The reader has all that it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _failed(f"{error.filename or 'iwrkd'}: {error.strerror or error}")
    except MemoryError:
        return _failed("iwrkd: out of memory; try a smaller batch size")
    except KeyboardInterrupt:
        _failed("iwrkd: interrupted" + ("; --resume goes on from the last checkpoint" * (options.command == "train")))
        return 130
    return 0


def run(arguments: Sequence[str] | None = None) -> NoReturn:
    """The process's entry point."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    gc.set_threshold(500_000)  # sentences and dictionaries are many small objects without cycles
    sys.setswitchinterval(0.0001)  # or a core idles for 5 ms each time that its thread comes back from ONNX Runtime
    bytes(30 << 20)  # after freeing so large a block, glibc reuses arrays' memory, and asks for no fresh pages
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot print must not end a run
    # On a plain kill or a closed terminal, unwind as on Ctrl-C, so that no partial file is left behind.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:  # not under nohup
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    status = main(arguments)
    gc.freeze()  # or Python would search all that for cycles on its way out
    sys.exit(status)


def _failed(message: str) -> int:
    print(" ".join(message.splitlines()), file=sys.stderr)
    return 1


@contextmanager
def _messages_on_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("modeling_iwrkd"), logging.StreamHandler(sys.stderr)
    level = logger.level
    logger.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
