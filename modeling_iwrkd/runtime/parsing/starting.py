"""From the arguments of `parse` to requests that are under way."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence

from ..base.errors import IWRKDError
from ..base.languages import known_language, language_code
from ..glosses.gloss import Gloss
from ..glosses.translation import Translation, closest_translation
from ..inputs.request import Heads, Request, Tags, checked_requests, new_request
from ..lexicons.lexicon import Lexicon
from ..segmentation.protocol import language_of
from ..segmentation.recognition import UNKNOWN
from ..segmentation.rules import RuleSegmenter
from ..trees.tree import Tree
from .batches import Backend, Mapper, start_requests

LexiconSource = Lexicon | str | os.PathLike[str] | None


def start_parsing(
    backend: Backend,
    sentences: Sequence[Sequence[str]],
    *,
    upos: Tags = None,
    heads: Heads = None,
    relations: Tags = None,
    lemmas: Tags = None,
    features: Tags = None,
    glosses: Tags = None,
    stems: Tags = None,
    translations: Sequence[Sequence[Translation]] | None = None,
    reads_glosses: bool = True,
    subtypes: bool = True,
    lexicon: LexiconSource = None,
    language: str | list[str | None] | None = None,
    documents: Sequence[Hashable] | None = None,
    batch_size: int | None = None,
    mapper: Mapper = map,
) -> Callable[[], list[Tree]]:
    """Checks and splits the sentences, and gives a function that gives one tree for each, in input order.

    With an executor's `map` as `mapper`, the batches are scored while the caller goes on. Without `reads_glosses`,
    those of the lexicon are not read either.
    """
    if batch_size is not None and batch_size < 1:
        raise IWRKDError(f"batch_size must be at least 1, not {batch_size}")
    listed = backend.companions.lexicon
    if isinstance(lexicon, str | os.PathLike):
        from ..lexicons.lexicon_table import read_lexicon

        lexicon = read_lexicon(lexicon)
    if lexicon is not None:
        listed |= lexicon
    given = {"upos": upos, "heads": heads, "relations": relations, "lemmas": lemmas, "features": features}
    given |= {"stems": stems} | ({"glosses": glosses} if reads_glosses else {})
    requests = checked_requests(backend.config, sentences, given, listed)
    languages = language if isinstance(language, list) else [language] * len(requests)
    labels = [None] * len(requests) if documents is None else documents
    for argument, column in (("language", languages), ("documents", labels), ("translations", translations)):
        if column is not None and len(column) != len(requests):
            raise IWRKDError(f"{argument} has {len(column)} entries for {len(requests)} sentences")
    for request, name, label in zip(requests, languages, labels, strict=True):
        request.language = name if name == UNKNOWN else language_code(name)
        request.document, request.subtypes = label, subtypes
    offered = zip(requests, translations or (), strict=False)
    asked = [
        (request, found) for request, own in offered if (found := translation_request(backend, request.glosses, own))
    ]
    trees = start_requests(backend, [found for _, found in asked], batch_size=batch_size, mapper=mapper)
    for (request, _), tree in zip(asked, trees(), strict=True):
        request.translation = tree
    return start_requests(backend, requests, batch_size=batch_size, mapper=mapper)


def translation_request(
    backend: Backend, glosses: Sequence[Gloss | None] | None, translations: Sequence[Translation]
) -> Request | None:
    """For the translation that goes with `glosses`, as one sentence, if the model can read it."""
    can_read = backend.config.gloss_size and "tags" in backend.config.heads
    if not (can_read and glosses and (chosen := closest_translation(glosses, translations))):
        return None
    segmenter = backend.companions.segmenter or RuleSegmenter()
    [tokens] = segmenter.segment(chosen.text, language=known_language(chosen.label), one_sentence=True)
    request = new_request(backend.config, [word for token in tokens for word in token.words], {}, Lexicon())
    request.language, request.document = language_of(tokens) or UNKNOWN, chosen
    return request
