"""The source trees that `adapt` reorders."""

from __future__ import annotations

import logging
import math
import os
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...data.treebanks import is_at_hand
from ...runtime.base.errors import InputError
from ...runtime.checkpoint.privacy import remembered_source
from ..corpus import Corpus, Selection, read_trees

logger = logging.getLogger(__name__)


def source_sample(
    given: Selection | Sequence[Selection] | None, records: Sequence[Mapping[str, Any]], *, sentences: int
) -> list[Corpus]:
    """So many `sentences` in all, from the `given` treebanks or else those of `records` that are on this machine.

    The sample is the same in every run, so its vectors are found in the cache.
    """
    selections = [given] if isinstance(given, str | os.PathLike) else given
    corpora = [read_trees(selection, wanted=["train"]) for selection in selections or []] or _at_hand(records)
    share = math.ceil(sentences / max(1, len(corpora)))
    return [replace(c, rows=random.Random(0).sample(c.rows, min(share, len(c.rows)))) for c in corpora]


def _at_hand(records: Sequence[Mapping[str, Any]]) -> list[Corpus]:
    found, missing = [], []
    for record in records:
        path, selection = remembered_source(record) or "", record["selection"]
        is_there = any(map(os.path.exists, (path, re.sub(r":\w+(\[.*\])?$", "", path))))
        if selection == path:
            selection = f"{record['name']}:{record['split']}" if record.get("split") else None
        try:
            if is_there or (selection and is_at_hand(record["name"])):
                found.append(read_trees(path if is_there else selection, wanted=["train"]))
                continue
        except InputError as error:
            if error.line is not None:
                raise
        missing.append(record.get("title") or record["name"])
    if missing:
        names = ", ".join(dict.fromkeys(missing))
        logger.warning("going on without the source treebanks %s; --source names some, which helps this model", names)
    return found
