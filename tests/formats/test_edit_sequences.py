"""Whatever a person and their tools do to a draft between commands, their cells stay, and guesses stay guesses."""

import random
import re
from dataclasses import dataclass, field
from itertools import count
from types import SimpleNamespace

import conllu
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import WORDS, toy_rows

from modeling_iwrkd import Tree
from modeling_iwrkd.formats.conllu.drafts import in_context, persons_work
from modeling_iwrkd.formats.conllu.origins import Origin, origins
from modeling_iwrkd.formats.conllu.reader import read_conllu
from modeling_iwrkd.runtime.trees.spanning import best_tree

FORM, LEMMA, TAG, NAME, FEATS, HEAD, DEPREL = range(1, 8)
"""Each word has a name in XPOS, which every editor keeps. Here HEAD holds the head's name, or 0."""
VALUES = {
    LEMMA: ["x", "a b", "(x)", "[you]", "%"],
    TAG: ["NOUN", "VERB", "DET", "X"],
    FEATS: ["Number=Sing", "Case=Erg|Number=Plur"],
    DEPREL: ["obj", "aux:caus", "det", "nsubj"],
}
EDITS = ["change"] * 4 + ["attach"] * 2 + "check insert delete split_word split join reorder drop replace_all".split()
TOOLS = ["library", "arborator", "inception"]
COMMANDS = ["in_place"] * 4 + ["retag", "elsewhere", "overwrite"]


@dataclass
class Block:
    comments: list[str]
    rows: list[list[str]]


@dataclass
class Desk:
    """A file as its editor sees it, with what the person has written there, and what the model last wrote."""

    rng: random.Random
    blocks: list[Block] = field(default_factory=list)
    written: dict = field(default_factory=dict)
    shown: dict = field(default_factory=dict)
    touched: set = field(default_factory=set)
    names: count = field(default_factory=count)

    def word(self, form):
        return ["", form, "_", "_", f"w{next(self.names)}", *"_" * 5]

    def text(self):
        lines = []
        for block in self.blocks:
            numbers = {row[NAME]: str(number) for number, row in enumerate(block.rows, 1)}
            rows = ([numbers[r[NAME]], *r[1:HEAD], numbers.get(r[HEAD], r[HEAD]), *r[DEPREL:]] for r in block.rows)
            lines += [*block.comments, *map("\t".join, rows), ""]
        return "\n".join(lines) + "\n"

    def load(self, text):
        self.blocks = []
        for lines in (block.split("\n") for block in text.strip("\n").split("\n\n")):
            rows = [line.split("\t") for line in lines if line[0] != "#"]
            for row in rows:
                row[HEAD] = {other[0]: other[NAME] for other in rows}.get(row[HEAD], row[HEAD])
            self.blocks.append(Block([line for line in lines if line[0] == "#"], rows))

    def cells(self):
        return {(row[NAME], c): row[c] for block in self.blocks for row in block.rows for c in (*VALUES, HEAD)}

    def write(self, row, column, value):
        """To type again what the model wrote leaves no trace in any file, so that does not count."""
        row[column] = value
        self.written.pop((row[NAME], column), None)
        if value not in ("_", self.shown.get((row[NAME], column))):
            self.written[row[NAME], column] = value

    def cut_loose(self, block):
        for row in block.rows:
            if row[HEAD] not in {"0", *(other[NAME] for other in block.rows)}:
                self.write(row, HEAD, "_"), self.write(row, DEPREL, "_")

    def change(self, block, row):
        column = self.rng.choice([column for column in VALUES if column != DEPREL or row[HEAD] not in ("0", "_")])
        self.write(row, column, self.rng.choice(VALUES[column]))

    def attach(self, block, row):
        root = next((other for other in block.rows if other[HEAD] == "0"), row)
        if root is not row:
            self.write(row, HEAD, root[NAME]), self.write(row, DEPREL, self.rng.choice(VALUES[DEPREL]))

    def check(self, block, row):
        block.comments.insert(self.rng.randint(0, len(block.comments)), "# checked = yes")

    def insert(self, block, row):
        block.rows.insert(self.rng.randint(0, len(block.rows)), new := self.word(self.rng.choice(WORDS["DET"])))
        self.change(block, new), self.attach(block, new)

    def delete(self, block, row):
        if len(block.rows) > 1 and row[HEAD] != "0":
            block.rows.remove(row)
            self.written = {key: value for key, value in self.written.items() if key[0] != row[NAME]}
            self.cut_loose(block)

    def split_word(self, block, row):
        if len(row[FORM]) > 1:
            block.rows.insert(block.rows.index(row) + 1, new := self.word(row[FORM][-1]))
            row[FORM] = row[FORM][:-1]
            self.change(block, new)

    def split(self, block, row):
        if place := block.rows.index(row):
            second = Block(self.rng.choice([[], list(block.comments)]), block.rows[place:])
            del block.rows[place:]
            self.blocks.insert(self.blocks.index(block) + 1, second)
            self.cut_loose(block), self.cut_loose(second)

    def join(self, block, row):
        if block is not self.blocks[-1]:
            second = self.blocks.pop(self.blocks.index(block) + 1)
            self.touched |= {row[NAME] for row in second.rows}
            block.comments = self.rng.choice([block.comments, second.comments, block.comments + second.comments])
            block.rows += second.rows
            for root in [row for row in block.rows if row[HEAD] == "0"][1:]:
                self.attach(block, root)

    def reorder(self, block, row):
        self.rng.shuffle(block.comments)
        self.rng.shuffle(self.blocks)

    def drop(self, block, row):
        block.comments = [line for line in block.comments if "checked" in line or self.rng.random() < 0.3]

    def replace_all(self, *_):
        before = self.cells()
        self.load(re.sub(r"\bnsubj\b(?!:)", "nsubj:pass", self.text()))
        self.written |= {key: value for key, value in self.cells().items() if value != before[key]}

    def library(self, *_):
        self.load("".join(sentence.serialize() for sentence in conllu.parse(self.text())))

    def arborator(self, *_):
        for block in self.blocks:
            pairs = dict(line.split(" = ")[:2] for line in block.comments if " = " in line)
            block.comments = [f"{key} = {value}" for key, value in (pairs | {"# user_id": "ana"}).items()]

    def inception(self, *_):
        for block in self.blocks:
            block.comments = [line for line in block.comments if line.startswith(("# sent_id", "# text ="))]
            for row in block.rows:
                row[-1] = "_"

    def step(self, name):
        block = self.rng.choice(self.blocks)
        if name not in ("reorder", "library", "arborator"):
            reached = self.blocks if name in ("inception", "replace_all") else [block]
            self.touched |= {row[NAME] for one in reached for row in one.rows}
        getattr(self, name)(block, self.rng.choice(block.rows))


