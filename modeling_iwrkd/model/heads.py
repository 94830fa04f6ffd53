"""The heads of a model. A new column needs its file, and one line here."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .errors import CheckpointError
from .head import KINDS, Head
from .head_arcs import ArcHead
from .head_features import FeatureHead
from .head_language import LanguageHead
from .head_lemmas import LemmaHead
from .head_order import OrderHead
from .head_tags import TagHead

if TYPE_CHECKING:
    from .configuration_iwrkd import IWRKDConfig

_DECODING_ORDER = [kind.name for kind in (LanguageHead, TagHead, ArcHead, OrderHead, FeatureHead, LemmaHead)]


def heads_of(config: IWRKDConfig) -> list[Head]:
    """The heads that `config` lists, in the order of decoding: ours, and then those that users have defined."""
    if unknown := [name for name in config.heads if name not in KINDS]:
        raise CheckpointError(f"the model has a head {unknown[0]!r}; import the module that defines it first")
    return [KINDS[name](config) for name in dict.fromkeys([*_DECODING_ORDER, *config.heads]) if name in config.heads]


def default_heads(*, tagger_size: int, order_size: int) -> list[str]:
    """The heads of a config that lists none, as those of format 1 do not."""
    return [TagHead.name] * bool(tagger_size) + [ArcHead.name] + [OrderHead.name] * bool(order_size)
