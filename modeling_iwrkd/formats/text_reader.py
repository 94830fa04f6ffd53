"""Raw and pre-tokenised text as CoNLL-U sentences."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ..runtime.base.languages import language_code
from ..runtime.inputs.subwords import MAX_WORDS
from ..runtime.segmentation.protocol import Segmenter, Token
from ..runtime.segmentation.rules import SPACE, RuleSegmenter
from .conllu.sentence import Sentence
from .lines import Source

_HELD_CHARACTERS = 50_000
_TOKEN = re.compile(r"\S(?:[\S\xa0\u202f\u2007]*\S)?")  # a no-break space does not part a user's token


def token_sentences(lines: Iterable[tuple[int, str]], source: Source, ids: Iterator[object]) -> Iterator[Sentence]:
    """One sentence for each line that has a token. Tokens are never split again."""
    for number, line in lines:
        words = _TOKEN.findall(line.replace("\ufeff", " "))
        _check_length(len(words), source, number)
        if any(len(word.split()) > 2 for word in words):
            source.note(number, "kept no-break spaces inside tokens; to split there, replace them with spaces")
        if words:
            comments = [f"# sent_id = {next(ids)}", f"# text = {' '.join(words)}"]
            yield Sentence.from_words(words, source=source.name, line=number, comments=comments)


def segmented_sentence(
    text: str, tokens: Sequence[Token], *, source: str, line: int, comments: Sequence[str] = ()
) -> Sentence:
    """The sentence that `tokens` make in `text`, with its `# text` after `comments`.

    A multiword token gets a range row, which carries its `SpaceAfter=No`. White space becomes one plain space.
    """
    rows: list[list[str]] = []
    written, words = "", 0
    for token in tokens:
        form = text[token.start : token.end]
        glued = token.end < len(text) and not SPACE.match(text, token.end)
        written += form + " " * (not glued)
        several = len(token.words) > 1
        number = f"{words + 1}-{words + len(token.words)}" if several else str(words + 1)
        rows.append([number, form, *"_" * 7, "SpaceAfter=No" if glued else "_"])
        if several:
            rows += ([str(number), word, *"_" * 8] for number, word in enumerate(token.words, words + 1))
        words += len(token.words)
    return Sentence(source, [*comments, f"# text = {written.rstrip(' ')}"], rows, [line] * len(rows))


def line_sentences(
    lines: Iterable[tuple[int, str]],
    source: Source,
    ids: Iterator[object],
    *,
    language: str | None = None,
    segmenter: Segmenter | None = None,
    letters: str = "",
) -> Iterator[Sentence]:
    """One sentence for each line of untokenized text that has a token. Without a `segmenter`, the rules split it."""
    segment = partial((segmenter or RuleSegmenter()).segment, language=language_code(language), letters=letters)
    for number, line in lines:
        _check_length(len(line.split()), source, number)
        for tokens in segment(line, one_sentence=True):
            _check_length(sum(len(token.words) for token in tokens), source, number)
            comments = [f"# sent_id = {next(ids)}"]
            yield segmented_sentence(line, tokens, source=source.name, line=number, comments=comments)


def _check_length(words: int, source: Source, line: int) -> None:
    if words > MAX_WORDS:
        advice = "put each sentence on its own line, or use --format text"
        raise source.error(line, f"{words:,} words are more than the limit of {MAX_WORDS:,}; {advice}")


def text_sentences(
    lines: Iterable[tuple[int, str]],
    source: Source,
    ids: Iterator[object],
    *,
    language: str | None = None,
    segmenter: Segmenter | None = None,
    letters: str = "",
) -> Iterator[Sentence]:
    """The sentences of running text, by the rules if there is no `segmenter`. `# newpar` marks each paragraph."""
    segment = partial((segmenter or RuleSegmenter()).segment, language=language_code(language), letters=letters)
    paragraph = _Paragraph(source, ids, segment)
    for number, line in lines:
        if not line.strip():
            yield from paragraph.release(whole=True)
            paragraph = _Paragraph(source, ids, segment)
        for start in range(0, len(line) * bool(line.strip()), _HELD_CHARACTERS):
            paragraph.add(number, line[start : start + _HELD_CHARACTERS], continues=start > 0)
            if len(paragraph.text) > paragraph.held + _HELD_CHARACTERS:
                yield from paragraph.release(whole=False)
    yield from paragraph.release(whole=True)


class _Paragraph:
    """The text since the last blank line, less the sentences that were already given out."""

    def __init__(self, source: Source, ids: Iterator[object], segment: Callable[[str], list[list[Token]]]) -> None:
        self.source, self.ids, self.segment = source, ids, segment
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
        sentences = self.segment(self.text) if self.text else []
        cut = len(self.text) if whole or not sentences else sentences.pop()[0].start
        yield from map(self._sentence, sentences)
        first = max(0, bisect_right(self._line_starts, cut) - 1)
        self._line_starts = [start - cut for start in self._line_starts[first:]]
        self._line_numbers = self._line_numbers[first:]
        self.text = self.text[cut:]
        self.held = 2 * len(self.text)  # so that one endless word is not read again and again

    def _sentence(self, tokens: list[Token]) -> Sentence:
        comments = ["# newpar"] * self._is_new + [f"# sent_id = {next(self.ids)}"]
        self._is_new = False
        line = self._line_numbers[bisect_right(self._line_starts, tokens[0].start) - 1]
        return segmented_sentence(self.text, tokens, source=self.source.name, line=line, comments=comments)