@pytest.fixture
def fickle_model(monkeypatch):
    """Guesses anew at random each time, so that a cell which it is not given does not stay by chance."""
    rng = random.Random()

    def tree(words, upos, heads, relations, lemmas, features):
        scores = np.random.default_rng(rng.randrange(99)).random((len(words) + 1,) * 2)
        heads = best_tree(scores, heads=heads, relations=relations)
        tags, names, lemmas, features = (
            [cell or rng.choice(VALUES[column]) for cell in cells or [None] * len(words)]
            for column, cells in ((TAG, upos), (DEPREL, relations), (LEMMA, lemmas), (FEATS, features))
        )
        names = [name if head else "root" for head, name in zip(heads, names, strict=True)]
        return Tree(words, tags, heads, names, [0.9] * len(words), lemmas=lemmas, features=features)

    def start_parsing(_, sentences, **given):
        columns = (given[name] for name in ("upos", "heads", "relations", "lemmas", "features"))
        return lambda: list(map(tree, sentences, *columns))

    monkeypatch.setattr("modeling_iwrkd.inference.loading.load_parser", lambda *_, **__: SimpleNamespace(config=None))
    monkeypatch.setattr("modeling_iwrkd.inference.chunks.needs_tags", lambda _: False)
    monkeypatch.setattr("modeling_iwrkd.inference.chunks.start_parsing", start_parsing)
    return rng


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), steps=st.lists(st.sampled_from(EDITS + TOOLS + COMMANDS), min_size=6, max_size=20))
def test_no_cell_of_a_persons_is_lost_or_taken_for_a_guess(iwrkd, fickle_model, tmp_path, seed, steps):
    fickle_model.seed(seed)
    desk, path, other = Desk(random.Random(seed)), tmp_path / "a.conllu", tmp_path / "b.conllu"

    def parse(source, output, *flags):
        return iwrkd("parse", source, "--fill", "--output", output, *flags)

    for number, row in enumerate(toy_rows(4, seed=seed), 1):
        desk.blocks.append(Block(["# newpar", f"# sent_id = {number}"], list(map(desk.word, row["words"]))))
    other.write_text(desk.text())
    assert parse(other, path, "--force", *["--confidence"] * (seed % 2)).status == 0
    desk.load(path.read_text())
    desk.shown = desk.cells()

    for name in [*steps, "in_place"]:
        if name not in COMMANDS:
            desk.step(name)
            continue
        path.write_text(before := desk.text())
        sentences = list(in_context(read_conllu(path)))
        for block, sentence in zip(desk.blocks, sentences, strict=True):
            for row, whose in zip(block.rows, origins(sentence), strict=True):
                assert not [c for c in whose if whose[c] is Origin.GUESSED and (row[NAME], c) in desk.written]
            if not desk.touched & {row[NAME] for row in block.rows}:
                assert persons_work(sentence) is None
        checked = [block for block in desk.blocks if "# checked = yes" in block.comments]
        cells = {key: value for key, value in desk.cells().items() if value != "_"}
        theirs = {key: cells[key] for key in cells if any(row[NAME] == key[0] for b in checked for row in b.rows)}

        if name == "overwrite":
            other.write_text(desk.blocks[0].rows[0][FORM].join(["1\t", "\t_" * 8 + "\n\n"]))
            if desk.written:
                assert parse(other, path).status == 1 and path.read_text() == before
            continue
        if name == "elsewhere" and "iwrkd_guesses" in before:
            done = parse(path, other, "--force")
            path.write_text(other.read_text() if done.status == 0 else before)
        else:
            done = parse(path, path, *["--retag"] * (name == "retag"))
        if done.status:  # the edits allow no tree
            assert re.search(r"a.conllu:\d+: .*correct the annotation", done.err) and path.read_text() == before
            continue
        desk.load(path.read_text())
        desk.shown = desk.cells()
        assert (desk.written | theirs).items() <= desk.shown.items()
