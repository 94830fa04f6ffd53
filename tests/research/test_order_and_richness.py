import csv
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support import ROOT
from toy import write_conllu

from modeling_iwrkd.data.treebanks import is_at_hand
from modeling_iwrkd.experiments.languages import LANGUAGES as TREEBANKS
from modeling_iwrkd.experiments.positional.setups import LANGUAGES

CAT = {"words": ["the", "cat", "sleeps"], "upos": ["DET", "NOUN", "VERB"]}


def triple(found, name):
    return next(
        entry for entry in found["triples"] if [entry[k] for k in ("dependent", "relation", "head")] == name.split()
    )


def test_the_distance_is_the_mean_difference_over_52_triples(iwrkd, tmp_path):
    first = CAT | {"heads": [2, 3, 0], "relations": ["det", "nsubj:pass", "root"]}
    second = {"words": ["sleeps", "cat"], "upos": ["VERB", "NOUN"], "heads": [0, 1], "relations": ["root", "nsubj"]}
    files = write_conllu(tmp_path / "a.conllu", [first]), write_conllu(tmp_path / "b.conllu", [second] * 3 + [first])
    found = json.loads(iwrkd("order", *files, "--json").out)
    assert found["distance"] == pytest.approx((1 - 1 / 4) / 52, abs=1e-6)
    assert found["triples"][0] == triple(found, "NOUN nsubj VERB")
    assert found["triples"][0]["second"] == {"arcs": 4, "left_share": 0.25}
    lacking = write_conllu(tmp_path / "c.conllu", [second])
    assert json.loads(iwrkd("order", files[0], lacking, "--json").out)["distance"] == pytest.approx(1.5 / 52, abs=1e-6)


def test_order_leads_with_the_basic_orders_and_their_shortest_examples(iwrkd, tmp_path):
    def row(tags, heads, relations):
        return {"words": tags.lower().split(), "upos": tags.split(), "heads": heads, "relations": relations.split()}

    rows = [
        row("NOUN NOUN ADJ NOUN ADP VERB", [6, 6, 2, 6, 4, 0], "nsubj obj amod obl case root"),
        row("PRON NOUN VERB", [3, 3, 0], "nsubj obj root"),
        row("VERB NOUN NOUN NOUN VERB VERB", [0, 3, 1, 1, 4, 3], "root nmod:poss nsubj obj acl:relcl acl"),
    ]
    path = write_conllu(tmp_path / "a.conllu", rows)
    ids = re.findall("sent_id = (.*)", path.read_text())
    found = json.loads(iwrkd("order", path, "--json").out)["orders"]["first"]
    assert found["clause"]["SOV"] == {"count": 2, "share": 2 / 3, "example": ids[1]}
    assert {question: {order: one["count"] for order, one in own.items() if one["count"]}
            for question, own in found.items()} == {
        "clause": {"SOV": 2, "VSO": 1}, "clause_with_nouns": {"SOV": 1, "VSO": 1},
        "subject": {"before": 2, "after": 1}, "object": {"before": 2, "after": 1}, "adposition": {"after": 1},
        "adjective": {"after": 1}, "genitive": {"before": 1}, "marked_genitive": {"before": 1},
        "relative_clause": {"after": 1},
    }  # fmt: skip
    assert iwrkd("order", path).out.splitlines()[2].split()[-4:] == ["SOV", "66.7%", "2", ids[1]]


def test_a_profile_is_a_table_and_a_plot(iwrkd, toy, tmp_path):
    done = iwrkd("order", toy.train, "--output", tmp_path / "plot.png")
    assert [line.split()[3:5] for line in done.out.splitlines() if line.startswith("ADP        case      NOUN")] == [
        ["#" * 10, "100%"]
    ]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "no arcs" in iwrkd("order", toy.target).err


def test_a_model_shows_its_teachers_order_or_its_students(iwrkd, toy, trained, tmp_path):
    found = json.loads(iwrkd("order", toy.train, toy.target_gold, "--model", trained, "--json").out)
    assert found["names"]["predicted"] == "teacher" and found["predicted_distance"] != found["distance"]
    assert "no order scorer" in iwrkd("order", toy.train, "--model", trained, "--predictor", "student").err
    assert iwrkd("train", *toy.arguments, "--recipe", "wol", "--output", tmp_path).status == 0
    found = json.loads(iwrkd("order", toy.dev, "--model", tmp_path, "--json").out)
    assert (
        triple(found, "DET det NOUN")["predicted"]["left_share"]
        > 0.7
        > 0.3
        > triple(found, "NOUN obj VERB")["predicted"]["left_share"]
    )


