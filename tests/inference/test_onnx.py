import json
import shutil
import sys

import numpy as np
import onnx
import pytest
import torch
import transformers
from stand_in_hub import stand_in_hub
from support import COMMAND, arcs_of, run_process
from toy import toy_rows

from modeling_iwrkd import IWRKDError, load_parser
from modeling_iwrkd.inference.onnx.graphs import probe_ids, write_encoder
from modeling_iwrkd.inference.onnx.operators import InputRange, Int8Linear, RowQuantiser
from modeling_iwrkd.inference.onnx.sessions import run, session
from modeling_iwrkd.runtime.inputs.registry import word_inputs
from modeling_iwrkd.runtime.inputs.request import new_request
from modeling_iwrkd.runtime.lexicons.lexicon import Lexicon
from modeling_iwrkd.runtime.parsing.starting import start_parsing
from modeling_iwrkd.training.tiny_encoder import tiny_encoder

WORDS = [row["words"] for row in toy_rows(30, seed=5)] + [["one"], ["word"] * 40, []]
LARGE = {"projection_size": 128, "lstm_size": 96, "lstm_layers": 1, "arc_size": 256, "relation_size": 64}
WIDE = {"hidden_size": 128, "num_attention_heads": 4, "intermediate_size": 256, "num_hidden_layers": 2}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch, request):
    if "bundled" not in request.fixturenames:
        monkeypatch.setenv("IWRKD_CACHE", str(tmp_path / "cache"))


def arcs(trees):
    return [(tree.upos, tree.heads, tree.relations) for tree in trees]


def exports(tmp_path):
    return sorted(path.parent for path in (tmp_path / "cache").glob("onnx/*/manifest.json"))


def saved_encoder(kind, folder, **sizes):
    tokenizer = tiny_encoder()[1]
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), max_position_embeddings=64, pad_token_id=0, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    "fields",
    [
        {"encoder_training": "low-rank", "pooling": "mean", "pooled_layers": 2},
        {"encoder_training": "full", "tagger_size": 0, "tag_size": 0, "lstm_layers": 2},
        {
            "encoder_training": "frozen",
            "pooled_layers": 0,
            "lstm_layers": 0,
            "attention_layers": 2,
            "attention_size": 16,
        },
    ],
    ids=["low-rank", "no tagger", "self-attention"],
)
def test_a_narrow_model_stays_in_float32_and_gives_the_trees_of_torch(new_parser, tmp_path, fields):
    model = new_parser(**fields)
    model.save_pretrained(tmp_path / "model")
    words = [sentence for sentence in WORDS if len(set(sentence)) == len(sentence)] + [
        list("abcdefghijklmnopqrstuvwxyz")
    ]
    assert arcs(load_parser(tmp_path / "model", backend="onnx").parse(words)) == arcs(model.parse(words))


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("bert", WIDE),
        ("distilbert", {"dim": 128, "n_heads": 4, "hidden_dim": 256, "n_layers": 2}),
        ("albert", WIDE),
    ],
    ids=["bert", "distilbert", "albert"],
)
def test_int8_vectors_are_near_torchs_and_the_same_bits_in_any_batch(new_parser, tmp_path, kind, sizes):
    model = new_parser(saved_encoder(kind, tmp_path / "encoder", **sizes), pooling="mean")
    model.save_pretrained(tmp_path / "model")
    export = load_parser(tmp_path / "model", backend="onnx")
    assert b"MatMulIntegerToFloat" in (exports(tmp_path)[0] / "encoder.onnx").read_bytes()

    def batch(sentences):
        mask = np.arange(max(map(len, sentences))) < np.array([[len(words)] for words in sentences])
        return model.splitter.pad(model.splitter.split(sentences)) | {"word_mask": mask}

    together = batch(WORDS[:-1])
    found, mask = export.encoder.word_vectors(together), together.pop("word_mask")
    with torch.no_grad():
        wanted = model.encode_words(**{k: torch.from_numpy(v) for k, v in together.items()}, words=40).numpy()
    assert 0 < np.abs(found - wanted)[mask].mean() < 0.02
    for words, vectors in zip(WORDS[:-1], found, strict=True):
        assert np.array_equal(export.encoder.word_vectors(batch([words]))[0], vectors[: len(words)])


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
@pytest.mark.parametrize(("mixing", "is_skipped"), [(1, True), (12, False)], ids=["constant", "varying"])
def test_the_first_subword_is_computed_only_if_it_varies(new_parser, tmp_path, kind, mixing, is_skipped):
    model = new_parser(saved_encoder(kind, tmp_path / "encoder", **WIDE), pooled_layers=2).eval()
    ids = probe_ids(model, windows=4, subwords=9)
    with torch.no_grad():
        for name, weight in model.encoder.named_parameters():
            weight += 0.2 * torch.randn_like(weight) * ("bias" in name or "LayerNorm" in name)
            weight *= mixing if name.endswith("attention.output.dense.weight") else 1
        wanted = torch.stack(model.encoder(input_ids=ids, output_hidden_states=True).hidden_states[-2:]).mean(dim=0)
    write_encoder(model, path := tmp_path / "encoder.onnx")
    assert any(node.op_type == "Pad" for node in onnx.load(path).graph.node) == is_skipped
    errors = np.abs(run(session(path), {"input_ids": ids.numpy()})["vectors"] - wanted.numpy()).mean(axis=(0, 2))
    assert errors[0] < 0.06 and errors[1:].max() < 0.035


