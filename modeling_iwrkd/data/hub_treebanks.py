"""Treebanks in the Hub's Parquet layout, on the Hub or in a folder. Only the files that are read are fetched."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from glob import has_magic
from pathlib import Path

from ..formats.conllu.reader import conllu_sentences
from ..formats.conllu.sentence import Sentence
from ..formats.lines import Source
from ..runtime.base.errors import InputError
from .hub_layout import HUB_DATASET, HUB_TAGS, conllu_lines
from .licences import Credits, licence_named

DEFAULT_RELEASE = "2.18"
DOWNLOAD_ADVICE = (
    "Download a release from https://universaldependencies.org/#download, unpack it, and set IWRKD_DATA to its folder"
)


@dataclass(frozen=True)
class _Repository:
    """A data set's Hub id and revision, or its folder."""

    place: str
    revision: str | None

    def files(self, pattern: str) -> list[Path]:
        from huggingface_hub import hf_hub_download, snapshot_download

        if os.path.isdir(self.place):
            folder = self.place
        elif has_magic(pattern):
            folder = snapshot_download(self.place, repo_type="dataset", revision=self.revision, allow_patterns=pattern)
        else:
            return [Path(hf_hub_download(self.place, pattern, repo_type="dataset", revision=self.revision))]
        if not (found := sorted(Path(folder).glob(pattern))):
            raise FileNotFoundError(f"it has no {pattern}")
        return found

    def text(self, name: str) -> str:
        """Of a file that the data set need not have."""
        from huggingface_hub.errors import EntryNotFoundError

        with suppress(EntryNotFoundError, FileNotFoundError):
            return self.files(name)[0].read_text(encoding="utf-8", errors="replace")
        return ""


@dataclass(frozen=True)
class ParquetTreebank:
    """One config of a data set. `parts` has the patterns of each split's files."""

    label: str
    parts: dict[str, list[str]]
    release: str | None
    repository: _Repository

    def read(self, split: str) -> list[Sentence]:
        from pyarrow import parquet

        with _fetching(self.label, self.repository.place, self.release):
            files = [file for pattern in self.parts[split] for file in self.repository.files(pattern)]
            table = parquet.read_table(files)
        # Older data sets have tags as class labels, whose names `datasets` keeps with the schema.
        about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
        tags = about.get("info", {}).get("features", {}).get("upos", {}).get("feature", {}).get("names", HUB_TAGS)
        rows = (row for batch in table.to_batches(1024) for row in batch.to_pylist())
        return list(conllu_sentences(enumerate(conllu_lines(rows, tag_names=tags), 1), Source(f"{self.label}:{split}")))

    def credits(self, split: str) -> Credits:
        with _fetching(self.label, self.repository.place, self.release):
            entry = json.loads(self.repository.text("metadata.json") or "{}").get(self.label, {})
            licence = entry.get("license") or licence_named(self.repository.text(f"parquet/{self.label}/LICENSE.txt"))
        credits = Credits(licence=licence)
        if title := entry.get("dirname"):
            credits["title"] = title
        if contributors := entry.get("contributors"):
            credits["contributors"] = contributors if isinstance(contributors, str) else "; ".join(contributors)
        if release := entry.get("release") or self.release:
            credits["release"] = release
        return credits


def parquet_treebank(place: str, name: str, release: str | None = None) -> ParquetTreebank:
    """The treebank `name` of the data set `place`, at the revision `release`.

    UD's own data set moves with each release, so without one it is read at `IWRKD_UD_RELEASE` or `DEFAULT_RELEASE`.
    """
    if place == HUB_DATASET:
        release = release or os.environ.get("IWRKD_UD_RELEASE") or DEFAULT_RELEASE
    repository = _Repository(place, release)
    with _fetching(name, place, release):
        (card,) = repository.files("README.md")
        parts = _configs(card.read_text(encoding="utf-8")).get(name)
        if not parts:
            raise ValueError("it has no such treebank")
    # The cache names a snapshot by its commit. So all files are of one commit, and cached ones need no request.
    return ParquetTreebank(name, parts, release, replace(repository, revision=card.parent.name))


@lru_cache(maxsize=2)
def _configs(card: str) -> dict[str, dict[str, list[str]]]:
    """For each config in a data set's card, the patterns of each split."""
    from huggingface_hub import DatasetCard

    configs: dict[str, dict[str, list[str]]] = {}
    for config in DatasetCard(card).data.get("configs") or []:
        parts, files = configs.setdefault(config["config_name"], {}), config.get("data_files", [])
        for entry in files if isinstance(files, list) else [files]:
            split, paths = (entry["split"], entry["path"]) if isinstance(entry, dict) else ("train", entry)
            patterns = parts.setdefault("dev" if split == "validation" else split, [])
            patterns += [paths] if isinstance(paths, str) else paths
    return configs


@contextmanager
def _fetching(name: str, place: str, release: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:160]
        where = place if release is None else f"release {release} of {place}"
        cause = f"not in IWRKD_DATA, and {where} did not give it ({reason}). {DOWNLOAD_ADVICE}"
        raise InputError(name, None, cause) from error
