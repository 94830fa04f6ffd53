"""UDPipe 1, trained on a few trees with its default settings. It needs `pip install ufal.udpipe`."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from modeling_iwrkd import Tree
from modeling_iwrkd.training.sampling import Row


def udpipe_trees(trees: Sequence[Row], test: Sequence[Row]) -> list[Tree]:
    """The tags and trees that a tagger and a parser trained on `trees` give the words of `test`."""
    from ufal import udpipe

    def sentence_of(row: Row, *, annotated: bool) -> udpipe.Sentence:
        sentence = udpipe.Sentence()
        for place, form in enumerate(row["words"]):
            word = sentence.addWord(form)
            if annotated:
                word.upostag, word.lemma = row["upos"][place], row["lemmas"][place] or form
                word.feats = (row["features"][place] or "_").strip("_")
        for place in range(len(row["words"]) * annotated):
            sentence.setHead(place + 1, row["heads"][place], row["relations"][place])
        return sentence

    data, error = udpipe.Sentences([sentence_of(row, annotated=True) for row in trees]), udpipe.ProcessingError()
    default, none = udpipe.Trainer.DEFAULT, udpipe.Trainer.NONE
    trained = udpipe.Trainer.train("morphodita_parsito", data, udpipe.Sentences(), none, default, default, error)
    if error.occurred():
        raise RuntimeError(error.message)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_bytes(trained)
        model = udpipe.Model.load(str(Path(folder, "model")))
    found = []
    for row in test:
        sentence = sentence_of(row, annotated=False)
        model.tag(sentence, default)
        model.parse(sentence, default)
        columns = zip(*((word.upostag, word.head, word.deprel) for word in sentence.words[1:]), strict=True)
        tags, heads, relations = map(list, columns)
        found.append(Tree(row["words"], tags, heads, relations, [0.0] * len(tags)))
    return found
