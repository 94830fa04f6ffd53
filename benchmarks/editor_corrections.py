"""How many corrections the editor's new guesses save: python benchmarks/editor_corrections.py [MODEL [WORDS [SEED]]]

From each pool of `UNSEEN.tsv` it draws random sentences until they have WORDS words. The parser gets only their forms.
A word is wrong if its tag, its head or its universal relation is. Without new guesses, every word that is wrong at
first must be mended. With them, the first wrong word is mended, one cell at a time in that order, and the parser
guesses anew after each cell, until the tree is right. A word that a new guess spoils is mended, and counted, too.
`alone` takes each sentence by itself. `in turn` is as in the editor: checked sentences' tags are hints for the next.
"""

from __future__ import annotations

import random
import sys
from collections import Counter
from collections.abc import Iterator

from unseen_languages import unseen

from modeling_iwrkd import load_parser
from modeling_iwrkd.editor import cells
from modeling_iwrkd.editor.guesser import Guess, Guesser
from modeling_iwrkd.experiments.markdown import table
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.formats.conllu.sentence import Sentence
from modeling_iwrkd.inference.chunks import ParseOptions
from modeling_iwrkd.runtime.base.labels import ROOT, universal
from modeling_iwrkd.runtime.trees.tree import Tree

UNITS = ("words", "cells")
SETTERS = (cells.set_tag, cells.set_head, cells.set_relation)


def sample(path: str, words: int, seed: int) -> Iterator[Sentence]:
    pool = read_conllu(path)
    for sentence in random.Random(seed).sample(pool, len(pool)):
        if words > 0:
            words -= len(sentence.words)
            yield sentence


def wrong_cells(tree: Tree, gold: Sentence) -> list[tuple[int, int, object]]:
    """Each as the word, the index in `SETTERS` and the right value, from left to right."""
    row = gold.tree_row()
    right = zip(row["upos"], row["heads"], map(universal, row["relations"]), strict=True)
    guessed = zip(tree.upos, tree.heads, map(universal, tree.relations), strict=True)
    return [
        (word, kind, value)
        for word, (wanted, found) in enumerate(zip(right, guessed, strict=True), 1)
        for kind, value in enumerate(wanted)
        if value not in (None, found[kind], ROOT)  # the root's relation comes with its head in any editor
    ]


def first_guess(guesser: Guesser, gold: Sentence) -> Guess:
    return guesser.guess(Sentence.from_words(gold.words, source=gold.source, line=1, comments=[]))


def corrections(guesser: Guesser, gold: Sentence) -> Iterator[str]:
    """`cells` for each cell that is changed, and `words` for each turn to another word."""
    guess, last = first_guess(guesser, gold), None
    while wrong := wrong_cells(guess.tree, gold):
        word, kind, value = next((cell for cell in wrong if cell[0] == last), wrong[0])
        yield from UNITS[word == last :]
        SETTERS[kind](work := guess.work(), word, value)
        guess, last = guesser.guess(work.finished()), word


def counted(guesser: Guesser, trees: list[Sentence]) -> Counter[tuple[str, str]]:
    """By the unit and the way."""
    counts = Counter[tuple[str, str]]()
    for place, gold in enumerate(trees):
        guesser.attest([])
        wrong = wrong_cells(first_guess(guesser, gold).tree, gold)
        counts.update({("cells", "without"): len(wrong), ("words", "without"): len({word for word, *_ in wrong})})
        counts.update((unit, "alone") for unit in corrections(guesser, gold))
        guesser.attest(trees[:place])
        counts.update((unit, "in turn") for unit in corrections(guesser, gold))
    return counts


def figures(counts: Counter[tuple[str, str]]) -> Iterator[object]:
    for unit in UNITS:
        yield (without := counts[unit, "without"])
        yield from (f"{counts[unit, way]} ({counts[unit, way] / without - 1:+.1%})" for way in ("alone", "in turn"))


def main(model: str = "iwrkd-multi", words: str = "400", seed: str = "0") -> None:
    guesser = Guesser(load_parser(model, backend="auto"), ParseOptions(), model)
    samples = {own["language"]: list(sample(own["pool"], int(words), int(seed))) for own in unseen().values()}
    counts = {language: counted(guesser, trees) for language, trees in samples.items()}
    counts["all"] = sum(counts.values(), Counter[tuple[str, str]]())
    print(f"{model}, on {sum(len(tree.words) for trees in samples.values() for tree in trees)} words")
    header = ["language", *(name for unit in UNITS for name in (f"{unit} without", "alone", "in turn"))]
    print(table(header, [[language, *figures(own)] for language, own in counts.items()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
