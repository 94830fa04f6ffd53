"""Turns an official UD release into the Parquet data set that `load_treebank` reads from the Hub.

    python data_scripts/build_parquet.py ud-treebanks-v2.14 ud-parquet [--treebanks en_ewt fr_gsd] [--push USER/NAME]

Each treebank keeps its own licence file and credits, and the data set's card lists every licence.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from pathlib import Path

from datasets import Dataset
from huggingface_hub import DatasetCard, DatasetCardData, HfApi

from modeling_iwrkd.data.hub_layout import hub_features, hub_row
from modeling_iwrkd.data.licences import credits_in, licence_in
from modeling_iwrkd.data.treebanks import find_treebank
from modeling_iwrkd.formats.outputs import check_is_new
from modeling_iwrkd.runtime.base.errors import InputError, IWRKDError
from modeling_iwrkd.runtime.checkpoint.storage import staged


def treebank_folders(release: Path) -> dict[str, Path]:
    """The folder of each treebank in a release, by its name."""
    return {file.name.partition("-ud-")[0]: file.parent for file in sorted(release.glob("UD_*/*-ud-*.conllu*"))}


def write_treebank(name: str, folder: Path, output: Path) -> dict[str, object]:
    """Writes one treebank's splits and licence, and gives its entry for the card's `configs`."""
    treebank, place = find_treebank(folder), Path("parquet") / name
    (output / place).mkdir(parents=True)
    for split in treebank.parts:
        rows = [hub_row(sentence) for sentence in treebank.read(split)]
        Dataset.from_list(rows, features=hub_features()).to_parquet(output / place / f"{split}.parquet")
    for pattern, kept_as in (("LICENSE*", "LICENSE.txt"), ("README*", "CREDITS.txt")):
        for file in sorted(folder.glob(pattern))[:1]:
            shutil.copyfile(file, output / place / kept_as)
    files = [{"split": split, "path": f"{place.as_posix()}/{split}.parquet"} for split in treebank.parts]
    return {"config_name": name, "data_files": files}


def metadata_of(folder: Path) -> dict[str, object]:
    """A treebank's entry in `metadata.json`."""
    credits = credits_in(folder.resolve())
    known = {
        "license": credits["licence"],
        "release": credits.get("release"),
        "contributors": credits.get("contributors"),
    }
    return {"dirname": folder.name, **known}


def build(release: Path, output: Path, names: list[str] | None = None) -> None:
    """Writes the data set, whole or not at all."""
    folders = treebank_folders(release)
    if not folders:
        raise InputError(str(release), None, "holds no UD_* folders with CoNLL-U files; give an unpacked release")
    if unknown := sorted(set(names or []) - set(folders)):
        raise InputError(str(release), None, f"has no treebank {unknown[0]}")
    folders = {name: folders[name] for name in names or folders}
    check_is_new(output)
    with staged(output) as stage:
        configs = [write_treebank(name, folder, stage) for name, folder in folders.items()]
        metadata = {name: metadata_of(folder) for name, folder in folders.items()}
        (stage / "metadata.json").write_text(json.dumps(metadata, indent=1), encoding="utf-8")
        languages = sorted({name.partition("_")[0] for name in folders})
        data = DatasetCardData(
            language=languages, license="other", pretty_name="Universal Dependencies", configs=configs
        )
        rows = [
            f"| {name} | {folder.name} | {licence_in(folder) or 'not stated'} |" for name, folder in folders.items()
        ]
        text = (
            "# Universal Dependencies\n\nThe treebanks are the work of their contributors, whom "
            "<https://universaldependencies.org> names. Each has its own licence, which lies beside its files.\n\n"
            "| config | treebank | licence |\n| --- | --- | --- |\n" + "\n".join(rows)
        )
        DatasetCard(f"---\n{data.to_yaml()}\n---\n\n{text}\n").save(stage / "README.md")


def main() -> None:
    parser = argparse.ArgumentParser(description="Turns an official UD release into a Parquet data set.")
    parser.add_argument("release", type=Path, help="the unpacked release, with its UD_* folders")
    parser.add_argument("output", type=Path, help="a new folder")
    parser.add_argument("--treebanks", nargs="+", metavar="NAME", help="only these, such as en_ewt")
    parser.add_argument("--push", metavar="REPO_ID", help="also upload the result as this data set")
    options = parser.parse_args()
    try:
        build(options.release, options.output, options.treebanks)
    except IWRKDError as error:
        sys.exit(str(error))
    if options.push:
        api = HfApi()
        repo_id = api.create_repo(options.push, repo_type="dataset", exist_ok=True).repo_id
        print(api.upload_folder(repo_id=repo_id, repo_type="dataset", folder_path=options.output).repo_url)


if __name__ == "__main__":
    main()
