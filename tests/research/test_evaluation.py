import json
import random
import re

import evaluate
import pytest
from support import official_scores
from toy import toy_rows, write_conllu
from udtools import udeval

from modeling_iwrkd import ATTACHMENT_METRIC
from modeling_iwrkd.evaluation.comparison import file_scores
from modeling_iwrkd.formats.conllu.reader import read_conllu

GOLD = {"words": list("abc."), "upos": ["DET", "NOUN", "VERB", "PUNCT"], "heads": [2, 3, 0, 3]}
GOLD["relations"] = ["det", "nsubj:pass", "root", "punct"]
SYSTEM = GOLD | {
    "upos": ["DET", "X", "VERB", "X"],
    "heads": [2, 3, 0, 2],
    "relations": ["amod", "nsubj", "root", "punct"],
}
# Heads: 3 of 4. Labelled: b and c. Content words: 2 in gold, 3 in system, 2 right. Without the full stop: 3 words.
SCORES = {
    "words": 4,
    "upos": 50,
    "uas": 75,
    "las": 50,
    "clas": 2 * 200 / 5,
    "uas_no_punct": 100,
    "las_no_punct": 200 / 3,
}
# Neither has features or lemmas. Of the two right content words, b has the wrong tag and lacks its determiner.
MORPHOLOGY = {"features": 100, "lemmas": 100, "mlas": 200 / 5, "blex": 2 * 200 / 5}
OFFICIAL_NAMES = {
    "token_f1": "Tokens", "sentence_f1": "Sentences", "word_f1": "Words", "upos": "UPOS", "features": "UFeats",
    "lemmas": "Lemmas", "uas": "UAS", "las": "LAS", "clas": "CLAS", "mlas": "MLAS", "blex": "BLEX",
}  # fmt: skip


def test_the_command_gives_the_scores_worked_out_above(iwrkd, tmp_path):
    files = write_conllu(tmp_path / "gold", [GOLD]), write_conllu(tmp_path / "system", [SYSTEM])
    assert json.loads(iwrkd("evaluate", *files, "--json").out) == pytest.approx(SCORES | MORPHOLOGY, abs=1e-4)
    assert "las            50.00\n" in iwrkd("evaluate", *files).out


def test_evaluate_loads_the_module(parser):
    metric = evaluate.load(ATTACHMENT_METRIC)
    assert metric.compute(predictions=[SYSTEM], references=[GOLD]) == pytest.approx(SCORES)
    (tree,) = parser.parse([GOLD["words"]])
    metric.add(prediction=tree, reference=tree)
    assert metric.compute()["las"] == 100


def assert_agrees_with_udeval(iwrkd, gold, system, *flags):
    ours, official = json.loads(iwrkd("evaluate", gold, system, "--json", *flags).out), official_scores(gold, system)
    assert 0 < ours["las"] < ours["uas"] < 100
    for key in OFFICIAL_NAMES.keys() & ours.keys():
        assert ours[key] == pytest.approx(official[OFFICIAL_NAMES[key].lower()], abs=0.01)


def random_annotation(text, rng):
    """`text` cut at random into sentences and tokens, some of them multiword tokens, with random columns."""
    lines = []
    while text:
        rows, words = [], 0
        while text and (not rows or rng.random() < 0.8):
            size = rng.randint(1, 3)
            token, text = text[:size], text[size:]
            forms = rng.choices(["a", "b", "A", "ab"], k=rng.randint(2, 3)) if rng.random() < 0.3 else [token]
            if len(forms) > 1:
                rows.append([f"{words + 1}-{words + len(forms)}", token])
            rows += [[str(words := words + 1), form] for form in forms]
        for number, form in rows:
            if "-" in number:
                lines.append("\t".join([number, form, *"_" * 8]))
                continue
            head = rng.randint(max(1, int(number) - 2), int(number) - 1) if number != "1" else 0
            relation = rng.choice(["obj", "obj:x", "obj", "det", "punct"]) if head else "root"
            features = rng.choice(["_", "_", "Case=Nom", "Case=Nom|Style=Rare", "Style=Rare"])
            cells = [rng.choice("xy_"), rng.choice(["NOUN"] * 5 + ["X"]), "_", features, str(head), relation]
            lines.append("\t".join([number, form, *cells, "_", "_"]))
        lines.append("")
    return "\n".join(lines) + "\n"


