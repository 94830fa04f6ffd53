r"""The texts of Toolbox and Shoebox, and the four-line files with `\t`, `\m`, `\g` and `\l`, as utterances.

NLTK has a reader too. It names no lines, and drops the spaces by which the cells are aligned.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...runtime.base.errors import excerpt
from ...runtime.lexicons.markers import Field, marked_fields
from ..lines import Source
from .bundles import LINES, add_bundle
from .roles import is_language, language_in, role_of, translation_key
from .utterances import Utterance, dictionary_error, plain_value, recording_name

_ROLES = {
    "t": "text", "m": "morph", "g": "gloss", "p": "pos", "l": "translation", "f": "translation", "e": "translation",
    "w": "word", "elanbegin": "begin", "elanend": "end", "begin": "begin", "end": "end",
    **dict.fromkeys(("elanparticipant", "sp", "spk", "spkr", "speaker"), "speaker_id"),
    **dict.fromkeys(("elanmediaurl", "sound", "aud", "audio", "wav", "sf", "media"), "sound_url"),
}  # fmt: skip
_HEADWORDS = ("lx", "lex", "lxm", "hw")
_UPPER = ("text", "sentence", "word")
_CLIP = re.compile(r"(.+) ([0-9:.]+) ([0-9:.]+)")
_TIME = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,3}):)?([0-9]{1,9}(?:[.,][0-9]+)?)")


def toolbox_utterances(
    lines: Iterable[tuple[int, str]], source: Source, *, marker: str | None = None
) -> list[Utterance]:
    """One utterance for each reference. The text is in the field `marker`, or else in the one that its name tells."""
    fields = [field for field in marked_fields(lines) if not field.marker.lower().startswith(("_", "elanmediam"))]
    if fields and not fields[0].marker:
        source.note(fields.pop(0).line, "left out what stands before the first marker")
    if not fields:
        raise source.error(None, r"has no lines that start with a marker such as \tx, so it is no Toolbox text")
    markers = {field.marker.lower().partition("_")[0] for field in fields}
    is_headed = fields[0].marker.lower().partition("_")[0] in _HEADWORDS
    if marker is None and (is_headed or ("lx" in markers and not markers & {"tx", "t", "mb"})):
        raise dictionary_error("Toolbox", source)
    roles = _roles(fields, marker, source)
    utterances: list[Utterance] = []
    about: list[Field] = []
    text = next((name for name, role in roles.items() if role == "text"), "")
    for record in _records(fields, roles):
        if not any(field.marker == text and field.value for field in record):  # transcribed, and not yet glossed
            other = next((one.marker for one in record if one.value and _role(one.marker) in _UPPER), None)
            record = [one._replace(marker=text) if text and one.marker == other else one for one in record]
        if not any(roles[field.marker] in ("text", "morph") and field.value for field in record):
            if not any(roles[field.marker] in ("text", "ref") for field in record):
                about += record  # the head of a text
            elif any(roles[field.marker] == "translation" and field.value for field in record):
                source.note(record[0].line, "left out the records that have a translation but no text")
            continue
        utterances.append(_utterance([*about, *record], roles, source))
        about = []
    return utterances


def _role(marker: str) -> str:
    return _ROLES.get(marker.lower()) or role_of(marker) or ("translation" if is_language(marker) else "")


def _roles(fields: list[Field], wanted: str | None, source: Source) -> dict[str, str]:
    """The role of each marker, and `""` for one that becomes a comment. Only one has the text, or each line below."""
    counts = Counter(field.marker for field in fields)
    filled = Counter(field.marker for field in fields if field.value)
    roles = {name: _role(name) for name in counts}
    upper = [name for name in counts if roles[name] in _UPPER]
    analyses = [name for name in counts if roles[name] in ("morph", "gloss") and filled[name]]
    above = Counter(one.marker for one, other in pairwise(fields) if other.marker in analyses[:1])
    upper = upper or [name for name in above if not roles[name]]
    text = (
        max(upper, key=lambda name: (above[name], filled[name]), default="") if wanted is None else wanted.lstrip("\\")
    )
    if text not in counts and (wanted or "morph" not in roles.values()):
        cause = f"has no marker {excerpt(wanted)}" if wanted else "does not say which marker has the text to parse"
        raise source.error(None, f"{cause}; give --tier with one of: {', '.join(counts)}")
    if wanted and roles[text] == "translation":
        roles = {name: "" if role in LINES else role for name, role in roles.items()}
    roles |= dict.fromkeys(upper, "") | {text: "text"}
    for role in LINES:
        named = [name for name in counts if roles[name] == role]
        roles |= dict.fromkeys(sorted(named, key=lambda name: -2 * filled[name] // (counts[text] + 1))[1:], "")
    if "morph" not in roles.values():  # the line between the text and its glosses
        roles |= {name: "morph" for name, _ in above.most_common(1) if not roles[name] and name not in upper}
    return roles | _references(fields, roles)


def _references(fields: list[Field], roles: dict[str, str]) -> dict[str, str]:
    """One marker numbers the sentences. `\\id` heads a text, unless it is that marker or a line of a bundle."""
    counts = Counter(field.marker for field in fields)
    named = [name for name in counts if roles[name] == "ref"]
    if not named and not roles[first := fields[0].marker] and counts[first] > 1:
        return {first: "ref"}
    found = dict.fromkeys(named, "")
    if "id" in named:
        known = [field.marker for field in fields if roles[field.marker] in ("ref", "text", "translation", *LINES)]
        heads = sum(one == "id" and roles[other] in ("ref", "text") for one, other in pairwise(known))
        texts = sum(roles[name] == "text" for name in known)
        if 2 * heads < counts["id"]:
            named.remove("id")
        elif len(named) > 1 or counts["id"] == 1 or 4 * counts["id"] < texts:
            named.remove("id")
            found["id"] = "title"
    return found | ({max(named, key=counts.__getitem__): "ref"} if named else {})


def _records(fields: list[Field], roles: dict[str, str]) -> Iterator[list[Field]]:
    """Toolbox wraps a long sentence into several bundles. A reference or a translation shows where it ends."""
    used = {roles[field.marker] for field in fields}
    upper = "text" if "text" in used else "morph"
    is_wrapped = "ref" in used or ("translation" in used and roles.get("t") != "text")
    first = next((field.marker for field in fields if roles[field.marker] != "title"), "")
    opener = first if "ref" not in used and roles.get(first) in ("speaker_id", "begin", "translation") else None
    record: list[Field] = []
    has_text = is_whole = False
    for field in fields:
        role = roles[field.marker]
        if role in ("ref", "title") or (role == upper and is_whole) or (has_text and field.marker == opener):
            yield record
            record, has_text, is_whole = [], False, False
        record.append(field)
        has_text |= role == upper
        is_whole |= has_text and (role == "translation" or not is_wrapped)
    yield record


def _utterance(record: list[Field], roles: dict[str, str], source: Source) -> Utterance:
    bundles: list[tuple[int, dict[str, str]]] = []
    comments: dict[str, list[str]] = {}
    for line, marker, value in record:
        role = roles[marker]
        if role == "text" or role in LINES:
            if not bundles or role == "text" or role in bundles[-1][1]:
                bundles.append((line, {}))
            bundles[-1][1][role] = re.sub(r"\s*\n\s*", " ", value)
        else:
            key = translation_key(marker, language_in(marker)) if role == "translation" else role or marker
            comments.setdefault(marker if key == "other" else key, []).append(plain_value(value, line, source))
    utterance = Utterance(bundles[0][0], openings=["# newdoc"] * ("title" in comments))
    utterance.text = plain_value(" ".join(lines.get("text", "") for _, lines in bundles), utterance.line, source)
    times = [comments.pop(key, [""])[0] for key in ("begin", "end")]
    if clip := _CLIP.fullmatch(comments.get("sound_url", [""])[0]):
        comments["sound_url"], times = [clip[1]], [times[0] or clip[2], times[1] or clip[3]]
    begin, end = map(_milliseconds, times)
    utterance.times = (begin, end)
    for key, values in comments.items():
        is_path = key == "sound_url" or key.lower().startswith("elanmedia")
        utterance.comments.append((key, recording_name(values[0]) if is_path else " ".join(values).strip()))
    if any(lines.get(role, "").strip() for _, lines in bundles for role in LINES):
        for line, lines in bundles:
            add_bundle(utterance, lines.pop("text", ""), lines, line, source)
    return utterance


def _milliseconds(time: str) -> int | None:
    """From seconds, or from hours, minutes and seconds."""
    if not (found := _TIME.fullmatch(time)):
        return None
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
    return round(1000 * (3600 * hours + 60 * minutes + seconds))
