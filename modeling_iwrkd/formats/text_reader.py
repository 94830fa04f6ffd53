"""Raw and pre-tokenised text as CoNLL-U sentences."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, groupby

from ..runtime.base.languages import language_code
from ..runtime.inputs.subwords import MAX_WORDS
from ..runtime.segmentation.layout import BY_LINES, is_unpunctuated
from ..runtime.segmentation.protocol import Segment, Segmenter, Token, language_of
from ..runtime.segmentation.rules import SPACE, RuleSegmenter
from .conllu.sentence import Sentence
from .lines import Source

_HELD_CHARACTERS = 50_000
_CONTEXT = 30
_NEW_PARAGRAPH = "\u2029"
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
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
    for start, end, own in tokens:
        form = text[start:end]
        glued = text[end : end + 1] not in ("", " ") and not SPACE.match(text, end)
        written += form if glued else form + " "
        number = f"{words + 1}-{words + len(own)}" if len(own) > 1 else str(words + 1)
        rows.append([number, form, "_", "_", "_", "_", "_", "_", "_", "SpaceAfter=No" if glued else "_"])
        if len(own) > 1:
            rows += ([str(number), word, *"_" * 8] for number, word in enumerate(own, words + 1))
        words += len(own)
    comments = [*comments, f"# text = {written.rstrip(' ')}"]
    return Sentence(source, comments, rows, [line] * len(rows), language=language_of(tokens))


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
    for block in _blocks(lines, source):
        text = _NEW_PARAGRAPH.join(line for _, line in block)  # as one document, whose lines share their language
        starts = list(accumulate((len(line) + 1 for _, line in block), initial=0))
        for place, run in groupby(segment(text), lambda tokens, edges=starts: bisect_right(edges, tokens[0].start)):  # type: ignore[misc]
            parts, number = list(run), block[place - 1][0]
            tokens = Segment(chain(*parts), language_of(max(parts, key=len)))
            _check_length(sum(len(token.words) for token in tokens), source, number)
            yield segmented_sentence(
                text, tokens, source=source.name, line=number, comments=[f"# sent_id = {next(ids)}"]
            )


def _blocks(lines: Iterable[tuple[int, str]], source: Source) -> Iterator[list[tuple[int, str]]]:
    """The lines, a bounded amount at a time. None but an only block is so short that its language is in doubt."""
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in lines:
        _check_length(len(line.split()), source, number)
        block.append((number, line))
        if (size := size + len(line) + 1) > _HELD_CHARACTERS:
            yield block[:-_CONTEXT]
            block = block[-_CONTEXT:]
            size = 0
    yield block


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
    held = _Held(source, ids, segment)
    for number, line in lines:
        for start in range(0, max(len(line), 1), _HELD_CHARACTERS):
            held.add(number, line[start : start + _HELD_CHARACTERS], continues=start > 0)
            if len(held.text) > held.kept + _HELD_CHARACTERS:
                yield from held.release(whole=False)
    yield from held.release(whole=True)


class _Held:
    """The text that has been read, less the sentences that were already given out."""

    def __init__(self, source: Source, ids: Iterator[object], segment: Callable[[str], list[list[Token]]]) -> None:
        self.source, self.ids, self.segment = source, ids, segment
        self.text = ""
        self.kept = 0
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
        """Gives out all sentences or, to keep memory flat, all but the last few, which are the next ones' context."""
        if by_lines := is_unpunctuated(self.text):
            self.source.note(self._line_numbers[0], BY_LINES)
        sentences = self.segment(self.text.replace("\n", _NEW_PARAGRAPH) if by_lines else self.text)
        given = len(sentences) if whole else max(len(sentences) - _CONTEXT, len(sentences) // 2)
        starts = [*(tokens[0].start for tokens in sentences), len(self.text)]
        for tokens, following in zip(sentences[:given], starts[1:], strict=False):
            comments = ["# newpar"] * self._is_new + [f"# sent_id = {next(self.ids)}"]
            self._is_new = bool(_BLANK_LINE.search(self.text, tokens[-1].end, following))
            line = self._line_numbers[bisect_right(self._line_starts, tokens[0].start) - 1]
            yield segmented_sentence(self.text, tokens, source=self.source.name, line=line, comments=comments)
        cut = starts[given]
        first = max(0, bisect_right(self._line_starts, cut) - 1)
        self._line_starts = [start - cut for start in self._line_starts[first:]]
        self._line_numbers = self._line_numbers[first:]
        self.text = self.text[cut:]
        self.kept = 2 * len(self.text)  # so that one endless word is not read again and again
