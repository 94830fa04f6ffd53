"""Cuts a stream of sentences into chunks, and gives a chunk its trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..formats.conllu.drafts import Draft
from ..formats.conllu.glosses import glosses_of, stems_of, translations
from ..formats.conllu.sentence import MISC, Sentence
from ..formats.conllu.unaided import bare, is_aided, with_unaided
from ..runtime.inputs.request import GIVEN_COLUMNS, needs_tags
from ..runtime.lexicons.lexicon import Lexicon
from ..runtime.parsing.batches import Backend, Mapper
from ..runtime.parsing.documents import WholeText
from ..runtime.parsing.starting import start_parsing
from ..runtime.trees.tree import Tree

_CHUNK_WORDS, _LEAST_TAIL_WORDS = 8_000, 1_000
_OPENING_SENTENCES = 16

Cells = list[str | None]


@dataclass(frozen=True)
class ParseOptions:
    """The flags of `iwrkd parse` that decide what becomes of a sentence, and the `text` that gives it hints."""

    retag: bool = False
    keep_heads: bool = False
    confidence: bool = False
    batch_size: int | None = None
    fill: bool = False
    lexicon: Lexicon | None = None
    language: str | None = None
    glosses: bool = True
    subtypes: bool = True
    text: WholeText | None = None

    def within(self, sentences: Iterable[Sentence]) -> ParseOptions:
        """For parsing some of `sentences` as if they were parsed together."""
        return replace(self, text=WholeText((one.words, one.language) for one in sentences))


class Parsed(NamedTuple):
    """A draft, and the tree that is written into it."""

    sentence: Sentence
    tree: Tree


def chunks(sentences: Iterable[Sentence], options: ParseOptions) -> Iterator[tuple[list[Sentence], ParseOptions]]:
    """Lists that are large enough to make batches of even length from. The first is short, to show trees soon."""
    for number, chunk in enumerate(_full_chunks(sentences)):
        if number or len(chunk) < 4 * _OPENING_SENTENCES:
            yield chunk, options
        else:
            shared = options if options.text else options.within(chunk)
            yield from ((chunk[:_OPENING_SENTENCES], shared), (chunk[_OPENING_SENTENCES:], shared))


def _full_chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """A short tail joins the chunk before it, since its language could not be told from it alone."""
    full: list[Sentence] = []
    chunk: list[Sentence] = []
    size = 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence.rows) + sum(map(len, sentence.comments)) // 1000
        if full and size >= _LEAST_TAIL_WORDS:
            yield full
            full = []
        if size >= _CHUNK_WORDS:
            full, chunk, size = chunk, [], 0
    if full or chunk:
        yield full + chunk


def start_chunk(
    parser: Backend, sentences: Sequence[Sentence], options: ParseOptions, *, mapper: Mapper = map
) -> Callable[[], list[Parsed]]:
    """A function that gives `sentences` with their trees. What is wrong with one is raised at once."""
    drafts = [Draft.of(s, retag=options.retag, keep_heads=options.keep_heads, fill=options.fill) for s in sentences]
    aided = [
        place for place, draft in enumerate(drafts) if options.retag and not options.keep_heads and is_aided(draft)
    ]
    drafts += [Draft.of(bare(sentences[place])) for place in aided]
    given = [draft.given for draft in drafts]
    if needs_tags(parser.config):
        _check_tagged(given, parser.companions.lexicon | (options.lexicon or Lexicon()))
    trees = start_parsing(
        parser,
        [sentence.words for sentence in given],
        **dict(zip(GIVEN_COLUMNS, zip(*map(_given_cells, drafts), strict=True), strict=False)),
        glosses=_from_misc(given, "Gloss=", glosses_of),
        stems=_from_misc(given, "MSeg=", stems_of),
        translations=list(map(translations, given)),
        reads_glosses=options.glosses,
        subtypes=options.subtypes,
        lexicon=options.lexicon,
        language=[sentence.language or options.language for sentence in given],
        documents=[options.text] * len(given),
        batch_size=options.batch_size,
        mapper=mapper,
    )

    def finish() -> list[Parsed]:
        parsed = [
            Parsed(draft.with_tree(tree, confidence=options.confidence), tree)
            for draft, tree in zip(drafts, trees(), strict=True)
        ]
        for place, unaided in zip(aided, parsed[len(sentences) :], strict=True):
            parsed[place] = Parsed(with_unaided(parsed[place].sentence, unaided.sentence), parsed[place].tree)
        return parsed[: len(sentences)]

    return finish


def _check_tagged(sentences: Iterable[Sentence], listed: Lexicon) -> None:
    for sentence in sentences:
        for word, (form, tag) in enumerate(zip(sentence.words, sentence.upos(), strict=True), 1):
            if tag is None and len(listed.readings(form)) != 1:
                raise sentence.error(word, "this model has no tagger; give it tags, or use iwrkd-multi")


def _given_cells(draft: Draft) -> Sequence[Any]:
    """Each of `GIVEN_COLUMNS`."""
    if draft.is_blank:
        return [None] * len(GIVEN_COLUMNS)
    tags, (heads, relations) = draft.given.upos(), draft.given.checked_arcs(partial=True)
    return tags, heads, _unspaced(relations), draft.given.lemmas(), _unspaced(draft.kept_features())


def _from_misc(sentences: list[Sentence], sign: str, read: Callable[[Sentence], Cells]) -> list[Cells] | None:
    """What `read` finds in each sentence, or None if no MISC has the `sign` of it, which is quicker to see."""
    return list(map(read, sentences)) if any(sign in row[MISC] for s in sentences for row in s.rows) else None


def _unspaced(cells: Cells) -> Cells:
    """The model takes no space in these columns. A given cell is written as it came all the same."""
    return [cell and cell.replace(" ", "_") for cell in cells]


def parsed_drafts(parser: Backend, sentences: Iterable[Sentence], options: ParseOptions) -> Iterator[Parsed]:
    """Each sentence as `iwrkd parse` would write it, with its tree, in input order."""
    for chunk, own in chunks(sentences, options):
        yield from start_chunk(parser, chunk, own)()
