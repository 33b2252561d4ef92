"""A huge result whose long lists are parsed a batch at a time, as they are read."""

from __future__ import annotations

from collections.abc import Iterator

from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.limits import MEGABYTE
from skiff.output import spans, values
from skiff.output.long_lists import DEPTH, LongList
from skiff.output.reply import Text
from skiff.output.unwrapping import is_text_block

_HUGE = MEGABYTE
_BATCH = 1000


def _items(ctx: Context, span: spans.Span) -> Iterator[Json]:
    for batch in span.batches(_BATCH):
        yield from values.plain(ctx, Text(batch))


def _opened(ctx: Context, span: spans.Span, depth: int) -> Json:
    if depth < DEPTH and len(span.data()) > _HUGE:
        if span.opening == "{":
            return {key: _opened(ctx, inner, depth + 1) for key, inner in span.members().items()}
        first = next(span.items(), None)
        if first and not is_text_block(values.plain(ctx, Text(first.data()))):  # those are unwrapped together
            return LongList(lambda: _items(ctx, span))
    return values.plain(ctx, Text(span.data()))


def batched(ctx: Context, value: Json) -> Json:
    """The plain value, in which a LongList may stand for a list that is not inside another."""
    if isinstance(value, Text) and len(value.data) > _HUGE and (span := spans.whole(value.utf8())):
        return _opened(ctx, span, 0)
    return values.plain(ctx, value)
