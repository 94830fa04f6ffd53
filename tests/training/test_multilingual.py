"""The recipes of the bundled models: a manifest, disguised sentences, subtypes, a time budget and int8 products."""

import itertools
import json
import random
import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
import transformers
from rich_model import with_morphology
from support import word_rows
from toy import as_conllu, toy_rows

from modeling_iwrkd import IWRKDForDependencyParsing, ParserCollator, load_parser
from modeling_iwrkd.cli.main import main
from modeling_iwrkd.runtime.heads.subtypes import SubtypeHead
from modeling_iwrkd.training.conventions import like_the_favoured
from modeling_iwrkd.training.corpus import Corpus
from modeling_iwrkd.training.loop import budget
from modeling_iwrkd.training.loop.int8_products import int8_products
from modeling_iwrkd.training.mixture.ciphers import Letters
from modeling_iwrkd.training.mixture.pools import mixture_pools
from modeling_iwrkd.training.sampling import BatchPlan, Pool
from modeling_iwrkd.training.settings import settings_for
from modeling_iwrkd.training.sources import read_sources
from modeling_iwrkd.training.tiny_encoder import tiny_encoder
from modeling_iwrkd.training.trainer import Stage, run_stage

TINY = "--profile smoke --set context_size=8 --set gloss_size=8 --set trained_layers=0 --set segmenter=false".split()
SENTENCE = "the cat sees a dog near the river under a tree .".split()
PLACES = dict.fromkeys(["near", "under", "with"], "lmod")


def with_subtypes(rows, **by_adposition):
    """An oblique has the subtype that goes with its adposition."""
    for row in rows:
        for word, head in zip(row["words"], row["heads"], strict=True):
            if word in by_adposition:
                row["relations"][head - 1] = f"obl:{by_adposition[word]}"
    return rows


@pytest.fixture(scope="module")
def manifests(tmp_path_factory):
    """English and Dutch share `obl:lmod`, Dutch alone has `obl:with`, and Danish has no subtype. Swedish is scored."""
    data = tmp_path_factory.mktemp("data")
    subtypes = {"en": PLACES, "nl": PLACES | {"with": "with"}, "da": {}, "sv": {}}
    lines = {"ud": [], "glossed": []}
    for seed, (code, own) in enumerate(subtypes.items()):
        text = with_morphology(as_conllu(with_subtypes(toy_rows(300, seed=seed), **own)))
        copies = {"ud": text} | (
            {"glossed": re.sub(r"(?m)^(\d+\t(\w+)\t.*)_$", r"\1Gloss=\2", text)} if code == "nl" else {}
        )
        for folder, content in copies.items():
            (data / folder / f"UD_{code}").mkdir(parents=True)
            (data / folder / f"UD_{code}" / f"{code}_toy-ud-train.conllu").write_text(content)
            lines[folder].append(f"UD_{code}\ttrain\t{'score' if code == 'sv' else 'ship'}\n")
    for folder, rows in lines.items():
        (data / folder / "MANIFEST.tsv").write_text("".join(["treebank\tsplit\tuse\n", *rows]))
    return [str(data / folder / "MANIFEST.tsv") for folder in lines]


@pytest.fixture(scope="module")
def multilingual(manifests, tmp_path_factory):
    folder = tmp_path_factory.mktemp("multilingual") / "model"
    options = ["--recipe", "multilingual", *TINY, "--set", "max_steps=160", "--set", "minutes=30", "--set", "replays=1"]
    assert main(["train", "--train", *manifests, *options, "--output", str(folder)]) == 0
    return folder


