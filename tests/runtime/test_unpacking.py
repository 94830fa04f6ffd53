"""The bundled tables are unpacked into the cache once, and give the same from there."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from modeling_iwrkd.inference.bundled import model_location
from modeling_iwrkd.inference.companions import load_companions
from modeling_iwrkd.runtime.base.unpacking import Shelf
from modeling_iwrkd.runtime.inputs.companions import SHARED_FOLDER, _segmenter

TEXT = "Les enfants sont allés au marché. Ils y ont acheté des pommes."


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IWRKD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def what_is_known(location):
    _segmenter.cache_clear()
    companions = load_companions(str(location))
    sentences, counts = companions.segmenter.segment(TEXT), companions.counts.of("fr")
    lemma = companions.dictionary.of("fr")["NOUN"].lemma_of("enfants")
    return sentences, sentences[0].language, lemma, [table.tolist() for table in counts]


def test_an_array_is_unpacked_once():
    shelf = Shelf("once")
    assert shelf.array("a", "u4", 3, lambda: np.arange(3, dtype="u4")).tolist() == [0, 1, 2]
    assert shelf.array("a", "u4", 3, pytest.fail).tolist() == [0, 1, 2]


@pytest.mark.parametrize("left", [0, 0.5, 1])
def test_the_bundled_tables_are_the_same_from_the_cache_and_if_it_is_cut_short(cache, left):
    first = what_is_known(model_location("iwrkd-small"))
    assert first[1:3] == ("fr", "enfant")
    kept = {path: path.read_bytes() for path in cache.glob("unpacked/*/*")}
    assert {"keys", "profiles", "fr.words", "fr.tags"} <= {path.name for path in kept}
    for path, content in kept.items():
        path.write_bytes(content[: int(len(content) * left)])
    assert what_is_known(model_location("iwrkd-small")) == first
    assert {path: path.read_bytes() for path in kept} == kept


def test_they_open_without_a_cache(cache):
    cache.write_text("a file where the folder would be")
    assert what_is_known(model_location("iwrkd-small"))[1:3] == ("fr", "enfant")


def test_the_words_of_a_users_model_stay_out_of_the_cache(cache, tmp_path):
    bundled = Path(model_location("iwrkd-small"))
    own = shutil.copytree(bundled.parent / SHARED_FOLDER, tmp_path / "own")
    shutil.copy(bundled / "config.json", own)
    found = what_is_known(own)
    assert not (cache / "unpacked").exists()
    assert found == what_is_known(bundled)
