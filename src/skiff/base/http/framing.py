"""One HTTP/1.1 exchange as h11 writes and reads it (RFC 9112).

`http.client` would take a 103 for the answer, a cut for the end of the headers, and a bad length for none.
"""

from __future__ import annotations

from collections.abc import Iterator
from io import BufferedReader
from typing import NamedTuple

import h11

from skiff.base.http.headers import is_token, listed

_PIECE = 96 * 1024  # h11 copies each piece; from 128 KB, malloc maps fresh pages for every copy
_HEAD_BYTES = 256 * 1024
_CONTROLS_AS_SPACES = bytes.maketrans(b"\0\r\v\f", b"    ")  # RFC 9110, 5.5


class CutError(Exception):
    """The answer broke off. Another try may go better."""

    def __init__(self, reason: str = "the response was cut short") -> None:
        super().__init__(reason)


class MalformedError(Exception):
    """The answer cannot be read as it says it should be."""


class Head(NamedTuple):
    """The final status and headers, and how they say that the body is sent."""

    status: int
    reason: str
    headers: dict[str, str]  # by their names in lower case; repeated ones are joined
    has_body: bool
    length: int | None  # on the wire, so before decompression
    ends_with_close: bool
    codings: list[str]  # in the order in which they were applied
    keeps_open: bool


def _line(reader: BufferedReader, room: int) -> bytes:
    line = reader.readline(room)
    if not line.endswith(b"\n"):
        raise CutError if len(line) < room else MalformedError(f"its headers are over {_HEAD_BYTES // 1024} KB")
    return line.rstrip(b"\r\n").translate(_CONTROLS_AS_SPACES)


def _status_line(reader: BufferedReader) -> bytes:
    line = b""
    while not line:  # some servers end a body with a line break that they do not count
        if not reader.peek(1):
            raise CutError("it was closed without an answer")
        line = _line(reader, _HEAD_BYTES)
    if not line.startswith(b"HTTP/1."):  # h11 would wait for a blank line first
        raise CutError("the answer is not HTTP")
    words = line.split(None, 2)
    if words[1:2] == [b"101"]:
        raise MalformedError("it switches to another protocol (HTTP 101)")
    return b" ".join(words)


def _mended_headers(reader: BufferedReader) -> tuple[list[bytes], str]:
    """The header lines without the slips for which h11 would refuse them all; and Transfer-Encoding, set apart.

    h11 takes no transfer coding but a lone `chunked`.
    """
    lines: list[bytes] = []
    room = _HEAD_BYTES
    while line := _line(reader, room):
        room -= len(line) + 1
        if line[0] in b" \t" and lines:  # the line before goes on
            lines[-1] += b" " + line.lstrip()
        else:
            lines.append(line)
    kept, transfer = [], []
    for name, colon, value in (line.partition(b":") for line in lines):
        if name.strip().lower() == b"transfer-encoding":
            transfer.append(value.strip().decode("latin-1"))
        elif colon and is_token(name.strip().decode("latin-1")):
            kept.append(name.strip() + colon + value)
    return kept, ", ".join(transfer)


def _transfer_codings(header: str) -> list[str]:
    return [name for name in listed(header) if name != "identity"]


def _head(response: h11.Response, transfer_header: str, method: str) -> Head:
    headers: dict[str, str] = {}
    for name, value in ((name.decode(), value.decode("latin-1")) for name, value in response.headers):
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    if transfer_header:
        headers["transfer-encoding"] = transfer_header
    status, transfer, declared = response.status_code, _transfer_codings(transfer_header), headers.get("content-length")
    has_body = method != "HEAD" and status not in (204, 304)
    is_chunked = has_body and transfer[-1:] == ["chunked"]
    length = 0 if not has_body else None if is_chunked or declared is None else int(declared)
    ends_with_close = length is None and not is_chunked
    options = listed(headers.get("connection", ""))
    offers_more = "close" not in options and (response.http_version != b"1.0" or "keep-alive" in options)
    # A server that contradicts itself may have more to send.
    promises_body = status == 204 and (transfer or declared not in (None, "0"))
    contradicts_itself = promises_body or (transfer and declared is not None)
    return Head(
        status=status,
        reason=response.reason.decode("latin-1").strip(),
        headers=headers,
        has_body=has_body,
        length=length,
        ends_with_close=ends_with_close,
        codings=listed(headers.get("content-encoding", "")) + (transfer[:-1] if is_chunked else transfer),
        keeps_open=offers_more and not ends_with_close and not contradicts_itself,
    )


class Exchange:
    """`request_head` is what to send before the request's body. Then `read_head` and `read_body` take the answer."""

    def __init__(self, method: str, target: str, headers: dict[str, str]) -> None:
        self._method = method
        self._parser = h11.Connection(h11.CLIENT, max_incomplete_event_size=_HEAD_BYTES)
        fields = [(name.encode(), value.encode("utf-8", "replace").strip()) for name, value in headers.items()]
        self.request_head = self._parser.send(h11.Request(method=method, target=target, headers=fields))

    def read_head(self, reader: BufferedReader) -> Head:
        """Reads past any interim answers."""
        while True:
            status_line = _status_line(reader)
            lines, transfer = _mended_headers(reader)
            if _transfer_codings(transfer)[-1:] == ["chunked"]:
                lines.append(b"Transfer-Encoding: chunked")
            self._parser.receive_data(b"\r\n".join([status_line, *lines, b"", b""]))
            try:
                event = self._parser.next_event()
            except h11.RemoteProtocolError as error:
                if "Content-Length" not in str(error):
                    raise CutError("the answer is not HTTP") from None
                raise MalformedError("its Content-Length is not one whole number") from None
            if isinstance(event, h11.Response):
                return _head(event, transfer, self._method)

    def read_body(self, reader: BufferedReader) -> Iterator[bytes]:
        """The body's bytes as they arrive, still compressed."""
        has_ended = False
        try:
            while type(event := self._parser.next_event()) is not h11.EndOfMessage:
                if type(event) is h11.Data:
                    yield bytes(event.data)
                else:
                    data = reader.read1(_PIECE)
                    has_ended = not data
                    self._parser.receive_data(data)
        except h11.RemoteProtocolError:
            raise CutError if has_ended else MalformedError("a chunk is not of the length that it declares") from None

    @property
    def surplus(self) -> bytes:
        """What was read past the body's end."""
        return self._parser.trailing_data[0]
