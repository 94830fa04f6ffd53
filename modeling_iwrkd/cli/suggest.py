"""`iwrkd suggest`."""

from __future__ import annotations

import os
from argparse import Namespace
from itertools import count
from pathlib import Path

from ..data.treebanks import read_split
from ..formats.conllu.drafts import in_context, persons_work, without_guesses
from ..formats.conllu.finished import not_done
from ..formats.conllu.origins import is_checked
from ..formats.conllu.sentence import Sentence, with_same_columns
from ..formats.inputs import InputOptions, read_input
from ..formats.outputs import opened_output
from ..formats.word_lists import word_list_bytes
from ..inference.chunks import ParseOptions
from ..inference.folders import streamed_files
from ..inference.loading import load_parser
from ..inference.suggestions import forms_to_tag, sentences_to_correct
from ..runtime.base.errors import InputError
from ..runtime.base.languages import language_code
from ..runtime.lexicons.lexicon_table import read_lexicon
from .arguments import input_options


def suggest(options: Namespace) -> None:
    inputs = [options.text, options.done, options.lexicon, options.tag_map]
    with opened_output(options.output, force=options.force, inputs=inputs) as output:
        text = read_sentences(options.text, input_options(options), output=options.output)
        if not text:
            raise InputError(options.text, None, "has no sentences")
        listed = read_sentences(options.done, InputOptions("conllu")) if options.done else []
        done = [persons_work(sentence) or without_guesses(sentence) for sentence in listed]
        lexicon = read_lexicon(options.lexicon, tag_map=options.tag_map) if options.lexicon else None
        language = language_code(options.language)
        flags = ParseOptions(
            confidence=True, lexicon=lexicon, language=language, glosses=options.glosses, subtypes=options.subtypes
        ).within(text)
        parser = load_parser(options.model, backend=options.backend)
        if options.forms:
            rows = forms_to_tag(parser, text, done, flags, forms=options.forms)
            output.write(word_list_bytes(rows, suffix=Path(options.output or "").suffix))
        else:
            left = [sentence for sentence in not_done(text, listed) if not is_checked(sentence)]
            drafts = sentences_to_correct(parser, left, done, flags, words=options.words, seed=options.seed)
            output.write("".join(draft.to_conllu() for draft in with_same_columns(drafts)).encode())


def read_sentences(place: str, reading: InputOptions, *, output: str | None = None) -> list[Sentence]:
    """Of a file or folder, with the `sent_id`s that `parse` gives them, or of a treebank by its name."""
    if place != "-" and not os.path.exists(place):
        return read_split(place, wanted=("train", "dev")).sentences
    ids = count(1)
    files = (in_context(read_input(path, ids=ids, options=reading)) for path in streamed_files([place], output=output))
    return [sentence for file in files for sentence in file if sentence.rows]
