"""Finds a treebank by its path or its name, and reads its splits."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence
from ..formats.inputs import CONLLU_SUFFIXES, InputOptions, read_input
from ..runtime.base.errors import InputError
from .hub_layout import HUB_DATASET
from .hub_treebanks import DOWNLOAD_ADVICE as DOWNLOAD_ADVICE
from .hub_treebanks import ParquetTreebank, parquet_treebank
from .licences import Credits, credits_in

SPLITS = ("train", "dev", "test")

_NAME = re.compile(r"[a-z]{2,3}_[a-z0-9]+")
_UD_FILE = re.compile(rf"({_NAME.pattern})-ud-(train|dev|test)\b")
_SPLIT_IN_NAME = re.compile(r"(?<![a-z])(train|dev|valid|validation|test)(?![a-z])")
_SELECTION = re.compile(r"(.+):(train|dev|test)(?:\[(-?\d*):(-?\d*)\])?")


@dataclass
class Split:
    """The sentences of one split, and what a model's card says about them."""

    sentences: list[Sentence]
    record: dict[str, Any]


@dataclass
class FileTreebank:
    """The splits of one treebank, each as CoNLL-U files."""

    label: str
    parts: dict[str, list[Path]]

    def read(self, split: str) -> list[Sentence]:
        return [sentence for path in self.parts[split] for sentence in read_conllu(path)]

    def credits(self, split: str) -> Credits:
        return credits_in(self.parts[split][0].absolute().parent, split)


Treebank = FileTreebank | ParquetTreebank


def find_treebank(place: str | os.PathLike[str], *, name: str | None = None) -> Treebank:
    """The treebank in a file or folder, or with a name such as `en_ewt`: in `IWRKD_DATA` first, then on the Hub.

    `name` picks one treebank from a folder of many, or from another data set on the Hub. A name may end in a release,
    as in `en_ewt@2.14`. Files are then taken only if they are known to be of that release.
    """
    label, path = str(place), Path(place)
    if label == "-" or (path.exists() and not path.is_dir()):
        return FileTreebank(label, {_split_of(path): [path]})
    if path.is_dir():
        found = _in_folder(path, None) if name is None else _named_in(path, name)
        if found is None:
            raise InputError(label, None, f"no {name or 'CoNLL-U'} files in this folder")
        return found
    bare, _, release = (name or label).partition("@")
    if name is not None:
        return parquet_treebank(label, bare, release or None)
    if not _NAME.fullmatch(bare):
        raise InputError(label, None, "no such file or folder, and not a treebank's name such as en_ewt")
    return _in_data_folder(label) or parquet_treebank(HUB_DATASET, bare, release or None)


def is_at_hand(name: str) -> bool:
    """Whether the treebank `name` can be read without the Hub."""
    return _in_data_folder(name) is not None


def read_split(
    selection: str | os.PathLike[str],
    *,
    wanted: Sequence[str],
    format: str = "conllu",
    language: str | None = None,
    options: InputOptions | None = None,
) -> Split:
    """The sentences that a command's argument stands for.

    A file is read whole, in `format` or as `options` say. Of a folder or a name, the first `wanted` split that exists
    is read. `T:dev` names a split, and `T:dev[:100]` a slice of its sentences.
    """
    place, part = str(selection), slice(None)
    if not os.path.exists(place) and (chosen := _SELECTION.fullmatch(place)):
        place, wanted = chosen[1], [chosen[2]]
        part = slice(*(int(bound) if bound and bound != "-" else None for bound in chosen.group(3, 4)))
    treebank = find_treebank(place)
    if place == "-" or (os.path.exists(place) and not os.path.isdir(place)):
        split = next(iter(treebank.parts))
        options = options or InputOptions(format=format, language=language)
        sentences = [sentence for sentence in read_input(place, options=options) if sentence.rows]
    else:
        split = next((split for split in wanted if split in treebank.parts), "")
        if not split:
            has = list(treebank.parts)
            cause = f"has no {' or '.join(wanted)} split, only {', '.join(has)}; to use one, write {place}:{has[0]}"
            raise InputError(place, None, cause)
        sentences = treebank.read(split)
    if not sentences[part]:
        raise InputError(str(selection), None, "has no sentences")
    return Split(sentences[part], _record(treebank, split, part, sentences[part]))


