"""The examples of a CLDF data set (`examples.csv`), as utterances.

`pycldf` reads a whole data set by its metadata. Users have, or send on, the one table.
"""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ...runtime.base.languages import known_language
from ..lines import Source
from .bundles import LINES, add_bundle
from .cldf_header import header_in, is_dictionary_header, is_examples_header
from .utterances import Utterance, dictionary_error, plain_value, recording_name

_COLUMNS = {
    "primarytext": "text", "primary": "text", "analyzedword": "morph", "analyzed": "morph", "gloss": "gloss",
    "partofspeech": "pos", "translatedtext": "translation", "translation": "translation", "id": "ref",
    "comment": "note", "speakerid": "speaker_id", "speaker": "speaker_id", "audio": "sound_url",
}  # fmt: skip


def cldf_utterances(lines: Iterable[tuple[int, str]], source: Source) -> Iterator[Utterance]:
    """One utterance for each row. Columns that CLDF does not give a meaning become comments."""
    lines = iter(lines)
    start, header = next((one for one in lines if is_examples_header(one[1]) or is_dictionary_header(one[1])), (0, ""))
    if header and not is_examples_header(header):
        raise dictionary_error("CLDF", source)
    if not header:
        raise source.error(1, "has no column Primary_Text, so it is not the examples.csv of a CLDF data set")
    separator, names = header_in(header)
    rows = csv.reader(chain([header], (line + "\n" for _, line in lines)), delimiter=separator, strict=True)
    line = start
    try:
        keys = [name.strip().lower() for name in next(rows)]
        for place, name in enumerate(names[: len(keys)]):
            if name in _COLUMNS and (_COLUMNS[name] not in keys or keys[place] == _COLUMNS[name]):
                keys[place] = _COLUMNS[name]
        line = start + rows.line_num
        for row in rows:
            if any(map(str.strip, row[len(keys) :])):
                raise source.error(line, f"the row has more cells than the header; quote a cell that has {separator!r}")
            if not is_examples_header(separator.join(row)):  # tables that were joined
                yield _utterance(dict(zip(keys, row, strict=False)), line, source)
            line = start + rows.line_num
    except csv.Error as error:
        raise source.error(line, f"the row cannot be read ({error}); check its quotation marks") from None


def _utterance(row: dict[str, str], line: int, source: Source) -> Utterance:
    lines = {role: row.pop(role, "") for role in LINES}
    if "\\t" in lines["morph"]:  # the standard's separator is these two characters, though many write a tab
        lines = {role: value.replace("\\t", "\t") for role, value in lines.items()}
    lines["gloss"] = re.sub(r"\$([0-9a-z]+)", lambda label: label[1].upper(), lines["gloss"])  # Dictionaria's labels
    utterance = Utterance(line, plain_value(row.pop("text", ""), line, source))
    language = known_language(row.get("meta_language_id") or None)
    for key, value in row.items():
        value = recording_name(value) if key == "sound_url" else plain_value(value, line, source)
        utterance.comments.append((f"text_{language}" if key == "translation" and language else key, value))
    if any(map(str.strip, lines.values())):
        add_bundle(utterance, utterance.text, lines, line, source)
    return utterance
