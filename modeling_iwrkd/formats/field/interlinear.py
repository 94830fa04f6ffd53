"""From the utterances of ELAN and FLEx to CoNLL-U sentences, under the keys that UD treebanks use."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...runtime.inputs.subwords import MAX_WORDS
from ...runtime.lexicons.tag_map import TagMap
from ...runtime.segmentation.protocol import Token
from ..conllu.sentence import LEMMA, MISC, TAG, XPOS, Sentence
from ..lines import Source
from ..text_reader import segmented_sentence
from .utterances import Morph, Utterance, Word

Splitter = Callable[[str], list[Token]]

_OPENING = '“„«‹([{¿¡「『（"'
_CLOSING = '.,;!?…”»›)]}"。，、！？」』）؟،؛۔।॥።፣။'
_NO_PUNCTUATION = "#%&*/@§"
_RESERVED = re.compile(r"(?:text|sent_id|parallel_id|global.*|iwrkd_.*|new(?:doc|par).*)?")
_LISTED_TAGS = 12


def interlinear_sentences(
    utterances: Sequence[Utterance],
    source: Source,
    ids: Iterator[object],
    *,
    split: Splitter,
    tags: TagMap,
    letters: str,
) -> Iterator[Sentence]:
    """A sentence for each utterance. `split` gives the tokens of text for which the file has no words."""
    # ELAN's own tokenizer leaves punctuation on the words. Whoever has set some apart has meant the rest to stay.
    is_tokenized = any(_is_punctuation(word.form) for utterance in utterances for word in utterance.words)
    unknown: Counter[str] = Counter()
    for utterance in utterances:
        if max(len(utterance.words), utterance.text.count(" ")) > MAX_WORDS:
            raise source.error(
                utterance.line, f"the utterance has more words than the limit of {MAX_WORDS:,}; split it"
            )
        words = [part for word in utterance.words for part in ([word] if is_tokenized else _unglued(word, letters))]
        text, comments = utterance.text, list(utterance.comments)
        placed = _placed(words, text, split) if text else None
        if placed is None:
            if text:
                source.note(utterance.line, "the words differ from their utterance, which is kept as text_orig")
            comments.append(("text_orig", text))
            text = _running_text(words)
            placed = _placed(words, text, split) or []
        if sum(len(token.words) for token, _ in placed) > MAX_WORDS:
            raise source.error(
                utterance.line, f"the utterance has more words than the limit of {MAX_WORDS:,}; split it"
            )
        if placed:
            first = [*utterance.openings, f"# sent_id = {next(ids)}"]
            tokens = [token for token, _ in placed]
            sentence = segmented_sentence(text, tokens, source=source.name, line=utterance.line, comments=first)
            sentence.comments += [f"# {_key(key)} = {value}" for key, value in comments if value]
            _annotate(sentence, placed, utterance, tags, unknown)
            yield sentence
    if unknown:
        listed = ", ".join(f"{name} ({count})" for name, count in unknown.most_common(_LISTED_TAGS))
        more = ", …" * (len(unknown) > _LISTED_TAGS)
        source.note(
            1, f"the model tags the words of these parts of speech, unless a --tag-map has them: {listed}{more}"
        )


def _annotate(
    sentence: Sentence,
    placed: list[tuple[Token, Word | None]],
    utterance: Utterance,
    tags: TagMap,
    unknown: Counter[str],
) -> None:
    words = [word or Word(form) for token, word in placed for form in token.words]
    for place, key, time in zip((0, -1), ("AlignBegin", "AlignEnd"), utterance.times, strict=True):
        if time is not None and key not in words[place].misc:
            words[place] = replace(words[place], misc=words[place].misc | {key: str(time)})
    for row, word in zip(sentence.word_rows, words, strict=True):
        stems = [morph for morph in word.morphs if morph.is_stem]
        classes = {stem.pos for stem in stems}
        pos = word.pos or (classes.pop() if len(classes) == 1 else "")
        row[LEMMA] = word.lemma or (stems[0].lemma.lstrip("*") if len(stems) == 1 else "") or "_"
        row[XPOS] = pos.replace(" ", "_") or "_"
        try:
            row[TAG] = tags[pos] or ("PUNCT" if utterance.words and _is_punctuation(word.form) else "_")
        except KeyError:
            unknown[pos] += 1
        misc = _morphemes(word) | {key: value for key, value in word.misc.items() if value}
        entries = [f"{key}={value}".replace("|", r"\p") for key, value in sorted(misc.items())]
        row[MISC] = "|".join([*entries, *[row[MISC]] * (row[MISC] != "_")]) or "_"


def _morphemes(word: Word) -> dict[str, str]:
    """`MSeg` and `MGloss` of a divided word. Its morphemes' glosses are also its `Gloss`, if it has no other."""
    found = {}
    if any(morph.gloss for morph in word.morphs):
        found["Gloss"] = _joined(word.morphs, [morph.gloss or "_" for morph in word.morphs])
    if len(word.morphs) > 1:
        found |= {"MGloss": found["Gloss"]} if found else {}
        found["MSeg"] = _joined(word.morphs, [morph.form for morph in word.morphs])
    return found


