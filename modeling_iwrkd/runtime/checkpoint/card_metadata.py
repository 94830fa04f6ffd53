"""The metadata at the top of a model card, in the form that the Hub validates."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.configuration_iwrkd import IWRKDConfig
from ..base.errors import IWRKDError
from .card_licences import Record, licence_fields, licence_of_weights
from .privacy import DATA_KEYS, is_folder

try:
    from huggingface_hub import EvalResult, ModelCard, ModelCardData
except ImportError as error:
    raise IWRKDError("transformers is installed without huggingface_hub: pip install huggingface_hub") from error

Provenance = Mapping[str, Any]
"""`IWRKDConfig.provenance`, which is JSON."""

METRICS = {"upos": "UPOS", "uas": "UAS", "las": "LAS", "own_las": "LAS with its own tags"}

_DATASET = "universal-dependencies/universal_dependencies"
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{1,8})*)", re.I)


def front_matter(config: IWRKDConfig, name: str) -> str:
    """The YAML block, with its fences."""
    facts = config.provenance
    records = learned_from(facts)
    named = {str(language) for source in (facts, *records) if (language := source.get("language"))}
    tags = [tag for language in named if (tag := _LANGUAGE_TAG.fullmatch(language.replace("_", "-")))]
    own = str(facts.get("language")).lower()[:3].strip("-_")
    licence: dict[str, Any] = licence_fields(facts.get("licence") or licence_of_weights(records))
    data = ModelCardData(
        # The Hub takes only ISO 639 codes here.
        language=[*sorted({tag[1].lower() for tag in tags}, key=lambda code: (code != own, code)), "multilingual"],
        language_bcp47=sorted({tag[1].lower() + tag[2] for tag in tags if tag[2]}) or None,
        library_name="transformers",
        base_model=hub_encoder(config),
        datasets=[_DATASET] if any(record.get("split") for record in records) else None,
        tags=["dependency-parsing", "universal-dependencies", "iwrkd"],
        model_name=name,
        eval_results=list(_eval_results(facts)) or None,
        **licence,
    )
    return f"---\n{data.to_yaml()}\n---"


def with_licence(card: str, licence: str) -> str:
    """A card with another licence in its metadata, and the same text."""
    changed = ModelCard(card, ignore_metadata_errors=True)
    for key, value in {"license_name": None, "license_link": None, **licence_fields(licence)}.items():
        changed.data[key] = value
    return changed.content


def learned_from(facts: Provenance) -> list[Record]:
    """The records of all trees and texts."""
    return [record for key in DATA_KEYS for record in facts.get(key, [])]


def hub_encoder(config: IWRKDConfig) -> str | None:
    """The encoder's Hub id, unless it came from a folder."""
    return None if is_folder(config.encoder_name) else config.encoder_name


def _eval_results(facts: Provenance) -> Iterator[EvalResult]:
    rows = list(facts.get("results", []))
    if held_out := facts.get("held_out"):
        rows.append({"name": "held-out trees", "split": "held-out", **held_out["after"]})
    for row in rows:
        for key, title in METRICS.items():
            if row.get(key) is not None:
                yield EvalResult(
                    task_type="token-classification",
                    task_name="Dependency parsing",
                    dataset_type=_DATASET if row.get("language") else "conllu",
                    dataset_name=row["name"],
                    dataset_config=row["name"],
                    dataset_split=row.get("split") or "dev",
                    metric_type=key,
                    metric_name=title,
                    metric_value=float(row[key]),
                )
