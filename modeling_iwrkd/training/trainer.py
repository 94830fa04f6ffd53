"""One stage of training on `Trainer`, which a kill at any step does not spoil."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from tqdm.auto import tqdm
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainerState, TrainingArguments

from ..data.collation import ParserCollator
from ..evaluation.trainer_metrics import attachment_metrics
from ..inference.ranks import own_cores
from ..runtime.base.devices import is_out_of_memory
from ..runtime.base.errors import InputError, IWRKDError
from ..runtime.checkpoint.storage import checked_tensors
from .guards import DivergenceGuard, check_resumable
from .loop.budget import TimeBudget, seconds_trained
from .loop.plateau import HALVING, StopOnPlateau, has_stalled
from .loop.replay import ReplayingTrainer
from .loop.word_trainer import WordTrainer
from .sampling import BatchPlan, Pool, Row
from .settings import Settings

_COMPLETE = "complete"

logger = logging.getLogger(__name__)


def has_accelerator() -> bool:
    """Whether there is a GPU to train on. Apple's is left out: it gains nothing on small LSTMs."""
    return torch.cuda.is_available()


def training_precision(settings: Settings) -> torch.dtype:
    return precision_for(mixed=settings.mixed_precision)


def vector_precision(settings: Settings) -> torch.dtype:
    """That of cached vectors. Int8 is for ONNX Runtime on a CPU, which a GPU outruns."""
    return torch.int8 if settings.int8_vectors and not has_accelerator() else training_precision(settings)


def precision_for(*, mixed: bool) -> torch.dtype:
    """If `mixed`, bfloat16 where the hardware has it, on a CPU too, and float16 on older GPUs. Else float32."""
    if not mixed:
        return torch.float32
    if has_accelerator():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    is_native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_native else torch.float32


def process_state() -> PartialState:
    """This process among those of a launcher. Without `cpu`, CPU processes would each silently train alone."""
    return PartialState(cpu=not has_accelerator())


@dataclass(frozen=True)
class Stage:
    """A number of steps on a mix of data.

    Attributes:
        folder: For its checkpoints, from the last of which it goes on. With None it writes none.
        dev: Rows to score at each checkpoint.
        keeps_best: Whether to end on the checkpoint with the best dev LAS, or on the last.
        save_steps: Steps between checkpoints.
    """

    name: str
    pools: Sequence[Pool]
    steps: int
    learning_rate: float
    folder: Path | None = None
    dev: Sequence[Row] = ()
    keeps_best: bool = False
    save_steps: int = 0