def test_layers_that_rounding_would_upset_stay_in_float32(new_parser, tmp_path):
    model = new_parser(**LARGE)  # with weights so large, an LSTM is chaotic
    model.save_pretrained(tmp_path / "model")
    export = load_parser(tmp_path / "model", backend="onnx")
    assert b"DynamicQuantizeLSTM" not in (exports(tmp_path)[0] / "arcs.onnx").read_bytes()
    assert arcs(export.parse(WORDS[:10])) == arcs(model.parse(WORDS[:10]))


def test_large_layers_above_the_encoder_are_in_int8_and_score_alike_in_any_batch(new_parser, tmp_path):
    model = new_parser(**LARGE)
    with torch.no_grad():
        for weight in model.network.lstm.parameters():
            weight *= 0.15
    model.save_pretrained(tmp_path / "model")
    export = load_parser(tmp_path / "model", backend="onnx")
    graphs = {path.stem: path.read_bytes() for path in exports(tmp_path)[0].glob("*.onnx")}
    assert b"DynamicQuantizeLSTM" in graphs["arcs"] and b"MatMulIntegerToFloat" in graphs["relations"]

    def scores(parser, sentences):
        requests = [new_request(model.config, words, {}, Lexicon()) for words in sentences]
        batch = word_inputs(model.config, requests, model.companions) | model.splitter.pad(
            model.splitter.split(sentences)
        )
        found = parser.score(batch)
        both = found.named["arc_scores"], found.relations_for(np.zeros_like(batch["upos_ids"]))
        return [
            np.concatenate([both[0][row, : size + 1, : size + 1].ravel(), both[1][row, :size].ravel()])
            for row, size in enumerate(map(len, sentences))
        ]

    together = scores(export, WORDS[:-1])
    found, wanted = np.concatenate(together), np.concatenate(scores(model, WORDS[:-1]))
    assert 0.001 < np.linalg.norm(found - wanted) / np.linalg.norm(wanted) < 0.05
    for words, own in zip(WORDS[:-1], together, strict=True):
        assert np.allclose(scores(export, [words])[0], own, atol=1e-4)


def test_int8_weights_cannot_overflow_a_16_bit_sum_of_two_products():
    linear = torch.nn.Linear(129, 64)
    torch.nn.init.uniform_(linear.weight, 0.9, 1.0)
    weights = Int8Linear(linear, RowQuantiser(InputRange(None, None, 128))).weight.int()
    assert 30_000 < 255 * (weights[:-1:2] + weights[1::2]).abs().max() <= 32_767


def test_the_bundled_model_keeps_its_trees_at_any_batch_size_and_nearly_all_of_torchs(bundled, ud):
    from modeling_iwrkd import load_treebank

    words = [w for name in ("en_ewt", "fi_tdt") for w in load_treebank(name, trees=False)["dev"]["words"][:20]]
    export = load_parser(backend="onnx")
    trees = export.parse(words)
    assert arcs(export.parse(words, batch_size=1)) == arcs(trees)
    same = [
        a == b
        for one, two in zip(trees, bundled.parse(words), strict=True)
        for a, b in zip(one.heads, two.heads, strict=True)
    ]
    assert np.mean(same) > 0.97


def test_the_command_takes_onnx_and_then_imports_no_torch(iwrkd, trained, toy):
    assert "exporting" in iwrkd("parse", toy.dev, "--model", trained).err
    code = "import sys; from modeling_iwrkd.cli.main import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    done = run_process([sys.executable, "-c", code, "parse", toy.dev, "--model", trained], text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == iwrkd("parse", toy.dev, "--model", trained, "--backend", "torch").out


def test_a_changed_checkpoint_is_exported_again_and_shares_its_encoder(new_parser, tmp_path):
    model = new_parser(encoder_training="frozen")
    for _ in range(2):
        torch.nn.init.normal_(model.network.arcs.weight)
        model.save_pretrained(tmp_path / "model")
        assert arcs(load_parser(tmp_path / "model", backend="onnx").parse(WORDS[:5])) == arcs(model.parse(WORDS[:5]))
    first, second = exports(tmp_path)
    assert (first / "encoder.onnx").samefile(second / "encoder.onnx")


