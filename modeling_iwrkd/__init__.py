"""iwrkd: a dependency parser for languages that have no treebank.

`__all__` is the public interface. A name is imported on first use, so importing the package is quick.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analysis import ATTACHMENT_METRIC
    from .analysis.trainer_metrics import attachment_metrics
    from .configuration_iwrkd import IWRKDConfig, PosOrderTeacherConfig
    from .data.collation import ParserCollator
    from .data.dataset import load_treebank
    from .deploy.loading import load_parser
    from .errors import IWRKDError
    from .modeling_parser import IWRKDForDependencyParsing
    from .modeling_teacher import PosOrderTeacher
    from .positions import set_positions
    from .training.adaptation import adapt
    from .training.transforms import with_order_labels, with_reordering
    from .tree import Tree

__version__ = "0.1.0"

__all__ = [
    "ATTACHMENT_METRIC",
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
    "set_positions",
    "with_order_labels",
    "with_reordering",
]

_HOMES = {
    "ATTACHMENT_METRIC": "analysis",
    "IWRKDConfig": "configuration_iwrkd",
    "IWRKDError": "errors",
    "IWRKDForDependencyParsing": "modeling_parser",
    "ParserCollator": "data.collation",
    "PosOrderTeacher": "modeling_teacher",
    "PosOrderTeacherConfig": "configuration_iwrkd",
    "Tree": "tree",
    "adapt": "training.adaptation",
    "attachment_metrics": "analysis.trainer_metrics",
    "load_parser": "deploy.loading",
    "load_treebank": "data.dataset",
    "set_positions": "positions",
    "with_order_labels": "training.transforms",
    "with_reordering": "training.transforms",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