def run_stage(model: Any, stage: Stage, settings: Settings, *, seed: int, scratch: Path) -> TrainerState:
    """Trains `model` in place. A stage that has ended before only loads its result."""
    processes = process_state().num_processes
    # The batch size is that of all processes together, so a run means the same on any number of them.
    own_batch = -(-settings.batch_size // processes)
    precision = training_precision(settings)
    usual_interval = stage.steps if settings.minutes else stage.save_steps or stage.steps
    interval = min(settings.save_steps or usual_interval, stage.steps)
    follows_dev = bool(stage.dev) and stage.keeps_best and not settings.minutes
    schedule = "linear" if settings.schedule == "plateau" and not follows_dev else settings.schedule
    stops_early = schedule == "plateau"
    arguments = TrainingArguments(
        output_dir=str(stage.folder or scratch),
        max_steps=stage.steps,
        per_device_train_batch_size=own_batch,
        per_device_eval_batch_size=own_batch,
        train_sampling_strategy="sequential",
        lr_scheduler_type="reduce_lr_on_plateau" if stops_early else schedule,
        lr_scheduler_kwargs=dict(HALVING) if stops_early else {},
        warmup_steps=min(100, stage.steps // 10) if schedule == "linear" else 0,
        max_grad_norm=settings.max_gradient_norm,
        bf16=precision == torch.bfloat16,
        fp16=precision == torch.float16,
        use_cpu=not has_accelerator(),
        eval_strategy="steps" if stage.dev else "no",
        eval_steps=interval,
        save_strategy="steps" if stage.folder else "no",
        save_steps=interval,
        metric_for_best_model="las" if follows_dev else None,
        logging_steps=max(1, min(50, interval // 2)),
        logging_nan_inf_filter=False,
        seed=seed,
        remove_unused_columns=False,
        dataloader_num_workers=min(settings.workers, own_cores()),
        dataloader_pin_memory=has_accelerator(),
        ddp_find_unused_parameters=bool(settings.disguised_share) or settings.taught_share < 1,
        disable_tqdm=True,
        report_to="none",
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # several GPUs train as several processes, never as DataParallel
    checkpoint = _last_checkpoint(stage.folder)
    if checkpoint is not None:
        check_resumable(checkpoint)
    before = TrainerState.load_from_json(str(checkpoint / "trainer_state.json")) if checkpoint else TrainerState()
    optimizer, scheduler = _optimizer(model.to(arguments.device), settings, stage.learning_rate), None
    callbacks = [_Progress(stage.name), _WholeCheckpoints(), *[StopOnPlateau()] * stops_early]
    has_ended = before.global_step >= stage.steps or (stops_early and has_stalled(before))
    if settings.minutes:
        spent, warmup = seconds_trained(before), int(arguments.warmup_steps)
        callbacks.append(budget := TimeBudget(settings.minutes, steps=stage.steps, warmup_steps=warmup, spent=spent))
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, budget.rate_factor)
        has_ended |= spent >= budget.seconds
    trainer = _trainer_class(settings)(
        model=model,
        args=arguments,
        data_collator=ParserCollator(model),
        train_dataset=BatchPlan(
            stage.pools, steps=stage.steps, batch_size=own_batch * processes, seed=f"{seed}/{stage.name}"
        ),
        eval_dataset=sorted(stage.dev, key=lambda row: len(row["words"])) or None,
        compute_metrics=attachment_metrics(model),
        optimizers=(optimizer, scheduler),
        callbacks=[*callbacks, DivergenceGuard(stage.name, stage.learning_rate, scaled=arguments.fp16)],
    )
    trainer.remove_callback(PrinterCallback)
    if checkpoint is not None and has_ended:
        trainer.state = before
    else:
        if checkpoint is not None:
            logger.info("%s: resuming after step %d", stage.name, _step(checkpoint))
        try:
            with _products(model, settings):
                trainer.train(resume_from_checkpoint=None if checkpoint is None else str(checkpoint))
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise IWRKDError(f"{stage.name}: out of memory; lower batch_size with --set") from error
            if "inline_container" not in str(error):  # how torch.save says that it could not write
                raise
            cause = "a checkpoint could not be written; make room on the disk, then go on with --resume"
            raise InputError(arguments.output_dir or "", None, cause) from error
    trainer.accelerator.wait_for_everyone()
    trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    if stage.folder is not None:
        kept = stage.folder / f"checkpoint-{trainer.state.best_global_step or trainer.state.global_step}"
        model.load_state_dict(checked_tensors(kept), strict=False)
    model.eval()
    return trainer.state


def _trainer_class(settings: Settings) -> Callable[..., Trainer]:
    if settings.replays:
        return partial(ReplayingTrainer, replays=settings.replays, masked_share=settings.masked_share)
    is_plain = not (settings.disguised_share or settings.masked_share)
    return Trainer if is_plain else partial(WordTrainer, masked_share=settings.masked_share)


def _products(model: Any, settings: Settings) -> AbstractContextManager[None]:
    trains_low_rank = any(weight.requires_grad for weight in model.low_rank.parameters())
    if not (settings.int8_vectors and trains_low_rank) or has_accelerator():
        return nullcontext()
    from .loop.int8_products import int8_products

    return int8_products(model)


def _optimizer(model: Any, settings: Settings, learning_rate: float) -> torch.optim.Optimizer:
    """The encoder's own weights and the spelling tables have rates of their own, by the same factor in every stage."""
    factor = learning_rate / (settings.learning_rate or 1)
    rates = {"other": learning_rate, "encoder": settings.encoder_learning_rate * factor}
    rates |= {
        "spelling": settings.spelling_learning_rate * factor,
        "low_rank": settings.low_rank_factor * learning_rate,
    }
    weights: dict[str, list[torch.nn.Parameter]] = {kind: [] for kind in rates}
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            kind = "spelling" if name.endswith("spelling.table") else name.partition(".")[0]
            is_apart = kind in rates and (kind != "low_rank" or settings.low_rank_factor != 1)
            weights[kind if is_apart else "other"].append(weight)
    make = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}[settings.optimizer]
    betas = settings.beta1, settings.beta2
    return make(
        [{"params": weights[kind], "lr": rate} for kind, rate in rates.items() if weights[kind]],
        betas=betas,
        weight_decay=settings.weight_decay,
        fused=True,
    )


def _step(checkpoint: Path) -> int:
    return int(checkpoint.name.rpartition("-")[2])


def _last_checkpoint(folder: Path | None) -> Path | None:
    marks = [] if folder is None else folder.glob(f"checkpoint-*/{_COMPLETE}")
    return max((mark.parent for mark in marks), key=_step, default=None)


class _WholeCheckpoints(TrainerCallback):
    """Marks a checkpoint once every process has written its part, and only then removes older ones but the best."""

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        process_state().wait_for_everyone()
        if state.is_world_process_zero:
            folder = Path(args.output_dir)
            (folder / f"checkpoint-{state.global_step}" / _COMPLETE).touch()
            for checkpoint in folder.glob("checkpoint-*"):
                if _step(checkpoint) < state.global_step and _step(checkpoint) != state.best_global_step:
                    (checkpoint / _COMPLETE).unlink(missing_ok=True)
                    shutil.rmtree(checkpoint)


class _Progress(TrainerCallback):
    """A bar on a terminal, and a line for each evaluation, both on standard error."""

    def __init__(self, name: str) -> None:
        self.name = name

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        hidden = not state.is_world_process_zero or None
        self.bar = tqdm(total=state.max_steps, initial=state.global_step, desc=self.name, disable=hidden)
        if state.is_world_process_zero:
            logger.info(
                "%s: %d steps, in %d process(es) on %s", self.name, state.max_steps, args.world_size, args.device.type
            )

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if "loss" in logs:
            self.bar.set_postfix(loss=logs["loss"], refresh=False)
        if "eval_las" in logs and state.is_world_process_zero:
            self.bar.clear()
            scores = logs["eval_uas"], logs["eval_las"]
            logger.info("%s: step %d, dev UAS %.2f, LAS %.2f", self.name, state.global_step, *scores)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()
