"""The tags and relations of Universal Dependencies, and their ids."""

from __future__ import annotations

UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
RELATIONS = (
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop",
    "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "mark",
    "nmod", "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
)  # fmt: skip
CONTENT_RELATIONS = frozenset(RELATIONS) - {"aux", "case", "cc", "clf", "cop", "det", "mark", "punct"}

ROOT = "root"
IGNORED = -100
"""A label that takes no part in a loss or a score."""

UPOS_IDS: dict[str | None, int] = {None: 0, **{tag: number for number, tag in enumerate(UPOS, 1)}}
"""Id 0 is a missing tag, and also padding."""

_SPELLINGS: dict[str, str | None] = {**{tag: tag for tag in UPOS}, "CONJ": "CCONJ", "_": None, "": None}


def canonical_upos(tag: str | None) -> str | None:
    """The UD v2 spelling of a tag in any case, or None for a missing one. Raises KeyError for anything else."""
    return None if tag is None else _SPELLINGS[tag.upper()]


def universal(relation: str) -> str:
    """A relation without its language-specific subtype."""
    return relation.partition(":")[0]


def default_heads(*, tagger_size: int, order_size: int) -> list[str]:
    """The heads of a config that lists none, as those of format 1 do not."""
    return ["tags"] * bool(tagger_size) + ["arcs"] + ["order"] * bool(order_size)
