"""A huge result whose long lists are parsed a batch at a time, as they are read."""

from __future__ import annotations

from collections.abc import Iterator

from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.limits import MEGABYTE
from skiff.output import spans, values
from skiff.output.reply import Text
from skiff.output.unwrapping import is_text_block

_HUGE = MEGABYTE
_BATCH = 1000
_DEPTH = 4  # of wrappers around a list


class LongList:
    """Never empty."""

    def __init__(self, ctx: Context, span: spans.Span) -> None:
        self._ctx, self._span = ctx, span

    def __iter__(self) -> Iterator[Json]:
        for batch in self._span.batches(_BATCH):
            yield from values.plain(self._ctx, Text(batch))


def _opened(ctx: Context, span: spans.Span, depth: int) -> Json:
    if depth < _DEPTH and len(span.data()) > _HUGE:
        if span.opening == "{":
            return {key: _opened(ctx, inner, depth + 1) for key, inner in span.members().items()}
        first = next(span.items(), None)
        if first and not is_text_block(values.plain(ctx, Text(first.data()))):  # those are unwrapped together
            return LongList(ctx, span)
    return values.plain(ctx, Text(span.data()))


def batched(ctx: Context, value: Json) -> Json:
    """The plain value, in which a LongList may stand for a list that is not inside another."""
    if isinstance(value, Text) and len(value.data) > _HUGE and (span := spans.whole(value.utf8())):
        return _opened(ctx, span, 0)
    return values.plain(ctx, value)


def built(value: Json, depth: int = 0) -> Json:
    """A part of a batched value, as a plain one."""
    if isinstance(value, dict) and depth < _DEPTH:
        return {key: built(inner, depth + 1) for key, inner in value.items()}
    return list(value) if isinstance(value, LongList) else value