def _record(treebank: Treebank, split: str, part: slice, sentences: list[Sentence]) -> dict[str, Any]:
    """`selection` is an argument that finds the same sentences again: a name where they have one, else a path."""
    name = place = treebank.label
    if isinstance(treebank, FileTreebank):
        file = treebank.parts[split][0].absolute()
        ud_name = _UD_FILE.match(file.name)
        name = ud_name[1] if ud_name else Path(place).name or file.parent.name
        place = os.path.abspath(place) if os.path.exists(place) else place
    elif treebank.release:
        place = f"{name}@{treebank.release}"
    is_named = bool(_NAME.fullmatch(name))
    bounds = "" if part == slice(None) else f"[{part.start or ''}:{part.stop or ''}]"
    words = "\n".join("\t".join(sentence.words) for sentence in sentences)
    return {
        "name": os.fsencode(name).decode(errors="replace"),  # a file's name need not be UTF-8, and plots and cards must
        **treebank.credits(split),
        "language": name.partition("_")[0] if is_named else None,
        "split": split if is_named else None,
        "selection": place if os.path.isfile(place) and not bounds else f"{place}:{split}{bounds}",
        "sentences": len(sentences),
        "words_sha256": hashlib.sha256(words.encode()).hexdigest(),
    }


def _split_of(path: Path) -> str:
    """The split in a file's name. A file that names none is training data."""
    named = _SPLIT_IN_NAME.findall(path.name.lower())
    return "train" if not named else "dev" if named[-1].startswith("valid") else str(named[-1])


def _in_data_folder(name: str) -> Treebank | None:
    data = os.environ.get("IWRKD_DATA")
    return _named_in(Path(data), name) if data else None


def _named_in(folder: Path, name: str) -> Treebank | None:
    bare, _, release = name.partition("@")
    if not release:
        return _in_folder(folder, bare)
    unpacked = folder / f"ud-treebanks-v{release}"
    found = _in_folder(unpacked if unpacked.is_dir() else folder, bare)
    if found is None or any(found.credits(split).get("release") != release for split in found.parts):
        return None
    return replace(found, label=name) if isinstance(found, FileTreebank) else found


def _in_folder(folder: Path, name: str | None) -> Treebank | None:
    """Looks in the folder and, if that has no match, up to two levels below: a release, or a folder that holds one."""
    for depth in ("", "*/", "*/*/"):
        files = sorted(folder.glob(f"{depth}{name}-ud-*" if name else f"{depth}*"))
        files = [file for file in files if file.is_file() and CONLLU_SUFFIXES.intersection(file.suffixes[-2:])]
        files = [file for file in files if not (file.suffix == ".gz" and file.with_suffix("") in files)]
        names = sorted({match[1] for file in files if (match := _UD_FILE.match(file.name))})
        if len(names) > 1:
            advice = f"give one's own folder, or its name with IWRKD_DATA set, or in Python name={names[0]!r}"
            raise InputError(str(folder), None, f"holds {len(names)} treebanks; {advice}")
        if files := _one_copy(files, folder) if names else files:
            parts = {split: [file for file in files if _split_of(file) == split] for split in SPLITS}
            return FileTreebank(name or str(folder), {split: paths for split, paths in parts.items() if paths})
    if name and (folder / "parquet" / name).is_dir():
        return parquet_treebank(str(folder), name)
    return None


def _one_copy(files: list[Path], folder: Path) -> list[Path]:
    """A treebank that lies in several folders is read from the one that is named as a UD release is, such as `ud/`."""
    homes = sorted({file.parent.resolve(): file.parent for file in files}.values())
    released = [home for home in homes if home.relative_to(folder).as_posix().startswith("ud")]
    if len(chosen := released or homes) > 1:
        raise InputError(str(folder), None, f"has the treebank in {chosen[0]} and in {chosen[1]}; give one's folder")
    return [file for file in files if file.parent == chosen[0]]
