"""The questions that a trained segmenter asks of a paragraph, each with its features and the rules' answer.

Training and segmenting both come here, so they cannot see a text differently.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .ends import Verdict
from .hashing import Characters, Table, Templates, shaped
from .rules import Draft
from .unicode import dictionary_pairs

WORD, PREFIX, SUFFIX = range(3)
"""The kinds of key in a language's vocabulary."""

_BLOCK = 20_000
_LONGEST_WORD = 10
_UNPUNCTUATED_TOKENS = 60
_OPENERS, _CLOSERS = "([«“「『（《", ")]»”」』）》"
_END_PRIORS = np.array([-np.inf, -5, -2.5, 3, np.inf])  # by verdict
_UNMARKED_MARGIN = 0.7  # treebanks have more headings run into their text than real text has

# `left` to `right` is the run of letters, digits or one mark on either side, and `left2` to `right2` the next ones.
# `low` to `high` is the rules' token on either side. `known` tells which of these are in the vocabulary.
_AROUND = """
    text(-1,0)&shape(0,1) shape(-1,0)&text(0,1) text(-1,1) text(-2,0) text(0,2) text(-2,1) text(-1,2) text(-2,2)
    text(-3,0) text(0,3) shape(-1,1)&rule shape(-2,1)&rule shape(-1,2)&rule shape(-2,2)&rule
"""
_SPACED = Templates("cut", _AROUND + """
    text(left,0)&shape(0,1) shape(-1,0)&text(0,right) text(left,right) text(left2,right) text(left,right2)
    text(left,0)&known text(0,right)&known text(left,0)&text(0,2) text(-1,right) text(-2,right) text(-3,right)
    text(-4,right) text(left,1) text(left,3) text(left,0)&right_length text(0,right)&left_length
    known&left_length&right_length&shape(-1,1) text(left,0)&text(right-2,right) text(left3,0) text(0,right3)
    text(0,right)&shape(left,left+1) text(left,0)&shape(0,3) shape(left2,right) shape(left,right2)
    text(0,right)&left_length&shape(right,right+2) text(-1,0)&shape(-3,3)
    text(0,1)&rule&is_letter text(-1,0)&rule&is_letter
""")  # fmt: skip
# `ending`, `starting` and `spanning` are the lengths of the longest known words, and `pairs` is ICU's dictionary.
_UNSPACED = Templates("unspaced", _AROUND + """
    text(-2,-1) text(1,2) text(-1,0)&rule text(0,1)&rule text(left,0) text(0,right) text(low,0) text(0,high)
    text(low,high) rule&low_length&high_length&shape(-1,1) text(-1,0)&rule&low_length&high_length
    text(0,1)&rule&low_length&high_length ending&shape(-1,1)&rule starting&shape(-1,1)&rule spanning&shape(-1,1)&rule
    ending&starting&spanning known&rule&low_length&high_length pairs&rule pairs&rule&low_length&high_length
    text(-1,0)&pairs text(0,1)&pairs text(0,1)&starting text(-1,0)&ending pairs&spanning&shape(-1,1)
    text(0,1)&rule&high_length text(-1,0)&rule&low_length rule&left_length&right_length&shape(-1,1)
""")  # fmt: skip
_INNER = Templates("inner", """
    shape(-1,1) shape(-2,2) text(-1,0) text(0,1) text(-1,1) text(left,0) text(0,right) text(0,right2) text(left,right)
""")  # fmt: skip
_FUSED = Templates("fused", """
    text(0,end) text(0,end)&shape(0,2) text(before,end) text(0,after) text(before2,end) text(-3,end) text(-2,end)
    text(0,end)&shape(before,before+1) text(0,end)&shape(end,end+2) text(0,end)&text(after-2,after) text(-4,end)
""")  # fmt: skip
# Text without any end marks has features of its own, so that what it teaches does no harm to other text.
_END = Templates("end", " ".join(f"{template}&verdict" for template in """
    shape(-2,1) shape(-3,2) shape(-5,1) text(before,0) text(before2,0) text(before3,0) text(0,after) text(0,after2)
    text(before,after) text(0,after)&shape(0,2) text(before,0)&shape(0,1) text(before2,0)&shape(0,1) text(-4,0)
    shape(before2,1) shape(before,before+1)&shape(-2,2) since&shape(-2,1) until&shape(-2,1) enclosed&shape(-2,1)
""".split()))  # fmt: skip


class Questions(NamedTuple):
    """Yes-or-no questions at offsets. A prior is the rules' answer as a logit, to which the features' weights add."""

    at: np.ndarray
    priors: np.ndarray
    keys: np.ndarray
    thresholds: np.ndarray | float = 0.0

    def answers(self, weights: Table) -> np.ndarray:
        return self.logits(weights) > self.thresholds

    def logits(self, weights: Table) -> np.ndarray:
        return self.priors + weights.get(self.keys).sum(axis=1)