def test_a_manifest_gives_its_shipped_files_and_the_end_of_each_is_held_out(manifests):
    trees, (glossed,), dev = read_sources(manifests, [], settings_for("multilingual", "smoke"))
    assert [(c.record["language"], len(c.rows), c.record["sentences"]) for c in trees] == [
        (code, 288, 288) for code in ("en", "nl", "da")
    ]
    assert [corpus.rows for corpus in dev][1][0]["words"] == toy_rows(300, seed=1)[288]["words"]
    assert len(glossed.rows) > 280 and not any("glosses" in row for corpus in trees for row in corpus.rows)
    assert not {tuple(row["words"]) for row in glossed.rows} & {tuple(row["words"]) for row in dev[1].rows}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("treebank\tsplit\nUD_x\ttrain\n", "names the columns treebank, split, use"),
        ('Our data\n"treebank";"split";"use"\nUD_x;train;shp\n', "MANIFEST.tsv:3: the column use has"),
        ("treebank\tsplit\tuse\n\nUD_x\ttrain\tship\n", "MANIFEST.tsv:3: there is no file UD_x/"),
        ("Treebank\tSplit\tUse\nUD_x\ttest\tscore\n", "no row has `ship`"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_line(iwrkd, tmp_path, content, message):
    (tmp_path / "MANIFEST.tsv").write_text(content)
    done = iwrkd("train", "--train", tmp_path / "MANIFEST.tsv", "--profile", "smoke", "--output", tmp_path / "out")
    assert done.status and message in done.err


def test_a_small_file_needs_dev_trees(iwrkd, toy, tmp_path):
    done = iwrkd("train", "--train", toy.train, "--profile", "smoke", "--output", tmp_path)
    assert done.status and "give trees with --dev" in done.err


def test_sentences_are_drawn_in_each_disguise_by_its_share_and_keep_their_trees(manifests):
    shares = {"relative_share": 0, "cipher_share": 0.2, "made_gloss_share": 0.3, "real_gloss_share": 0.1}
    settings = settings_for("multilingual", "smoke", shares)
    trees, glossed, _ = read_sources(manifests, [], settings)
    plan = BatchPlan(mixture_pools([*trees, *glossed], settings), steps=100, batch_size=20, seed="0")
    rows, kinds = [plan[index] for index in range(len(plan))], Counter()
    for row in rows:
        is_plain = bool({"the", "a"} & set(row["words"])) and bool(
            {"sees", "finds", "likes", "paints", "hears"} & set(row["words"])
        )
        kinds["glosses" in row, is_plain] += 1 / len(rows)
        assert row["upos"][row["heads"].index(0)] == "VERB"
        assert "lemmas" not in row or (is_plain and "glosses" not in row)
    assert dict(kinds) == pytest.approx(
        {(False, True): 0.4, (False, False): 0.2, (True, False): 0.3, (True, True): 0.1}, abs=0.03
    )


def test_a_favoured_treebank_is_drawn_more_often_but_only_as_it_is(manifests):
    def weights(favoured):
        settings = settings_for("multilingual", "smoke", {"favoured": favoured})
        trees = read_sources(manifests[:1], [], settings).trees
        assert [corpus.record["name"] for corpus in trees] == ["en_toy", "nl_toy", "da_toy"]
        return [pool.weight for pool in mixture_pools(trees, settings)]

    plain, favoured = weights(""), weights(" nl_toy : 2.5, da_toy:1,")
    assert favoured[1] / favoured[0] == pytest.approx(2.5 * plain[1] / plain[0])
    assert sum(favoured[:3]) == pytest.approx(sum(plain[:3]))
    assert favoured[3:] == plain[3:]


@pytest.mark.parametrize(
    ("recipe", "favoured", "message"),
    [
        ("multilingual", "nl_toy", "must be like ko_kaist:8"),
        ("multilingual", "nl_toy:-2", "must be like ko_kaist:8"),
        ("multilingual", "sv_toy:2", "names sv_toy, which is not among"),
        ("shuffled", "nl_toy:2", "favoured is for a recipe that draws"),
    ],
)
def test_a_favour_that_would_do_nothing_is_refused(iwrkd, manifests, tmp_path, recipe, favoured, message):
    options = "--recipe", recipe, "--set", f"favoured={favoured}", "--output", tmp_path / "out"
    done = iwrkd("train", "--train", manifests[0], *TINY, *options)
    assert done.status and message in done.err


@pytest.mark.parametrize(
    ("favours", "kept"),
    [({}, "a b c d e"), ({"a": 2}, "a b d e"), ({"a": 2, "c": 3}, "c d e"), ({"c": 0.5}, "a b c d e")],
)
def test_a_treebank_with_other_lemmas_than_the_favoured_one_is_left_out(favours, kept):
    def corpus(name, language, lemmas):
        row = {"words": ["Jakarta", "runs"], "upos": ["PROPN", "VERB"]} | ({"lemmas": lemmas} if lemmas else {})
        return Corpus([row], {"name": name, "language": language})

    small, large = ["jakarta", "run"], ["Jakarta", "run"]
    files = ("a", "id", small), ("b", "id", small), ("c", "id", large), ("d", "id", None), ("e", "en", large)
    found = like_the_favoured([corpus(*file) for file in files], favours)
    assert [one.record["name"] for one in found] == kept.split()


def test_a_relative_keeps_most_of_the_spelling_and_a_cipher_has_a_new_key_each_time():
    letters, rng = Letters([row["words"] for row in toy_rows(50)]), random.Random(0)
    assert len({tuple(letters.enciphered(SENTENCE, rng, in_latin=True)) for _ in range(20)}) == 20
    kept = [new == old for _ in range(50) for new, old in zip(letters.respelled(SENTENCE, rng), SENTENCE, strict=True)]
    assert 0.3 < sum(kept) / len(kept) < 0.8


def marked(heads):
    words = "When it rains , we read , and they sleep .".split()
    relations = "mark nsubj advcl punct nsubj root punct cc nsubj conj punct".split()
    return {
        "words": words,
        "upos": ["X" if word.isalpha() else "PUNCT" for word in words],
        "heads": heads,
        "relations": relations,
    }


@pytest.mark.parametrize(("usual", "unusual", "is_mended"), [(1, 2, True), (2, 1, False)])
def test_a_disguise_attaches_marks_by_the_guidelines_if_its_treebank_mostly_does_not(usual, unusual, is_mended):
    by_guidelines, by_habit = [3, 3, 6, 3, 6, 0, 10, 10, 10, 6, 6], [3, 3, 6, 6, 6, 0, 6, 10, 10, 6, 10]
    corpus = Corpus([marked(by_guidelines)] * usual + [marked(by_habit)] * unusual, {"name": "a", "language": "en"})
    settings = settings_for("multilingual", "smoke", {"made_gloss_share": 0, "relative_share": 0, "cipher_share": 0.5})
    drawn = list(BatchPlan(mixture_pools([corpus], settings), steps=20, batch_size=10, seed=""))

    def heads(*, disguised):
        rows = [row for row in drawn if len(row["words"]) == 11 and (row["words"][2] != "rains") == disguised]
        return [row["heads"] for row in rows]

    assert by_guidelines in heads(disguised=True) and (by_habit not in heads(disguised=True)) == is_mended
    assert by_habit in heads(disguised=False)


def test_only_subtypes_that_languages_share_are_learned_and_only_where_half_of_the_treebanks_use_them():
    counts = {
        "en": [Counter({"nsubj:pass": 9, "obl:tmod": 4})],
        "de": [Counter({"nsubj:pass": 5, "obl:tmod": 9, "obl": 9}), Counter(obl=9)],
        "ko": [Counter({"nsubj:pass": 90}), Counter(obl=9), Counter(obl=9)],
        "ja": [Counter(obl=9)],
    }
    assert SubtypeHead.inventories_for(counts, least_languages=2) == {
        "subtypes": ["nsubj:pass"],
        "subtypes_by_language": ["de nsubj:pass", "en nsubj:pass"],
    }


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_subtype_is_given_only_in_a_language_that_has_it(multilingual, backend):
    model, rows = load_parser(multilingual, backend=backend), with_subtypes(toy_rows(60, seed=9), **PLACES)
    sentences = [row["words"] for row in rows]

    def subtypes(**options):
        return Counter(name for tree in model.parse(sentences, **options) for name in tree.relations if ":" in name)

    assert set(subtypes(language="nl")) == set(subtypes(language="en")) == {"obl:lmod"}
    assert not subtypes(language="da") and not subtypes(language="kgv") and not subtypes(language="en", subtypes=False)
    pairs = [
        (row["relations"], tree.relations)
        for row, tree in zip(rows, model.parse(sentences, language="en"), strict=True)
    ]
    found = [own for wanted, guessed in pairs for name, own in zip(wanted, guessed, strict=True) if name == "obl:lmod"]
    assert found.count("obl:lmod") > 0.8 * len(found)
    plain = [[name.partition(":")[0] for name in row["relations"]] for row in rows]
    assert not subtypes(language="en", relations=plain)


@pytest.mark.slow
def test_no_subtypes_changes_nothing_else_and_keeps_a_persons(multilingual, iwrkd, tmp_path):
    rows = with_subtypes(toy_rows(30, seed=9), **PLACES)
    (tmp_path / "words.txt").write_text("".join(" ".join(row["words"]) + "\n" for row in rows))
    (tmp_path / "trees.conllu").write_text(as_conllu(rows))
    options = ["--model", multilingual, "--language", "en", "--backend", "torch"]
    full, plain = (
        iwrkd("parse", tmp_path / "words.txt", "--format", "tokens", *options, *flags).out
        for flags in ([], ["--no-subtypes"])
    )
    assert "obl:lmod" in full and word_rows(full.replace("obl:lmod", "obl")) == word_rows(plain)
    assert "\tobl:lmod\t" in iwrkd("parse", tmp_path / "trees.conllu", *options, "--keep-heads", "--no-subtypes").out


@pytest.mark.slow
def test_the_card_names_the_shipped_files_once_and_the_machine(multilingual):
    facts = json.loads((multilingual / "config.json").read_text())["provenance"]
    assert [record["selection"] for record in facts["sources"]] == ["en_toy:train", "nl_toy:train", "da_toy:train"]
    assert re.search(
        r"trained for \d+ minutes on .+, and drew 1,280 sentences", (multilingual / "README.md").read_text()
    )


@pytest.mark.slow
def test_a_small_model_of_another_shape_learns_subtypes_and_glosses_from_all_the_data(
    multilingual, manifests, iwrkd, tmp_path
):
    settings = (
        f"distil_from={multilingual} encoder=tiny-random encoder_layers=0 feedforward_size=0 max_steps=120 batch_size=8"
    )
    options = [f"--set={setting}" for setting in settings.split()]
    done = iwrkd(
        "train",
        "--recipe",
        "multilingual-small",
        "--profile",
        "smoke",
        "--train",
        *manifests,
        *options,
        "--output",
        tmp_path,
    )
    assert done.status == 0, done.err
    small = load_parser(tmp_path)
    assert small.config.lstm_size == 128 and small.network.glosses.output.any()
    assert small.parse([[*SENTENCE[:8], "."]], language="en")[0].relations[7] == "obl:lmod"


def test_a_time_budget_ends_the_run_at_a_rate_of_zero_and_counts_what_a_killed_run_had_spent(
    iwrkd, toy, tmp_path, monkeypatch
):
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=itertools.count(step=3).__next__))  # 3 s a step
    rates = []

    class Watcher(transformers.TrainerCallback):
        def on_pre_optimizer_step(self, args, state, control, optimizer, **_):
            rates.append(optimizer.param_groups[0]["lr"])
            if len(rates) == 26:
                raise KeyboardInterrupt

    monkeypatch.setattr(transformers.trainer, "DEFAULT_CALLBACKS", [*transformers.trainer.DEFAULT_CALLBACKS, Watcher])
    command = [
        "train",
        *toy.arguments,
        "--recipe",
        "direct",
        "--set",
        "minutes=2",
        "--set",
        "epochs=5",
        "--output",
        tmp_path,
    ]
    assert iwrkd(*command).status
    done = iwrkd(*command, "--resume")
    assert "resuming after step 24" in done.err and len(rates) == 26 + 40 - 24
    assert rates[-1] < 0.1 * max(rates) and rates[26:] == sorted(rates[26:], reverse=True)
    (stage,) = load_parser(tmp_path).config.provenance["stages"]
    assert (stage["minutes"], stage["sentences"]) == (2, 40 * 8)


