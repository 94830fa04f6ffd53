"""Fine-tunes transformers' stock token and sequence classifiers, with or without positions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import torch
import transformers
from datasets import Dataset
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    DataCollatorForTokenClassification,
    DataCollatorWithPadding,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    Trainer,
)

from ...runtime.base.labels import IGNORED
from ...runtime.checkpoint.storage import staged
from ...runtime.inputs.subwords import SubwordSplitter
from ...runtime.layers.positions import set_positions
from ...runtime.layers.word_encoder import fetching_encoder, quietly
from ...training.tiny_encoder import TINY_ENCODER, tiny_encoder
from ...training.trainer import has_accelerator, precision_for
from ..results import Record
from .setups import Setup
from .speedups import only_seen_subwords, stop_dropout

_Classifier = type[AutoModelForSequenceClassification] | type[AutoModelForTokenClassification]


def trained_tagger(
    examples: Sequence[Record], setup: Setup, *, positions: str, seed: int, scratch: Path
) -> Callable[[Sequence[Record]], list[list[str]]]:
    """A function from examples to their tags. A word's first subword carries its tag, and no sentence is cut."""
    names = sorted({tag for example in examples for tag in example["tags"]})
    model, tokenizer = _pretrained(AutoModelForTokenClassification, setup, len(names), positions, seed)
    ids = {"pad_id": tokenizer.pad_token_id, "unknown_id": tokenizer.unk_token_id}
    splitter = SubwordSplitter(tokenizer.backend_tokenizer, **ids, window=setup.max_length, pooling="first")
    rows = [
        {"input_ids": ids, "labels": [names.index(example["tags"][word - 1]) if word else IGNORED for word in words]}
        for example, windows in zip(examples, splitter.split([e["words"] for e in examples]), strict=True)
        for ids, words in windows
    ]
    collator = DataCollatorForTokenClassification(tokenizer)
    trainer = _trained(model, rows, collator, setup, seed=seed, scratch=scratch)

    def tags(examples: Sequence[Record]) -> list[list[str]]:
        sentences = splitter.split([example["words"] for example in examples])
        inputs = [{"input_ids": ids, "labels": [IGNORED] * len(ids)} for windows in sentences for ids, _ in windows]
        scores = iter(_scores(trainer, inputs))
        return [
            [
                names[best]
                for _, words in windows
                for word, best in zip(words, next(scores).argmax(-1), strict=False)
                if word
            ]
            for windows in sentences
        ]

    return tags


def trained_classifier(
    examples: Sequence[Record], setup: Setup, *, positions: str, seed: int, scratch: Path
) -> Callable[[Sequence[Record]], list[float]]:
    """A function from examples to their labels, or to scores if the labels are floats. Long texts are cut."""
    labels = [example["label"] for example in examples]
    outputs = 1 if isinstance(labels[0], float) else max(2, max(labels) + 1)
    model, tokenizer = _pretrained(AutoModelForSequenceClassification, setup, outputs, positions, seed)
    trainer = _trained_on_texts(model, tokenizer, examples, setup, seed=seed, scratch=scratch)

    def answers(examples: Sequence[Record]) -> list[float]:
        scores = _scores(trainer, _encoded(model, tokenizer, examples, setup))
        return [(row[0] if outputs == 1 else row.argmax()).item() for row in scores]

    return answers


def store_classifier(
    stages: Sequence[Sequence[Record]], setup: Setup, folder: Path, *, positions: str, seed: int, scratch: Path
) -> None:
    """Trains one with the labels 0 and 1 on each stage's examples in turn, each with a schedule of its own."""
    model, tokenizer = _pretrained(AutoModelForSequenceClassification, setup, 2, positions, seed)
    for examples in stages:
        _trained_on_texts(model, tokenizer, examples, setup, seed=seed, scratch=scratch)
    with staged(folder) as stage, quietly():
        model.save_pretrained(stage)
        tokenizer.save_pretrained(stage)