class Paragraph:
    """The rules' draft as arrays. Where it has several paragraphs, no feature reaches from one into another."""

    def __init__(self, rules: Draft) -> None:
        self.rules, self.text = rules, Characters(rules.text)
        shapes = self.text.shapes
        self._letter, self._unspaced = shaped(shapes, "Aam"), shaped(shapes, "Hhkt")
        runs = np.where(self._letter, ord("a"), shapes)
        bounds = [edge for span in rules.paragraphs for edge in span]
        self._runs = np.sort(np.concatenate([bounds * 3, np.flatnonzero(runs[1:] != runs[:-1]) + 1])).astype(int)
        self._cuts = np.array(sorted({*bounds, *rules.cuts}))
        self._is_cut, is_firm = np.zeros((2, len(runs) + 1), bool)
        self._is_cut[self._cuts] = is_firm[list(rules.firm)] = True
        # Only the rules part a character from its combining marks, or one emoji from the next.
        whole = (shapes == ord("m")) | (self.text.codes > 0x1F000)
        fixed = whole[1:] | (self.text.codes[:-1] == 0x200D) | (shapes[1:] == 32) | (shapes[:-1] == 32)
        self._gaps = np.flatnonzero(~(fixed | is_firm[1:-1])) + 1

    def affixes(self, at: np.ndarray) -> np.ndarray:
        """The keys of the shorter side of each cut inside a run of letters."""
        at = at[self._letter[at - 1] & self._letter[at]]
        left, right = self._reach(self._runs, at)
        prefixes, suffixes = self.text.keys(left, at, PREFIX), self.text.keys(at, right, SUFFIX)
        return np.concatenate([prefixes[at - left <= right - at], suffixes[at - left >= right - at]])

    def cut_questions(self, vocabulary: Table) -> Iterator[Questions]:
        """Whether a word ends at a gap. A run of letters is only ever cut beside a known prefix or suffix."""
        for first in range(0, len(self._gaps), _BLOCK):
            gaps = self._gaps[first : first + _BLOCK]
            unspaced = self._unspaced[gaps - 1] | self._unspaced[gaps]
            if unspaced.any():
                yield self._unspaced_questions(gaps[unspaced], vocabulary)
            at = gaps[~unspaced]
            left, right = self._reach(self._runs, at)
            prefixed = vocabulary.get(self.text.keys(left, at, PREFIX)) > 0
            suffixed = vocabulary.get(self.text.keys(at, right, SUFFIX)) > 0
            asked = prefixed | suffixed | self._is_cut[at] | ~(self._letter[at - 1] & self._letter[at])
            if len(at := at[asked]):
                columns = self._columns(at)
                columns["known"] = self._known(vocabulary, columns["left"], at, columns["right"])
                yield Questions(at, np.where(self._is_cut[at], 3.0, -3.0), _SPACED.keys(self.text, at, columns))

    def inner_questions(self, at: np.ndarray) -> Questions:
        """Whether the words on the two sides of a cut belong to one token."""
        return Questions(at, np.full(len(at), -3.0), _INNER.keys(self.text, at, self._columns(at)))

    def fused_questions(self, starts: np.ndarray, ends: np.ndarray, places: np.ndarray) -> Questions:
        """Whether the tokens at `places` stand for several words here, as their forms do elsewhere."""
        columns = self._neighbours(starts, ends, places) | {"end": ends[places]}
        columns |= {"after": columns["after2"], "after-2": columns["after2"] - 2, "end+2": ends[places] + 2}
        return Questions(starts[places], np.full(len(places), 2.0), _FUSED.keys(self.text, starts[places], columns))

    def end_questions(self, starts: np.ndarray, ends: np.ndarray) -> Iterator[Questions]:
        """Whether a sentence starts at a token. Where there is no question, none does."""
        shapes, numbers = self.text.shapes, np.arange(len(starts))
        verdicts = np.array([self.rules.verdicts.get(start, Verdict.UNMARKED) for start in starts.tolist()], int)
        margins, firsts, lasts = self._own_paragraphs(starts)
        edges = np.concatenate([[0], np.flatnonzero(verdicts >= Verdict.LIKELY), [len(starts) + 1]])
        last, following = self._reach(edges, np.maximum(numbers, 1))
        last, following = np.maximum(last, firsts), np.where(following > lasts, lasts + 2, following)
        before = ends[numbers - 1] - 1
        bare = (following - last > _UNPUNCTUATED_TOKENS) | shaped(shapes[np.maximum(before - 1, margins)], "t")
        hinted = (shapes[starts] == ord("A")) | ~shaped(shapes[before], "Aam0")
        unmarked = (verdicts == Verdict.UNMARKED) & (before + 1 < starts) & (bare | hinted)
        asked = np.flatnonzero((unmarked | (verdicts > Verdict.UNMARKED)) & (numbers > firsts))
        opened = (shaped(shapes[starts], _OPENERS).astype(int) - shaped(shapes[starts], _CLOSERS)).cumsum()
        for first in range(0, len(asked), _BLOCK):
            places = asked[first : first + _BLOCK]
            columns = self._neighbours(starts, ends, places) | {
                "verdict": np.where(bare & (verdicts == Verdict.UNMARKED), 0, verdicts)[places],
                "since": np.log2(places - last[places]).astype(int),
                "until": np.log2(following[places] - places).astype(int),
                "enclosed": opened[places - 1] > opened[np.maximum(last[places] - 1, 0)] * (last[places] > 0),
            }
            keys, doubtful = _END.keys(self.text, starts[places], columns), columns["verdict"] == Verdict.UNMARKED
            yield Questions(starts[places], _END_PRIORS[verdicts[places]], keys, _UNMARKED_MARGIN * doubtful)

    def _unspaced_questions(self, at: np.ndarray, vocabulary: Table) -> Questions:
        columns = self._columns(at)
        low, high = self._reach(self._cuts, at)
        columns |= {"low": low, "high": high, "low_length": np.minimum(at - low, 5)}
        columns |= {"high_length": np.minimum(high - at, 5), "known": self._known(vocabulary, low, at, high)}
        first, last = at[0] - _LONGEST_WORD, at[-1] + 1
        starts, lengths = np.arange(first, last), np.arange(1, _LONGEST_WORD + 1)[:, None]
        words = (vocabulary.get(self.text.keys(starts[None], starts + lengths, WORD)) > 0) * lengths
        longest = words.max(axis=0)
        spanning = longest[at - first - lengths]
        columns["starting"], columns["ending"] = (
            longest[at - first],
            words[lengths - 1, at - first - lengths].max(axis=0),
        )
        columns["spanning"] = (spanning * (spanning > lengths)).max(axis=0)
        stretch = self.rules.text[max(0, at[0] - 2) : at[-1] + 2]
        pairs = np.array(dictionary_pairs(" " * int(at[0] < 2) + stretch + " "), int)
        columns["pairs"] = pairs[at - at[0]] + 2 * pairs[at - at[0] + 1] + 4 * pairs[at - at[0] + 2]
        return Questions(at, np.where(self._is_cut[at], 1.5, -1.5), _UNSPACED.keys(self.text, at, columns))

    def _columns(self, at: np.ndarray) -> dict[str, np.ndarray]:
        before, after = self._runs.searchsorted(at) - 1, self._runs.searchsorted(at, "right")
        left, right = self._runs[before], self._runs[after]
        return {
            "left": left, "left2": self._runs[before - 1], "left3": self._runs[before - 2], "left+1": left + 1,
            "right": right, "right2": self._runs[after + 1], "right3": self._runs[after + 2],
            "right-2": right - 2, "right+2": right + 2,
            "left_length": np.minimum(at - left, 6), "right_length": np.minimum(right - at, 6),
            "rule": self._is_cut[at], "is_letter": self._letter[at - 1] | self._letter[at],
        }  # fmt: skip

    def _known(self, vocabulary: Table, left: np.ndarray, at: np.ndarray, right: np.ndarray) -> np.ndarray:
        keys = self.text.keys(np.array([left, at, left]), np.array([at, right, right]), WORD)
        return np.array([1, 2, 4]) @ (vocabulary.get(keys) > 0)

    @staticmethod
    def _reach(edges: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest of `edges` before and after each offset."""
        return edges[edges.searchsorted(at) - 1], edges[edges.searchsorted(at, "right")]

    def _own_paragraphs(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each token, its paragraph's first offset, first token and last token."""
        margins = np.array([start for start, _ in self.rules.paragraphs])
        own, firsts = margins.searchsorted(starts, "right") - 1, np.append(starts.searchsorted(margins), len(starts))
        return margins[own], firsts[own], firsts[own + 1] - 1

    def _neighbours(self, starts: np.ndarray, ends: np.ndarray, places: np.ndarray) -> dict[str, np.ndarray]:
        _, firsts, lasts = self._own_paragraphs(starts)
        before = starts[np.maximum(places - np.array([[1], [2], [3]]), firsts[places])]
        columns = {"before": before[0], "before2": before[1], "before3": before[2], "before+1": before[0] + 1}
        return columns | {"after": ends[places], "after2": ends[np.minimum(places + 1, lasts[places])]}
