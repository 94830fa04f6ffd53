"""What lets `Dataset.map` store trees and documents, with one schema whatever its first batch holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np


class Record(Mapping[str, Any]):
    """A dataclass that is also a mapping of its fields, as a model's output is in transformers."""

    def record(self) -> dict[str, Any]:
        raise NotImplementedError

    def __getitem__(self, name: str) -> Any:
        return self.record()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.record())

    def __len__(self) -> int:
        return len(self.record())


class MultiwordTokens(list[tuple[int, int, str]]):
    """A list that `datasets` stores as strings such as `3-4 au`, and that has this type even when it is empty.

    Arrow has no type for a tuple of numbers and text, and fixes a column's type by its first batch.
    """

    @classmethod
    def of(cls, tokens: Iterable[Any]) -> MultiwordTokens:
        """From triples, or from those strings."""
        found = cls()
        for token in tokens:
            if isinstance(token, str):
                span, _, form = token.partition(" ")
                token = (*span.split("-"), form)
            found.append((int(token[0]), int(token[1]), token[2]))
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array([f"{first}-{last} {form}" for first, last, form in self], dtype=dtype or str)
