"""JSON that a server has wrapped in a string, in a one-key object or in several text blocks."""

from __future__ import annotations

from collections.abc import Set

from skiff.base import jsonio
from skiff.base.json_types import Json

# What a wrapper such as `{total, items}` calls its list.
ROWS = frozenset(("results", "data", "items", "records", "rows", "hits", "entries", "values", "edges", "nodes"))

_BLOCK_KEYS = {"type", "text", "annotations", "_meta"}


def is_text_block(value: Json) -> bool:
    """With any key that is not MCP's it is a record, which unwrapping would strip of its other fields."""
    is_block = isinstance(value, dict) and value.keys() <= _BLOCK_KEYS
    return is_block and value.get("type") == "text" and isinstance(value.get("text"), str)


def _parsed(text: str) -> Json:
    """The object or list that the text is, or None."""
    if text[:1000].lstrip("\ufeff \t\r\n")[:1] not in ("{", "["):
        return None
    try:
        return jsonio.loads(text, exact=True)
    except (ValueError, RecursionError):
        return None


def _inside(value: Json) -> Json:
    """What one layer of wrapping holds, or None."""
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    if isinstance(value, str):
        return _parsed(value)
    if not (isinstance(value, list) and value and all(map(is_text_block, value))):
        return None
    items = [_parsed(block["text"]) for block in value]
    return None if None in items else items


def unwrapped(value: Json) -> Json:
    """The JSON that a plain value wraps; the same object if it wraps none. Text blocks give a list, an item each."""
    while (inner := _inside(value)) is not None:
        value = inner
    return value


def readings(value: Json, names: Set[str]) -> list[Json]:
    """The forms of a value that a selection with these field names may be meant for, the likeliest first."""
    if (inner := unwrapped(value)) is value:
        return [value]
    own: set[str] = set()
    forms = [inner]
    blocks = value
    if isinstance(value, dict):
        [(key, blocks)] = value.items()
        own.add(key)
        if key in names:  # `result.rows` goes through the wrapper's key and on into the text
            forms.insert(isinstance(inner, dict) and key in inner, {key: inner})
    if isinstance(blocks, list):
        own.update(*blocks)
    if names <= own:
        return [value, *forms]
    return [*forms, value] if names & own else forms