def _joined(morphs: list[Morph], parts: list[str]) -> str:
    joined = parts[0].rstrip("-=")
    for left, right, part in zip(morphs, morphs[1:], parts[1:], strict=False):
        joined += ("=" if left.form.endswith("=") or right.form.startswith("=") else "-") + part.strip("-=")
    return joined


def _placed(words: list[Word], text: str, split: Splitter) -> list[tuple[Token, Word | None]] | None:
    """The tokens of `text`: the words, and whatever lies between them. None if the words are not all in it."""
    placed: list[tuple[Token, Word | None]] = []
    folded = "".join(character.lower()[0] for character in text)
    end = 0

    def add_rest(start: int) -> None:
        if text[end:start].strip():
            placed.extend((Token(end + t.start, end + t.end, t.words), None) for t in split(text[end:start]))

    for word in words:
        form = "".join(character.lower()[0] for character in word.form)
        start = folded.find(form, end)
        while start >= 0 and _is_inside_a_word(text, start, start + len(form), end):
            start = folded.find(form, start + 1)
        if start < 0:
            return None
        add_rest(start)
        end = start + len(form)
        placed.append((Token(start, end, (text[start:end],)), word))
    if words and end < len(text) and _is_letter(text[end]) and _is_letter(text[end - 1]):
        return None
    add_rest(len(text))
    return placed


def _is_inside_a_word(text: str, start: int, end: int, searched_from: int) -> bool:
    """Whether a match lies past other words, and is glued to one. Words may touch only if nothing was passed over."""
    if not any(map(_is_letter, text[searched_from:start])):
        return False
    edges = [text[max(0, place - 1) : place + 1] for place in (searched_from, start, end) if 0 < place < len(text)]
    return any(all(map(_is_letter, edge)) for edge in edges)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" and character not in _NO_PUNCTUATION for character in form)


def _unglued(word: Word, letters: str) -> list[Word]:
    """The word, with the punctuation at its edges as words of their own. Apostrophes, hyphens and colons stay."""
    opening, closing = ("".join(set(marks) - set(letters)) for marks in (_OPENING, _CLOSING))
    core = word.form.lstrip(opening).rstrip(closing)
    if not core or core.count("(") != core.count(")") or core.count("[") != core.count("]"):  # as in "ka(ni)"
        return [word]
    before, _, after = word.form.partition(core)
    marks = ([Word(run[0]) for run in re.finditer(r"(.)\1*", edge)] for edge in (before, after))
    return [*next(marks), replace(word, form=core), *next(marks)]


def _running_text(words: list[Word]) -> str:
    text, is_open, in_quotes = "", True, False
    for word in words:
        in_quotes ^= word.form == '"'
        opens = in_quotes if word.form == '"' else word.form in _OPENING
        closes = not opens and not word.form.strip(_CLOSING + ":")
        text += word.form if is_open or closes else f" {word.form}"
        is_open = opens
    return text


def _key(name: str) -> str:
    """A tier's name as the key of a comment, and none that CoNLL-U has a meaning for."""
    key = re.sub(r"[^\w-]+", "_", name).strip("_")
    return f"tier_{key}" if _RESERVED.fullmatch(key) else key
