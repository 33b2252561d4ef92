"""A reply's content as the bytes that the output options ask for, exact and whole."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.text import encode
from skiff.output.options import NARROWING
from skiff.output.reply import Batch, Blob, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.base.json_types import Json
    from skiff.output.options import OutputOptions
    from skiff.output.reply import Reply


def _dumps(ctx: Context, value: Json, pretty: bool) -> list[bytes]:
    try:
        return [encode(jsonio.dumps(value, pretty=pretty, finite=True))]
    except (TypeError, ValueError):  # most results are pure JSON, and not worth a walk to find out
        from skiff.output import values

        return values.dumps(ctx, value, pretty)


def _lines(ctx: Context, parts: list[str | Blob]) -> str:
    from skiff.output import values

    return values.lines(ctx, parts)


def own_bytes(reply: Reply) -> list[bytes] | None:
    shown = reply.content if reply.text is None else reply.text
    if isinstance(shown, Text):
        return [shown.utf8()]
    if isinstance(shown, Blob | str):
        shown = [shown]
    elif reply.text is None:
        return None
    blobs = [part.data for part in shown if isinstance(part, Blob)]
    return blobs or [encode("\n".join(part for part in shown if isinstance(part, str)))]


def formatted(ctx: Context, reply: Reply, options: OutputOptions, *, pretty: bool) -> tuple[list[bytes], bool]:
    """The result's bytes, without the last newline, and whether they are JSON."""
    as_json = options.as_json
    value = reply.content
    if isinstance(reply, Batch):
        from skiff.output.batches import shown

        value, options = shown(ctx, reply, options), options.without(*NARROWING)
    elif options.wants_envelope and reply.envelope is not None:
        value = reply.envelope
    elif not options.wants_data and reply.text is not None:
        value = Text(reply.text if isinstance(reply.text, str) else _lines(ctx, reply.text))
    elif not options.wants_data and isinstance(value, Blob):
        value = _lines(ctx, [value])

    if options.narrows or "toon" in options:
        from skiff.output.kept import keep
        from skiff.output.narrowing import narrowed

        value = narrowed(ctx, value, options, lambda: keep(ctx, reply))
    if "lines" in options:
        from skiff.output.listing import lines

        return lines(ctx, value, is_selected="select" in options or isinstance(reply, Batch)), False
    if isinstance(value, Text):
        if not (as_json or value.declared_json or "pretty" in options):
            return [value.utf8()], False
        if pretty and value.is_container():
            from skiff.output import values

            value = values.plain(ctx, value)
        else:
            from skiff.output.compact import compact_json

            if pieces := compact_json(value.utf8()):
                return pieces, True
            from skiff.output import values

            value = values.as_string(value) if as_json else value.string()
    if isinstance(value, str) and not as_json:
        return [encode(value)], False
    return _dumps(ctx, value, pretty), True
