"""A parser with all that belongs to it, as a folder or on the Hub."""

from __future__ import annotations

import logging
import tempfile
from pathlib import Path
from typing import Any

from ..base.errors import IWRKDError
from ..checkpoint.card import edited_card, is_edited, write_card
from ..checkpoint.card_licences import dropped_terms
from ..checkpoint.card_metadata import learned_from, with_licence
from ..checkpoint.privacy import is_folder
from ..checkpoint.storage import WEIGHT_FILES, Place, staged
from .encoder_model import EncoderModel
from .modeling_teacher import PosOrderTeacher

try:
    from huggingface_hub import CommitInfo, HfApi
except ImportError as error:
    raise IWRKDError("transformers is installed without huggingface_hub: pip install huggingface_hub") from error

logger = logging.getLogger(__name__)


def stored_teacher(model: EncoderModel) -> PosOrderTeacher | None:
    """The teacher that lies beside the checkpoint that `model` was loaded from."""
    config = model.stored_file("teacher/config.json")
    if config is None:
        return None
    model.stored_file("teacher/model.safetensors")
    return PosOrderTeacher.from_pretrained(config.parent)


def write_folder(
    model: EncoderModel,
    folder: Place,
    *,
    teacher: PosOrderTeacher | None,
    name: str | None = None,
    with_encoder: bool = False,
) -> None:
    """Writes weights, code, tokenizer, teacher and card, whole or not at all."""
    config = model.config
    licence = config.provenance.get("licence")
    if licence and (dropped := dropped_terms(licence, learned_from(config.provenance))):
        logger.warning("the licence %s may be laxer than the data's, which ask for: %s", licence, ", ".join(dropped))
    stores_encoder = config.stores_encoder
    config.stores_encoder = stores_encoder or with_encoder
    try:
        with staged(folder) as stage:
            model.save_pretrained(stage)
            if teacher is not None:
                teacher.save_pretrained(stage / "teacher")
            write_card(config, stage, destination=Path(folder), name=name)
    finally:
        config.stores_encoder = stores_encoder


def copy_checkpoint(
    model: EncoderModel, folder: Place, *, name: str | None = None, with_encoder: bool, licence: str | None = None
) -> None:
    """`write_folder` for a loaded model, with its stored teacher, and with its card if a person has edited that.

    `licence` is the copy's. `model` keeps its own. An encoder that others could not download always goes with it.
    """
    with_encoder = with_encoder or is_folder(model.config.encoder_name)
    card, facts = model.stored_file("README.md"), model.config.provenance
    model.config.provenance = facts | ({"licence": licence} if licence else {})
    try:
        with staged(folder) as stage:
            name = name or Path(folder).resolve().name
            write_folder(model, stage, teacher=stored_teacher(model), name=name, with_encoder=with_encoder)
            if card is not None and is_edited(card):
                edited = edited_card(card, model.config)
                if licence:
                    edited = with_licence(edited.decode("utf-8-sig", "surrogateescape"), licence).encode(
                        errors="surrogateescape"
                    )
                (stage / "README.md").write_bytes(edited)
    finally:
        model.config.provenance = facts


def upload(
    model: EncoderModel,
    repo_id: str,
    *,
    private: bool | None = None,
    token: str | bool | None = None,
    license: str | None = None,
    **commit: Any,
) -> CommitInfo:
    """Puts `model` on the Hub.

    The commit removes the parts of an earlier model that this one lacks, such as its teacher.
    """
    api = HfApi(token=token)
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        copy_checkpoint(model, folder, name=repo_id, with_encoder=False, licence=license)
        stale = ["teacher/*", *WEIGHT_FILES, *model.optional_files]
        commit = {"commit_message": "Upload a dependency parser", "delete_patterns": stale} | commit
        return api.upload_folder(repo_id=repo_id, folder_path=folder, **commit)
