"""A body that is passed on as it arrives: to stdout, or to a file."""

from __future__ import annotations

from skiff.base.errors import LimitError, TimedOutError
from skiff.base.limits import MEGABYTE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from skiff.base.context import Context
    from skiff.output.reply import Stream


def first_lines(chunks: Iterable[bytes], number: int) -> Iterator[bytes]:
    """Stops reading once it has them, since the stream may never end."""
    for chunk in chunks:
        lines = chunk.split(b"\n", number)
        number -= len(lines) - 1
        if number == 0:
            yield chunk[: len(chunk) - len(lines[-1])]
            return
        yield chunk


def timed(ctx: Context, stream: Stream, *, renews: bool) -> Iterator[bytes]:
    """The stream's chunks. If it `renews`, each of them earns more time."""
    try:
        for chunk in stream.chunks:
            yield chunk
            if renews:
                ctx.deadline.renew()
    except TimedOutError:
        if stream.length is not None:
            raise
        way = "--raw prints it as it arrives" if stream.binary else "--head N stops after N lines"
        raise ctx.deadline.missed("the response had not ended", f"{way}; --timeout S allows more time") from None


def download(ctx: Context, stream: Stream, *, renews: bool) -> Iterator[bytes]:
    """The stream's chunks, up to what the spool holds."""
    from skiff.output.private_files import KEPT_BYTES

    message = f"the download is over the spool's limit of {KEPT_BYTES // MEGABYTE} MB"
    too_large = LimitError(message, "use --raw, and send the output to a file")
    if (stream.length or 0) > KEPT_BYTES:
        raise too_large
    size = 0
    for chunk in timed(ctx, stream, renews=renews):
        size += len(chunk)
        if size > KEPT_BYTES:
            raise too_large
        yield chunk
