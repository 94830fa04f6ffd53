"""The bar that shows how far `iwrkd parse` is."""

from __future__ import annotations

import sys
from typing import Any


class Progress:
    """Only a terminal gets a bar. Importing tqdm takes as long as parsing a page, so others are spared it."""

    def __init__(self, position: int) -> None:
        self._bar: Any = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(unit=" words", unit_scale=True, leave=False, delay=2, position=position)

    def add(self, words: int) -> None:
        if self._bar is not None:
            self._bar.update(words)

    def name(self, description: str) -> None:
        if self._bar is not None:
            self._bar.set_description_str(description, refresh=False)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
