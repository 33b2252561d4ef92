"""`--fields`, `--select`, `--head` and `--toon`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.text import one_line
from skiff.output import spans, values
from skiff.output.batching import batched
from skiff.output.options import OutputOptions
from skiff.output.reply import Text, UnfitError
from skiff.output.unwrapping import unwrapped

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

_BATCH = 1000


def _batches(ctx: Context, compiled: ParsedResult, text: Text) -> Iterator[Json]:
    """For `[].a` or `items[?b].c`, the value a batch of items at a time, so that a huge list is never built."""
    if compiled.parsed["type"] not in ("projection", "filter_projection"):
        return
    over = compiled.parsed["children"][0]
    over = over["children"][0] if over["type"] == "flatten" else over
    if over["type"] not in ("identity", "field") or not (span := spans.whole(text.utf8())):
        return
    field = over.get("value")
    if not (span := span if field is None else span.members().get(field)) or span.opening != "[":
        return
    for data in span.batches(_BATCH):
        batch = values.plain(ctx, Text(data))
        yield batch if field is None else {field: batch}


def _projected(ctx: Context, compiled: ParsedResult, text: Text) -> list[Json]:
    """What the batches give; nothing if it takes the whole value to answer, or to say what went wrong."""
    from skiff.output.selecting import MISFITS, search

    selected: list[Json] = []
    try:
        for number, batch in enumerate(_batches(ctx, compiled, text)):
            if number == 0 and unwrapped(batch) is not batch:
                return []
            selected += search(compiled, batch)
    except MISFITS:
        return []
    return selected


def _note(ctx: Context, keep: Callable[[], str], *parts: str) -> None:
    kept = keep()
    ctx.note("; ".join(filter(None, [*parts, kept and f"whole result: {kept}"])))


def _select(ctx: Context, expression: str, value: Json, keep: Callable[[], str]) -> Json:
    from skiff.output import misses, selecting, slips

    compiled = selecting.compile_selection(expression)
    if isinstance(value, Text) and (selected := _projected(ctx, compiled, value)):
        if slips.is_doubtful(compiled, selected) and (slip := slips.in_every(compiled, _batches(ctx, compiled, value))):
            _note(ctx, keep, f"--select: {slip.cause}", slip.advice)
        return selected
    form, selected, misfit = selecting.select(compiled, values.plain(ctx, value))
    if misfit:
        slip = slips.find(compiled, form)
        cause = slip.cause if slip else f"the result is {slips.outline(form)}"
        raise UnfitError(f"--select does not fit its result: {misfit}; {cause}", slip.advice if slip else "")
    if form and selected in (None, []):
        if slip := slips.find(compiled, form):
            _note(ctx, keep, f"--select found nothing: {slip.cause}", slip.advice)
        elif given := misses.unmatched(compiled.parsed, form):
            _note(ctx, keep, f"--select: 0 of {given} match")
        else:
            _note(ctx, keep, f"--select found nothing in {slips.outline(form)}")
        return selected
    slip = slips.find(compiled, form) if slips.is_doubtful(compiled, selected) else None
    if slip := slip or slips.counted_keys(compiled, form):
        _note(ctx, keep, f"--select: {slip.cause}", slip.advice)
    return selected


def _fields(ctx: Context, fields: str, value: Json, keep: Callable[[], str]) -> Json:
    from skiff.output.projecting import project

    projected, slip = project(fields, batched(ctx, value))
    if slip:
        _note(ctx, keep, f"--fields: {slip.cause}", slip.advice)
    return projected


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
    only_head = isinstance(value, Text) and not options.only(("fields", "select", "toon"))
    if number and only_head and value.is_container() and (span := spans.whole(value.utf8())):
        return Text(span.head(number), declared_json=True)  # the rest is never built
    if "fields" in options:
        value = _fields(ctx, options.text("fields"), value, keep)
    if "select" in options:
        value = _select(ctx, options.text("select"), value, keep)
    elif isinstance(value, Text) and not (options.as_json or value.declared_json or value.is_container()):
        value = value.string()  # a version such as 3.10 is no number
    elif "fields" not in options:
        value = values.plain(ctx, value)
    if number:
        value = head(value, number)
    return _toon(value) if "toon" in options and not isinstance(value, str) else value
