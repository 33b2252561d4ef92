"""Reading a successful response's body, which may be cut short or have no end."""

from __future__ import annotations

import io
import re
import time

from skiff.base import limits
from skiff.base.errors import ConnectError, LimitError, SkiffError, TimedOutError
from skiff.base.limits import MEGABYTE
from skiff.output import wholeness
from skiff.output.streaming import first_lines
from skiff.sources.api import media

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from skiff.base.context import Context
    from skiff.base.http.wire import Response
    from skiff.output.options import OutputOptions

_LARGEST_BLOB = 8 * MEGABYTE
_EVENT_BYTES = 16 * MEGABYTE
_LINE_BYTES = 64 * MEGABYTE
_HOST_SECONDS = 45  # an agent's host gives up on a command after about 60
_QUIET_SECONDS = 2  # a response that stays open this long after a whole first line is a stream of lines
_FOREVER = float("inf")
_HINT = "--head N stops after N lines, and --raw prints them as they arrive"


def check_whole(response: Response, data: bytes) -> None:
    """Refuse JSON that breaks off, which a wrong length or a closed connection would let through."""
    if response.length == 0 or not media.is_json(response) or response.status == 206:
        return
    # A large body is not scanned an extra time if its framing and its last byte agree that it has ended.
    if len(data) > MEGABYTE and not response.ends_with_close and data[-16:].rstrip().endswith((b"]", b"}")):
        return
    if not data and (response.status in (202, 205) or not response.ends_with_close):
        return
    verdict = wholeness.judge(media.as_utf8(response, data))
    if verdict == wholeness.CUT or (verdict == wholeness.OTHER and response.ends_with_close):
        raise response.cut_short("the response is not whole JSON, so it may have been cut short")


def arriving(response: Response) -> Iterator[bytes]:
    """The body's chunks. Where only the connection's end marks the body's, a last line of JSON must be whole."""
    is_checked = response.ends_with_close and media.is_line_stream(response) and not media.is_events(response)
    last_line = bytearray()
    for chunk in response.chunks():
        if is_checked:
            _, newline, rest = chunk.rpartition(b"\n")
            if newline:
                last_line.clear()
            if len(last_line) < _LINE_BYTES:
                last_line += rest
        yield chunk
    if last_line.strip() and wholeness.judge(bytes(last_line).lstrip(b"\x1e")) == wholeness.CUT:
        raise response.cut_short("the response's last line was cut short")


def _first_line(data: bytes) -> tuple[bytes, bool]:
    """The first line that is not blank, if it has ended, and whether more than space follows it."""
    found = re.match(rb"(?:\xef\xbb\xbf)?\s*+([^\n]*+)\n\s*+(\S)?", data)
    return (found[1], bool(found[2])) if found else (b"", False)


class Receiver:
    """Reads the body of each response that it is called with, unless that is one to pass on as it arrives."""

    def __init__(self, ctx: Context, output: OutputOptions, *, is_paging: bool, has_timeout: bool) -> None:
        self._ctx, self.output, self._is_paging, self._has_timeout = ctx, output, is_paging, has_timeout
        self._head = None if "select" in output else output.integer("head")
        self.has_head_only = False  # of the last body, only the lines for `--head` were read
        self.error: SkiffError | None = None  # why the last body is not all there

    def _is_passed_on(self, response: Response) -> bool:
        if response.length == 0:
            return False
        if media.is_binary(response):
            return response.length is None or response.length > _LARGEST_BLOB or response.is_compressed
        if media.is_line_stream(response):
            return self.output.prints_lines_as_they_arrive
        needs_check = response.ends_with_close and media.is_json(response)
        is_raw = "raw" in self.output and not self.output.wants_data
        return is_raw and response.length is None and not (self._is_paging or needs_check)

    def __call__(self, response: Response) -> None:
        self.has_head_only, self.error = False, None
        if self._is_passed_on(response):
            return
        if response.length is None or media.is_line_stream(response):
            response.body = self._collected(response)
        if not (self.error or self.has_head_only):
            check_whole(response, response.read())

    def _bounds(self, response: Response, is_lines: bool | None) -> tuple[int, float]:
        """The most bytes to collect, and the most seconds from the command's start."""
        if response.length is not None or not is_lines:
            return limits.MESSAGE_BYTES, _FOREVER
        is_events = media.is_events(response)
        seconds = _HOST_SECONDS if (is_events or self._ctx.remote) and not self._has_timeout else _FOREVER
        if is_events:
            return _EVENT_BYTES, seconds
        # A table or a page of markup has lines too, but it has an end.
        may_be_endless = media.is_line_stream(response) or media.is_json(response)
        if not (may_be_endless or media.media_type(response) in ("", "text/plain")):
            return limits.MESSAGE_BYTES, _FOREVER
        return _LINE_BYTES if self.output.spool_limit else limits.MESSAGE_BYTES, seconds

    def _limit(self, response: Response, is_lines: bool | None) -> int:
        size, seconds = self._bounds(response, is_lines)
        response.wait_at_most(self._ctx.deadline.began + seconds - time.monotonic())
        return size

    def _collected(self, response: Response) -> bytes:
        """The body, its lines for `--head`, or as much as came within the bounds."""
        data, lines = io.BytesIO(), 0
        # Lines, or one document? None until the first line tells. In UTF-16 and UTF-32 a byte cannot end a line.
        is_wide = media.charset(response).replace("-", "").startswith(("utf16", "utf32"))
        is_lines = False if is_wide else media.is_line_stream(response) or None
        head = None if self._is_paging and not is_lines else self._head
        most, is_lone_line = self._limit(response, is_lines), False
        try:
            for chunk in arriving(response):
                data.write(chunk)
                lines += chunk.count(b"\n") if head else 0
                if is_lines is None and b"\n" in chunk:
                    is_lines, is_lone_line = _layout(data.getvalue())
                    most = self._limit(response, is_lines)
                    if is_lone_line and head == 1:
                        response.wait_at_most(_QUIET_SECONDS)
                if head and is_lines and lines >= head:
                    self.has_head_only = True
                    break
                if data.tell() > most:
                    raise LimitError(f"the response had not ended after {most // MEGABYTE} MB", _HINT)
        except TimedOutError:
            self.has_head_only = is_lone_line and head == 1
            self.error = None if self.has_head_only else self._late()
        except LimitError as error:
            self.error = error
        except ConnectError as error:
            if not (media.is_line_stream(response) and data.tell()):
                raise  # a read is tried again
            self.error = error
        finally:
            response.close()
        body = data.getvalue()
        if head and self.has_head_only:
            return b"".join(first_lines([body], head))
        return body[: body.rfind(b"\n") + 1 or None] if self.error and is_lines else body

    def _late(self) -> TimedOutError:
        what, hint = "the response had not ended", f"{_HINT}; --timeout S allows more time"
        if self._ctx.deadline.left:
            return TimedOutError(f"{what} within {_HOST_SECONDS:g} s", hint)
        return self._ctx.deadline.missed(what, hint)


def _layout(start: bytes) -> tuple[bool | None, bool]:
    """Whether a body that starts so is lines rather than one JSON document, and whether it is one whole line."""
    line, has_more = _first_line(start)
    if not line:
        return None, False
    if not line.startswith((b"{", b"[")):
        return True, False
    if not has_more and len(line) > MEGABYTE:  # most likely the whole document, and not worth a scan
        return None, False
    if wholeness.judge(line) in (wholeness.CUT, wholeness.DEEP):
        return False, False
    return (True, False) if has_more else (None, True)
