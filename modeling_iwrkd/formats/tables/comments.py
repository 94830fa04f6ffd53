"""How a table's cells travel in CoNLL-U: as comments such as `# meta::year = 1999`.

A value is written plainly if it reads back the same, and else as JSON. So `1999` is a number, `"1999"` and `007` are
text, and nothing after `=` is a missing value.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from datetime import date, datetime
from urllib.parse import quote, unquote

_PREFIX = "meta::"
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:.*)?")
_NUMBER = re.compile(r"-?[0-9]{1,19}(\.[0-9]+)?")
_UNSAFE = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029\ufeff]")


def cell_comment(name: str, value: object) -> str:
    """The comment that `cell_of` reads back as this name and this value."""
    key = re.sub(r"[=%]|[^\S ]|^ | $|[\x00-\x1f]", lambda found: quote(found[0]), name)
    text = text_of(value)
    if isinstance(value, str) and (not text or text != text.strip() or _UNSAFE.search(text) or _value(text) != value):
        text = json.dumps(value, ensure_ascii=False)
    text = _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return f"# {_PREFIX}{key} = {text}".rstrip(" ")


def cell_of(key: str, text: str) -> tuple[str, object] | None:
    """The name and the value in the comment `# key = text`, or None if it is another kind of comment."""
    return (unquote(key.removeprefix(_PREFIX)), _value(text)) if key.startswith(_PREFIX) else None


def text_of(value: object) -> str:
    """A value as a CSV file has it."""
    if value is None or isinstance(value, str):
        return value or ""
    if type(value) in (int, float):
        return repr(value)
    if isinstance(value, date):
        return value.isoformat()
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, bool | list | dict) else str(value)


def plain_value(text: str) -> object:
    """The number or the date that is written exactly so, or else `text`. So `007` and `1.50` stay text."""
    value: object = text
    if found := _NUMBER.fullmatch(text):
        value = float(text) if found[1] else int(text)
    elif found := _DATE.fullmatch(text):
        with suppress(ValueError):
            value = datetime.fromisoformat(text) if found[1] else date.fromisoformat(text)
    return value if text_of(value) == text else text


def _value(text: str) -> object:
    if not text:
        return None
    if text[0] in '"[{' or text in ("true", "false") or re.fullmatch(r"-?[0-9.]+(e[-+][0-9]+)?", text):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            if isinstance(value, str):
                value.encode()  # half of a surrogate pair is no text
                return value
            if isinstance(value, list | dict) or text_of(value) == text:
                return value
    return plain_value(text)