def test_any_two_segmentations_of_a_text_get_the_official_scores(tmp_path):
    rng, paths, inexact = random.Random(0), (tmp_path / "gold", tmp_path / "system"), set()
    for _ in range(500):
        text = "".join(rng.choices("ab", k=rng.randint(2, 14)))
        files = [random_annotation(text, rng) for _ in paths]
        for path, content in zip(paths, files, strict=True):
            path.write_text(content, encoding="utf-8")
        ours = file_scores(*map(read_conllu, paths), system_name="system", align=True)
        official = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in paths))
        for key, name in OFFICIAL_NAMES.items():
            assert ours[key] == pytest.approx(100 * official[name].f1), (key, *files)
        inexact |= {key for key in OFFICIAL_NAMES if 0 < ours[key] < 100}
    assert inexact == set(OFFICIAL_NAMES)


def test_scores_agree_with_udeval(iwrkd, trained, toy, tmp_path):
    iwrkd("parse", toy.target_gold, "--model", trained, "--retag", "--output", tmp_path / "system")
    assert_agrees_with_udeval(iwrkd, toy.target_gold, tmp_path / "system")


@pytest.mark.parametrize("treebank", ["UD_English-EWT", "UD_French-GSD", "UD_Hebrew-HTB"])
def test_scores_agree_with_udeval_on_real_files(iwrkd, ud, trained, tmp_path, treebank):
    sentences = random.Random(0).sample(read_conllu(next(ud.glob(f"{treebank}/*-dev.conllu*"))), 300)
    gold, text, system = tmp_path / "gold", tmp_path / "text", tmp_path / "system"
    gold.write_text("".join(sentence.to_conllu() for sentence in sentences), encoding="utf-8")
    iwrkd("parse", gold, "--model", trained, "--retag", "--output", system)
    assert_agrees_with_udeval(iwrkd, gold, system)
    text.write_text(" ".join(sentence.comment("text") for sentence in sentences), encoding="utf-8")
    iwrkd("parse", text, "--format", "text", "--model", trained, "--output", system)
    assert_agrees_with_udeval(iwrkd, gold, system, "--align")


@pytest.mark.parametrize(
    ("change", "place", "cause"),
    [
        (lambda rows: [rows[0], rows[1] | {"words": ["a", "b", "x", "."]}], "system:12", "'x' where .*gold:12 has 'c'"),
        (lambda rows: rows[:1], "gold:10", "ends before this sentence"),
        (lambda rows: [*rows, GOLD], "system:17", "the gold file ends before"),
        (lambda rows: [{key: value[:3] for key, value in GOLD.items()}, GOLD], "system:5", "the sentence's end where"),
    ],
)
def test_words_that_differ_are_refused_at_their_line(iwrkd, tmp_path, change, place, cause):
    done = iwrkd(
        "evaluate", write_conllu(tmp_path / "gold", [GOLD] * 2), write_conllu(tmp_path / "system", change([GOLD] * 2))
    )
    assert done.status == 1
    assert re.search(f"{place}: .*{cause}", done.err)


def test_alignment_refuses_another_text(iwrkd, tmp_path):
    done = iwrkd(
        "evaluate",
        write_conllu(tmp_path / "gold", [GOLD]),
        write_conllu(tmp_path / "system", toy_rows(1, seed=3)),
        "--align",
    )
    assert done.status == 1 and "the text has" in done.err


def test_ttr_counts_a_mark_that_is_a_letter_as_part_of_its_word(iwrkd, tmp_path):
    (text := tmp_path / "text.txt").write_text("!Gâi tsēs !gâi !oes\n", encoding="utf-8")
    assert json.loads(iwrkd("ttr", text, "--json", "--format", "lines").out)["tokens"] == 7
    assert json.loads(iwrkd("ttr", text, "--json", "--format", "lines", "--letters", "!").out)["tokens"] == 4