def _trained_on_texts(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    examples: Sequence[Record],
    setup: Setup,
    *,
    seed: int,
    scratch: Path,
) -> Trainer:
    inputs = _encoded(model, tokenizer, examples, setup)
    rows = [row | {"label": example["label"]} for row, example in zip(inputs, examples, strict=True)]
    return _trained(model, rows, DataCollatorWithPadding(tokenizer), setup, seed=seed, scratch=scratch)


def _encoded(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, examples: Sequence[Record], setup: Setup
) -> list[Record]:
    columns = map(list, zip(*(example["texts"] for example in examples), strict=True))
    batch = tokenizer(*columns, truncation=True, max_length=setup.max_length)
    if "token_type_ids" not in batch and getattr(model.config, "type_vocab_size", 0) > 1:
        batch["token_type_ids"] = [_segments(batch.sequence_ids(row)) for row in range(len(examples))]
    return [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]


def _segments(texts: Sequence[int | None]) -> list[int]:
    """1 from the second text on. Without positions, nothing else tells which text of a pair a subword is in."""
    return list(accumulate((text or 0 for text in texts), max))


@lru_cache(maxsize=1)
def _tokenizer(encoder: str) -> PreTrainedTokenizerBase:
    return transformers.AutoTokenizer.from_pretrained(encoder)


def _pretrained(
    kind: _Classifier,
    setup: Setup,
    labels: int,
    positions: str,
    seed: int,
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    transformers.set_seed(seed)
    if setup.encoder == TINY_ENCODER:
        encoder, tokenizer = tiny_encoder()
        encoder.config.num_labels = labels
        model = kind.from_config(encoder.config)
    else:
        layers: Record = {"num_hidden_layers": setup.encoder_layers} if setup.encoder_layers else {}
        with fetching_encoder(setup.encoder), quietly():
            tokenizer = _tokenizer(setup.encoder)
            model = kind.from_pretrained(setup.encoder, num_labels=labels, dtype=torch.float32, **layers)
    if not setup.encoder_dropout:
        stop_dropout(model.base_model)
    return (model if positions == "kept" else set_positions(model, positions)), tokenizer


def _trained(
    model: PreTrainedModel,
    rows: list[Record],
    collator: DataCollatorWithPadding | DataCollatorForTokenClassification,
    setup: Setup,
    *,
    seed: int,
    scratch: Path,
) -> Trainer:
    precision = precision_for(mixed=setup.mixed_precision)
    arguments = transformers.TrainingArguments(
        output_dir=str(scratch),
        num_train_epochs=setup.epochs,
        per_device_train_batch_size=setup.batch_size,
        per_device_eval_batch_size=setup.batch_size,
        train_sampling_strategy="group_by_length",
        warmup_steps=setup.warmup_share,
        seed=seed,
        bf16=precision == torch.bfloat16,
        fp16=precision == torch.float16,
        use_cpu=not has_accelerator(),
        dataloader_pin_memory=has_accelerator(),
        save_strategy="no",
        disable_tqdm=True,
        report_to="none",
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)
    seen = chain([collator.tokenizer.pad_token_id], *(row["input_ids"] for row in rows))
    with only_seen_subwords(model.to(arguments.device), seen):
        optimizers = _optimizer(model, setup), None
        trainer = Trainer(model, arguments, collator, Dataset.from_list(rows), optimizers=optimizers)
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    arguments.train_sampling_strategy = "sequential"  # grouping by length would reorder predictions too
    return trainer


def _optimizer(model: PreTrainedModel, setup: Setup) -> torch.optim.Optimizer:
    own = {id(weight) for weight in model.base_model.parameters()}
    groups = [
        {"params": [w for w in model.parameters() if w.requires_grad and (id(w) in own) == in_encoder], "lr": rate}
        for in_encoder, rate in ((True, setup.learning_rate), (False, setup.head_learning_rate or setup.learning_rate))
    ]
    return torch.optim.AdamW(groups, weight_decay=0.0, fused=True)


def _scores(trainer: Trainer, rows: list[Record]) -> list[np.ndarray]:
    order = np.argsort([len(row["input_ids"]) for row in rows], kind="stable")
    predictions = trainer.predict(Dataset.from_list([rows[place] for place in order])).predictions
    return list(predictions[np.argsort(order)])
