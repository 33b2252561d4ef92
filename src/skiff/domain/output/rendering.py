"""From a reply and the output options to the bytes for stdout."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.text import encode, printable
from skiff.domain.output.reply import Blob, Reply, Stream, Text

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
        from skiff.domain.output.narrowing import compile_selection

        compile_selection(args["select"])


def wants_data(args: Args) -> bool:
    """Whether the output is made from a command's JSON value rather than from its text."""
    return any(option in args for option in _STRUCTURED if option != "agent" or "raw" not in args)


def _dumps(ctx: Context, value: Any, pretty: bool) -> list[bytes]:
    try:
        return [encode(jsonio.dumps(value, pretty=pretty, finite=True))]
    except (TypeError, ValueError):  # most results are pure JSON, and not worth a walk to find out
        from skiff.domain.output import values

        return values.dumps(ctx, value, pretty)


def _lines(ctx: Context, parts: list[Any]) -> str:
    from skiff.domain.output import values

    return "\n".join(values.plain(ctx, part)["path"] if isinstance(part, Blob) else part for part in parts)


def _collected(ctx: Context, stream: Stream) -> Any:
    if stream.binary:
        from skiff.domain.output.spool import save_binary

        return save_binary(ctx, stream.chunks, stream.media_type)
    from skiff.base import limits

    data = bytearray()
    for chunk in stream.chunks:
        data += chunk
        if len(data) > limits.MESSAGE_BYTES:
            raise limits.too_large("a response that is to be printed as one value", limits.MESSAGE_BYTES)
    return Text(bytes(data))


def _first_lines(chunks: Iterable[bytes], number: int) -> Iterable[bytes]:
    """Stops reading once it has them, since the stream may never end."""
    for chunk in chunks:
        lines = chunk.split(b"\n", number)
        number -= len(lines) - 1
        if number == 0:
            yield chunk[: len(chunk) - len(lines[-1])]
            return
        yield chunk


def _passed_on(ctx: Context, stream: Stream, args: Args) -> Iterable[bytes]:
    if not ctx.streams.terminal or "raw" in args:
        return stream.chunks
    import codecs

    return (encode(printable(text)) for text in codecs.iterdecode(stream.chunks, "utf-8", "replace"))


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
    pretty = "pretty" in args or ctx.streams.terminal
    value = reply.content
    if ("envelope" in args or "full" in args) and reply.envelope is not None:
        value = reply.envelope
    elif not wants_data(args) and reply.text is not None:
        value = Text(reply.text if isinstance(reply.text, str) else _lines(ctx, reply.text))
    elif not wants_data(args) and isinstance(value, Blob):
        value = _lines(ctx, [value])

    if "select" in args or "head" in args or "toon" in args:
        from skiff.domain.output.narrowing import narrowed

        value = narrowed(ctx, value, args, as_json=as_json)
    if isinstance(value, Text):
        if not (as_json or value.declared_json or "pretty" in args):
            return [value.utf8()], False
        if pretty and value.is_container():
            from skiff.domain.output import values

            value = values.plain(ctx, value)
        else:
            from skiff.domain.output.compact import compact_json

            if pieces := compact_json(value.utf8()):
                return pieces, True
            value = value.string()
    if isinstance(value, str) and not as_json:
        return [encode(value)], False
    return _dumps(ctx, value, pretty), True


def render(ctx: Context, reply: Reply, args: Args) -> Iterable[bytes]:
    limit = None if "inline" in args else args.get("max-bytes", _AGENT_BYTES if "agent" in args else None)
    if isinstance(stream := reply.content, Stream):
        if "head" in args and "select" not in args and not stream.binary:
            stream.chunks = iter(_first_lines(stream.chunks, args["head"]))
        if "raw" in args or not (stream.binary or wants_data(args) or limit):
            return _passed_on(ctx, stream, args)
        reply.content = _collected(ctx, stream)
        reply.text = reply.content["path"] if stream.binary else None
        if isinstance(reply.envelope, dict):
            reply.envelope = {key: reply.content if inner is stream else inner for key, inner in reply.envelope.items()}
    if "raw" in args and not wants_data(args) and (raw := _raw(ctx, reply)) is not None:
        return raw
    chunks, is_json = _formatted(ctx, reply, args)
    if chunks[-1][-1:] not in (b"", b"\n"):
        chunks.append(b"\n")
    if limit and sum(map(len, chunks)) > limit:
        from skiff.domain.output.spool import pointer

        return [pointer(ctx, chunks, is_json=is_json)]
    if ctx.streams.terminal:
        return [encode(printable(b"".join(chunks).decode("utf-8", "replace")))]
    return chunks if len(chunks[0]) > _AGENT_BYTES else [b"".join(chunks)]
