"""Cuts a stream of sentences into chunks, and gives a chunk its trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..conllu.sentence import Sentence
from ..model.parsing import needs_tags, start_parsing

_CHUNK_WORDS = 10_000
_OPENING_SENTENCES = 16


@dataclass(frozen=True)
class ParseOptions:
    """The flags of `iwrkd parse` that decide what becomes of a sentence."""

    retag: bool = False
    keep_heads: bool = False
    confidence: bool = False
    batch_size: int | None = None


def chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Lists that are large enough to make batches of even length from. The first is short, to show trees soon."""
    for number, chunk in enumerate(_full_chunks(sentences)):
        cut = 0 if number or len(chunk) < 4 * _OPENING_SENTENCES else _OPENING_SENTENCES
        yield from filter(None, (chunk[:cut], chunk[cut:]))


def _full_chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    size = 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence.rows) + sum(map(len, sentence.comments)) // 1000
        if size >= _CHUNK_WORDS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def start_chunk(
    parser: Any, sentences: list[Sentence], options: ParseOptions, *, mapper: Callable[..., Any] = map
) -> Callable[[], bytes]:
    """A function that gives `sentences` with their trees, as CoNLL-U. What is wrong with one is raised at once."""
    tags = [[None] * len(s.words) if options.retag else s.upos() for s in sentences]
    if needs_tags(parser.config):
        for sentence, upos in zip(sentences, tags, strict=True):
            if None in upos:
                raise sentence.error(upos.index(None) + 1, "this model has no tagger; give it tags, or use iwrkd-multi")
    kept: dict[str, Any] = {}
    if options.keep_heads:
        arcs = [sentence.checked_arcs(partial=True) for sentence in sentences]
        kept = {"heads": [heads for heads, _ in arcs], "relations": [relations for _, relations in arcs]}
    words = [sentence.words for sentence in sentences]
    trees = start_parsing(parser, words, upos=tags, batch_size=options.batch_size, mapper=mapper, **kept)
    return lambda: "".join(
        sentence.with_tree(tree, retag=options.retag, confidence=options.confidence).to_conllu()
        for sentence, tree in zip(sentences, trees(), strict=True)
    ).encode()
