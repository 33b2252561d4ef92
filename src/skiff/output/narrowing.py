"""`--select`, `--head` and `--toon`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.text import one_line
from skiff.output import spans, spool, values
from skiff.output.options import OutputOptions
from skiff.output.reply import Text, UnfitError

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

_BATCH = 1000


def _projected(ctx: Context, compiled: ParsedResult, text: Text) -> list[Json] | None:
    """`[].a` or `items[?b].c` a batch of items at a time, so that a huge list is never built. None for other forms."""
    from skiff.output.selecting import search

    if compiled.parsed["type"] not in ("projection", "filter_projection"):
        return None
    over = compiled.parsed["children"][0]
    over = over["children"][0] if over["type"] == "flatten" else over
    if over["type"] not in ("identity", "field") or not (span := spans.whole(text.utf8())):
        return None
    field = over.get("value")
    if not (span := span if field is None else span.members().get(field)) or span.opening != "[":
        return None
    batches = (values.plain(ctx, Text(batch)) for batch in span.batches(_BATCH))
    return [item for batch in batches for item in search(compiled, batch if field is None else {field: batch})]


def _select(ctx: Context, expression: str, value: Json) -> Json:
    from skiff.output.selecting import compile_selection, search

    compiled = compile_selection(expression)
    try:
        if isinstance(value, Text) and (projected := _projected(ctx, compiled, value)):
            return projected
        selected = search(compiled, value := values.plain(ctx, value))
    except (TypeError, ValueError, OverflowError) as error:  # JMESPath's errors are ValueErrors
        raise UnfitError(f"--select does not fit its result: {one_line(str(error), 300)}") from None
    if value and selected in (None, []):
        ctx.note(f"--select found nothing in {spool.shape(value)}")
    return selected


def head(value: Json, number: int) -> Json:
    """The first lines of a text or items of a list; of an object, the first items of its outermost lists."""
    if isinstance(value, str):
        return "\n".join(value.split("\n", number)[:number])
    if isinstance(value, dict):
        return {key: inner if isinstance(inner, str) else head(inner, number) for key, inner in value.items()}
    return value[:number] if isinstance(value, list) else value


def _with_decimals(value: object) -> object:
    """TOON's encoder keeps the digits of a Decimal."""
    from decimal import Decimal

    def converted(value: object) -> object:
        if isinstance(value, dict):
            return {key: converted(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [converted(inner) for inner in value]
        return Decimal(value.text) if isinstance(value, jsonio.Exact) else value

    return converted(value)


def _toon(value: object) -> str:
    import toon_format

    try:
        return toon_format.encode(_with_decimals(value) if jsonio.Exact.in_use else value)
    except (ValueError, ArithmeticError) as error:
        raise UnfitError(f"--toon cannot write its result: {one_line(str(error), 300)}") from None


def narrowed(ctx: Context, value: Json, options: OutputOptions, keep: Callable[[], str]) -> Json:
    """`keep` stores the whole result, and gives the words that load it; none if it need not or cannot be kept."""
    number = options.integer("head")
    only_head = isinstance(value, Text) and "select" not in options and "toon" not in options
    if number and only_head and value.is_container() and (span := spans.whole(value.utf8())):
        return Text(span.head(number), declared_json=True)  # the rest is never built
    if "select" in options:
        value = _select(ctx, options.text("select"), value)
    elif isinstance(value, Text) and not (options.as_json or value.declared_json or value.is_container()):
        value = value.string()  # a version such as 3.10 is no number
    else:
        value = values.plain(ctx, value)
    if number:
        value = head(value, number)
    return _toon(value) if "toon" in options and not isinstance(value, str) else value
