"""What stays out of a checkpoint, since others may get it: paths, and any sentence that the user did not choose."""

from __future__ import annotations

import copy
import hashlib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from ..base.cache import cache_folder, keep
from ..base.configuration_iwrkd import IWRKDConfig

DATA_KEYS = ("sources", "targets", "gold", "segmented")
"""The lists of records in `provenance`."""

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_NAMED_SPLIT = re.compile(r"[a-z]{2,3}_[a-z0-9]+(@[\w.]+)?:\w+(\[[-\d:]*\])?")
_MODEL_SETTINGS = ("encoder", "start_from", "distil_from")


def is_folder(name: str | None) -> bool:
    """Whether a model's `name` is a path, and not a Hub id."""
    return bool(name) and (not _HUB_ID.fullmatch(name or "") or os.path.isdir(name or ""))


def shareable(config: IWRKDConfig) -> IWRKDConfig:
    """The config as it is stored. One path stays: a compact checkpoint does not open without its encoder's folder."""
    shared = copy.deepcopy(config)
    shared.name_or_path, facts = "", shared.provenance
    if config.stores_encoder and is_folder(config.encoder_name):
        shared.encoder_name = None
    if not facts.get("example_is_chosen"):  # earlier releases took a sentence from the user's text
        facts.pop("example", None)
    if "settings" in facts:
        facts["settings"] = settings_without_paths(facts["settings"])
    for record in (record for key in DATA_KEYS for record in facts.get(key, []) if _path_in(record)):
        record["selection"] = f"{record['name']}:{record['split']}" if record.get("split") else None
    return shared


def settings_without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A run's settings, with only the last part of each model's folder."""
    folders = {key: settings[key] for key in _MODEL_SETTINGS if is_folder(settings.get(key))}
    return {**settings, **{key: PureWindowsPath(folder).name for key, folder in folders.items()}}


def remember_sources(config: IWRKDConfig) -> None:
    """Notes on this machine where the source treebanks lie, so that `adapt` finds them again."""
    for record in config.provenance.get("sources", []):
        if path := _path_in(record):
            keep("sources", _note_of(record), partial(Path.write_bytes, data=os.fsencode(path)))


def remembered_source(record: Mapping[str, Any]) -> str | None:
    """The path that a source treebank was read from, with any split and slice, if that happened on this machine."""
    with suppress(OSError):
        return _path_in(record) or os.fsdecode((cache_folder("sources") / _note_of(record)).read_bytes())
    return None


def _path_in(record: Mapping[str, Any]) -> str | None:
    selection = record.get("selection")
    return selection if selection and not _NAMED_SPLIT.fullmatch(selection) else None


def _note_of(record: Mapping[str, Any]) -> str:
    identity = ascii((record["name"], record.get("words_sha256")))
    return hashlib.sha256(identity.encode()).hexdigest()[:32]
