"""iwrkd: a dependency parser for languages that have no treebank.

`__all__` is the public interface. A name is imported on first use, so importing the package is quick.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data.collation import ParserCollator
    from .data.dataset import load_treebank
    from .evaluation import ATTACHMENT_METRIC
    from .evaluation.trainer_metrics import attachment_metrics
    from .formats.tables.corpus import read_conllu
    from .inference.loading import load_parser
    from .runtime.base.configuration_iwrkd import IWRKDConfig, PosOrderTeacherConfig
    from .runtime.base.errors import IWRKDError
    from .runtime.heads.head import Head
    from .runtime.layers.positions import set_positions
    from .runtime.model.modeling_parser import IWRKDForDependencyParsing
    from .runtime.model.modeling_teacher import PosOrderTeacher
    from .runtime.trees.document import Document
    from .runtime.trees.tree import Tree
    from .training.adaptation.run import adapt
    from .training.reordering.transforms import with_order_labels, with_reordering

__version__ = "0.3.0"

__all__ = [
    "ATTACHMENT_METRIC",
    "Document",
    "Head",
    "IWRKDConfig",
    "IWRKDError",
    "IWRKDForDependencyParsing",
    "ParserCollator",
    "PosOrderTeacher",
    "PosOrderTeacherConfig",
    "Tree",
    "adapt",
    "attachment_metrics",
    "load_parser",
    "load_treebank",
    "read_conllu",
    "set_positions",
    "with_order_labels",
    "with_reordering",
]

_HOMES = {
    "ATTACHMENT_METRIC": "evaluation",
    "Document": "runtime.trees.document",
    "Head": "runtime.heads.head",
    "IWRKDConfig": "runtime.base.configuration_iwrkd",
    "IWRKDError": "runtime.base.errors",
    "IWRKDForDependencyParsing": "runtime.model.modeling_parser",
    "ParserCollator": "data.collation",
    "PosOrderTeacher": "runtime.model.modeling_teacher",
    "PosOrderTeacherConfig": "runtime.base.configuration_iwrkd",
    "Tree": "runtime.trees.tree",
    "adapt": "training.adaptation.run",
    "attachment_metrics": "evaluation.trainer_metrics",
    "load_parser": "inference.loading",
    "load_treebank": "data.dataset",
    "read_conllu": "formats.tables.corpus",
    "set_positions": "runtime.layers.positions",
    "with_order_labels": "training.reordering.transforms",
    "with_reordering": "training.reordering.transforms",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
