"""Raw and pre-tokenised text as CoNLL-U sentences."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..conllu.lines import Source
from ..conllu.sentence import Sentence
from ..model.encoding import MAX_WORDS
from ..model.segment_rules import SPACE, segment

_HELD_CHARACTERS = 50_000
_TOKEN = re.compile(r"\S(?:[\S\xa0\u202f\u2007]*\S)?")  # a no-break space does not part a user's token


def token_sentences(lines: Iterable[tuple[int, str]], source: Source, ids: Iterator[int]) -> Iterator[Sentence]:
    """One sentence for each line that has a token. Tokens are never split again."""
    for number, line in lines:
        words = _TOKEN.findall(line)
        if len(words) > MAX_WORDS:
            advice = "put each sentence on its own line, or use --format text"
            raise source.error(number, f"{len(words):,} words are more than the limit of {MAX_WORDS:,}; {advice}")
        if words:
            comments = [f"# sent_id = {next(ids)}", f"# text = {' '.join(words)}"]
            yield Sentence.from_words(words, source=source.name, line=number, comments=comments)


def text_sentences(
    lines: Iterable[tuple[int, str]], source: Source, ids: Iterator[int], *, language: str | None = None
) -> Iterator[Sentence]:
    """The sentences of running text. `# newpar` marks the first of each paragraph."""
    paragraph = _Paragraph(source, ids, language)
    for number, line in lines:
        if not line.strip():
            yield from paragraph.release(whole=True)
            paragraph = _Paragraph(source, ids, language)
        for start in range(0, len(line) * bool(line.strip()), _HELD_CHARACTERS):
            paragraph.add(number, line[start : start + _HELD_CHARACTERS], continues=start > 0)
            if len(paragraph.text) > paragraph.held + _HELD_CHARACTERS:
                yield from paragraph.release(whole=False)
    yield from paragraph.release(whole=True)


class _Paragraph:
    """The text since the last blank line, less the sentences that were already given out."""

    def __init__(self, source: Source, ids: Iterator[int], language: str | None) -> None:
        self.source, self.ids, self.language = source, ids, language
        self.text = ""
        self.held = 0
        self._line_starts: list[int] = []
        self._line_numbers: list[int] = []
        self._is_new = True

    def add(self, number: int, text: str, *, continues: bool) -> None:
        if not continues:
            self.text += "\n" if self.text else ""
            self._line_starts.append(len(self.text))
            self._line_numbers.append(number)
        self.text += text

    def release(self, *, whole: bool) -> Iterator[Sentence]:
        """Gives out all sentences or, to keep memory flat in a long paragraph, all but the last, which may go on."""
        sentences = segment(self.text, language=self.language) if self.text else []
        cut = len(self.text) if whole or not sentences else sentences.pop()[0][0]
        yield from map(self._sentence, sentences)
        first = max(0, bisect_right(self._line_starts, cut) - 1)
        self._line_starts = [start - cut for start in self._line_starts[first:]]
        self._line_numbers = self._line_numbers[first:]
        self.text = self.text[cut:]
        self.held = 2 * len(self.text)  # so that one endless word is not read again and again

    def _sentence(self, spans: list[tuple[int, int]]) -> Sentence:
        words = [self.text[start:end] for start, end in spans]
        glued = [left[1] == right[0] for left, right in pairwise(spans)]
        following = self.text[spans[-1][1] : spans[-1][1] + 1]
        glued.append(bool(following) and not SPACE.match(following))
        text = "".join(word + " " * (not tight) for word, tight in zip(words, glued, strict=True)).rstrip(" ")
        comments = ["# newpar"] * self._is_new + [f"# sent_id = {next(self.ids)}", f"# text = {text}"]
        self._is_new = False
        line = self._line_numbers[bisect_right(self._line_starts, spans[0][0]) - 1]
        misc = ["SpaceAfter=No" if tight else "_" for tight in glued]
        return Sentence.from_words(words, source=self.source.name, line=line, comments=comments, misc=misc)
