"""One request and its response, on a connection that is open."""

from __future__ import annotations

import http.client
import io
import time
from urllib.parse import urlsplit

from urllib3 import exceptions
from urllib3.connection import HTTPConnection

from skiff.base import limits
from skiff.base.errors import ConnectError, SkiffError, TimedOutError
from skiff.base.http_request import split_login

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from urllib3 import HTTPResponse

    from skiff.base.context import Context
    from skiff.base.http_request import Request

PULSE_SECONDS = 0.2  # how often a wait looks whether the caller is still there
_CHUNK = 256 * 1024
_MOST_INFLATION = 100
_FRAMING = ("content-length", "transfer-encoding")
FAILURES = (OSError, http.client.HTTPException, exceptions.HTTPError)


class DroppedError(ConnectError):
    """The connection broke after the request had begun to go out."""


def cause(error: BaseException) -> str:
    while isinstance(error, exceptions.HTTPError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, http.client.IncompleteRead):
        return "the response was cut short"
    if type(error) is http.client.BadStatusLine:
        return "the answer is not HTTP"
    return str(getattr(error, "verify_message", None) or getattr(error, "strerror", None) or error)[:200]


def broken(request: Request, error: BaseException, timeout: float) -> SkiffError:
    doubt = "" if request.resendable else "the request may have run, so it was not sent again; check before you retry"
    if isinstance(error, TimeoutError | exceptions.ReadTimeoutError):
        return TimedOutError(f"{request.origin} sent nothing for {timeout:g} s", doubt or "allow more with --timeout")
    if isinstance(error, exceptions.DecodeError):
        return ConnectError(f"cannot decompress the response from {request.origin}: {cause(error)}", doubt)
    return DroppedError(f"the connection to {request.origin} broke: {cause(error)}", doubt)


class _Listener(io.RawIOBase):
    """A socket's incoming side, which waits in short steps so that a caller who has left is noticed."""

    def __init__(self, ctx: Context, sock: Any, timeout: float) -> None:
        self._ctx, self._sock, self._timeout = ctx, sock, timeout
        self._hold = sock.makefile("rb", 0)  # keeps the socket open for a body that outlasts its connection object

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        deadline = time.monotonic() + self._timeout
        self._sock.settimeout(min(PULSE_SECONDS, self._timeout))
        while True:
            try:
                return int(self._sock.recv_into(buffer, len(buffer)))
            except TimeoutError:
                self._ctx.streams.check_present()
                if time.monotonic() >= deadline:
                    raise

    def close(self) -> None:
        self._hold.close()
        super().close()


class Response:
    """A status and headers, and a body that is still to be read. Closing it frees its connection."""

    def __init__(
        self, ctx: Context, request: Request, raw: HTTPResponse, timeout: float, release: Callable[[bool], None]
    ) -> None:
        self.request = request  # the one that got this answer, after any redirects
        self.status = raw.status
        self.reason = raw.reason or ""
        self.headers = {name.lower(): value for name, value in raw.headers.itermerged()}
        self.length = raw.length_remaining  # on the wire, so before decompression; None if not declared
        self.body: bytes | None = None  # once read
        self._ctx, self._raw, self._timeout = ctx, raw, timeout
        self._release: Callable[[bool], None] | None = release

    def chunks(self) -> Iterator[bytes]:
        """The decompressed body as it arrives."""
        size, finished = 0, False
        try:
            if (coding := self.headers.get("content-encoding")) in {"br", "zstd"} - {*self._raw.CONTENT_DECODERS}:
                raise exceptions.DecodeError(f"it is in {coding}, which was not asked for")
            while chunk := self._raw.read1(_CHUNK):
                size += len(chunk)
                if size > max(limits.MESSAGE_BYTES, _MOST_INFLATION * self._raw.tell()):
                    raise limits.too_large("the decompressed response", limits.MESSAGE_BYTES)
                yield chunk
                self._ctx.streams.check_present()
            finished = True
        except FAILURES as error:
            raise broken(self.request, error, self._timeout) from None
        finally:
            self.close(finished)

    def read(self, limit: int = limits.MESSAGE_BYTES, what: str = "the response") -> bytes:
        if self.body is None:
            if (self.length or 0) > limit:
                raise limits.too_large(what, limit)
            self.body = self.start(limit + 1)
        if len(self.body) > limit:
            raise limits.too_large(what, limit)
        return self.body

    def start(self, size: int) -> bytes:
        """The body, or its first `size` bytes."""
        data = io.BytesIO()  # unlike a join, this never holds the body twice
        for chunk in self.chunks():
            data.write(chunk[: size - data.tell()])
            if data.tell() >= size:
                break
        self.close()
        return data.getvalue()

    def close(self, finished: bool = False) -> None:
        if release := self._release:
            self._release = None
            self._ctx.resources.open.pop(self, None)
            self._raw.close()
            release(finished or self.length == 0)


def proxy_login(proxy: str) -> dict[str, str]:
    login = split_login(proxy)[1]
    return {"Proxy-Authorization": login} if login else {}


def _pieces(ctx: Context, body: bytes) -> Iterator[bytes]:
    """In pieces, so that the timeout measures a stall and not the whole upload."""
    for start in range(0, len(body), _CHUNK):
        yield body[start : start + _CHUNK]
        ctx.streams.check_present()


def ask(ctx: Context, connection: HTTPConnection, request: Request, proxy: str, timeout: float) -> HTTPResponse:
    target = request.target
    headers = {name: value for name, value in request.headers.items() if name.lower() not in _FRAMING}
    if proxy and request.origin.startswith("http:"):
        target = f"http://{urlsplit(request.url).netloc.encode('idna').decode()}{target}"
        headers |= proxy_login(proxy)
    if request.body is not None or request.method in ("POST", "PUT", "PATCH"):
        headers["Content-Length"] = str(len(request.body or b""))
    encoded: Any = {name: value.encode("utf-8", "replace") for name, value in headers.items()}
    connection.timeout = timeout
    connection.response_class = lambda sock, **options: http.client.HTTPResponse(  # type: ignore[assignment]
        _Listener(ctx, sock, timeout),  # type: ignore[arg-type]
        **options,
    )
    body = _pieces(ctx, request.body) if request.body else None
    try:
        connection.request(request.method, target, body, encoded, preload_content=False)
    except (BrokenPipeError, ConnectionResetError):
        pass  # a server may answer, and hang up, before it has read a body that it refuses
    return connection.getresponse()
