"""simplemma's word lists as tries in the cache. A list takes seconds to unpack, and its trie is mapped at once."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from ..base.cache import cache_folder, keep

try:
    import marisa_trie

    SIMPLEMMA = find_spec("simplemma")  # importing it compiles the rules of all its languages
except ImportError:
    SIMPLEMMA = None

_AS_LISTED = str.maketrans("’ʼ", "''", "՛՜՞")
"""The lists have plain apostrophes, and mostly leave out Armenian's marks of intonation."""

_OPENING = threading.Lock()


def word_list(code: str) -> Callable[[str], str | None] | None:
    """What gives a form's lemma in the language `code`, if that has a list."""
    if SIMPLEMMA is None:
        advice = "pip install 'simplemma[marisa-trie]'"
        warnings.warn(f"fewer lemmas are right without the word lists: {advice}", stacklevel=1)
        return None
    with _OPENING:
        trie = _opened(code)
    return partial(_lemma_in, trie) if len(trie) else None


def _lemma_in(trie: marisa_trie.BytesTrie, form: str) -> str | None:
    """Of `form`, or else of the same with or without its capital."""
    if found := trie.get(form) or trie.get(form.lower() if form[:1].isupper() else form.capitalize()):
        return str(found[0], "utf-8")
    return None if form.isascii() or (plain := form.translate(_AS_LISTED)) == form else _lemma_in(trie, plain)


@cache
def _opened(code: str) -> marisa_trie.BytesTrie:
    name = f"{_edition()}/{code}.trie"
    with suppress(OSError, RuntimeError):
        return marisa_trie.BytesTrie().mmap(str(cache_folder("lemmas") / name))
    trie = _unpacked(code)
    keep("lemmas", name, lambda draft: trie.save(str(draft)))
    return trie


def _unpacked(code: str) -> marisa_trie.BytesTrie:
    try:
        from simplemma.strategies import DefaultDictionaryFactory

        entries = DefaultDictionaryFactory().get_dictionary(code).items()
    except ValueError:  # it has no list for this language
        return marisa_trie.BytesTrie([])
    return marisa_trie.BytesTrie((form, lemma.encode()) for form, lemma in entries)


@cache
def _edition() -> str:
    """The size of all the packed lists tells the library's releases apart."""
    folder = Path(getattr(SIMPLEMMA, "origin", "")).parent
    return str(sum(path.stat().st_size for path in folder.rglob("*.plzma")))
