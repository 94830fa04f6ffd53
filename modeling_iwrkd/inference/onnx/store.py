"""Finds a checkpoint's export, beside it or in the cache, and makes it the first time."""

from __future__ import annotations

import json
import logging
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...runtime.base.cache import cache_folder, file_digest
from ...runtime.base.errors import IWRKDError
from ..bundled import load_model
from ..digests import checkpoint_digest
from .layout import EXPORT_VERSION, MANIFEST, READ_VERSIONS, SUBFOLDER

if TYPE_CHECKING:
    from ...runtime.model.modeling_parser import IWRKDForDependencyParsing

_LEAST_ADDRESS_SPACE = 8 * 10**9

logger = logging.getLogger(__name__)


def export_folder(location: str) -> Path:
    """A whole export of the checkpoint in the folder or with the Hub id `location`, as that checkpoint is now."""
    digest = checkpoint_digest(location)
    cached = _cached(digest)
    for folder in (Path(location) / SUBFOLDER, cached):
        if _is_export_of(folder, digest):
            return folder

    return _exported(cached, digest, lambda: load_model(location))


def encoder_folder(model: IWRKDForDependencyParsing) -> Path:
    """An export that has the encoder of `model`. One that `parse` has made of any model on that encoder will do."""
    from .export import encoder_digest

    digest = encoder_digest(model)
    return _encoders().get(digest) or _exported(_cached(digest), digest, lambda: model)


def _cached(digest: str) -> Path:
    return cache_folder("onnx") / f"{EXPORT_VERSION}-{digest[:32]}"


def _exported(cached: Path, digest: str, load: Callable[[], IWRKDForDependencyParsing]) -> Path:
    from filelock import FileLock

    _check_address_space()
    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cached.parent / "lock"):  # processes that start together export once
        if not _is_export_of(cached, digest):
            from .export import write_export

            model = load()
            logger.info("exporting the model for ONNX Runtime; this happens once")
            for stale in (cached, *cached.parent.glob(".partial-*")):
                shutil.rmtree(stale, ignore_errors=True)
            write_export(model, cached, checkpoint=digest, encoders=_encoders())
    return cached


def _encoders() -> dict[str, Path]:
    """The whole exports in the cache, by their encoder's digest."""
    manifests = {folder: _manifest(folder) for folder in cache_folder("onnx").glob("[!.]*")}
    return {found["encoder"]: path for path, found in manifests.items() if found and _is_whole(path, found)}


def _check_address_space() -> None:
    """An export that runs into the limit leaves too little room for PyTorch to take over, so it is not begun."""
    if sys.platform != "win32":
        import resource

        if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _LEAST_ADDRESS_SPACE:
            raise IWRKDError("it is not exported while this process is limited to under 8 GB of address space")


def _is_export_of(folder: Path, digest: str) -> bool:
    manifest = _manifest(folder)
    if not manifest or manifest["checkpoint"] != digest:
        return False
    if not (is_whole := _is_whole(folder, manifest)):
        logger.warning("%s: this export is damaged, and is not used", folder)
    return is_whole


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    keys = {"checkpoint", "encoder", "splitter", "config", "files"}
    fits = isinstance(manifest, dict) and manifest.get("export_version") in READ_VERSIONS and keys <= set(manifest)
    return manifest if fits else None


def _is_whole(folder: Path, manifest: dict[str, Any]) -> bool:
    files = {folder / Path(name).name: digest for name, digest in manifest["files"].items()}
    return all(path.is_file() and file_digest(path) == digest for path, digest in files.items())
