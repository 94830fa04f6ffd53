"""A parser with all that belongs to it, as a folder or on the Hub."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

from .card import is_generated, model_card
from .errors import IWRKDError
from .modeling_teacher import PosOrderTeacher
from .storage import staged


def stored_teacher(model: Any) -> PosOrderTeacher | None:
    """The teacher that lies beside the checkpoint that `model` was loaded from."""
    config = model.stored_file("teacher/config.json")
    if config is None:
        return None
    model.stored_file("teacher/model.safetensors")
    teacher: PosOrderTeacher = PosOrderTeacher.from_pretrained(config.parent)
    return teacher


def write_folder(
    model: Any,
    folder: str | os.PathLike[str],
    *,
    teacher: PosOrderTeacher | None,
    name: str | None = None,
    with_encoder: bool = False,
) -> None:
    """Writes weights, code, tokenizer, teacher and card, whole or not at all."""
    config = model.config
    stores_encoder = config.stores_encoder
    config.stores_encoder = stores_encoder or with_encoder
    try:
        with staged(folder) as stage:
            model.save_pretrained(stage)
            if teacher is not None:
                teacher.save_pretrained(stage / "teacher")
            card = model_card(config, name=name or Path(folder).resolve().name)
            (stage / "README.md").write_text(card, encoding="utf-8")
    finally:
        config.stores_encoder = stores_encoder


def copy_checkpoint(model: Any, folder: str | os.PathLike[str], *, name: str | None = None, with_encoder: bool) -> None:
    """`write_folder` for a loaded model, with its stored teacher, and with its card if a person has edited that."""
    card = model.stored_file("README.md")
    with staged(folder) as stage:
        name = name or Path(folder).resolve().name
        write_folder(model, stage, teacher=stored_teacher(model), name=name, with_encoder=with_encoder)
        if card is not None and not is_generated(card.read_text(encoding="utf-8", errors="replace")):
            (stage / "README.md").write_bytes(card.read_bytes())


def upload(
    model: Any, repo_id: str, *, private: bool | None = None, token: str | bool | None = None, **commit: Any
) -> Any:
    """Puts `model` on the Hub. An encoder that others could not download goes with it."""
    try:
        from huggingface_hub import HfApi
    except ImportError as error:
        raise IWRKDError("uploading needs huggingface_hub: pip install huggingface_hub") from error
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        copy_checkpoint(model, folder, name=repo_id, with_encoder=os.path.isabs(model.config.encoder_name or ""))
        commit = {"commit_message": "Upload a dependency parser"} | commit
        return api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)
