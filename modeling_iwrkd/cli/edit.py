"""`iwrkd edit`."""

from __future__ import annotations

import logging
import os
import threading
import webbrowser
from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec

from ..inference.bundled import model_location
from ..inference.chunks import ParseOptions
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.base.languages import language_code
from .arguments import input_options
from .suggest import read_sentences

_FOR_ADAPT = ("format", "language", "tier", "tag_map", "segmenter", "letters", "glosses")

logger = logging.getLogger(__name__)


def edit(options: Namespace) -> None:
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise IWRKDError('the editor needs a web server: pip install starlette uvicorn, or iwrkd with the extra "edit"')
    from ..editor.server import Server
    from ..editor.session import Session, Setup
    from ..editor.store import Store, held_file
    from ..editor.word_list import WordList

    model_location(options.model)
    if not options.text and not os.path.exists(options.file):
        raise InputError(options.file, None, "no such file; to start one, name a text with --text")
    if options.lexicon and os.path.realpath(options.lexicon) == os.path.realpath(options.file):
        raise InputError(options.lexicon, None, "is the file of trees too; name another word list")
    with held_file(options.file), Server(options.port) as server:
        store = Store(options.file)
        words = WordList(options.lexicon, store.path.with_name(f"{store.stem}-words.tsv"), tag_map=options.tag_map)
        text = read_sentences(options.text, input_options(options), output=options.file) if options.text else []
        if options.text and not text:
            raise InputError(options.text, None, "has no sentences")
        flags = ParseOptions(
            language=language_code(options.language), glosses=options.glosses, subtypes=options.subtypes
        )
        adapting = {name: getattr(options, name) for name in _FOR_ADAPT} | {
            "target": None if options.text == "-" else options.text
        }
        with Session(store, words, Setup(options.model, options.backend, flags, text, adapting)) as session:
            if not options.model and (learned := store.learned_models()):
                logger.info("to go on with the parser that you last taught, add --model %s", learned[-1])
            if options.lexicon and not os.path.exists(options.lexicon):
                logger.info("%s: there is no such file yet, so the first tag starts it", options.lexicon)
            print(server.address, flush=True)
            logger.info("Every change is saved at once. Ctrl-C ends the editor.")
            if options.browser:  # some browsers do not return until they are closed
                threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
            with suppress(KeyboardInterrupt):
                server.run(session.calls())