def test_a_damaged_export_is_made_again(iwrkd, trained, toy, tmp_path):
    expected = iwrkd("parse", toy.dev, "--model", trained).out
    graph = exports(tmp_path)[0] / "arcs.onnx"
    graph.write_bytes(graph.read_bytes()[:-2000] + bytes(2000))
    done = iwrkd("parse", toy.dev, "--model", trained)
    assert done.out == expected and "damaged" in done.err


def test_an_exported_folder_brings_its_graphs_until_its_weights_change(iwrkd, trained, parser, tmp_path):
    assert iwrkd("export", "--model", trained, "--output", tmp_path / "made", "--onnx").status == 0
    folder = shutil.move(tmp_path / "made", tmp_path / "moved")
    assert arcs(load_parser(folder, backend="onnx").parse(WORDS[:9])) == arcs(parser.parse(WORDS[:9]))
    assert not exports(tmp_path)
    model = load_parser(folder)
    torch.nn.init.normal_(model.network.arcs.weight)
    model.save_pretrained(folder)
    assert arcs(load_parser(folder, backend="onnx").parse(WORDS[:9])) == arcs(model.parse(WORDS[:9]))


@pytest.mark.slow
def test_a_model_on_the_hub_is_exported_too(iwrkd, trained, toy, tmp_path):
    with stand_in_hub(tmp_path) as hub:
        hub.repos["me/toy"] = {path.name: path.read_bytes() for path in trained.iterdir() if path.is_file()}
        env = hub.env
        done = run_process([*COMMAND, "parse", toy.dev, "--model", "me/toy", "--backend", "onnx"], env=env, text=True)
    assert done.returncode == 0, done.stderr
    assert arcs_of(done.stdout) == arcs_of(iwrkd("parse", toy.dev, "--model", trained, "--backend", "torch").out)
    assert json.loads((exports(tmp_path)[0] / "manifest.json").read_text())["export_version"] == 5


@pytest.mark.parametrize("fault", ["no cache", "no export", "wrong export", "not installed"])
def test_auto_falls_back_to_torch_where_onnx_is_refused(iwrkd, trained, toy, tmp_path, monkeypatch, fault):
    if fault == "no cache":
        (tmp_path / "cache").write_text("a file in the folder's place")
    elif fault == "no export":
        monkeypatch.setattr("torch.onnx.export", lambda *_, **__: 1 / 0)
    elif fault == "wrong export":
        monkeypatch.setattr("modeling_iwrkd.inference.onnx.graphs._RelationScorer.forward", wrong_relations)
    else:
        monkeypatch.setattr("modeling_iwrkd.inference.loading.find_spec", lambda _: None)
    auto, plain, forced = (
        iwrkd("parse", toy.dev, "--model", trained, "--backend", b) for b in ("auto", "torch", "onnx")
    )
    assert auto.out == plain.out != ""
    assert ("going on with PyTorch" in auto.err) == (fault != "not installed")
    assert (forced.status, forced.out) == (1, "")


def wrong_relations(self, states, heads):
    return -self.scorer.chosen_pairs(states, heads)


def test_load_parser_gives_the_trainable_model_unless_asked(trained):
    assert isinstance(load_parser(trained), torch.nn.Module)
    assert not isinstance(load_parser(trained, backend="auto"), torch.nn.Module)
    for arguments in ({"backend": "jax"}, {"backend": "onnx", "device": "cuda"}):
        with pytest.raises(IWRKDError, match=r"back ?end"):
            load_parser(trained, **arguments)


def test_a_batch_that_runs_out_of_memory_is_halved(parser, monkeypatch):
    expected, sizes, encode = parser.parse(WORDS), [], parser.encode_words

    def small_gpu(input_ids, *rest, **others):
        sizes.append(len(input_ids))
        if len(input_ids) > room:
            raise torch.OutOfMemoryError("full")
        return encode(input_ids, *rest, **others)

    monkeypatch.setattr(parser, "encode_words", small_gpu)
    room = 3
    assert arcs(start_parsing(parser, WORDS)()) == arcs(expected)
    assert sizes[1] == sizes[0] // 2
    room = 0
    with pytest.raises(MemoryError):
        parser.parse(WORDS)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_parses_in_half_precision_with_fused_attention(iwrkd, trained, toy):
    model, seen = load_parser(trained, device="cuda", backend="auto"), []
    model.network.arcs.head.register_forward_hook(lambda _, __, output: seen.append(output.dtype))
    model.parse(WORDS)
    assert set(seen) == {torch.float16} and model.encoder.config._attn_implementation == "sdpa"
    assert len(arcs_of(iwrkd("parse", toy.dev, "--model", trained, "--device", "cuda").out)) == 24
