"""Says in words which of UD's universal rules a tree breaks, and at which word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..runtime.base.labels import universal
from ..runtime.guidelines.candidate import Candidate
from ..runtime.guidelines.faults import PUNCT, Labelling
from ..runtime.guidelines.punctuation import is_projective
from ..runtime.guidelines.rules import AFTER_THEIR_HEAD, BANNED, TAGS_OF, kind_of
from ..runtime.trees.tree import Tree

_MOST_TAGS_TO_NAME = 7


def breaches(tree: Tree, features: Sequence[str]) -> list[list[str]]:
    """For each word, a sentence about each rule that its tag, relation or head breaks."""
    given = [True] * len(tree.words)
    candidate = Candidate(
        tree.words, tree.upos, tree.heads, tree.relations, given, given, given, np.empty(0), None, features
    )
    labelling = Labelling(candidate)
    found: list[list[str]] = [[] for _ in tree.words]
    for word, *other in labelling.faults():
        if not other:
            found[word - 1] += _own_faults(labelling, word)
        elif other[0] == tree.heads[word - 1]:
            found[word - 1].append(_under_its_head(labelling, word))
        else:
            what = "object; consider iobj, obl or conj" if tree.relations[word - 1].startswith("obj") else "subject"
            rival = quoted(tree.words[other[0] - 1])
            found[word - 1].append(f"Its head has {rival} already, and can have only one {what}.")
    for word, head in enumerate(tree.heads, 1):
        if head and labelling.kinds[word] == PUNCT and not is_projective(tree.heads, word):
            found[word - 1].append("The arc of a punctuation mark may not cross another arc.")
    return found


def _own_faults(labelling: Labelling, word: int) -> Iterator[str]:
    tree = labelling.tree
    relation, tag, head = universal(tree.relations[word - 1]), tree.upos[word - 1], tree.heads[word - 1]
    if labelling.misfits(word)[labelling.kinds[word], labelling.tags[word]]:
        tags = sorted(TAGS_OF.get(relation, TAGS_OF["dep"]))
        if word in labelling.external_tags:
            yield f"Its feature ExtPos does not go with the relation {relation}."
        elif tag == "PUNCT":
            yield "A word that is tagged PUNCT must have the relation punct."
        elif len(tags) <= _MOST_TAGS_TO_NAME:
            either = " or ".join(filter(None, [", ".join(tags[:-1]), tags[-1]]))
            yield f"A word with the relation {relation} must be tagged {either}, not {tag}."
        else:
            yield f"A word with the relation {relation} cannot be tagged {tag}."
    if relation in AFTER_THEIR_HEAD and head > word:
        yield f"The relation {relation} runs from the first part to a later one, so this word must be the head."
    elif relation == "goeswith" and head != labelling.first_part(word):
        yield "With goeswith, each part is attached to the first, and no other word stands between them."


def _under_its_head(labelling: Labelling, word: int) -> str:
    tree = labelling.tree
    head, relation = tree.heads[word - 1], universal(tree.relations[word - 1])
    name, role = quoted(tree.words[head - 1]), universal(tree.relations[head - 1])
    if BANNED[1, kind_of(role), -1, labelling.kinds[word]]:  # whatever the head's tag
        return f"Its head {name} is {role}, and so takes no {relation}; attach it to the word that {name} depends on."
    if relation == "obl":
        return f"Its head {name} is a noun phrase, whose modifier is nmod; obl is for those of a predicate."
    return f"Its head {name} is tagged {tree.upos[head - 1]}, and so takes no {relation}."


def quoted(form: str) -> str:
    """With marks that keep its direction to itself."""
    return f"“\u2068{form}\u2069”"
