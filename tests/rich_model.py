"""A tiny parser with every part that the default model has, as fixtures."""

import re

import pytest
from toy import as_conllu, toy_rows

from modeling_iwrkd.cli.main import main


def with_morphology(conllu):
    """Verbs lose their -s in the lemma, and nouns and verbs have features."""

    def filled(row):
        form, tag = row[2], row[3]
        features = {"NOUN": "Number=Sing", "VERB": "Person=3|Tense=Pres"}.get(tag, "_")
        return f"{row[1]}\t{form}\t{form[:-1] if tag == 'VERB' else form}\t{tag}\t_\t{features}"

    return re.sub(r"(?m)^(\d+)\t(\S+)\t_\t(\w+)\t_\t_", filled, conllu)


@pytest.fixture(scope="session")
def rich_treebank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rich") / "UD_English-Toy"
    folder.mkdir()
    for split, rows in (("train", toy_rows(300)), ("dev", toy_rows(20, seed=1))):
        (folder / f"en_toy-ud-{split}.conllu").write_text(with_morphology(as_conllu(rows)))
    return folder


@pytest.fixture(scope="session")
def rich(rich_treebank):
    """Its folder."""
    settings = "context_size=16 knows_languages=true cipher_words=1500 untagged_share=0.7 max_steps=250 epochs=9"
    data = ["--train", str(rich_treebank), "--dev", str(rich_treebank), "--profile", "smoke", "--recipe", "direct"]
    folder = rich_treebank.parent / "model"
    assert main(["train", *data, *(f"--set={setting}" for setting in settings.split()), "--output", str(folder)]) == 0
    return folder
