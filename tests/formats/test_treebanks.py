import gzip
import sys

import pytest
from datasets import DatasetDict
from support import CASES, ROOT, run_process
from toy import as_conllu, toy_rows, write_conllu

from modeling_iwrkd import IWRKDError, ParserCollator, load_parser, load_treebank
from modeling_iwrkd.data.treebanks import find_treebank, is_at_hand, read_split
from modeling_iwrkd.formats.inputs import InputOptions


@pytest.fixture
def release(tmp_path):
    write_conllu(tmp_path / "ud" / "UD_A-One" / "aa_one-ud-train.conllu", toy_rows(5))
    write_conllu(tmp_path / "ud" / "UD_A-One" / "aa_one-ud-dev.conllu", toy_rows(3, seed=1))
    (tmp_path / "ud" / "UD_B-Two").mkdir()
    (tmp_path / "ud" / "UD_B-Two" / "bb_two-ud-test.conllu.gz").write_bytes(
        gzip.compress(as_conllu(toy_rows(2)).encode())
    )
    return tmp_path / "ud"


def test_files_folders_releases_and_names_give_a_dataset_dict(release, monkeypatch):
    monkeypatch.setenv("IWRKD_DATA", str(release.parent))
    for data in (load_treebank(release / "UD_A-One"), load_treebank(release, "aa_one"), load_treebank("aa_one")):
        assert isinstance(data, DatasetDict)
        assert data.num_rows == {"train": 5, "dev": 3}
        assert data["train"].select_columns(["words", "upos", "heads", "relations"]).to_list() == toy_rows(5)
    assert load_treebank(release / "UD_B-Two" / "bb_two-ud-test.conllu.gz").num_rows == {"test": 2}


def test_a_release_of_many_treebanks_asks_for_one(release):
    with pytest.raises(IWRKDError, match="holds 2 treebanks"):
        load_treebank(release)


def test_a_treebank_in_two_folders_is_never_read_twice(release, monkeypatch):
    monkeypatch.setenv("IWRKD_DATA", str(release.parent))
    write_conllu(release.parent / "glossed" / "UD_A-One" / "aa_one-ud-train.conllu", toy_rows(2))
    assert len(read_split("aa_one", wanted=["train"]).sentences) == 5
    release.rename(release.with_name("copy"))
    with pytest.raises(IWRKDError, match=r"has the treebank in .*copy.* and in .*glossed"):
        read_split("aa_one", wanted=["train"])


def test_a_changed_file_is_read_again(tmp_path):
    for size in (2, 3):
        assert load_treebank(write_conllu(tmp_path / "mine.conllu", toy_rows(size))).num_rows == {"train": size}


def test_rows_keep_their_lines():
    rows = load_treebank(CASES / "multiword-tokens.conllu")["train"]
    assert "".join(rows["conllu"]) == (CASES / "multiword-tokens.conllu").read_text(encoding="utf-8")
    assert sum(map(len, rows["words"])) == 16


def test_stale_heads_are_refused_unless_trees_are_not_wanted():
    with pytest.raises(IWRKDError, match=r"stale-heads\.conllu:4: .*cycle"):
        load_treebank(CASES / "stale-heads.conllu")
    assert load_treebank(CASES / "stale-heads.conllu", trees=False)["train"][0]["heads"] == [None] * 4


def test_a_test_split_is_read_only_when_it_is_named(release):
    with pytest.raises(IWRKDError, match=r"has no train or dev split, only test; to use one, write .*:test"):
        read_split(release / "UD_B-Two", wanted=["train", "dev"])
    assert len(read_split(f"{release / 'UD_B-Two'}:test", wanted=["train"]).sentences) == 2


def test_a_slice_is_found_again_from_its_record(release):
    split = read_split(f"{release / 'UD_A-One'}:train[1:-1]", wanted=[])
    assert [sentence.words for sentence in split.sentences] == [row["words"] for row in toy_rows(5)[1:-1]]
    assert read_split(split.record["selection"], wanted=[]).record == split.record


def test_a_file_is_read_as_the_options_say(tmp_path):
    (tmp_path / "text.txt").write_text("It works. Yes.\n")
    found = read_split(tmp_path / "text.txt", wanted=[], options=InputOptions(format="tokens")).sentences
    assert [sentence.words for sentence in found] == [["It", "works.", "Yes."]]


def test_a_record_has_the_release_the_contributors_and_the_strictest_stated_licence(release):
    folder = release / "UD_A-One"
    (folder / "LICENSE.txt").write_text("Attribution-ShareAlike 4.0 International")
    rows = ["treebank\tsplit\trelease\tlicence", "UD_A-One\tdev\t2.8\tCC BY-NC-SA 3.0", "UD_A-One\ttrain\t2.9\t"]
    (release / "MANIFEST.tsv").write_text("\n".join(rows))
    record = read_split(folder, wanted=["dev"]).record
    assert (record["release"], record["licence"]) == ("2.8", "CC BY-NC-SA 3.0")

    (folder / "README.md").write_text("License: CC BY-SA 4.0\nContributors: Doe, Jo; Roe, Al\n")
    record = read_split(release.rename(release.with_name("ud-treebanks-v2.14")) / folder.name, wanted=["train"]).record
    assert (record["release"], record["contributors"]) == ("2.14", "Doe, Jo; Roe, Al")


@pytest.mark.slow
def test_every_real_treebank_is_found_by_its_name_with_a_licence(ud, monkeypatch):
    monkeypatch.setenv("IWRKD_DATA", str(ud))
    for file in ud.glob("UD_*/*-ud-test.conllu*"):
        name = file.name.partition("-ud-")[0]
        assert is_at_hand(name) and find_treebank(name).credits("test")["licence"], name


def test_the_collator_says_when_a_trainer_has_removed_its_columns(parser):
    with pytest.raises(IWRKDError, match="remove_unused_columns=False"):
        ParserCollator(parser)([{}])


@pytest.mark.slow
def test_the_example_fine_tunes_with_a_stock_trainer(trained, parser, tmp_path):
    for split, seed in (("train", 0), ("dev", 1)):
        rows = [
            row | {"relations": [r.replace("obl", "obl:place") for r in row["relations"]]}
            for row in toy_rows(48, seed=seed)
        ]
        write_conllu(tmp_path / "data" / f"{split}.conllu", rows)
    done = run_process(
        [sys.executable, ROOT / "examples" / "finetune.py", trained, tmp_path / "data", tmp_path / "out"], text=True
    )
    assert done.returncode == 0, done.stderr
    tuned = load_parser(tmp_path / "out")
    assert "obl:place" in tuned.config.relations
    assert not tuned.network.root.equal(parser.network.root)
    pairs = [
        (head, relation.partition(":")[0]) == wanted
        for tree, row in zip(
            tuned.parse([r["words"] for r in rows], [r["upos"] for r in rows]), toy_rows(48, seed=1), strict=True
        )
        for head, relation, wanted in zip(
            tree.heads, tree.relations, zip(row["heads"], row["relations"], strict=True), strict=True
        )
    ]
    assert float(done.stdout.split()[-1]) == pytest.approx(100 * sum(pairs) / len(pairs), abs=0.01)
