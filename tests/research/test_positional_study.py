import csv
import random
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch
from datasets import ClassLabel, Dataset, Features, List, Value
from toy import toy_rows, write_conllu
from transformers import AutoModel, AutoTokenizer

from modeling_iwrkd import IWRKDError
from modeling_iwrkd.experiments.grid import Choice
from modeling_iwrkd.experiments.positional import RATIOS, SCORES, classifiers, glue
from modeling_iwrkd.experiments.positional.classifiers import trained_classifier, trained_tagger
from modeling_iwrkd.experiments.positional.glue_data import glue_data
from modeling_iwrkd.experiments.positional.metrics import tag_f1
from modeling_iwrkd.experiments.positional.setups import GRID, setup_of
from modeling_iwrkd.experiments.positional.speedups import only_seen_subwords
from modeling_iwrkd.experiments.positional.swapped_pairs import swapped_pairs
from modeling_iwrkd.experiments.positional.task_data import task_data
from modeling_iwrkd.training.tiny_encoder import tiny_encoder

TEXTS = [" ".join(row["words"]) for row in toy_rows(40)]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def data(tmp_path, monkeypatch):
    def entities(rows):
        tags = {"NOUN": "B-PER"}
        blocks = ([f"{w}\t{tags.get(t, 'O')}" for w, t in zip(row["words"], row["upos"], strict=True)] for row in rows)
        return [line for block in blocks for line in (*block, "")]

    pairs = [f"{TEXTS[n]}\t{TEXTS[n ^ 1]}" for n in range(40)]
    inferences = [f"{pair}\t{('entailment', 'neutral', 'contradiction')[n % 3]}" for n, pair in enumerate(pairs)]
    files = {
        "wikiann/train-en.tsv": entities(toy_rows(30)),
        "wikiann/dev-en.tsv": entities(toy_rows(40)),
        "xnli/dev-en.tsv": inferences,
        "xnli/test-en.tsv": inferences,
        "pawsx/dev-en.tsv": [*(f"{pair}\t{n % 2}" for n, pair in enumerate(pairs)), "NS\tNS\t0"],
        "glue/QNLI/dev.tsv": [
            "question\tsentence\tlabel",
            *(f"{p}\t{'not_' * (n % 2)}entailment" for n, p in enumerate(pairs)),
        ],
    }
    for split in ("train", "dev"):
        files[f"glue/CoLA/{split}.tsv"] = [f'x\t{n % 2}\t\t"{text}' for n, text in enumerate(TEXTS)]
        files[f"glue/STS-B/{split}.tsv"] = [
            "sentence1\tsentence2\tscore",
            *(f"{p}\t{n % 5}" for n, p in enumerate(pairs)),
        ]
    texts_of = "eng_Latn", "fin_Latn", "fra_Latn"
    files |= {f"flores/{s}/{code}.{s}": TEXTS for s in ("dev", "devtest") for code in texts_of}
    folder = tmp_path / "data"
    for name, lines in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("\n".join(lines) + "\n")
    for name in ("en_gum-ud-train", "en_gum-ud-test", "fi_ftb-ud-dev", "fi_ftb-ud-test"):
        write_conllu(folder / "ud" / name[:6] / f"{name}.conllu", toy_rows(40, seed=len(name)))
    monkeypatch.setenv("IWRKD_DATA", str(folder))
    return folder


@pytest.mark.slow
def test_the_smoke_grids_run_every_task_and_are_reported(iwrkd, data, tmp_path):
    for name in ("positional-encoding", "glue-permutation"):
        done = iwrkd("experiment", name, "--profile", "smoke", "--output", tmp_path / "out")
        assert (done.status, done.out) == (0, ""), done.err
        assert "finished" not in iwrkd("experiment", name, "--profile", "smoke", "--output", tmp_path / "out").err
    rows = rows_of(tmp_path / "out" / "positional-encoding.csv")
    tasks = ("parsing", "pos", "ner", "xnli", "pawsx")
    assert {(row["task"], row["positions"]) for row in rows} == {(t, p) for t in tasks for p in ("kept", "zeroed")}
    assert {row["data"] for row in rows if row["task"] == "parsing"} == {"en_gum: train, test", "fi_ftb: dev, test"}
    assert len(rows_of(tmp_path / "out" / "glue-permutation.csv")) == 3 * 5
    report = iwrkd("report", tmp_path / "out").out
    assert all(
        f"## {title}" in report for title in ("Table 1", "Table 3", "Table 5", *(f"Figure {n}" for n in range(2, 8)))
    )


