"""From a reply and the output options to the bytes for stdout."""

from __future__ import annotations

from skiff.base.errors import LimitError, SkiffError
from skiff.base.text import encode, printable
from skiff.output.formatting import formatted, own_bytes
from skiff.output.options import AGENT_BYTES, PART_BYTES
from skiff.output.reply import Reply, Stream, Text, UnfitError, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from skiff.base.context import Context
    from skiff.output.options import OutputOptions


def _unfit(ctx: Context, reply: Reply, options: OutputOptions, cause: Exception) -> list[bytes]:
    """Fail with the result saved as it came, or else printed, so that the call need not be made again."""
    from skiff.output import kept, private_files, values

    error: SkiffError = LimitError("the command ran, but its result is nested too deeply for these output options")
    if isinstance(cause, UnfitError):
        error = SkiffError(cause.message if reply.kept else f"the command ran, but {cause.message}", cause.hint)
    if reply.error:
        error.message = f"{reply.error.message}; {error.message}"
    is_slip = isinstance(cause, UnfitError) and options.narrows and not options.wants_envelope
    if is_slip and (words := kept.keep(ctx, reply)):
        error.hint = "; ".join(filter(None, [error.hint, f"select again, with no new call, from {words}"]))
        if reply.is_viewed:
            raise error from None
    value = reply.envelope if options.wants_envelope and reply.envelope is not None else reply.content
    try:
        chunks = [value.utf8()] if isinstance(value, Text) else values.dumps(ctx, value, False)
    except RecursionError:
        if not isinstance(reply.content, Text):
            raise error from None
        chunks = [reply.content.utf8()]
    try:
        where = f"the result is in {private_files.save(ctx, chunks, '.json')}"
        error.hint = "; ".join(filter(None, [error.hint, where]))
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

        values.download(ctx, reply, stream, renews=not limit)
    if "raw" in options and not options.wants_data and (raw := own_bytes(reply)) is not None:
        return raw
    try:
        if reply.is_viewed:
            from skiff.output.for_reading import for_reading

            chunks, is_json = for_reading(ctx, reply, options), False
            limit = limit if limit and limit < PART_BYTES else None  # a view is small already
        else:
            pretty = "pretty" in options or (ctx.caller.terminal and not reply.destination)
            chunks, is_json = formatted(ctx, reply, options, pretty=pretty)
    except (UnfitError, RecursionError) as cause:
        return _unfit(ctx, reply, options, cause)
    if chunks[-1][-1:] not in (b"", b"\n") and (is_json or not reply.destination):
        chunks.append(b"\n")
    return _within_limit(ctx, chunks, limit, is_json)


def _saved(ctx: Context, reply: Reply, options: OutputOptions) -> Iterable[bytes]:
    """Write the result to its destination, and say so. What is only a part of a result replaces no file."""
    from skiff.output import saving

    path, is_viewed = reply.destination, reply.is_viewed
    reply.error = reply.error or saving.refusal(ctx, reply, options)
    if not reply.error:
        reply.is_viewed = False
        chunks = _rendered(ctx, reply, options.for_a_file)
        try:
            if not reply.error:
                size = saving.save(path, chunks)
                done = report({"path": path, "bytes": size}, f"saved {size} bytes in {path}")
                return _rendered(ctx, done, options.only(("json", "agent")))
        except OSError as error:
            reply.error = SkiffError(f"the command ran, but {path} cannot be written: {error.strerror}")
    reply.error.message += f"; {path} is unchanged"
    reply.destination, reply.is_viewed = "", is_viewed
    return [] if isinstance(reply.content, Stream) else _rendered(ctx, reply, options)


def render(ctx: Context, reply: Reply, options: OutputOptions) -> Iterable[bytes]:
    """The one way to stdout, so that nothing reaches a terminal unchecked. It may give the reply an error."""
    options = options if reply.options is None else reply.options
    if reply.error and reply.content is None and not (options.wants_envelope and reply.envelope is not None):
        return []
    chunks = (_saved if reply.destination else _rendered)(ctx, reply, options)
    if not ctx.caller.terminal:
        return chunks
    import codecs

    return (encode(printable(text)) for text in codecs.iterdecode(chunks, "utf-8", "replace"))
