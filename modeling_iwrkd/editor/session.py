"""One run of the editor: every call that the page can make, and the work that goes on beside them."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any

from ..formats.conllu.drafts import without_guesses
from ..formats.conllu.origins import records
from ..formats.conllu.sentence import Sentence
from ..inference.bundled import DEFAULT_MODEL
from ..inference.chunks import ParseOptions
from ..inference.loading import load_parser
from ..runtime.base.errors import IWRKDError
from .bench import Answer, Bench
from .guesser import Guesser
from .learning import Learning
from .rounds import first_model, guessed_anew, new_drafts, sound
from .store import Store
from .word_list import WordList, untagged_forms

_SENTENCES_A_SAVE = 500


@dataclass(frozen=True)
class Setup:
    """What the command's flags say.

    Attributes:
        text: The sentences of `--text`.
        adapting: Further arguments of `adapt`, such as `target` and `language`.
    """

    model: str | None = None
    backend: str = "auto"
    options: ParseOptions = field(default_factory=ParseOptions)
    text: Sequence[Sentence] = ()
    adapting: Mapping[str, Any] = field(default_factory=dict)


class Session:
    """A context. One lock covers the file and the guesser, and whatever takes long runs outside it."""

    def __init__(self, store: Store, words: WordList, setup: Setup) -> None:
        self._store, self._words, self._setup = store, words, setup
        self._lock, self._serials = threading.RLock(), itertools.count()
        self._guesses, self._added, self._is_choosing, self._is_closed = 0, 0, False, False
        self._learning: Learning | None = None
        self._bench = Bench(store, self._guesser(setup.model))

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._store.catch_up()
            self._is_closed = True
        self._stop_learning("")

    def calls(self) -> dict[str, Callable[..., Answer]]:
        """By name. Each takes the id of its `tab`, and answers with the `status` too."""
        bench = self._bench
        quick: dict[str, Callable[..., Answer | None]] = {
            "sentence": bench.sentence, "list": bench.listed, "change": bench.change, "undo": bench.undo,
            "redo": bench.redo, "tag": self._tag, "more": self._more, "learn": self._learn, "dismiss": self._dismiss,
            "status": lambda tab: None,
        }  # fmt: skip
        slow: dict[str, Callable[..., Answer | None]] = {"forms": self._forms, "stop_learning": self._stop_learning}
        return {name: self._answering(call, locks=name in quick) for name, call in (quick | slow).items()}

    def _answering(self, call: Callable[..., Answer | None], *, locks: bool) -> Callable[..., Answer]:
        @wraps(call)
        def answer(tab: str, **arguments: object) -> Answer:
            found = None if locks else call(tab, **arguments)
            with self._up_to_date():
                found = call(tab, **arguments) if locks else found
                return (found or {}) | {"status": self._status(tab)}

        return answer

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        with self._lock:
            if self._is_closed:
                raise IWRKDError("The editor has stopped.")
            self._store.catch_up()
            self._heed_word_list()
            yield

    def _status(self, tab: str) -> Answer:
        store, history = self._store, self._bench.histories[tab]
        checked = [entry.checked_words for entry in store.entries]
        return {
            "serial": next(self._serials),
            "revision": store.revision,
            "guesses": self._guesses,
            "added": self._added,
            "file": store.path.name,
            "model": self._bench.guesser.name,
            "total": len(checked),
            "checkedSentences": len(checked) - checked.count(0),
            "checkedWords": sum(checked),
            "canUndo": bool(history.done),
            "canRedo": bool(history.undone),
            "hasText": bool(self._setup.text),
            "isChoosing": self._is_choosing,
            "learning": self._learning and self._learning.report,
            "notices": list(store.notices),
            "fault": store.fault or self._words.fault,
        }

    def _dismiss(self, tab: str, text: str) -> None:
        self._store.notices = [notice for notice in self._store.notices if notice != text]

    def _guesser(self, model: str | None) -> Guesser:
        parser = load_parser(model, backend=self._setup.backend)
        options = replace(self._setup.options, lexicon=self._words.lexicon())
        guesser = Guesser(parser, options, Path(model or DEFAULT_MODEL).name)
        guesser.survey([*self._setup.text, *(entry.sentence for entry in self._store.entries)])
        return guesser

    def _use(self, guesser: Guesser) -> None:
        guesser.options = replace(guesser.options, lexicon=self._words.lexicon())
        self._bench.use(guesser)
        self._guesses += 1

    def _heed_word_list(self) -> None:
        if self._words.catch_up():
            self._use(self._bench.guesser)

    def _tag(self, tab: str, form: object, tags: object) -> None:
        self._words.tag(form, tags)
        self._heed_word_list()

    def _forms(self, tab: str, count: int = 50) -> Answer:
        with self._up_to_date():
            entries, guesser = self._store.entries, self._bench.guesser
        own = sound(entries)
        tagged = [without_guesses(sentence) for sentence in (*own, *self._setup.text)]
        forms = untagged_forms(guesser, self._setup.text or own, tagged, count)
        return {"forms": forms, "file": str(self._words.path)}

    def _more(self, tab: str) -> None:
        if self._setup.text and not self._is_choosing:
            self._is_choosing = True
            threading.Thread(target=self._add_sentences, daemon=True).start()

    def _add_sentences(self) -> None:
        try:
            drafts = new_drafts(self._bench.guesser, self._setup.text, self._store.entries)
            with self._up_to_date():
                self._store.append(drafts)
                self._added += 1
        except IWRKDError as error:
            self._store.notices = list(dict.fromkeys([*self._store.notices, str(error)]))
        finally:
            self._is_choosing = False

    def _learn(self, tab: str) -> None:
        if self._learning and self._learning.is_running:
            return
        trees = sound([entry for entry in self._store.entries if entry.state in ("checked", "given")])
        if not trees:
            raise IWRKDError("Check some sentences first: the parser learns from those. Twenty make a good start.")
        arguments = {**self._setup.adapting, "model": first_model(self._setup.model, self._store)}
        arguments |= {"lexicon": list(map(str, self._words.files)), "output": str(self._store.free_name("model"))}
        self._learning = Learning(trees, self._store.stem, arguments, self._guess_anew)

    def _stop_learning(self, tab: str) -> None:
        if self._learning and self._learning.is_running:
            self._learning.stop()

    def _guess_anew(self, model: str) -> None:
        """A sentence that a person changes meanwhile has the new guesses already."""
        guesser = self._guesser(model)
        with self._up_to_date():
            self._use(guesser)
            drafts = [entry for entry in self._store.entries if records(entry.sentence) and not entry.checked_words]
        for start in range(0, len(drafts), _SENTENCES_A_SAVE):
            anew = dict(guessed_anew(guesser, self._store, drafts[start : start + _SENTENCES_A_SAVE]))
            with self._up_to_date():
                self._store.save([anew.get(entry, entry) for entry in self._store.entries])
