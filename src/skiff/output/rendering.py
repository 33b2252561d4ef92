"""From a reply and the output options to the bytes for stdout."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import LimitError, SkiffError, UsageError
from skiff.base.text import encode, printable
from skiff.output.reply import Blob, Reply, Stream, Text, UnfitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from skiff.base.context import Args, Context

_AGENT_BYTES = 64 * 1024
_STRUCTURED = ("json", "agent", "toon", "select", "envelope", "full")
_EXCLUSIVE = (
    ("raw", "json"),
    ("raw", "toon"),
    ("raw", "select"),
    ("raw", "head"),
    ("raw", "max-bytes"),
    ("json", "toon"),
)


def check_options(args: Args) -> None:
    """Refuse what cannot be rendered, before the command does anything."""
    for one, other in _EXCLUSIVE:
        if one in args and other in args:
            raise UsageError(f"give --{one} or --{other}, not both")
    if "select" in args:
        from skiff.output.selecting import compile_selection

        compile_selection(args["select"])


def wants_data(args: Args) -> bool:
    """Whether the output is made from a command's JSON value rather than from its text."""
    return any(option in args for option in _STRUCTURED if option != "agent" or "raw" not in args)


def spool_limit(args: Args) -> int | None:
    """The size past which a result is spooled."""
    limit: int | None = args.get("max-bytes", _AGENT_BYTES if "agent" in args else None)
    return None if "inline" in args else limit


def prints_lines_as_they_arrive(args: Args) -> bool:
    """Otherwise a source must collect a stream of text, and hand over a Text."""
    return "raw" in args or not (wants_data(args) or spool_limit(args))


def _dumps(ctx: Context, value: Any, pretty: bool) -> list[bytes]:
    try:
        return [encode(jsonio.dumps(value, pretty=pretty, finite=True))]
    except (TypeError, ValueError):  # most results are pure JSON, and not worth a walk to find out
        from skiff.output import values

        return values.dumps(ctx, value, pretty)


def _lines(ctx: Context, parts: list[Any]) -> str:
    from skiff.output import values

    return "\n".join(values.binary_text(values.plain(ctx, part)) if isinstance(part, Blob) else part for part in parts)


def _raw(ctx: Context, reply: Reply) -> list[bytes] | None:
    shown = reply.content if reply.text is None else reply.text
    if isinstance(shown, Text | Blob | str):
        shown = [shown]
    elif reply.text is None:
        return None
    blobs = [part.data for part in shown if isinstance(part, Blob)]
    return blobs or [shown[0].utf8() if isinstance(shown[0], Text) else encode("\n".join(shown))] if shown else []


def _formatted(ctx: Context, reply: Reply, args: Args) -> tuple[list[bytes], bool]:
    """The result's bytes, without the last newline, and whether they are JSON."""
    as_json = "json" in args or ("agent" in args and "toon" not in args)
    pretty = "pretty" in args or ctx.caller.terminal
    value = reply.content
    if ("envelope" in args or "full" in args) and reply.envelope is not None:
        value = reply.envelope
    elif not wants_data(args) and reply.text is not None:
        value = Text(reply.text if isinstance(reply.text, str) else _lines(ctx, reply.text))
    elif not wants_data(args) and isinstance(value, Blob):
        value = _lines(ctx, [value])

    if "select" in args or "head" in args or "toon" in args:
        from skiff.output.narrowing import narrowed

        value = narrowed(ctx, value, args, as_json=as_json)
    if isinstance(value, Text):
        if not (as_json or value.declared_json or "pretty" in args):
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


def _unfit(ctx: Context, reply: Reply, args: Args, cause: Exception) -> list[bytes]:
    """Fail with the result saved as it came, or else printed, so that the call need not be made again."""
    from skiff.output import private_files, values

    error: SkiffError = LimitError("the command ran, but its result is nested too deeply for these output options")
    if isinstance(cause, UnfitError):
        error = SkiffError(f"the command ran, but {cause.message}")
    if reply.error:
        error.message = f"{reply.error.message}; {error.message}"
    value = reply.envelope if args.keys() & {"envelope", "full"} and reply.envelope is not None else reply.content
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
    return chunks if len(chunks[0]) > _AGENT_BYTES else [b"".join(chunks)]


def _rendered(ctx: Context, reply: Reply, args: Args) -> Iterable[bytes]:
    limit = spool_limit(args)
    if isinstance(stream := reply.content, Stream):
        from skiff.output import streaming

        # A caller who limits the output waits for the command's end, so an endless body earns no more time.
        if "raw" in args or not stream.binary:
            arriving = streaming.timed(ctx, stream, renews=not limit)
            return streaming.first_lines(arriving, args["head"]) if "head" in args else arriving
        from skiff.output import values

        reply.content = values.binary(ctx, streaming.download(ctx, stream, renews=not limit), stream.media_type)
        reply.text = values.binary_text(reply.content)
        if isinstance(reply.envelope, dict):
            reply.envelope = {key: reply.content if inner is stream else inner for key, inner in reply.envelope.items()}
    if "raw" in args and not wants_data(args) and (raw := _raw(ctx, reply)) is not None:
        return raw
    args = {name: value for name, value in args.items() if name not in reply.ignores}
    try:
        chunks, is_json = _formatted(ctx, reply, args)
    except (UnfitError, RecursionError) as cause:
        return _unfit(ctx, reply, args, cause)
    if chunks[-1][-1:] not in (b"", b"\n"):
        chunks.append(b"\n")
    return _within_limit(ctx, chunks, limit, is_json)


def render(ctx: Context, reply: Reply, args: Args) -> Iterable[bytes]:
    """The one way to stdout, so that nothing reaches a terminal unchecked. It may give the reply an error."""
    chunks = _rendered(ctx, reply, args)
    if not ctx.caller.terminal:
        return chunks
    import codecs

    return (encode(printable(text)) for text in codecs.iterdecode(chunks, "utf-8", "replace"))