def test_the_classifiers_learn_and_answer_in_input_order(tmp_path):
    setup = setup_of(GRID["defaults"] | GRID["parts"]["smoke"] | {"epochs": 12, "max_length": 16}, "en")
    rng, how = random.Random(0), {"positions": "kept", "seed": 0, "scratch": tmp_path}
    words = [rng.choices(["aa", "b", "ccc"], k=rng.randrange(1, 20)) for _ in range(32)]
    tagged = [{"words": sentence, "tags": [word.upper() for word in sentence]} for sentence in words]
    assert trained_tagger(tagged, setup, **how)(tagged) == [example["tags"] for example in tagged]
    texts = [{"texts": ["ab"[n % 2] * rng.randrange(2, 12)], "label": n % 2} for n in range(32)]
    assert trained_classifier(texts, setup, **how)(texts) == [example["label"] for example in texts]


def test_training_only_the_seen_subwords_gives_the_same_weights():
    ids, trained = torch.tensor([[2, 9, 7, 0], [2, 30, 9, 3]]), []
    for shortcut in (False, True):
        torch.manual_seed(0)
        encoder = tiny_encoder()[0].eval()
        before = encoder.get_input_embeddings().weight.clone()
        with only_seen_subwords(encoder, ids.flatten().tolist()) if shortcut else nullcontext():
            optimizer = torch.optim.AdamW(encoder.parameters(), lr=0.01, weight_decay=0)
            for _ in range(3):
                optimizer.zero_grad()
                encoder(ids).last_hidden_state[..., 0].sum().backward()
                optimizer.step()
        trained.append(encoder.state_dict())
        assert not encoder.get_input_embeddings().weight[9].equal(before[9])
    torch.testing.assert_close(*trained)


def test_without_positions_a_pair_keeps_its_two_sides_though_the_tokenizer_marks_none(tmp_path):
    encoder, tokenizer = tiny_encoder()
    encoder.save_pretrained(tmp_path / "encoder")
    tokenizer.model_input_names = tokenizer.init_kwargs["model_input_names"] = ["input_ids", "attention_mask"]
    tokenizer.save_pretrained(tmp_path / "encoder")
    assert "token_type_ids" not in AutoTokenizer.from_pretrained(tmp_path / "encoder")("a", "b")
    changes = {"encoder": str(tmp_path / "encoder"), "epochs": 60, "encoder_dropout": False}
    setup = setup_of(GRID["defaults"] | GRID["parts"]["smoke"] | changes, "en")
    pairs = [{"texts": ["aaaa", "b"], "label": 0}, {"texts": ["b", "aaaa"], "label": 1}] * 4
    assert trained_classifier(pairs, setup, positions="zeroed", seed=0, scratch=tmp_path)(pairs) == [0, 1] * 4


@pytest.mark.parametrize("short", [True, False])
def test_a_made_pair_is_a_paraphrase_unless_just_one_text_has_a_swap(short):
    plain = "Anna sold the red car to Boris in 1990 and 1995"
    made = swapped_pairs([{"texts": [plain, plain], "label": 1}], 200, short=short, seed=0)
    assert len(made) == 200 and 70 < sum(pair["label"] for pair in made) < 130
    assert all(pair["label"] == (len(set(pair["texts"])) == 1) for pair in made)
    swapped = "Boris sold the red car to Anna in 1990 and 1995"
    assert all(text in plain or text in swapped for pair in made for text in pair["texts"])
    assert any(pair["label"] and pair["texts"][0] not in plain for pair in made)
    with pytest.raises(IWRKDError, match="too few training pairs have two words to swap"):
        swapped_pairs([{"texts": ["a b", "a b"], "label": 1}], 1, short=short, seed=0)


