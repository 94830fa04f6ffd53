"""Showing sentences, changing them, and taking changes back."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..formats.conllu.origins import is_checked, with_checked
from ..formats.conllu.sentence import DEPREL, Sentence
from ..runtime.base.errors import IWRKDError
from . import boundaries, cells
from .guesser import Guess, Guesser, Memory
from .listing import plain, text_of
from .store import Entry, StaleError, Store
from .views import sentence_view
from .work import Work

Answer = dict[str, Any]

_LISTED, _MOST_STEPS, _MOST_ATTESTING, _NEIGHBOURS = 120, 1000, 500, 30
_ON_A_WORD: dict[str, Callable[[Work, int, object], str | None]] = {
    "head": cells.set_head,
    "relation": cells.set_relation,
    "upos": cells.set_tag,
    "lemma": cells.set_lemma,
    "feats": cells.set_features,
    "gloss": cells.set_gloss,
    "morphemes": cells.set_morphemes,
    "accept": cells.accept,
    "release": cells.release,
    "release_arcs": cells.release_arcs,
    "join_words": boundaries.join_words,
}
_ADOPTING = ("check", "accept", "relation")
"""These make a guess the person's, so it must be the one that they saw."""


class _Step(NamedTuple):
    before: list[Entry]
    after: list[Entry]


@dataclass
class History:
    """Of one tab, so that none undoes another's work."""

    done: deque[_Step] = field(default_factory=lambda: deque(maxlen=_MOST_STEPS))
    undone: deque[_Step] = field(default_factory=deque)


