"""Where an HTTP/1.1 response begins and ends (RFC 9112).

`http.client` would take a 103 for the answer, a cut for the end of the headers, and a bad length for none.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from io import BufferedReader

CHUNK = 256 * 1024
_HEAD_BYTES = 256 * 1024
_STATUS_LINE = re.compile(r"HTTP/1\.([0-9]) +([1-9][0-9][0-9])(?:[ \t](.*))?")
_CHUNK_LINE = re.compile(r"([0-9a-fA-F]{1,16})[ \t]*(;.*)?")


class CutError(Exception):
    """The answer broke off. Another try may go better."""

    def __init__(self, reason: str = "the response was cut short") -> None:
        super().__init__(reason)


class MalformedError(Exception):
    """The answer cannot be read as it says it should be."""


def tokens(header: str) -> list[str]:
    return [token for part in header.lower().split(",") if (token := part.strip())]


def _line(reader: BufferedReader, room: int = _HEAD_BYTES) -> str:
    line = reader.readline(room)
    if not line.endswith(b"\n"):
        raise CutError if len(line) < room else MalformedError(f"its headers are over {_HEAD_BYTES // 1024} KB")
    return line.decode("latin-1").rstrip("\r\n")


def _fields(reader: BufferedReader) -> dict[str, str]:
    """Headers or trailers by their names in lower case; repeated ones are joined."""
    fields: dict[str, str] = {}
    name, room = "", _HEAD_BYTES
    while line := _line(reader, room):
        room -= len(line) + 1
        if line[0] in " \t" and name:  # the line before goes on
            fields[name] += " " + line.strip(" \t")
        elif ":" in line:
            name, _, value = line.partition(":")
            name, value = name.strip().lower(), value.strip(" \t")
            fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return fields


def _declared_length(header: str) -> int:
    lengths = {part.strip() for part in header.split(",")}
    if len(lengths) > 1 or not re.fullmatch(r"[0-9]{1,18}", length := lengths.pop()):
        raise MalformedError(f"its Content-Length is '{header[:60]}'")
    return int(length)


class Head:
    """The final status and headers, read past any interim answers, and how they say that the body is sent."""

    def __init__(self, reader: BufferedReader, method: str) -> None:
        self.status = 100
        while self.status < 200:
            if not reader.peek(1):
                raise CutError("it was closed without an answer")
            if not (line := _line(reader)):  # some servers end a body with a line break that they do not count
                continue
            if not (found := _STATUS_LINE.fullmatch(line)):
                raise CutError("the answer is not HTTP")
            self.status, self.reason = int(found[2]), (found[3] or "").strip()
            if self.status == 101:
                raise MalformedError("it switches to another protocol (HTTP 101)")
            self.headers = _fields(reader)
            options = tokens(self.headers.get("connection", ""))
            self.keeps_open = "close" not in options and (found[1] != "0" or "keep-alive" in options)
        self._frame(method)

    def _frame(self, method: str) -> None:
        transfer = [name for name in tokens(self.headers.get("transfer-encoding", "")) if name != "identity"]
        declared = self.headers.get("content-length")
        self.has_body = method != "HEAD" and self.status not in (204, 304)
        self.is_chunked = self.has_body and transfer[-1:] == ["chunked"]
        self.codings = tokens(self.headers.get("content-encoding", "")) + transfer[: -1 if self.is_chunked else None]
        self.length: int | None = None  # on the wire, so before decompression
        if not self.has_body:
            self.length = 0
        elif declared is not None and not transfer:
            self.length = _declared_length(declared)
        self.ends_with_close = self.length is None and not self.is_chunked
        # A server that contradicts itself may have more to send.
        promises_body = self.status == 204 and (transfer or declared not in (None, "0"))
        if self.ends_with_close or promises_body or (transfer and declared is not None):
            self.keeps_open = False


def _exactly(reader: BufferedReader, length: int) -> Iterator[bytes]:
    while length:
        if not (data := reader.read1(min(length, CHUNK))):
            raise CutError
        length -= len(data)
        yield data


def _chunked(reader: BufferedReader) -> Iterator[bytes]:
    while found := _CHUNK_LINE.fullmatch(_line(reader)):
        if not (length := int(found[1], 16)):
            _fields(reader)
            return
        yield from _exactly(reader, length)
        if _line(reader):
            break
    raise MalformedError("a chunk is not of the length that it declares")


def body(reader: BufferedReader, head: Head) -> Iterator[bytes]:
    """The body's bytes as they arrive, still compressed."""
    if head.length is not None:
        return _exactly(reader, head.length)
    return _chunked(reader) if head.is_chunked else iter(lambda: reader.read1(CHUNK), b"")