def test_every_language_goes_on_from_one_english_model_that_saw_no_scored_pair(iwrkd, data, tmp_path, monkeypatch):
    shutil.copy(data / "pawsx" / "dev-en.tsv", data / "pawsx" / "dev-fr.tsv")
    monkeypatch.setitem(GRID["parts"]["smoke"], "pawsx", {"languages": "en fr", "short_pairs": 8, "english_epochs": 2})
    train, trained = classifiers._trained_on_texts, []

    def recording(model, tokenizer, examples, setup, **how):
        trained.append((Path(setup.encoder).name.partition("-")[0], examples))
        return train(model, tokenizer, examples, setup, **how)

    monkeypatch.setattr(classifiers, "_trained_on_texts", recording)
    done = iwrkd("experiment", "positional-encoding", "--profile", "smoke", "--tasks", "pawsx", "--output", tmp_path)
    assert done.status == 0, done.err
    english = [("tiny", 8), ("tiny", 60)]
    expected = [*english, ("kept", 30), *english, ("zeroed", 30), ("kept", 30), ("zeroed", 30)]
    assert [(start, len(examples)) for start, examples in trained] == expected
    scored = {text for pair in task_data("pawsx", "fr", from_hub=False).test for text in pair["texts"]}
    assert scored.isdisjoint(text for _, examples in trained for pair in examples for text in pair["texts"])
    (zeroed,) = tmp_path.glob("work/english/zeroed-*/")
    assert not AutoModel.from_pretrained(zeroed).embeddings.position_embeddings.weight.any()


