"""The process behind "Learn": `adapt`, with its arguments as a line of JSON on standard input.

It prints its result as JSON, and stops when its input closes, as it does however the editor ends.
"""

from __future__ import annotations

import _thread
import io
import json
import os
import sys
import threading
from dataclasses import asdict

from ..runtime.base.errors import IWRKDError


class _Terminal(io.TextIOWrapper):
    """Training draws its progress only on a terminal."""

    def isatty(self) -> bool:
        return True


def _stop_with_the_editor() -> None:
    os.read(sys.stdin.fileno(), 1)
    _thread.interrupt_main()


def main() -> None:
    arguments = json.loads(sys.stdin.readline())
    if hasattr(os, "nice"):
        os.nice(10)  # corrections come first
    sys.stderr = _Terminal(sys.stderr.buffer, "utf-8", "replace", line_buffering=True)
    try:
        from ..training.adaptation.run import adapt

        # Only now: on Windows, a thread that reads standard input holds up the loading of libraries.
        threading.Thread(target=_stop_with_the_editor, daemon=True).start()
        held_out = adapt(**arguments).held_out
        print(json.dumps({"heldOut": held_out and asdict(held_out)}))
    except (IWRKDError, OSError) as error:
        print(json.dumps({"error": str(error)}))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
