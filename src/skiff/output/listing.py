"""`--lines`."""

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.text import encode
from skiff.output import spans, values
from skiff.output.compact import compact_json
from skiff.output.reply import Text
from skiff.output.unwrapping import ROWS, unwrapped


def _line(ctx: Context, item: Json) -> bytes:
    if isinstance(item, Text) and item.is_container() and (pieces := compact_json(item.utf8())):
        return b"".join(pieces)
    item = values.plain(ctx, item)
    # A string that would take several lines, or none, is written as JSON.
    return encode(item if isinstance(item, str) and item.splitlines() == [item] else jsonio.dumps(item))


def _items(ctx: Context, value: Json) -> list[Json] | None:
    """A list, or the only list in a wrapper such as `{total, items}`."""
    if isinstance(value, list):
        return unwrapped(value) if all(isinstance(item, dict) for item in value) else value
    value = unwrapped(values.plain(ctx, value))
    if isinstance(value, dict):
        rows = [name for name, inner in value.items() if isinstance(inner, list) and name.lower() in ROWS]
        others = [inner for name, inner in value.items() if isinstance(inner, list) and inner and name not in rows]
        value = value[rows[0]] if len(rows) == 1 and not others and "id" not in value else value
    return value if isinstance(value, list) else None


def lines(ctx: Context, value: Json, *, is_selected: bool) -> list[bytes]:
    if isinstance(value, Text) and (span := spans.whole(value.utf8())) and span.opening == "[":
        return [_line(ctx, Text(item.data())) + b"\n" for item in span.items()] or [b""]  # never built whole
    # What a selection has built is all wanted.
    items = (value if isinstance(value, list) else None) if is_selected else _items(ctx, value)
    if items is None:
        return [value.utf8() if isinstance(value, Text) and not value.is_container() else _line(ctx, value)]
    return [_line(ctx, item) + b"\n" for item in items] or [b""]
