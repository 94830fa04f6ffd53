"""One run of the editor: every call that the page can make, and the work that goes on beside them."""

from __future__ import annotations

import itertools
import json
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any

from ..formats.conllu.drafts import without_guesses
from ..formats.conllu.finished import not_done
from ..formats.conllu.origins import records
from ..formats.conllu.sentence import STANDARD, Sentence
from ..inference.bundled import BUNDLED, DEFAULT_MODEL
from ..inference.chunks import ParseOptions, parsed_drafts
from ..inference.loading import load_parser
from ..inference.suggestions import sentences_to_correct
from ..runtime.base.errors import IWRKDError
from .bench import Answer, Bench
from .guesser import Guesser, has_confidences
from .learning import Learning
from .store import Entry, Store
from .word_list import WordList, untagged_forms

_NEW_WORDS, _SENTENCES_A_SAVE = 200, 500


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
        quick = {"sentence": bench.sentence, "list": bench.listed, "change": bench.change, "undo": bench.undo}
        quick |= {"redo": bench.redo, "tag": self._tag, "more": self._more, "learn": self._learn}
        quick |= {"dismiss": self._dismiss, "status": lambda tab: {}}
        slow = {"forms": self._forms, "stop_learning": self._stop_learning}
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
        return Guesser(parser, options, Path(model or DEFAULT_MODEL).name)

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
        own = _sound(entries)
        tagged = [without_guesses(sentence) for sentence in (*own, *self._setup.text)]
        forms = untagged_forms(guesser, self._setup.text or own, tagged, count)
        return {"forms": forms, "file": str(self._words.path)}

    def _more(self, tab: str) -> None:
        if self._setup.text and not self._is_choosing:
            self._is_choosing = True
            threading.Thread(target=self._add_sentences, daemon=True).start()

    def _add_sentences(self) -> None:
        guesser, entries = self._bench.guesser, self._store.entries
        try:
            left = not_done(self._setup.text, [entry.sentence for entry in entries])
            options = replace(guesser.options, confidence=False)
            done = _sound(entries[-_SENTENCES_A_SAVE:])
            drafts = sentences_to_correct(guesser.parser, left, done, options, words=_NEW_WORDS, seed=len(entries))
            with self._up_to_date():
                columns = self._store.entries[0].sentence.columns if self._store.entries else STANDARD
                if not drafts:
                    raise IWRKDError("The file has every sentence of the text.")
                self._store.append([_fitted(draft, columns) for draft in drafts])
                self._added += 1
        except IWRKDError as error:
            self._store.notices = list(dict.fromkeys([*self._store.notices, str(error)]))
        finally:
            self._is_choosing = False

    def _learn(self, tab: str) -> None:
        if self._learning and self._learning.is_running:
            return
        trees = _sound([entry for entry in self._store.entries if entry.state in ("checked", "given")])
        if not trees:
            raise IWRKDError("Check some sentences first: the parser learns from those. Twenty make a good start.")
        arguments = {"model": self._first_model(), "lexicon": list(map(str, self._words.files)), **self._setup.adapting}
        arguments["output"] = str(self._store.free_name("model"))
        self._learning = Learning(trees, self._store.stem, arguments, self._guess_anew)

    def _first_model(self) -> str | None:
        """Not one that has learned these trees here before, since it would know the held-out ones."""
        model = self._setup.model
        if model and os.path.isdir(model) and any(own.samefile(model) for own in self._store.learned_models()):
            with suppress(OSError, KeyError):
                name = json.loads(Path(model, "config.json").read_bytes())["provenance"]["adapted_from"]
                return next((str(one) for one in (name, Path(model).parent / name) if _is_model(one)), model)
        return model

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
            chunk, anew = [entry for entry in drafts[start : start + _SENTENCES_A_SAVE] if _sound([entry])], {}
            for confidence in (False, True):
                part = [entry for entry in chunk if has_confidences(entry.sentence) == confidence]
                options = replace(guesser.options, confidence=confidence)
                parsed = parsed_drafts(guesser.parser, [entry.sentence for entry in part], options)
                for entry, (draft, _) in zip(part, parsed, strict=True):
                    anew[entry] = replace(self._store.entries_for([draft], [entry])[0], key=entry.key)
            with self._up_to_date():
                self._store.save([anew.get(entry, entry) for entry in self._store.entries])


def _is_model(name: str | Path) -> bool:
    return name in BUNDLED or os.path.isfile(os.path.join(name, "config.json"))


def _sound(entries: Sequence[Entry]) -> list[Sentence]:
    """The sentences, but for those with a tag or an arc that no tree can have."""
    sound = []
    for entry in entries:
        with suppress(IWRKDError):
            entry.sentence.upos(), without_guesses(entry.sentence).checked_arcs(partial=True)
            sound.append(entry.sentence)
    return sound


def _fitted(draft: Sentence, columns: tuple[str, ...]) -> Sentence:
    """As the reader will find it in a file with these columns."""
    rows = [[*row[: len(STANDARD)], *"_" * (len(columns) - len(STANDARD))] for row in draft.rows]
    comments = [comment for comment in draft.comments if not re.match(r"#\s*global\.columns", comment)]
    return replace(draft, rows=rows, comments=comments, columns=columns, from_text=False)