class Bench:
    """The page's calls about sentences. Looking at one changes nothing in the file.

    A sentence is shown with the present guesses. They are saved with the next change to it.
    """

    def __init__(self, store: Store, guesser: Guesser) -> None:
        self.store = store
        self.use(guesser)
        self.histories: defaultdict[str, History] = defaultdict(History)
        used = {row[DEPREL] for entry in store.entries for row in entry.sentence.rows}
        self._subtypes = {name for name in used if ":" in name}

    def use(self, guesser: Guesser) -> None:
        self.guesser, self._guesses, self._revision = guesser, Memory(), -1
        self._attested: list[Entry] | None = None

    def sentence(self, tab: str, key: int | None = None, place: int | None = None) -> Answer:
        """By its key, or else its place. With neither, the first that is not checked."""
        if not self.store.entries:
            return {"sentence": None}
        found = self.store.place_of(key)
        if found is None:
            found = place if isinstance(place, int) else self._open_from(0) or 0
        return self._shown(max(0, min(found, len(self.store.entries) - 1)))

    def listed(self, tab: str, query: str = "", state: str = "", around: int = 0) -> Answer:
        """Some of the sentences that have all the words of `query`, near the place `around`."""
        entries, terms = self.store.entries, plain(str(query)).split()
        places: Any = range(len(entries))
        if state in ("open", "checked"):
            places = [at for at in places if bool(entries[at].checked_words) == (state == "checked")]
        elif state:
            places = [at for at in places if entries[at].state == state]
        for term in terms:
            places = [at for at in places if term in entries[at].searched]
        start = max(0, min(bisect_left(places, around) - _LISTED // 2, len(places) - _LISTED))
        rows = [
            {
                "key": entries[at].key,
                "place": at,
                "state": entries[at].state,
                "text": text_of(entries[at].sentence)[:120],
            }
            for at in places[start : start + _LISTED]
        ]
        return {"list": {"rows": rows, "before": start, "after": len(places) - start - len(rows)}}

    def change(
        self, tab: str, key: int, guesses: int, action: str, word: int = 1, value: object = None, glued: bool = False
    ) -> Answer:
        """Makes and saves one change to the sentence `key`, which the person saw with those `guesses`."""
        if (place := self.store.place_of(key)) is None:
            raise StaleError
        old = self.store.entries[place : place + 1 + (action == "join_sentences")]
        guess = self._guess(old[0])
        shown, note = guess.sentence, None
        if action in _ADOPTING and guesses != _digest(shown):
            raise StaleError
        if not isinstance(word, int) or not 1 <= word <= len(shown.words):
            raise IWRKDError("The sentence has no such word.")
        if action == "check":
            if not is_checked(shown):
                self._save(tab, old, [with_checked(shown, True)])
            following = self._open_from(place)
            note = "Every sentence is checked." if following is None else None
            return self._shown(place if following is None else following, note) | {"isFinished": following is None}
        if action == "uncheck":
            return self._shown(self._save(tab, old, [Work.of(with_checked(shown, False)).finished()]))
        works = [guess.work()]
        if action == "split_word":
            boundaries.split_word(works[0], word, value, is_one_token=bool(glued))
        elif action == "split_sentence":
            names = {entry.sentence.comment("sent_id") for entry in self.store.entries}
            works = boundaries.split_sentence(works[0], word, names)
        elif action == "join_sentences" and len(old) == 2:
            boundaries.join_sentences(works[0], self._guess(old[1]).work())
        elif action in _ON_A_WORD:
            note = _ON_A_WORD[action](works[0], word, value)
        else:
            raise IWRKDError("That cannot be done here.")
        return self._shown(self._save(tab, old, [work.finished() for work in works]), note)

    def undo(self, tab: str) -> Answer:
        return self._retrace(self.histories[tab].done, self.histories[tab].undone, "undo")

    def redo(self, tab: str) -> Answer:
        return self._retrace(self.histories[tab].undone, self.histories[tab].done, "redo")

    def _retrace(self, source: deque[_Step], target: deque[_Step], name: str) -> Answer:
        if not source:
            raise IWRKDError(f"There is nothing to {name}.")
        before, after = source[-1]
        try:
            place = self.store.exchange(after, before)
        except StaleError:
            source.pop()
            raise IWRKDError(f"That sentence has since been changed elsewhere, so {name} leaves it as it is.") from None
        source.pop()
        target.append(_Step(after, before))
        return self._shown(place)

    def _save(self, tab: str, old: list[Entry], sentences: list[Sentence]) -> int:
        guesses = [self.guesser.guess(sentence) for sentence in sentences]
        if problems := [problem for guess in guesses for problem in guess.problems]:
            raise IWRKDError(f"No tree can have this change, so it was not made. {problems[0]}")
        new = self.store.entries_for([guess.sentence for guess in guesses], old)
        if [entry.block.raw for entry in new] == [entry.block.raw for entry in old]:
            return self.store.entries.index(old[0])
        place = self.store.exchange(old, new)
        self.histories[tab].done.append(_Step(old, new))
        self.histories[tab].undone.clear()
        for entry, guess in zip(new, guesses, strict=True):
            self._guesses.keep(entry.key, guess)
            self._subtypes.update(name for name in guess.tree.relations if ":" in name)
        return place

    def _guess(self, entry: Entry) -> Guess:
        if self._revision != self.store.revision:
            self._revision = self.store.revision
            checked = [one for one in self.store.entries if one.checked_words][-_MOST_ATTESTING:]
            if checked != self._attested:
                self._attested, self._guesses = checked, Memory()
                self.guesser.attest(one.sentence for one in checked)
        return self._guesses.recalled(entry.key, lambda: self._first_guess(entry))

    def _first_guess(self, entry: Entry) -> Guess:
        place = self.store.entries.index(entry)
        start = max(0, place - _NEIGHBOURS)
        around = [one.sentence for one in self.store.entries[start : place + _NEIGHBOURS]]
        return self.guesser.guess(replace(entry.sentence, language=self.guesser.language_among(around, place - start)))

    def _shown(self, place: int, note: str | None = None) -> Answer:
        entry = self.store.entries[place]
        guess = self._guess(entry)
        about = {"key": entry.key, "place": place, "state": entry.state, "guesses": _digest(guess.sentence)}
        return {"sentence": sentence_view(guess) | about | {"subtypes": sorted(self._subtypes)}, "note": note}

    def _open_from(self, start: int) -> int | None:
        """The next sentence that is not checked, going round to the first."""
        entries = self.store.entries
        places = ((start + step) % len(entries) for step in range(len(entries)))
        return next((place for place in places if not entries[place].checked_words), None)


def _digest(sentence: Sentence) -> int:
    return zlib.crc32("\n".join("\t".join(row[: DEPREL + 1]) for row in sentence.rows).encode())
