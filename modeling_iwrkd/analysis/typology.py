"""Word order as a typologist asks about it: subject, object and verb, and the sides of a noun's dependents."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..formats.conllu.sentence import FEATS, Sentence
from ..runtime.base.labels import universal

_CLAUSES, _SIDES = ("SOV", "SVO", "VSO", "VOS", "OVS", "OSV"), ("before", "after")
QUESTIONS = {
    "clause": _CLAUSES,
    "clause_with_nouns": _CLAUSES,
    "subject": _SIDES,
    "object": _SIDES,
    "adposition": _SIDES,
    "adjective": _SIDES,
    "genitive": _SIDES,
    "marked_genitive": _SIDES,
    "relative_clause": _SIDES,
}
"""Each with its answers. A side is that of the dependent."""

_NOUNS = ("NOUN", "PROPN")
_GENITIVE = re.compile(r"(?:^|\|)(?:Case=Gen|Poss=Yes)")


class Answer(NamedTuple):
    """`example` is the id of the shortest sentence that has this order, or its number if it has no id."""

    occurrences: int
    share: float | None
    example: str | None


def basic_orders(sentences: Sequence[Sentence]) -> dict[str, dict[str, Answer]]:
    """The answers to `QUESTIONS`.

    A genitive is any `nmod` of a noun, since many trees tell no more. It is marked if it is a possessor by its subtype
    or its features. A relative clause is an `acl:relcl` or, in trees that have none, any `acl`.
    """
    has_subtype = any("acl:relcl" in sentence.relations() for sentence in sentences)
    counts = Counter[tuple[str, str]]()
    examples: dict[tuple[str, str], tuple[int, int, str]] = {}
    for number, sentence in enumerate(sentences, 1):
        example = len(sentence.words), number, sentence.comment("sent_id") or str(number)
        for found in _orders(sentence, relative="acl:relcl" if has_subtype else "acl"):
            counts[found] += 1
            examples[found] = min(examples.get(found, example), example)

    def answer(question: str, order: str) -> Answer:
        own, total = counts[question, order], sum(counts[question, other] for other in QUESTIONS[question])
        return Answer(own, own / total if total else None, examples[question, order][2] if own else None)

    return {question: {order: answer(question, order) for order in orders} for question, orders in QUESTIONS.items()}


def _orders(sentence: Sentence, *, relative: str) -> Iterator[tuple[str, str]]:
    tags = sentence.upos()
    arguments: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for place, (head, relation) in enumerate(zip(sentence.heads(), sentence.relations(), strict=True)):
        if not head or not relation:
            continue
        kind, above, side = universal(relation), tags[head - 1], _SIDES[place >= head]
        if above == "VERB" and kind in ("nsubj", "obj") and relation != "nsubj:outer":
            arguments[head - 1].setdefault("S" if kind == "nsubj" else "O", place)
            yield "subject" if kind == "nsubj" else "object", side
        elif kind == "case" and tags[place] == "ADP":
            yield "adposition", side
        elif above in _NOUNS and kind == "amod" and tags[place] == "ADJ":
            yield "adjective", side
        elif above in _NOUNS and kind == "nmod":
            yield "genitive", side
            if relation in ("nmod:poss", "nmod:gen") or _GENITIVE.search(sentence.word_rows[place][FEATS]):
                yield "marked_genitive", side
        elif relative in (relation, kind):
            yield "relative_clause", side
    for verb, places in arguments.items():
        if len(places) == 2:
            order = "".join(sorted("SOV", key=(places | {"V": verb}).__getitem__))
            yield "clause", order
            if all(tags[place] in _NOUNS for place in places.values()):
                yield "clause_with_nouns", order
