"""Threads, replicas and mixed precision: what a CPU can show of them, and then, on a GPU, the things themselves."""

import copy
import importlib
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from toy import toy_rows
from transformers import Trainer, TrainingArguments

from modeling_iwrkd import ParserCollator, load_parser
from modeling_iwrkd.runtime.layers.blocks import BiLSTM

ROWS = toy_rows(8, seed=6)
WORDS = [row["words"] for row in ROWS]


def stock_trainer(model, folder, **options):
    arguments = TrainingArguments(folder, max_steps=2, remove_unused_columns=False, disable_tqdm=True, **options)
    return Trainer(model, arguments, data_collator=ParserCollator(model), train_dataset=ROWS)


def test_a_thread_that_finishes_parsing_does_not_switch_dropout_on_for_another(new_parser):
    model = new_parser(dropout=0.5)
    expected = model.parse(WORDS)
    model.train()
    has_begun, other_has_ended = threading.Event(), threading.Event()

    def pause(*_):
        has_begun.set()
        assert other_has_ended.wait(60)

    model.encoder.register_forward_pre_hook(pause)
    with ThreadPoolExecutor(1) as pool:
        with model.inferring():
            trees = pool.submit(model.parse, WORDS)
            assert has_begun.wait(60)
        other_has_ended.set()
        assert trees.result() == expected
    assert model.training


def replica_of(model, monkeypatch):
    """By `DataParallel`'s own code, with copies on the CPU in place of those on a GPU."""
    module = importlib.import_module("torch.nn.parallel.replicate")
    monkeypatch.setattr(
        module, "_broadcast_coalesced_reshape", lambda tensors, *_, **__: [[t.clone() for t in tensors]]
    )
    return module.replicate(model, [0])[0]


def test_replicas_use_their_own_weights_at_every_step(new_parser, monkeypatch):
    model, twin = (new_parser(encoder_training="low-rank", pooled_layers=3) for _ in range(2))
    batch = ParserCollator(model)(ROWS)
    expected = twin(**batch).loss
    replicas = [replica_of(model, monkeypatch) for _ in range(3)]
    for weight in model.parameters():
        weight.data = torch.full_like(weight, torch.nan)  # on another GPU, these would be out of reach
    for replica in replicas:
        torch.testing.assert_close(replica(**batch).loss, expected)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_has_low_rank_updates_of_its_own(new_parser, duplicate):
    model = new_parser(encoder_training="low-rank")
    twin = duplicate(model)
    expected = model.parse(WORDS)
    model.low_rank[0].up.data += 1
    assert twin.parse(WORDS) == expected != model.parse(WORDS)


@pytest.mark.parametrize("training", ["frozen", "low-rank", "full"])
def test_gradient_checkpointing_runs_layers_again_and_changes_no_weight(new_parser, tmp_path, training):
    weights, passes = [], []
    for is_on in (False, True):
        model, calls = new_parser(encoder_training=training, pooled_layers=2), []
        model.encoder.encoder.layer[0].attention.register_forward_pre_hook(lambda *_, calls=calls: calls.append(1))
        stock_trainer(model, tmp_path, use_cpu=True, gradient_checkpointing=is_on, learning_rate=0.1).train()
        weights.append(model.state_dict())
        passes.append(len(calls))
    torch.testing.assert_close(*weights)
    assert passes[1] == passes[0] * (1 if training == "frozen" else 2)
    torch.testing.assert_close(load_parser(tmp_path / "checkpoint-2").state_dict(), weights[1])


@pytest.mark.parametrize("training", ["low-rank", "full"])
def test_no_weight_is_unused_where_only_the_embeddings_are_read(new_parser, training):
    shape = {"pooled_layers": 0, "lstm_layers": 0, "attention_layers": 1, "attention_size": 8, "order_size": 0}
    model = new_parser(encoder_training=training, **shape).train()
    model(**ParserCollator(model)(ROWS)).loss.backward()
    assert [name for name, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []
    assert model.encoder.get_input_embeddings().weight.requires_grad == (training == "full")


@pytest.mark.parametrize(
    "message", ["MPS backend out of memory (MPS allocated: 9 GB)", "DefaultCPUAllocator: can't allocate memory"]
)
def test_a_batch_is_halved_when_any_device_is_full(new_parser, message):
    model = new_parser()
    expected = [tree.heads for tree in model.parse(WORDS)]

    def small_device(_, __, inputs):
        if len(inputs["input_ids"]) > 2:
            raise RuntimeError(message)

    model.encoder.register_forward_pre_hook(small_device, with_kwargs=True)
    assert [tree.heads for tree in model.parse(WORDS)] == expected


@pytest.mark.parametrize(("precision", "stays_on"), [(torch.bfloat16, False), (torch.float16, True)])
def test_lstms_leave_cudas_autocast_where_no_loss_is_scaled(precision, stays_on):
    lstm, seen = BiLSTM(4, 4, layers=1, dropout=0), []
    lstm.leftward[0].register_forward_pre_hook(lambda *_: seen.append(torch.is_autocast_enabled("cuda")))
    with torch.autocast("cuda", enabled=False):  # puts back the two settings, which need no GPU when set by hand
        torch.set_autocast_enabled("cuda", True)
        torch.set_autocast_dtype("cuda", precision)
        lstm(torch.zeros(1, 3, 4), torch.tensor([3]))
    assert seen == [stays_on]


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
class TestOnCuda:
    def test_lstms_do_not_run_in_float16_under_bfloat16(self):
        lstm = BiLSTM(8, 8, layers=1, dropout=0).cuda()
        with torch.autocast("cuda", torch.bfloat16):
            states = lstm(torch.zeros(1, 3, 8).cuda().bfloat16(), torch.tensor([3]).cuda())
        assert states.dtype == torch.float32

    def test_trees_are_those_of_the_cpu(self, trained):
        found = [load_parser(trained, device=device).parse(WORDS) for device in ("cpu", "cuda")]
        on_cpu, on_gpu = ([head for tree in trees for head in tree.heads] for trees in found)
        assert sum(first == second for first, second in zip(on_cpu, on_gpu, strict=True)) > 0.97 * len(on_cpu)

    @pytest.mark.parametrize("precision", ["bf16", "fp16"])
    def test_a_stock_trainer_on_all_gpus_saves_a_whole_checkpoint(self, new_parser, tmp_path, precision):
        if precision == "bf16" and not torch.cuda.is_bf16_supported(including_emulation=False):
            pytest.skip("this GPU has no bfloat16")
        model = new_parser(encoder_training="low-rank", pooled_layers=2)
        trainer = stock_trainer(model, tmp_path, gradient_checkpointing=True, **{precision: True})
        assert torch.tensor(trainer.train().training_loss).isfinite()
        torch.testing.assert_close(load_parser(tmp_path / "checkpoint-2").state_dict(), model.cpu().state_dict())
