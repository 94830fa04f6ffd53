"""From utterances to CoNLL-U sentences, under the keys that UD treebanks use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...runtime.lexicons.tag_map import TagMap
from ...runtime.segmentation.protocol import Token
from ..conllu.sentence import LEMMA, MISC, TAG, XPOS, Sentence
from ..lines import Source
from ..text_reader import segmented_sentence
from .marks import without_marks
from .morphemes import lemma_of, morpheme_entries, part_of_speech
from .placing import Splitter, is_punctuation, placed_words, running_text, unglued
from .utterances import Utterance, Word, check_length

_RESERVED = re.compile(r"(?:text|sent_id|parallel_id|global.*|iwrkd_.*|new(?:doc|par).*|checked)?")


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
    is_tokenized = any(is_punctuation(word.form) for utterance in utterances for word in utterance.words)
    unknown: Counter[str] = Counter()
    openings: list[str] = []
    for utterance in utterances:
        check_length(max(len(utterance.words), utterance.text.count(" ")), utterance.line, source)
        text, words = without_marks(utterance, source)
        if utterance.is_split_at_spaces or not is_tokenized:
            words = [part for word in words for part in unglued(word, letters)]
        placed = placed_words(words, text, split) if text else None
        if placed is None:
            if text:
                source.note(utterance.line, "the words differ from their utterance, which is kept as text_orig")
            text = running_text(words)
            placed = placed_words(words, text, split) or []
        comments = [*utterance.comments, ("text_orig", utterance.text if text != utterance.text else "")]
        check_length(sum(len(token.words) for token, _ in placed), utterance.line, source)
        openings = list(dict.fromkeys([*openings, *utterance.openings]))
        if placed:
            first, openings = [*openings, f"# sent_id = {next(ids)}"], []
            tokens = [token for token, _ in placed]
            sentence = segmented_sentence(text, tokens, source=source.name, line=utterance.line, comments=first)
            sentence.comments += [f"# {_key(key)} = {value}" for key, value in comments if value]
            _annotate(sentence, placed, utterance, tags, unknown)
            yield sentence
    if unknown:
        listed = ", ".join(f"{name} ({count})" for name, count in unknown.most_common())
        source.note(1, f"the model tags the words of these parts of speech, unless a --tag-map has them: {listed}")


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
        pos = part_of_speech(word)
        row[LEMMA] = lemma_of(word) or "_"
        row[XPOS] = pos.replace(" ", "_") or "_"
        row[TAG] = "PUNCT" if utterance.words and is_punctuation(word.form) else "_"
        try:
            row[TAG] = tags[pos] or row[TAG]
        except KeyError:
            unknown.update([pos] * (row[TAG] == "_"))
        misc = {} if is_punctuation(word.form) else morpheme_entries(word)
        misc |= {key: value for key, value in word.misc.items() if value}
        entries = [f"{key}={value.strip()}".replace("|", r"\p") for key, value in sorted(misc.items())]
        row[MISC] = "|".join([*entries, *[row[MISC]] * (row[MISC] != "_")]) or "_"


def _key(name: str) -> str:
    """A tier's name as the key of a comment, and none that CoNLL-U has a meaning for."""
    key = re.sub(r"[^\w-]+", "_", name).strip("_")
    return f"tier_{key}" if _RESERVED.fullmatch(key) else key