def test_packed_windows_give_the_vectors_of_padded_ones(new_parser):
    model = new_parser(encoder_training="low-rank", window=16)
    for module in model.encoder.modules():
        module.p = 0.0
    batch = ParserCollator(model)(
        [{"words": SENTENCE[:size] * times} for size, times in ((3, 1), (12, 4), (7, 1), (1, 1))]
    )
    inputs = [batch[name] for name in ("input_ids", "attention_mask", "word_ids")]
    torch.testing.assert_close(
        model.train().encode_words(*inputs, words=48), model.eval().encode_words(*inputs, words=48)
    )


@pytest.mark.slow
def test_int8_products_give_nearly_the_gradients_of_float32():
    encoder, tokenizer = tiny_encoder()
    encoder.config.update({"hidden_size": 128, "intermediate_size": 256})
    torch.manual_seed(0)
    sizes = {"lstm_layers": 0, "arc_size": 8, "relation_size": 8, "order_size": 0, "encoder_training": "low-rank"}
    model = IWRKDForDependencyParsing.from_encoder(type(encoder)(encoder.config), tokenizer=tokenizer, **sizes).eval()
    batch, direction = ParserCollator(model)(toy_rows(4)), torch.randn(128)

    def gradient():
        model.zero_grad()
        (model.network_outputs(batch, [])["word_vectors"] @ direction).square().sum().backward()
        return model.low_rank[2].up.grad.flatten().clone()  # of the first layer, behind every other map

    exact = gradient()
    with int8_products(model):
        rounded = gradient()
    assert torch.cosine_similarity(exact, rounded, dim=0) > 0.99 and not torch.equal(exact, rounded)
    assert torch.equal(gradient(), exact)


