"""The words for a selection's mistake, within the few bytes that an error may take."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from skiff.base.json_types import Json
from skiff.base.text import encode, printable

_FIELDS_BYTES = 400


class Slip(NamedTuple):
    cause: str
    advice: str  # empty if there is none


def clipped(text: str, size: int) -> str:
    data = encode(printable(text).replace("\n", " "))
    return data.decode() if len(data) <= size else data[:size].decode("utf-8", "ignore") + "…"


def listed(names: Iterable[str], between: str = " ") -> str:
    """As many as fit. Links come last, since they are many and seldom wanted."""
    ordered = [clipped(name, 40) for name in sorted(names, key=lambda name: name.endswith(("_url", "Url")))]
    size = 0
    for number, name in enumerate(ordered):
        if (size := size + len(encode(name)) + len(between)) > _FIELDS_BYTES:
            return f"{between.join(ordered[:number])} +{len(ordered) - number}"
    return between.join(ordered)


def kind(value: Json) -> str:
    if value is None:
        return "null"
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return "text" if isinstance(value, str) else "a boolean" if isinstance(value, bool) else "a number"
