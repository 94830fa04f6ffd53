"""An annotated text as one spaCy `Doc`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any

from .noun_chunks import noun_chunks
from .tree import Tree


def spacy_doc(text: str, trees: Sequence[Tree], vocab: Any) -> Any:
    """See `Document.to_spacy`."""
    try:
        from spacy import blank
        from spacy.tokens import Doc
    except ImportError as error:
        raise ImportError("to_spacy needs spaCy: pip install spacy") from error
    tokens: list[dict[str, Any]] = []
    end = 0

    def add_gap(stop: int) -> None:
        gap = text[end:stop]
        if tokens and gap.startswith(" "):
            tokens[-1]["spaces"], gap = True, gap[1:]
        if gap:  # it hangs on the token before it, or at the very start on the one after it
            head = len(tokens) - 1 if tokens else int(bool(trees))
            tokens.append(_token(gap, gap, "SPACE", "_", "dep") | {"heads": head})

    for tree in trees:
        empty, places, own = ["_"] * len(tree.words), dict[int, int](), []
        for start, stop, top, words in _pieces(text, tree):
            add_gap(start)
            places |= dict.fromkeys(words, len(tokens))
            cells = (tree.lemmas or empty)[top], tree.upos[top], (tree.features or empty)[top]
            tokens.append(_token(text[start:stop], *cells, tree.relations[top] if tree.heads[top] else "ROOT"))
            own.append((tokens[-1], top))
            end = stop
        for token, top in own:
            token["heads"] = places[tree.heads[top] - 1 if tree.heads[top] else top]
    add_gap(len(text))
    columns: dict[str, Any] = {name: [token[name] for token in tokens] for name in (tokens[0] if tokens else ())}
    doc: Any = Doc(blank("xx").vocab if vocab is None else vocab, **columns)
    doc.noun_chunks_iterator = noun_chunks
    return doc


def _token(form: str, lemma: str, tag: str, features: str, relation: str) -> dict[str, Any]:
    cells = {"lemmas": lemma, "pos": tag, "morphs": features}
    return {"words": form, "spaces": False, "deps": relation} | {k: "" if v == "_" else v for k, v in cells.items()}


def _pieces(text: str, tree: Tree) -> Iterator[tuple[int, int, int, list[int]]]:
    """spaCy's tokens: each one's start and end, the 0-based word that annotates it, and all the words in it."""

    def depth(word: int) -> int:
        steps = 0
        while tree.heads[word]:
            word, steps = tree.heads[word] - 1, steps + 1
        return steps

    offsets = tree.offsets or []
    for (start, end), group in groupby(range(len(offsets)), offsets.__getitem__):
        words = list(group)
        forms = [tree.words[word] for word in words]
        if "".join(forms) == text[start:end]:
            for word, span in zip(words, pairwise(accumulate(map(len, forms), initial=start)), strict=True):
                yield *span, word, [word]
        else:
            yield start, end, min(words, key=depth), words
