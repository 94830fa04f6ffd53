"""What a head is. Each column of the annotation has one, which owns its labels, layers, loss and decoding.

The ONNX back end decodes without torch, so a head imports torch only inside the methods that need it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

import numpy as np

from ..base.arrays import padded
from ..base.errors import IWRKDError, excerpt
from ..base.labels import IGNORED

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ..base.configuration_iwrkd import IWRKDConfig
    from ..inputs.companions import Companions
    from ..inputs.request import Request
    from ..layers.network import ParserNetwork
    from ..trees.tree import Tree

Rows = slice | list[int]
EVERY_ROW = slice(None)
Column = Callable[[str], list[list[Any]]]
"""Gives a column of the rows of a batch by its name: for each row a cell a word, and None for an unknown one."""

KINDS: dict[str, type[Head]] = {}
"""Every head that has been defined, by its name."""


class RelationScorer(Protocol):
    def __call__(self, heads: np.ndarray, rows: Rows = EVERY_ROW, /) -> np.ndarray:
        """Scores the arcs to `heads` [rows, words], in those `rows` of a batch. Shape: [rows, words, relations]."""


class Scores(NamedTuple):
    """What a back end makes of a batch.

    Attributes:
        named: Each head's scores, such as `arc_scores` [batch, words + 1, words + 1].
    """

    named: dict[str, np.ndarray]
    relations_for: RelationScorer


@dataclass
class ScoredBatch:
    """What the heads decode: each reads its scores by name, and writes its column into `trees`.

    Attributes:
        languages: The language of each sentence if the model knows it, else None. Empty without a language head.
    """

    requests: Sequence[Request]
    trees: list[Tree]
    scores: dict[str, np.ndarray]
    relations_for: RelationScorer
    companions: Companions
    languages: list[str | None] = field(default_factory=list)


class Head:
    """One column of the annotation. Defining a subclass with a `name` makes it available to `model.add_head`.

    As it stands, a head gives each word one of its `classes`, from the BiLSTM's states. It learns from the column
    `name` of the training rows, and `parse` gives its output as `tree.columns[name]`. Override any method for more.
    """

    name: ClassVar[str]
    classes: ClassVar[Sequence[str]] = ()
    feeds_parser: ClassVar[bool] = False
    """Whether it is scored before the BiLSTM, which then reads its scores."""
    reads_morphology: ClassVar[bool] = False
    is_decoded: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            KINDS[cls.name] = cls

    def __init__(self, config: IWRKDConfig) -> None:
        self.config = config

    @property
    def inventory(self) -> Sequence[str]:
        """The labels: those that the checkpoint's config has for this head, or else `classes`."""
        return self.config.inventories.get(self.name, self.classes)

    def layers(self, sizes: Mapping[str, int]) -> dict[str, nn.Module]:
        """New layers, by the names that they get in the network. `sizes` has the width of what `scores` can read."""
        from torch import nn

        return {f"{self.name}_output": nn.Linear(sizes["states"], len(self.inventory))}

    def labels(self, column: Column) -> dict[str, np.ndarray]:
        """What the collator adds to a batch, for `loss`."""
        ids: dict[str | None, int] = {label: number for number, label in enumerate(self.inventory)} | {None: IGNORED}
        try:
            rows = [[ids[cell] for cell in cells] for cells in column(self.name)]
        except KeyError as error:
            raise IWRKDError(f"{excerpt(str(error.args[0]))} is not a class of the head {self.name}") from None
        return {f"{self.name}_labels": padded(rows, fill=IGNORED)}

    def scores(self, network: ParserNetwork, found: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Tensors by name, from those `found` so far. A name that ends in `_scores` reaches `decode`."""
        return {f"{self.name}_scores": network.get_submodule(f"{self.name}_output")(found["states"][:, 1:])}

    def loss(self, network: ParserNetwork, found: dict[str, Tensor], batch: Mapping[str, Tensor]) -> Tensor | None:
        """This head's part of the loss, or None if the batch lacks its labels."""
        from ..layers.losses import class_loss

        labels = batch.get(f"{self.name}_labels")
        return None if labels is None else class_loss(found[f"{self.name}_scores"], labels)

    def decode(self, batch: ScoredBatch) -> None:
        """Writes the column into `batch.trees`."""
        for tree, best in zip(batch.trees, batch.scores[f"{self.name}_scores"].argmax(axis=-1), strict=True):
            tree.columns[self.name] = [self.inventory[number] for number in best[: len(tree.words)]]