def test_distances_from_english_on_real_treebanks_correlate_with_the_papers(iwrkd, ud):
    with (ROOT / "modeling_iwrkd" / "experiments" / "cross_lingual" / "paper.csv").open() as file:
        published = {row["language"]: float(row["distance"]) for row in list(csv.DictReader(file))[::3]}
    if not all(is_at_hand(language.test.partition(":")[0]) for language in TREEBANKS.values()):
        pytest.skip("IWRKD_DATA lacks some of the paper's treebanks")
    found = [
        json.loads(iwrkd("order", "en_ewt:test[:500]", f"{TREEBANKS[code].test}[:500]", "--json").out)["distance"]
        for code in published
    ]
    assert len(found) == 11 and np.corrcoef(found, list(published.values()))[0, 1] >= 0.9
    assert np.mean(found) == pytest.approx(np.mean(list(published.values())), abs=0.03)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_file_whose_name_is_not_utf8_is_plotted(iwrkd, toy, tmp_path):
    path = shutil.copy(toy.dev, tmp_path / os.fsdecode(b"caf\xe9.conllu"))
    assert iwrkd("order", path, "--output", tmp_path / "plot.svg").status == 0
    assert "caf\ufffd.conllu" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_the_breakdown_counts_each_arc_in_its_groups(iwrkd, tmp_path):
    gold = write_conllu(tmp_path / "gold.conllu", [CAT | {"heads": [2, 3, 0], "relations": ["det", "nsubj", "root"]}])
    system = write_conllu(tmp_path / "system.conllu", [CAT | {"heads": [3, 3, 0], "relations": ["det", "obj", "root"]}])
    by = json.loads(iwrkd("evaluate", gold, system, "--breakdown", "--json").out)["by"]
    assert by["relation"]["nsubj"] == {"gold": 1, "system": 0, "uas": 100, "las": 0, "precision": None}
    assert by["direction"]["left"] == {"gold": 2, "system": 2, "uas": 50, "las": 0, "precision": 0}
    assert (by["length"]["1"]["gold"], by["length"]["2"]["system"], by["length"]["root"]["las"]) == (2, 1, 100)
    assert "\nlength " in iwrkd("evaluate", gold, system, "--breakdown").out


def test_ttr_pools_files_keeps_case_and_averages_over_windows(iwrkd, tmp_path):
    (tmp_path / "a.txt").write_text("The cat, the cat.\n")
    conllu = write_conllu(tmp_path / "b.conllu", [CAT | {"heads": [2, 3, 0], "relations": ["det", "nsubj", "root"]}])
    found = json.loads(iwrkd("ttr", tmp_path / "a.txt", conllu, "--window", 4, "--json").out)
    tokens = "The cat , the cat . the cat sleeps".split()
    windows = [len(set(tokens[start : start + 4])) / 4 for start in range(6)]
    assert found == {"types": 6, "tokens": 9, "ttr": 6 / 9, "mattr": pytest.approx(np.mean(windows)), "window": 4}
    assert json.loads(iwrkd("ttr", conllu, "--json").out)["mattr"] is None


def test_ttr_segments_chinese_and_refuses_an_empty_file(iwrkd, tmp_path):
    (tmp_path / "zh.txt").write_text("我们喜欢音乐。\n", encoding="utf-8")
    assert json.loads(iwrkd("ttr", tmp_path / "zh.txt", "--json").out)["tokens"] == 4
    (tmp_path / "empty.txt").touch()
    assert "has no words" in iwrkd("ttr", tmp_path / "empty.txt").err


@pytest.mark.slow
@pytest.mark.parametrize("code", [code for code in LANGUAGES if code != "zh"])
def test_ttr_on_flores_is_the_papers(iwrkd, code):
    files = sorted(Path(os.environ.get("IWRKD_DATA", "no such folder")).glob(f"flores/*/{LANGUAGES[code].flores}.*"))
    if not files:
        pytest.skip("IWRKD_DATA has no FLORES-200")
    assert json.loads(iwrkd("ttr", *files, "--json").out)["ttr"] == pytest.approx(LANGUAGES[code].paper_ttr, abs=0.005)