def test_entity_f1_counts_whole_entities():
    gold, found = [["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]]
    assert (tag_f1("ner", gold, found), tag_f1("pos", gold, found)) == (50, 75)


def test_nothing_that_is_scored_was_trained_on(data):
    assert len(task_data("ner", "en", from_hub=False).test) == 10
    train, test, _ = task_data("pawsx", "en", from_hub=False)
    sides = [{text for example in side for text in example["texts"]} for side in (train, test)]
    assert (len(train), len(test)) == (30, 10) and sides[0].isdisjoint(sides[1])


def test_a_pawsx_test_pair_is_dropped_if_training_has_either_of_its_sentences(data):
    (data / "pawsx" / "dev-de.tsv").write_text("eins\tzwei\t1\ndrei\tvier\t0\n")
    pairs = ["eins\tzwei", "vier\tdrei", "neu\teins ", "fünf\tsechs"]
    (data / "pawsx" / "de").mkdir()
    rows = ["id\tsentence1\tsentence2\tlabel", *(f"{n}\t{pair}\t1" for n, pair in enumerate(pairs))]
    (data / "pawsx" / "de" / "test_2k.tsv").write_text("\n".join(rows), encoding="utf-8")
    train, test, _ = task_data("pawsx", "de", from_hub=False)
    assert (len(train), test) == (2, [{"texts": ["fünf", "sechs"], "label": 1}])


def test_a_bad_row_is_refused_at_its_line(data):
    (path := data / "xnli" / "test-en.tsv").write_text("a\tb\tneutral\na\tb\tmaybe\n")
    with pytest.raises(IWRKDError, match=f"{path}:2: the label 'maybe'"):
        task_data("xnli", "en", from_hub=False)


@pytest.mark.slow
def test_the_paper_profile_reads_the_hub_with_the_papers_encoders(iwrkd, data, tmp_path, monkeypatch):
    asked = []

    def load_dataset(repository, name, split):
        asked.append((repository, name, split))
        if "wikiann" in repository:
            features = Features(tokens=List(Value("string")), ner_tags=List(ClassLabel(names=["O", "B-PER"])))
            return Dataset.from_list([{"tokens": ["Ada"], "ner_tags": [1]}], features=features)
        return Dataset.from_list([{"premise": "a", "hypothesis": "b", "label": label} for label in (2, -1)])

    monkeypatch.setattr("modeling_iwrkd.experiments.positional.sources.load_dataset", load_dataset)
    assert task_data("ner", "en", from_hub=True).test == [{"words": ["Ada"], "tags": ["B-PER"]}]
    assert task_data("xnli", "en", from_hub=True).train == [{"texts": ["a", "b"], "label": 2}]
    assert list(glue_data("mnli", from_hub=True)) == ["mnli", "mnli-mm"]
    assert {("facebook/xnli", "en", "train"), ("nyu-mll/glue", "mnli", "validation_mismatched")} <= set(asked)
    jobs = iwrkd("experiment", "positional-encoding", "--profile", "paper", "--output", tmp_path, "--dry-run").out
    assert len(jobs.splitlines()) == 1 + 3 * 2 * (11 + 20 + 22 + 12 + 6)
    assert len({setup_of(GRID["defaults"], code).encoder for code in GRID["languages"]}) == 22


def test_a_glue_task_has_settings_of_its_own_and_the_users_come_first(tmp_path):
    def layers(**settings):
        return {job.name: job.settings["encoder_layers"] for job in glue.jobs(Choice("cpu", tmp_path, **settings))}

    assert (layers()["cpu cola kept seed 0"], layers()["cpu rte kept seed 0"]) == (0, 6)
    assert set(layers(settings={"encoder_layers": "3"}).values()) == {3}


def test_the_report_draws_no_conclusion_from_a_model_at_its_baseline(iwrkd, tmp_path):
    scores = {"vi": (80, 40), "en": (80, 50), "de": (80, 60), "fi": (80, 70), "ko": (52, 1)}
    RATIOS.add(tmp_path, [{"language": c, "types": n, "tokens": 10, "ttr": n / 10} for n, c in enumerate(scores, 1)])
    cell = {"profile": "p", "task": "pawsx", "seed": 0, "metric": "accuracy", "baseline": 50, "examples": 400}
    rows = [
        (code, p, score) for code, both in scores.items() for p, score in zip(("kept", "zeroed"), both, strict=True)
    ]
    SCORES.add(tmp_path, [cell | {"language": code, "positions": p, "score": score} for code, p, score in rows])
    report = iwrkd("report", tmp_path).out
    assert "| PAWS-X, accuracy | 4 of 5 | 1 | -1.000 |" in report
    assert "| vi | 0.100 | 50.0 | 80.0 | 40.0 | 50.0 |" in report
    assert "| ko | 0.500 | 50.0 | 52.0 | 1.0 | no conclusion |" in report
    assert "Words in a scored sentence" not in report
    SCORES.add(tmp_path, [row | {"mean_words": 100 - scores[row["language"]][1]} for row in SCORES.read(tmp_path)])
    lengths = "vi 60, en 50, de 40, fi 30, ko 99. Their Spearman's ρ with the TTR is +0.000."
    assert lengths in iwrkd("report", tmp_path).out


def test_the_report_gives_no_trend_if_every_model_without_positions_has_one_answer(iwrkd, tmp_path):
    scores = {"vi": (90, 58), "en": (85, 58), "de": (80, 58), "ko": (75, 42)}
    RATIOS.add(tmp_path, [{"language": c, "types": n, "tokens": 10, "ttr": n / 10} for n, c in enumerate(scores, 1)])
    cell = {"profile": "p", "task": "pawsx", "seed": 0, "metric": "accuracy", "baseline": 58, "examples": 400}
    for place, positions in enumerate(("kept", "zeroed")):
        rows = [{"language": code, "positions": positions, "score": both[place]} for code, both in scores.items()]
        SCORES.add(tmp_path, [cell | row for row in rows])
    report = iwrkd("report", tmp_path).out
    assert "| PAWS-X, accuracy | 4 of 4 | 1 | no conclusion |" in report and "no trend is given" in report


@pytest.mark.slow
def test_every_length_of_sentence_can_be_made_to_count_the_same(iwrkd, data, tmp_path):
    def chain(length):
        heads = [0, *range(1, length)] if length == 4 else [0, *[1] * (length - 1)]
        return {
            "words": ["cat"] * length,
            "upos": ["X"] * length,
            "heads": heads,
            "relations": ["root", *["dep"] * (length - 1)],
        }

    write_conllu(data / "ud" / "en_gum" / "en_gum-ud-test.conllu", map(chain, [3, 4, 4, 4, 5, 9]))
    command = ["experiment", "positional-encoding", "--profile", "smoke", "--tasks", "parsing", "--languages", "en"]
    assert iwrkd(*command, "--output", tmp_path, "--set", "shortest=4", "--set", "longest=5").status == 0
    # The left neighbour is the head of every word in sentences of four, and of two in five in the longer one.
    rows = [row for row in rows_of(tmp_path / "positional-encoding.csv") if row["metric"] == "uas"]
    assert {(row["examples"], float(row["baseline"])) for row in rows} == {("4", (100 + 40) / 2)}
    assert {float(row["mean_words"]) for row in rows} == {4.5}
    assert "no scored sentence has 1 words" in iwrkd(*command, "--output", tmp_path / "b", "--set", "longest=5").err
