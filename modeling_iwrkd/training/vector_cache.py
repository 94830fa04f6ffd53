"""Word vectors of an encoder that does not train, computed once and kept on disk."""

from __future__ import annotations

import hashlib
import json
import logging
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from accelerate import PartialState
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from tqdm.auto import tqdm

from ..formats.outputs import whole_file
from ..inference.onnx.layout import ENCODER_VERSION
from ..inference.ranks import own_threads
from ..runtime.base.arrays import length_batches, padded
from ..runtime.base.cache import cache_folder
from ..runtime.base.errors import InputError
from ..runtime.checkpoint.storage import fingerprint
from ..runtime.glosses.gloss import analysed
from ..runtime.inputs.glosses import gloss_line
from ..runtime.inputs.subwords import Window
from ..runtime.parsing.batches import BATCH_SUBWORDS, subword_counts
from .sampling import Row

if TYPE_CHECKING:
    from ..inference.onnx.encoder import OnnxEncoder

_SHARD_SENTENCES = 1024

logger = logging.getLogger(__name__)


class VectorCache:
    """Shards of vectors, each named by a digest of the encoder, its settings and the very subwords that it read.

    A shard appears whole or not at all and carries a checksum, so runs can share a cache, and a kill costs one shard.
    Processes that want the same shards divide the work. With a `precision` of int8, ONNX Runtime encodes, which on
    a CPU is about three times as fast and gives the vectors that `parse` computes there.
    """

    def __init__(self, model: Any, *, precision: torch.dtype, state: PartialState | None = None) -> None:
        self.model, self.precision, self.state = model, precision, state
        self._is_writable = True
        self._int8: OnnxEncoder | None = None
        encoder = {key: value for key, value in model.config.encoder_config.items() if key != "transformers_version"}
        weights = fingerprint(model.encoder.state_dict()), fingerprint(model.low_rank.state_dict())
        rounding = f"{precision} {ENCODER_VERSION}" if precision == torch.int8 else str(precision)
        self._identity = json.dumps([encoder, weights, model.config.pooled_layers, rounding], sort_keys=True)

    def with_vectors(self, rows: Sequence[Row], *, label: str) -> list[Row]:
        """`rows` with the column `word_vectors`, in half precision."""
        shards = [rows[start : start + _SHARD_SENTENCES] for start in range(0, len(rows), _SHARD_SENTENCES)]
        rank, ranks = (self.state.process_index, self.state.num_processes) if self.state else (0, 1)
        found: dict[int, Tensor] = {}
        with tqdm(total=len(rows), desc=f"Encoding {label}", unit=" sentences", disable=rank > 0 or None) as progress:
            for number in range(rank, len(shards), ranks):
                with suppress(Timeout):
                    found[number] = self._vectors(shards[number], wait=False)
                    progress.update(len(shards[number]))
            if self.state:
                self.state.wait_for_everyone()
            for number in sorted(set(range(len(shards))) - set(found)):
                found[number] = self._vectors(shards[number], wait=True)
                progress.update(len(shards[number]))
        return [
            row | {"word_vectors": vectors}
            for number, shard in enumerate(shards)
            for row, vectors in zip(shard, found[number].split([len(row["words"]) for row in shard]), strict=True)
        ]

    def with_gloss_vectors(self, rows: Sequence[Row]) -> list[Row]:
        """`rows`, with the column `gloss_vectors` in those that have `glosses`."""
        glossed = {place: row for place, row in enumerate(rows) if any(row.get("glosses") or ())}
        lines = [{"words": gloss_line(r["words"], analysed(r["words"], r["glosses"]))} for r in glossed.values()]
        for place, line in zip(glossed, self.with_vectors(lines, label="the glosses"), strict=True):
            glossed[place] = rows[place] | {"gloss_vectors": line["word_vectors"]}
        return [glossed.get(place, row) for place, row in enumerate(rows)]

    def _vectors(self, rows: Sequence[Row], *, wait: bool) -> Tensor:
        windows = self.model.splitter.split([row["words"] for row in rows])
        key = hashlib.sha256((self._identity + json.dumps(windows)).encode()).hexdigest()[:40]
        path = cache_folder("vectors") / f"{key}.safetensors"
        with _claimed(key, wait=wait):
            vectors = _read(path)
            if vectors is None:
                vectors = self._encoded(windows, [len(row["words"]) for row in rows])
                self._write(path, vectors)
        return vectors

    def _write(self, path: Path, vectors: Tensor) -> None:
        if self._is_writable:
            try:
                with whole_file(path) as file:
                    file.write(save({"vectors": vectors}, metadata={"checksum": _checksum(vectors)}))
            except InputError as error:
                self._is_writable = False
                logger.warning("%s; going on without the cache, whose folder IWRKD_CACHE sets", error)

    def _encoded(self, windows: list[Any], sizes: list[int]) -> Tensor:
        if self.precision == torch.int8:
            return self._encoded_in_int8(windows, sizes)
        model, device = self.model, self.model.device
        found: dict[int, Tensor] = {}
        mixed = torch.autocast(device.type, self.precision, enabled=self.precision != torch.float32)
        with model.inferring(), mixed:
            for places in length_batches(subword_counts(windows), budget=model.batch_subwords):
                batch = model.splitter.pad([windows[place] for place in places])
                inputs = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
                vectors = model.encode_words(**inputs, words=max(sizes[place] for place in places)).half().cpu()
                found |= {place: row[: sizes[place]] for place, row in zip(places, vectors, strict=True)}
        return torch.cat([found[place] for place in range(len(windows))])

    def _encoded_in_int8(self, windows: list[list[Window]], sizes: list[int]) -> Tensor:
        from ..inference.onnx.encoder import OnnxEncoder
        from ..inference.onnx.store import encoder_folder

        encoder = self._int8 = self._int8 or OnnxEncoder(encoder_folder(self.model))

        def encoded(places: list[int]) -> dict[int, Tensor]:
            batch = self.model.splitter.pad([windows[place] for place in places])
            batch["word_mask"] = padded([[True] * sizes[place] for place in places], dtype=bool)
            vectors = torch.from_numpy(encoder.word_vectors(batch)).half()
            return {place: row[: sizes[place]] for place, row in zip(places, vectors, strict=True)}

        with ThreadPoolExecutor(own_threads()) as pool:
            batches = pool.map(encoded, length_batches(subword_counts(windows), budget=BATCH_SUBWORDS))
            found = {place: vectors for batch in batches for place, vectors in batch.items()}
        return torch.cat([found[place] for place in range(len(windows))])


@contextmanager
def _claimed(key: str, *, wait: bool) -> Iterator[None]:
    """Holds a shard against other processes, or raises `Timeout`. Where no lock can be made, it goes on without."""
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(cache_folder("locks") / key).acquire(blocking=wait))
        except Timeout:
            raise
        except (OSError, NotImplementedError):
            pass
        yield


def _checksum(vectors: Tensor) -> str:
    return f"{list(vectors.shape)} {zlib.crc32(vectors.numpy().data)}"


def _read(path: Path) -> Tensor | None:
    if not path.exists():
        return None
    try:
        with safe_open(path, framework="pt") as file:
            vectors: Tensor = file.get_tensor("vectors")
            if vectors.dtype == torch.float16 and (file.metadata() or {}).get("checksum") == _checksum(vectors):
                return vectors
    except (SafetensorError, OSError):
        pass
    logger.warning("%s: these cached vectors are damaged, and are computed again", path)
    return None
