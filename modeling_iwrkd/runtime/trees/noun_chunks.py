"""spaCy's `noun_chunks` for UD trees. Its own expect the relations of its own models."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

_NOMINALS = ("NOUN", "PROPN", "PRON")
_MODIFIERS = ("det", "amod", "nummod", "clf", "compound", "flat", "fixed", "goeswith")
_OF_A_MODIFIER = (*_MODIFIERS, "advmod", "cc", "conj")


def noun_chunks(tokens: Any) -> Iterator[tuple[int, int, int]]:
    """The start, end and label of each noun or pronoun with its modifiers, in a `Doc` or a `Span`. No two overlap.

    Adpositions, clauses and other nouns that follow as arguments are left out, as in spaCy.
    """
    doc, chunks = tokens.doc, list[tuple[int, int]]()
    taken = set[int]()
    nominals = [token for token in tokens if token.pos_ in _NOMINALS]
    for head in sorted(nominals, key=lambda token: len(list(token.ancestors))):
        if head.i in taken:
            continue
        own = {token.i for child in head.lefts if _modifies(child) for token in child.subtree}
        own |= {place for child in head.rights if _modifies(child) for place in _light_subtree(child)}
        start, last = (_edge(doc, head.i, step, own, taken) for step in (-1, 1))
        taken.update(range(start, last + 1))
        chunks.append((start, last + 1))
    yield from ((start, end, doc.vocab.strings.add("NP")) for start, end in sorted(chunks))


def _relation(token: Any) -> str:
    return token.dep_.partition(":")[0]


def _modifies(token: Any) -> bool:
    """A possessor counts if it is a bare pronoun, or is marked as in "the king's"."""
    if _relation(token) != "nmod":
        return _relation(token) in _MODIFIERS
    is_marked = any(child.pos_ == "PART" and child.dep_ == "case" for child in token.rights)
    return token.dep_ == "nmod:poss" or is_marked or (token.pos_ in ("PRON", "DET") and not list(token.children))


def _light_subtree(token: Any) -> list[int]:
    found = [token]
    for member in found:
        found += [child for child in member.children if _relation(child) in _OF_A_MODIFIER]
    return [member.i for member in found]


def _edge(doc: Any, place: int, step: int, own: set[int], taken: set[int]) -> int:
    """The last word of `own` that is reached from `place` over nothing else but punctuation and white space."""
    edge = place
    while 0 <= (place := place + step) < len(doc) and place not in taken:
        if doc[place].pos_ not in ("PUNCT", "SPACE"):
            if place not in own:
                break
            edge = place
    return edge
