"""The source trees that `adapt` reorders."""

from __future__ import annotations

import logging
import math
import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..data.treebanks import DOWNLOAD_ADVICE, is_at_hand
from ..model.errors import InputError, IWRKDError
from .corpus import Corpus, Selection, read_trees

logger = logging.getLogger(__name__)


def source_sample(
    given: Selection | Sequence[Selection] | None, provenance: Mapping[str, Any], *, sentences: int
) -> list[Corpus]:
    """So many `sentences` in all, from the `given` treebanks or else the model's own.

    The sample is the same in every run, so its vectors are found in the cache.
    """
    selections = [given] if isinstance(given, str | os.PathLike) else given
    corpora = [read_trees(selection, wanted=["train"]) for selection in selections or []] or _own_sources(provenance)
    share = math.ceil(sentences / len(corpora))
    return [replace(c, rows=random.Random(0).sample(c.rows, min(share, len(c.rows)))) for c in corpora]


def _own_sources(provenance: Mapping[str, Any]) -> list[Corpus]:
    found, missing = [], []
    hub_answers = True
    for record in provenance.get("sources", []):
        selection = record["selection"]
        if os.path.isabs(selection) and not any(map(os.path.exists, (selection, selection.rpartition(":")[0]))):
            selection = f"{record['name']}:{record['split']}" if record.get("split") else None
        try:
            if selection and (os.path.isabs(selection) or hub_answers or is_at_hand(record["name"])):
                found.append(read_trees(selection, wanted=["train"]))
                continue
        except InputError as error:
            if error.line is not None:
                raise
            # A ValueError is one treebank that the Hub lacks. Anything else would be waited for again with each.
            hub_answers &= error.__cause__ is None or isinstance(error.__cause__, ValueError)
        missing.append(record.get("title") or record["name"])
    names = ", ".join(dict.fromkeys(missing))
    if not found:
        named = f"the model's own ({names}) cannot be found" if missing else "the model names none"
        raise IWRKDError(f"adapt needs source trees to reorder, and {named}. {DOWNLOAD_ADVICE}; or give --source")
    if missing:
        logger.warning("going on without the source treebanks %s. %s", names, DOWNLOAD_ADVICE)
    return found