def test_subwords_are_masked_by_their_share_in_training_alone(new_parser, tmp_path):
    model, rows, read = new_parser(encoder_training="low-rank"), toy_rows(64), {True: [], False: []}
    model.encoder.register_forward_pre_hook(
        lambda encoder, _, inputs: read[encoder.training].extend(inputs["input_ids"].flatten().tolist()),
        with_kwargs=True,
    )
    settings = settings_for("multilingual", "smoke", {"masked_share": 0.3, "int8_vectors": False})
    stage = Stage("masked", [Pool(rows)], steps=1, learning_rate=1e-3, dev=rows)
    run_stage(model, stage, replace(settings, batch_size=len(rows)), seed=0, scratch=tmp_path)
    tokenizer, trained, scored = model.tokenizer, Counter(read[True]), Counter(read[False])
    subwords = sum(len(word) for row in rows for word in row["words"])
    assert trained[tokenizer.mask_token_id] / subwords == pytest.approx(0.3, abs=0.04)
    assert trained[tokenizer.cls_token_id] == len(rows) and scored and not scored[tokenizer.mask_token_id]


@pytest.mark.slow
def test_workers_change_no_weight(manifests, tmp_path):
    def weights(workers):
        options = ["--recipe", "multilingual", *TINY, "--set", "max_steps=6", "--set", f"workers={workers}"]
        assert main(["train", "--train", *manifests, *options, "--output", str(tmp_path / workers)]) == 0
        return load_parser(tmp_path / workers).state_dict()

    torch.testing.assert_close(weights("2"), weights("0"))
