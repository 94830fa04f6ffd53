"""The licence of a model's weights, from those of its data or as the user chose it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

Record = Mapping[str, object]

_DATA_LICENCE = re.compile(r"cc-by(-nc)?(-sa)?-\d\.\d|cc0-1\.0")
_HUB_IDS = frozenset(
    "apache-2.0 mit bsd bsd-2-clause bsd-3-clause mpl-2.0 gpl gpl-2.0 gpl-3.0 agpl-3.0 lgpl lgpl-2.1 lgpl-3.0 lgpl-lr "
    "odc-by odbl pddl unlicense openrail cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 "
    "cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 "
    "cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 other unknown".split()
)
_TERMS = {
    "attribution": r"\bby\b|gpl|apache|\bmit\b|bsd|\bmpl|odbl",
    "non-commercial use only": r"\bnc\b",
    "share-alike": r"\bsa\b|gpl|odbl",
    "no derivatives": r"\bnd\b",
}


def licence_of_weights(sources: Sequence[Record]) -> str:
    """The Hub's id for the strictest terms among the treebanks, or `other` where that cannot be told."""
    licences = {_as_id(source.get("licence")) for source in sources}
    if not licences or not all(map(_DATA_LICENCE.fullmatch, licences)):
        return "other"
    if licences == {"cc0-1.0"}:
        return "cc0-1.0"
    terms = "".join(term for term in ("-nc", "-sa") if any(term in licence for licence in licences))
    return f"cc-by{terms}-4.0"


def licence_fields(chosen: str) -> dict[str, str]:
    """A card's metadata for a licence. The Hub refuses an id that it does not know, and takes it as a name."""
    name = _as_id(chosen)
    return {"license": name} if name in _HUB_IDS else {"license": "other", "license_name": name or "other"}


def terms_of_data(sources: Sequence[Record]) -> list[str]:
    """The conditions that any of the stated licences sets."""
    licences = {_as_id(source.get("licence")) for source in sources}
    return [term for term, sign in _TERMS.items() if any(re.search(sign, licence) for licence in licences)]


def dropped_terms(chosen: str, sources: Sequence[Record]) -> list[str]:
    """The data's conditions that the licence `chosen` is not known to set."""
    kept = terms_of_data([{"licence": chosen}])
    return [term for term in terms_of_data(sources) if term not in kept]


def _as_id(licence: object) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", str(licence or "").lower()).strip("-")
