"""A treebank's sentences as the text that they came from."""

from __future__ import annotations

from collections.abc import Sequence

from modeling_iwrkd.formats.conllu.sentence import Sentence

_UNSPACED = ("zh", "ja", "lzh", "yue")


def running_text(name: str, sentences: Sequence[Sentence]) -> str:
    gap = "" if name.partition("_")[0] in _UNSPACED else " "
    return "".join(
        ("\n\n" if any(comment.startswith(("# newpar", "# newdoc")) for comment in sentence.comments) else gap)
        + (sentence.comment("text") or " ".join(sentence.words))
        for sentence in sentences
    )
