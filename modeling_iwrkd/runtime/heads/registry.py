"""The heads of a model. A new column needs its file, and one line here."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.errors import CheckpointError
from .arcs import ArcHead
from .features import FeatureHead
from .head import KINDS, Head
from .language import LanguageHead
from .lemmas import LemmaHead
from .order import OrderHead
from .subtypes import SubtypeHead
from .tags import TagHead

if TYPE_CHECKING:
    from ..base.configuration_iwrkd import IWRKDConfig

OWN_HEADS = [kind.name for kind in (LanguageHead, TagHead, ArcHead, SubtypeHead, OrderHead, FeatureHead, LemmaHead)]
"""In the order of decoding."""


def heads_of(config: IWRKDConfig) -> list[Head]:
    """The heads that `config` lists, in the order of decoding: ours, and then those that users have defined."""
    if unknown := [name for name in config.heads if name not in KINDS]:
        raise CheckpointError(f"the model has a head {unknown[0]!r}; import the module that defines it first")
    return [KINDS[name](config) for name in dict.fromkeys([*OWN_HEADS, *config.heads]) if name in config.heads]
