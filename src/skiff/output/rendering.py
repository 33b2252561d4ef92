"""From a reply and the output options to the bytes for stdout."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import LimitError, SkiffError
from skiff.base.text import encode, printable
from skiff.output.options import AGENT_BYTES
from skiff.output.reply import Blob, Reply, Stream, Text, UnfitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from skiff.base.context import Context
    from skiff.base.json_types import Json
    from skiff.output.options import OutputOptions


def _dumps(ctx: Context, value: Json, pretty: bool) -> list[bytes]:
    try:
        return [encode(jsonio.dumps(value, pretty=pretty, finite=True))]
    except (TypeError, ValueError):  # most results are pure JSON, and not worth a walk to find out
        from skiff.output import values

        return values.dumps(ctx, value, pretty)


def _lines(ctx: Context, parts: list[str | Blob]) -> str:
    from skiff.output import values

    return "\n".join(values.binary_text(values.plain(ctx, part)) if isinstance(part, Blob) else part for part in parts)


def _raw(ctx: Context, reply: Reply) -> list[bytes] | None:
    shown = reply.content if reply.text is None else reply.text
    if isinstance(shown, Text):
        return [shown.utf8()]
    if isinstance(shown, Blob | str):
        shown = [shown]
    elif reply.text is None:
        return None
    blobs = [part.data for part in shown if isinstance(part, Blob)]
    return blobs or [encode("\n".join(part for part in shown if isinstance(part, str)))]


def _formatted(ctx: Context, reply: Reply, options: OutputOptions) -> tuple[list[bytes], bool]:
    """The result's bytes, without the last newline, and whether they are JSON."""
    as_json = options.as_json
    pretty = "pretty" in options or ctx.caller.terminal
    value = reply.content
    if options.wants_envelope and reply.envelope is not None:
        value = reply.envelope
    elif not options.wants_data and reply.text is not None:
        value = Text(reply.text if isinstance(reply.text, str) else _lines(ctx, reply.text))
    elif not options.wants_data and isinstance(value, Blob):
        value = _lines(ctx, [value])

    if options.only(("fields", "select", "head", "toon")):
        from skiff.output.narrowing import narrowed

        value = narrowed(ctx, value, options, str)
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


def _unfit(ctx: Context, reply: Reply, options: OutputOptions, cause: Exception) -> list[bytes]:
    """Fail with the result saved as it came, or else printed, so that the call need not be made again."""
    from skiff.output import private_files, values

    error: SkiffError = LimitError("the command ran, but its result is nested too deeply for these output options")
    if isinstance(cause, UnfitError):
        error = SkiffError(f"the command ran, but {cause.message}")
    if reply.error:
        error.message = f"{reply.error.message}; {error.message}"
    value = reply.envelope if options.wants_envelope and reply.envelope is not None else reply.content
    try:
        chunks = [value.utf8()] if isinstance(value, Text) else values.dumps(ctx, value, False)
    except RecursionError:
        if not isinstance(reply.content, Text):
            raise error from None
        chunks = [reply.content.utf8()]
    try:
        error.hint = f"the result is in {private_files.save(ctx, chunks, '.json')}"
    except private_files.UnsavedError:
        error.hint = "the result could not be saved, so it is printed whole"
        reply.error = error
        return [*chunks, b"\n"]
    raise error from None


def _within_limit(ctx: Context, chunks: list[bytes], limit: int | None, is_json: bool) -> list[bytes]:
    if limit and sum(map(len, chunks)) > limit:
        from skiff.output import private_files, spool

        try:
            return [spool.pointer(ctx, chunks, is_json=is_json)]
        except private_files.UnsavedError as error:
            ctx.note(f"{error.message}, so it is printed whole")
    return chunks if len(chunks[0]) > AGENT_BYTES else [b"".join(chunks)]


def _rendered(ctx: Context, reply: Reply, options: OutputOptions) -> Iterable[bytes]:
    limit = options.spool_limit
    if isinstance(stream := reply.content, Stream):
        from skiff.output import streaming

        # A caller who limits the output waits for the command's end, so an endless body earns no more time.
        if "raw" in options or not stream.binary:
            arriving = streaming.timed(ctx, stream, renews=not limit)
            return streaming.first_lines(arriving, head) if (head := options.integer("head")) else arriving
        from skiff.output import values

        reply.content = values.binary(ctx, streaming.download(ctx, stream, renews=not limit), stream.media_type)
        reply.text = values.binary_text(reply.content)
        if isinstance(reply.envelope, dict):
            reply.envelope = {key: reply.content if inner is stream else inner for key, inner in reply.envelope.items()}
    if "raw" in options and not options.wants_data and (raw := _raw(ctx, reply)) is not None:
        return raw
    try:
        chunks, is_json = _formatted(ctx, reply, options)
    except (UnfitError, RecursionError) as cause:
        return _unfit(ctx, reply, options, cause)
    if chunks[-1][-1:] not in (b"", b"\n"):
        chunks.append(b"\n")
    return _within_limit(ctx, chunks, limit, is_json)


def render(ctx: Context, reply: Reply, options: OutputOptions) -> Iterable[bytes]:
    """The one way to stdout, so that nothing reaches a terminal unchecked. It may give the reply an error."""
    options = options if reply.options is None else reply.options
    if reply.error and reply.content is None and not (options.wants_envelope and reply.envelope is not None):
        return []
    chunks = _rendered(ctx, reply, options)
    if not ctx.caller.terminal:
        return chunks
    import codecs

    return (encode(printable(text)) for text in codecs.iterdecode(chunks, "utf-8", "replace"))
